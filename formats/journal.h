/* Reads the recorder's journal (docs/journal.md). Events that were cut short are left out, and a reference that leads
 * nowhere reads as absent. Texts point into the file, which must live as long as the journal. */
#ifndef GPUCRASH_FORMATS_JOURNAL_H
#define GPUCRASH_FORMATS_JOURNAL_H

#include "base/bytes.h"
#include "base/error.h"
#include "base/optional.h"
#include "base/vec.h"
#include "capture/recorder/journal_layout.h"

struct journal {
    struct bytes file;
    uint32_t flags;
    int64_t pid, started; /* the latter in nanoseconds since the epoch */
    struct opt_i64 rank;
    const char *host; /* may be null */
    uint64_t launches_made;
    uint32_t failure, failure_source, failure_stack;   /* as in the header */
    struct VEC(struct journal_allocation) allocations; /* oldest first */
    struct VEC(struct journal_launch) launches;        /* the latest, oldest first; their texts are terminated */
    const char *damage;                                /* null unless the records end early */
};

/* A return address in an executable or library. */
struct journal_return {
    uint32_t module_record; /* the same for every frame of one module */
    const char *path;
    struct journal_module module;
    uint64_t address;
};

/* Reads all but the allocations, which may be millions. */
bool journal_read(struct arena *arena, const char *name, struct bytes file, struct journal *journal_out,
                  struct error *error);
void journal_read_allocations(struct arena *arena, struct journal *journal);

/* Null for 0. */
const char *journal_text_at(const struct journal *journal, uint32_t record);
/* Frame `index` of a stack, innermost first; false past its end. */
bool journal_return_at(const struct journal *journal, uint32_t stack, size_t index, struct journal_return *return_out);

#endif
