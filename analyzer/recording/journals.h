/* What the folders and journals of one run hold, shared by the files of this folder. */
#ifndef GPUCRASH_ANALYZER_RECORDING_JOURNALS_H
#define GPUCRASH_ANALYZER_RECORDING_JOURNALS_H

#include "analyzer/evidence.h"
#include "formats/journal.h"
#include "formats/manifest.h"

struct recorded_folder {
    struct manifest manifest;
    bool has_dump;
};

/* An allocation as it was given to the run's table. */
struct recorded_array {
    const struct journal_allocation *record;
    struct allocation allocation;
};

struct recorded_process {
    const struct recorded_folder *folder; /* null for a journal that was given by itself */
    struct journal journal;
    struct VEC(struct recorded_array) arrays; /* oldest first */
    struct map stacks;                        /* see host_stacks.c */
};

struct journals {
    struct VEC(struct recorded_folder *) folders;
    struct map folder_of_path; /* 1 + the index in `folders` */
    struct VEC(struct recorded_process *) processes;
    struct map modules; /* see host_stacks.c */
};

/* Makes them on first use. */
NEVER_NULL struct journals *journals_of(struct evidence *evidence);
/* The folder that a witness was found in, or null. */
const struct recorded_folder *journals_folder_of(const struct journals *journals, const char *path);
/* Fills in what `origin` lacks of the process's host, pid and rank. */
void process_fill_origin(const struct recorded_process *process, struct origin *origin);

#endif
