#include "cli/store.h"
#include "cli/store/decide.h"

static int run_resolve(const struct invocation *call) {
    return decide(call, ACTION_RESOLVE);
}

const struct command resolve_command = {
    .name = "resolve",
    .operands = "SIGNATURE...",
    .summary = "mark bugs as fixed, so that their return stands out",
    .description = "Marks bugs as fixed. One that is seen in a run that happens later is regressed, which counts as "
                   "new for `ingest --fail-on new`. Older runs that are stored late do not bring it back.",
    .examples = "gpucrash resolve 3fa2 --note \"fixed in 3f2a91c\"\n",
    .options = {decision_options, database_options},
    .rank = 34,
    .run = run_resolve,
};
