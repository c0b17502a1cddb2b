/* Merging another database: the union of its runs, its decisions and what it dropped. */
#ifndef GPUCRASH_CLI_STORE_MERGE_H
#define GPUCRASH_CLI_STORE_MERGE_H

#include "base/progress.h"
#include "cli/store/session.h"

/* Fails if the file at `path` cannot be used; the runs that were read from it until then stay, each of them whole. */
bool merge_database(struct session *session, const char *path, struct progress *progress, struct error *error);

#endif
