#include "base/progress.h"
#include "base/text.h"
#include "cli/store.h"
#include "cli/store/stored_run.h"
#include "report/bug_json.h"

static const struct option_spec options[] = {
    {"format", "text|json", "how to print the result"},
    {"json", NULL, "short for --format json", .means = "format=json"},
    {0},
};

static int run_reindex(const struct invocation *call) {
    if (call->operands.count)
        return command_misuse(call, "reindex takes no operands");
    struct error error;
    struct database *database = store_open(call, DATABASE_WRITE, &error);
    if (!database)
        return command_fail(call, "%s", error.message);
    struct progress progress = progress_start(call->err);
    database_begin_writing(database);
    const struct strings runs = parts_runs_after(database, call->arena, "", INT32_MAX);
    for (size_t i = 0; i < runs.count; i++) {
        progress_update(&progress, "reindexing", i, runs.count);
        stored_run_reindex(database, runs.items[i], true);
    }
    progress_clear(&progress);
    if (!database_commit(database, &error))
        return command_fail(call, "%s", error.message);
    if (text_equal(option_value(call, "format"), "json"))
        bug_json_run_count(call->out, runs.count);
    else
        fprintf(call->out, "recomputed the signatures of %zu run%s\n", runs.count, text_plural(runs.count));
    return STATUS_OK;
}

const struct command reindex_command = {
    .name = "reindex",
    .operands = "",
    .summary = "recompute the signatures of stored incidents",
    .description =
        "Computes every signature anew from the stored reports, as this release defines it, and regroups "
        "the bugs. Decisions follow their bugs. Run it once after an upgrade that brings a new signature version.",
    .examples = "gpucrash reindex --db team.db\n",
    .options = {options, database_options},
    .rank = 39,
    .run = run_reindex,
};
