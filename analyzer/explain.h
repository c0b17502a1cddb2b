/* From the inputs that witnessed one run to its incidents. */
#ifndef GPUCRASH_ANALYZER_EXPLAIN_H
#define GPUCRASH_ANALYZER_EXPLAIN_H

#include <stdio.h>

#include "base/error.h"
#include "formats/input.h"
#include "model/run.h"
#include "symbolize/owner.h"

struct source_options {
    struct strings directories; /* searched for the longest tail of a recorded path */
    struct strings maps;        /* "OLD=NEW" */
    struct source_index *index; /* of `directories`; may be null */
};

struct explain_options {
    struct owner_rules owners;
    struct source_options sources;
    struct strings label_paths, code_paths; /* inputs whose role the user stated */
    struct dump_reads *dump_reads;          /* if set, takes the parts of a dump that were used */
    struct input *opened;                   /* may be null: stands for the path that it was opened with */
    FILE *progress;                         /* may be null */
};

/* Reads `paths` and completes `run`, in which the caller may have set a name, tags, a stated time and allocations
 * that are known already. Fails if any input cannot be used; what was only damaged becomes a warning. */
bool explain(struct arena *arena, const struct explain_options *options, const struct strings *paths, struct run *run,
             struct error *error);

#endif
