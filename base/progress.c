#include "base/progress.h"

#include <inttypes.h>
#include <time.h>
#include <unistd.h>

enum { FIRST_DELAY_MS = 300, INTERVAL_MS = 100 };

static int64_t now_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

struct progress progress_start(FILE *stream) {
    if (!stream || !isatty(fileno(stream)))
        return (struct progress){0};
    return (struct progress){.stream = stream, .next_ms = now_ms() + FIRST_DELAY_MS};
}

void progress_update(struct progress *progress, const char *what, uint64_t done, uint64_t total) {
    if (!progress->stream || now_ms() < progress->next_ms)
        return;
    if (total)
        fprintf(progress->stream, "\r%s: %.0f%%\033[K", what, 100.0 * (double)done / (double)total);
    else
        fprintf(progress->stream, "\r%s: %" PRIu64 " MiB\033[K", what, done >> 20);
    fflush(progress->stream);
    progress->next_ms = now_ms() + INTERVAL_MS;
    progress->shown = true;
}

void progress_clear(struct progress *progress) {
    if (progress->shown) {
        fputs("\r\033[K", progress->stream);
        fflush(progress->stream);
    }
    progress->shown = false;
}
