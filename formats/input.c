#include "formats/input.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/progress.h"
#include "base/text.h"
#include "formats/decompress.h"

enum { CHUNK_SIZE = 64 * 1024 };

/* How large compressed or piped content may get. A dump is as large as the memory of its GPUs. */
static const uint64_t max_dump_size = UINT64_C(2) << 40, max_log_size = UINT64_C(256) << 30,
                      max_other_size = UINT64_C(16) << 30;

struct input_state {
    struct arena *arena;
    int descriptor;
    bool can_map; /* a regular file, read from its start and not compressed */
    uint64_t file_size, file_position, limit;
    struct decompressor *decompressor;
    uint8_t *buffer;
    struct bytes pending; /* compressed bytes that were read and not yet used */
    bool ended;
    size_t head_used;
    struct hasher *hasher;
    struct progress progress;
    void *mapping;
    size_t mapping_size;
};

void input_close(struct input *input) {
    struct input_state *state = input->state;
    progress_clear(&state->progress);
    if (state->descriptor >= 0)
        close(state->descriptor);
    decompressor_destroy(state->decompressor);
    free(state->buffer);
    state->descriptor = -1;
    state->decompressor = NULL;
    state->buffer = NULL;
    state->ended = true;
}

static void release(void *resource) {
    struct input *input = resource;
    input_close(input);
    if (input->state->mapping)
        munmap(input->state->mapping, input->state->mapping_size);
}

static bool read_raw(struct input *input, void *buffer, size_t capacity, size_t *size_out, struct error *error) {
    ssize_t size;
    while ((size = read(input->state->descriptor, buffer, capacity)) < 0)
        if (errno != EINTR)
            return FAIL(error, "%s: %s", input->path, strerror(errno));
    input->state->file_position += (uint64_t)size;
    *size_out = (size_t)size;
    return true;
}

static bool read_compressed(struct input *input, void *buffer, size_t capacity, size_t *size_out, struct error *error) {
    struct input_state *state = input->state;
    const char *codec = decompressor_name(state->decompressor);
    while (!*size_out && !state->ended) {
        if (!state->pending.size) {
            state->pending.data = state->buffer;
            if (!read_raw(input, state->buffer, CHUNK_SIZE, &state->pending.size, error))
                return false;
        }
        const bool drained = !state->pending.size;
        const enum inflation result =
            decompressor_step(state->decompressor, &state->pending, buffer, capacity, size_out);
        if (result == INFLATION_TOO_BIG)
            return FAIL(error, "%s: there is not enough memory to decompress its %s data", input->path, codec);
        state->ended = result == INFLATION_CORRUPT || (drained && !*size_out);
        if (state->ended && result != INFLATION_AT_END)
            input->damage = arena_printf(state->arena, "its %s data is %s", codec,
                                         result == INFLATION_CORRUPT ? "corrupt" : "cut short");
    }
    return true;
}

/* The content that follows the head. */
static bool read_content(struct input *input, void *buffer, size_t capacity, size_t *size_out, struct error *error) {
    struct input_state *state = input->state;
    *size_out = 0;
    if (state->ended)
        return true;
    if (state->decompressor)
        return read_compressed(input, buffer, capacity, size_out, error);
    if (!read_raw(input, buffer, capacity, size_out, error))
        return false;
    state->ended = !*size_out;
    return true;
}

static bool fill_head(struct input *input, uint8_t *head, size_t wanted, struct error *error) {
    for (size_t size = 1; size && input->head.size < wanted; input->head.size += size)
        if (!read_content(input, head + input->head.size, SNIFF_SIZE - input->head.size, &size, error))
            return false;
    return true;
}

static bool read_head(struct input *input, struct error *error) {
    struct input_state *state = input->state;
    uint8_t *head = arena_alloc(state->arena, SNIFF_SIZE, 1);
    input->head.data = head;
    if (!fill_head(input, head, COMPRESSION_MAGIC_SIZE, error))
        return false;
    state->decompressor = decompressor_create(input->head);
    if (state->decompressor) {
        state->buffer = heap_resize(NULL, CHUNK_SIZE, 1);
        state->pending = (struct bytes){memcpy(state->buffer, head, input->head.size), input->head.size};
        state->can_map = false;
        input->head.size = 0;
    }
    if (!fill_head(input, head, SNIFF_SIZE, error))
        return false;
    return input->head.size || !input->damage || FAIL(error, "%s: %s", input->path, input->damage);
}

