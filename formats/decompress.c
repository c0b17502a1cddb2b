#include "formats/decompress.h"

#include <limits.h>
#include <lzma.h>
#include <stdlib.h>
#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "base/arena.h"

/* The largest window that the tools' own options ask for (`zstd --long=31`). */
enum { MAX_WINDOW_LOG = 31 };

enum codec { CODEC_GZIP, CODEC_XZ, CODEC_ZSTD };

struct decompressor {
    enum codec codec;
    bool started; /* a stream is open */
    z_stream gzip;
    lzma_stream xz;
    ZSTD_DStream *zstd;
};

/* What is left of the input and of the room for output. */
struct transfer {
    struct bytes input;
    uint8_t *output;
    size_t room;
};

static bool codec_of(struct bytes head, enum codec *codec_out) {
    const uint32_t magic = bytes_u32(head, 0);
    if (bytes_uint(head, 0, 3) == 0x088b1f)
        *codec_out = CODEC_GZIP;
    else if (bytes_uint(head, 0, 6) == 0x005a587a37fd)
        *codec_out = CODEC_XZ;
    else if (magic == ZSTD_MAGICNUMBER || (magic & ZSTD_MAGIC_SKIPPABLE_MASK) == ZSTD_MAGIC_SKIPPABLE_START)
        *codec_out = CODEC_ZSTD;
    else
        return false;
    return true;
}

struct decompressor *decompressor_create(struct bytes head) {
    enum codec codec;
    if (!codec_of(head, &codec))
        return NULL;
    struct decompressor *decompressor = heap_resize(NULL, 1, sizeof *decompressor);
    *decompressor = (struct decompressor){.codec = codec, .xz = LZMA_STREAM_INIT};
    return decompressor;
}

void decompressor_destroy(struct decompressor *decompressor) {
    if (!decompressor)
        return;
    inflateEnd(&decompressor->gzip);
    lzma_end(&decompressor->xz);
    ZSTD_freeDStream(decompressor->zstd);
    free(decompressor);
}

const char *decompressor_name(const struct decompressor *decompressor) {
    static const char *const names[] = {[CODEC_GZIP] = "gzip", [CODEC_XZ] = "xz", [CODEC_ZSTD] = "zstd"};
    return names[decompressor->codec];
}

static void advance(struct transfer *transfer, size_t taken, size_t written) {
    transfer->input.data += taken;
    transfer->input.size -= taken;
    transfer->output += written;
    transfer->room -= written;
}

static enum inflation step_gzip(struct decompressor *self, struct transfer *transfer) {
    z_stream *stream = &self->gzip;
    if (!self->started) {
        inflateEnd(stream);
        if (inflateInit2(stream, MAX_WBITS + 16) != Z_OK)
            return INFLATION_TOO_BIG;
    }
    const uInt available = transfer->input.size < UINT_MAX ? (uInt)transfer->input.size : UINT_MAX;
    const uInt room = transfer->room < UINT_MAX ? (uInt)transfer->room : UINT_MAX;
    stream->next_in = transfer->input.data;
    stream->avail_in = available;
    stream->next_out = transfer->output;
    stream->avail_out = room;
    const int result = inflate(stream, Z_NO_FLUSH);
    advance(transfer, available - stream->avail_in, room - stream->avail_out);
    if (result == Z_STREAM_END)
        return INFLATION_AT_END;
    return result == Z_OK || result == Z_BUF_ERROR ? INFLATION_GOING : INFLATION_CORRUPT;
}

static enum inflation step_xz(struct decompressor *self, struct transfer *transfer) {
    lzma_stream *stream = &self->xz;
    if (!self->started && lzma_stream_decoder(stream, UINT64_C(1) << MAX_WINDOW_LOG, 0) != LZMA_OK)
        return INFLATION_TOO_BIG;
    stream->next_in = transfer->input.data;
    stream->avail_in = transfer->input.size;
    stream->next_out = transfer->output;
    stream->avail_out = transfer->room;
    const lzma_ret result = lzma_code(stream, LZMA_RUN);
    advance(transfer, transfer->input.size - stream->avail_in, transfer->room - stream->avail_out);
    if (result == LZMA_STREAM_END)
        return INFLATION_AT_END;
    if (result == LZMA_MEM_ERROR || result == LZMA_MEMLIMIT_ERROR)
        return INFLATION_TOO_BIG;
    return result == LZMA_OK || result == LZMA_BUF_ERROR ? INFLATION_GOING : INFLATION_CORRUPT;
}

static enum inflation step_zstd(struct decompressor *self, struct transfer *transfer) {
    if (!self->zstd) {
        self->zstd = ZSTD_createDStream();
        if (!self->zstd)
            return INFLATION_TOO_BIG;
        ZSTD_DCtx_setParameter(self->zstd, ZSTD_d_windowLogMax, MAX_WINDOW_LOG);
    }
    ZSTD_inBuffer input = {transfer->input.data, transfer->input.size, 0};
    ZSTD_outBuffer output = {transfer->output, transfer->room, 0};
    const size_t result = ZSTD_decompressStream(self->zstd, &output, &input);
    advance(transfer, input.pos, output.pos);
    if (!ZSTD_isError(result))
        return result ? INFLATION_GOING : INFLATION_AT_END;
    const ZSTD_ErrorCode code = ZSTD_getErrorCode(result);
    return code == ZSTD_error_memory_allocation || code == ZSTD_error_frameParameter_windowTooLarge ? INFLATION_TOO_BIG
                                                                                                    : INFLATION_CORRUPT;
}

enum inflation decompressor_step(struct decompressor *decompressor, struct bytes *input, void *output, size_t capacity,
                                 size_t *size_out) {
    struct transfer transfer = {*input, output, capacity};
    /* Zeros may pad a stream's end. */
    while (!decompressor->started && transfer.input.size && transfer.input.data[0] == 0)
        advance(&transfer, 1, 0);
    enum inflation result = INFLATION_AT_END;
    if (decompressor->started || transfer.input.size) {
        result = decompressor->codec == CODEC_GZIP ? step_gzip(decompressor, &transfer)
                 : decompressor->codec == CODEC_XZ ? step_xz(decompressor, &transfer)
                                                   : step_zstd(decompressor, &transfer);
        decompressor->started = result != INFLATION_AT_END;
    }
    *input = transfer.input;
    *size_out = capacity - transfer.room;
    return result;
}
