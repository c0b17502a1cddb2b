#include "capture/transcript.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int write_fully(int descriptor, const char *data, size_t size) {
    while (size) {
        const ssize_t written = write(descriptor, data, size);
        if (written >= 0) {
            data += written;
            size -= (size_t)written;
        } else if (errno == EAGAIN) {
            poll(&(struct pollfd){descriptor, POLLOUT}, 1, -1);
        } else if (errno != EINTR) {
            return errno;
        }
    }
    return 0;
}

bool transcript_open(struct transcript *transcript, struct error *error) {
    transcript->descriptor = open(transcript->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    return transcript->descriptor >= 0 || FAIL(error, "%s: %s", transcript->path, strerror(errno));
}

static void put(struct transcript *transcript, const char *data, size_t size) {
    if (!transcript->failure)
        transcript->failure = write_fully(transcript->descriptor, data, size);
}

void transcript_add(struct transcript *transcript, const char *data, size_t size) {
    while (size) {
        const bool is_start = transcript->size < transcript->start_size;
        const size_t at =
            is_start ? transcript->size : (transcript->size - transcript->start_size) % transcript->end_size;
        const size_t room = (is_start ? transcript->start_size : transcript->end_size) - at;
        const size_t part = size < room ? size : room;
        if (is_start) {
            put(transcript, data, part);
        } else {
            if (!transcript->end)
                transcript->end = heap_resize(NULL, transcript->end_size, 1);
            memcpy(transcript->end + at, data, part);
        }
        transcript->size += part;
        data += part;
        size -= part;
    }
}

static void put_end(struct transcript *transcript) {
    const uint64_t rest = transcript->size - transcript->start_size;
    if (rest <= transcript->end_size) {
        put(transcript, transcript->end, rest);
        return;
    }
    char gap[96];
    snprintf(gap, sizeof gap, "\n[gpucrash: %" PRIu64 " bytes of output left out]\n", rest - transcript->end_size);
    const size_t oldest = rest % transcript->end_size;
    put(transcript, gap, strlen(gap));
    put(transcript, transcript->end + oldest, transcript->end_size - oldest);
    put(transcript, transcript->end, oldest);
}

bool transcript_close(struct transcript *transcript, struct error *error) {
    if (transcript->end)
        put_end(transcript);
    free(transcript->end);
    transcript->end = NULL;
    if (close(transcript->descriptor) != 0 && !transcript->failure)
        transcript->failure = errno;
    return !transcript->failure ||
           FAIL(error, "%s: %s; the copy of the output is incomplete", transcript->path, strerror(transcript->failure));
}