static bool open_file(struct input *input, struct error *error) {
    struct input_state *state = input->state;
    struct stat status;
    state->descriptor = text_equal(input->path, "-") ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                                     : open(input->path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    if (state->descriptor < 0 || fstat(state->descriptor, &status) != 0)
        return FAIL(error, "%s: %s", input->path, strerror(errno));
    if (S_ISDIR(status.st_mode))
        return FAIL(error, "%s: is a folder; name the files in it, or give it to `gpucrash ingest`", input->path);
    if (S_ISREG(status.st_mode)) {
        input->modified = known_i64(status.st_mtime);
        state->file_size = (uint64_t)status.st_size;
        state->can_map = status.st_size > 0 && lseek(state->descriptor, 0, SEEK_CUR) == 0;
    }
    return true;
}

static bool choose_limit(struct input *input, struct error *error) {
    struct input_state *state = input->state;
    const char *setting = getenv("GPUCRASH_MAX_SIZE");
    if (state->can_map)
        state->limit = UINT64_MAX;
    else if (!setting || !*setting)
        state->limit = input->format == FORMAT_CUDA_DUMP || input->format == FORMAT_AMD_CORE ? max_dump_size
                       : input->format == FORMAT_LOG                                         ? max_log_size
                                                                                             : max_other_size;
    else if (!text_to_u64(setting, &state->limit))
        return FAIL(error, "GPUCRASH_MAX_SIZE must be a number of bytes, not '%s'", setting);
    return true;
}

struct input *input_open(struct arena *arena, const char *path, FILE *progress, struct error *error) {
    struct input *input = ARENA_NEW(arena, struct input);
    input->path = path;
    input->state = ARENA_NEW(arena, struct input_state);
    *input->state = (struct input_state){
        .arena = arena, .descriptor = -1, .hasher = hasher_create(arena), .progress = progress_start(progress)};
    arena_defer(arena, release, input);
    if (!open_file(input, error) || !read_head(input, error))
        return NULL;
    input->format = sniff(input->head);
    return choose_limit(input, error) ? input : NULL;
}

static bool check_limit(const struct input *input, uint64_t size, struct error *error) {
    return size <= input->state->limit ||
           FAIL(error, "%s: its content is larger than the limit of %s (GPUCRASH_MAX_SIZE sets another, in bytes)",
                input->path, text_of_size(input->state->arena, input->state->limit));
}

static bool read_unhashed(struct input *input, void *buffer, size_t capacity, size_t *size_out, struct error *error) {
    struct input_state *state = input->state;
    const size_t head_left = input->head.size - state->head_used;
    if (head_left) {
        *size_out = head_left < capacity ? head_left : capacity;
        memcpy(buffer, input->head.data + state->head_used, *size_out);
        state->head_used += *size_out;
    } else if (!read_content(input, buffer, capacity, size_out, error)) {
        return false;
    }
    input->size += *size_out;
    progress_update(&state->progress, state->decompressor ? "decompressing" : "reading", state->file_position,
                    state->file_size);
    if (!*size_out)
        progress_clear(&state->progress);
    return check_limit(input, input->size, error);
}

bool input_read(struct input *input, void *buffer, size_t capacity, size_t *size_out, struct error *error) {
    if (!read_unhashed(input, buffer, capacity, size_out, error))
        return false;
    hasher_add(input->state->hasher, buffer, *size_out);
    return true;
}

static bool is_all_zero(const uint8_t *data, size_t size) {
    return data[0] == 0 && memcmp(data, data + 1, size - 1) == 0;
}

static bool cannot_spill(const struct input *input, const char *folder, struct error *error) {
    return FAIL(error, "%s: cannot unpack it in %s: %s (TMPDIR chooses another folder)", input->path, folder,
                strerror(errno));
}

/* Device memory is mostly zeros, which become holes. */
static bool copy_sparsely(struct input *input, int descriptor, const char *folder, struct error *error) {
    uint8_t *chunk = arena_alloc(input->state->arena, CHUNK_SIZE, 1);
    for (;;) {
        const uint64_t offset = input->size;
        size_t size;
        if (!read_unhashed(input, chunk, CHUNK_SIZE, &size, error))
            return false;
        if (!size)
            return ftruncate(descriptor, (off_t)input->size) == 0 || cannot_spill(input, folder, error);
        for (size_t done = is_all_zero(chunk, size) ? size : 0; done < size;) {
            const ssize_t written = pwrite(descriptor, chunk + done, size - done, (off_t)(offset + done));
            if (written <= 0)
                return cannot_spill(input, folder, error);
            done += (size_t)written;
        }
    }
}

static bool map_descriptor(struct input *input, int descriptor, struct error *error) {
    if (!input->size)
        return true;
    void *mapping = mmap(NULL, input->size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (mapping == MAP_FAILED)
        return FAIL(error, "%s: cannot map its %s: %s", input->path, text_of_size(input->state->arena, input->size),
                    strerror(errno));
    input->state->mapping = mapping;
    input->state->mapping_size = input->size;
    return true;
}

static bool map_through_temporary_file(struct input *input, struct error *error) {
    /* An ELF file says at its start where it ends, so one that is too large is refused before any work. */
    if (memcmp(input->head.data, ELFMAG, SELFMAG) == 0 &&
        !check_limit(input, bytes_u64(input->head, offsetof(Elf64_Ehdr, e_shoff)), error))
        return false;
    const char *setting = getenv("TMPDIR"), *folder = setting && *setting ? setting : "/tmp";
    char *path = arena_printf(input->state->arena, "%s/gpucrash-XXXXXX", folder);
    const int descriptor = mkostemp(path, O_CLOEXEC);
    if (descriptor < 0)
        return cannot_spill(input, folder, error);
    unlink(path);
    const bool mapped = copy_sparsely(input, descriptor, folder, error) && map_descriptor(input, descriptor, error);
    close(descriptor);
    return mapped;
}

bool input_map(struct input *input, struct bytes *content_out, struct error *error) {
    struct input_state *state = input->state;
    if (!state->mapping) {
        input->size = state->can_map ? state->file_size : 0;
        if (!(state->can_map ? map_descriptor(input, state->descriptor, error)
                             : map_through_temporary_file(input, error)))
            return false;
    }
    *content_out = state->mapping ? (struct bytes){state->mapping, state->mapping_size} : input->head;
    return true;
}

struct digest input_digest(const struct input *input) {
    const struct input_state *state = input->state;
    return state->mapping ? digest_of(state->mapping, state->mapping_size) : hasher_digest(state->hasher);
}
