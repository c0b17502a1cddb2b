/* What `resolve`, `ignore` and `reopen` share. */
#ifndef GPUCRASH_CLI_STORE_DECIDE_H
#define GPUCRASH_CLI_STORE_DECIDE_H

#include "cli/command.h"
#include "model/bug.h"

/* --note, --format. */
extern const struct option_spec decision_options[];
/* Records the decision for every bug that the operands name, or for none. Returns the exit status. */
int decide(const struct invocation *call, enum action action);

#endif
