#include "cli/store.h"
#include "cli/store/decide.h"

static int run_ignore(const struct invocation *call) {
    return decide(call, ACTION_IGNORE);
}

const struct command ignore_command = {
    .name = "ignore",
    .operands = "SIGNATURE...",
    .summary = "keep bugs from tripping CI gates",
    .description = "Marks bugs as ignored. They are still stored and listed, last, but trip no --fail-on gate and are "
                   "left out of SARIF. `gpucrash reopen` undoes it.",
    .examples = "gpucrash ignore 3fa2 --note \"a leak inside the MPI library\"\n",
    .options = {decision_options, database_options},
    .rank = 35,
    .run = run_ignore,
};
