/* A one-line progress display for a terminal. It stays silent for work that ends quickly. */
#ifndef GPUCRASH_BASE_PROGRESS_H
#define GPUCRASH_BASE_PROGRESS_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

struct progress {
    FILE *stream; /* null unless it is a terminal */
    int64_t next_ms;
    bool shown;
};

/* `stream` may be null, or no terminal: then nothing is ever shown. */
struct progress progress_start(FILE *stream);
/* `what` is our own text, never the user's. `total` is 0 if unknown; then `done` is shown as bytes. */
void progress_update(struct progress *progress, const char *what, uint64_t done, uint64_t total);
/* Erases the line. Updates may follow. */
void progress_clear(struct progress *progress);

#endif
