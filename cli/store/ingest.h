/* Taking files into the database: evidence, JSON reports and other databases. */
#ifndef GPUCRASH_CLI_STORE_INGEST_H
#define GPUCRASH_CLI_STORE_INGEST_H

#include "analyzer/explain.h"
#include "cli/command.h"
#include "cli/store/session.h"

/* Stores what the call's operands name, as `description` (a name, tags, a stated time) says. Prints warnings, and a
 * line for each file that is skipped; counts those in `intake`. */
void ingest_operands(const struct invocation *call, struct session *session, const struct explain_options *analysis,
                     const struct run *description, struct intake *intake);

#endif
