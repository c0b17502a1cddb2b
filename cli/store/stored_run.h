/* Between a run and what the database keeps of it. The database layer stores reports as text; reading, writing and
 * combining them belongs to other layers, which meet here. A stored report that cannot be read fails the database. */
#ifndef GPUCRASH_CLI_STORE_STORED_RUN_H
#define GPUCRASH_CLI_STORE_STORED_RUN_H

#include "db/parts.h"
#include "db/runs.h"
#include "model/bug.h"

const char *stored_run_write(struct arena *arena, const struct run *run);
/* `report` may be null. The run is empty after a failure. */
struct run stored_run_read(struct database *database, struct arena *arena, const char *report);

/* The index's entry for a run that has just this part, which was made from `run`. */
struct run_entry stored_run_entry(struct arena *arena, const struct run *run, const struct part *part);
/* The entry for a run with these parts, of which there is at least one. Signatures of another version are computed
 * anew, and with `recompute` all are; decisions follow their bugs. */
struct run_entry stored_run_rebuild(struct database *database, struct arena *arena, const struct parts *parts,
                                    bool recompute);
/* Brings the index in line with the parts that the run has now, if any. */
void stored_run_reindex(struct database *database, const char *run_hash, bool recompute);

/* The hash of the one run that a name, an id or the start of an id means; null, with an error, if there is none. */
const char *stored_run_find(struct database *database, struct arena *arena, const char *text, struct error *error);

/* Takes examples of bugs from stored reports, reading each report once. */
struct examples {
    struct database *database;
    struct arena *arena;
    struct map read_runs, numbers; /* the second by run and signature */
    struct VEC(struct example) all;
};

/* Sets the bug's example from that run, if the run has the bug. */
void examples_attach(struct examples *examples, struct bug *bug, const char *run_hash);

#endif
