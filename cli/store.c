#include "cli/store.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "base/when.h"
#include "cli/store/session.h"
#include "db/bugs.h"

enum { MAX_LISTED_BUGS = 5 };

const struct option_spec database_options[] = {
    {"db", "FILE", "the database; by default $GPUCRASH_DB, else $XDG_STATE_HOME/gpucrash/gpucrash.db"},
    {0},
};

const char *database_path(const struct invocation *call, struct error *error) {
    const char *given = option_value(call, "db"), *setting = getenv("GPUCRASH_DB");
    const char *state = getenv("XDG_STATE_HOME"), *home = getenv("HOME");
    if (given || (setting && *setting))
        return given ? given : setting;
    if (text_starts_with(state, "/"))
        return arena_printf(call->arena, "%s/gpucrash/gpucrash.db", state);
    if (home && *home)
        return arena_printf(call->arena, "%s/.local/state/gpucrash/gpucrash.db", home);
    error_set(error, "there is no home folder for the database; name it with --db or GPUCRASH_DB");
    return NULL;
}

struct database *store_open(const struct invocation *call, enum database_mode mode, struct error *error) {
    const char *path = database_path(call, error);
    return path ? database_open(call->arena, path, mode, error) : NULL;
}

const char *store_find_bug(struct database *database, const char *prefix, struct error *error) {
    const struct strings found =
        *prefix ? bugs_find(database, database->arena, prefix, MAX_LISTED_BUGS + 1) : (struct strings){0};
    if (found.count == 1 || (found.count && text_equal(found.items[0], prefix)))
        return found.items[0];
    if (database->failed)
        *error = database->failure;
    else if (database->is_absent)
        error_set(error, "%s: there is no database yet; `gpucrash ingest` makes it", database->path);
    else if (!found.count)
        error_set(error, "%s: has no bug `%s`; `gpucrash query` lists them", database->path, prefix);
    else
        error_set(error, "`%s` fits several bugs: %s", prefix, found.items[0]);
    for (size_t i = 1; i < found.count && !database->failed; i++)
        error_set(error, "%s, %s", error->message, i < MAX_LISTED_BUGS ? found.items[i] : "...");
    return NULL;
}

bool time_option_read(const struct invocation *call, const char *name, struct opt_i64 *time, struct error *error) {
    const char *text = option_value(call, name);
    if (!text)
        return true;
    if (!when_parse(text, when_now(), &time->value, error))
        return FAIL(error, "--%s: %s", name, error->message);
    time->known = true;
    return true;
}

const struct option_spec run_description_options[] = {
    {"run", "NAME", "name the run; all that is stored under one name witnesses one run"},
    {"tag", "KEY=VALUE", "describe the run: its commit, its test, its host, any setting"},
    {"time", "WHEN", "when the run happened; by default from the input, else from its file"},
    {0},
};

static void set_tag(struct arena *arena, struct tags *tags, struct tag tag) {
    VEC_EACH (old, tags) {
        if (text_equal(old->key, tag.key)) {
            *old = tag;
            return;
        }
    }
    VEC_PUSH(arena, tags, tag);
}

bool run_description_read(const struct invocation *call, struct run *run, struct error *error) {
    const char *name = option_value(call, "run");
    if (name && !*name)
        return FAIL(error, "--run needs a name that is not empty");
    if (name)
        run->name = name;
    const struct strings tags = option_values(call, "tag");
    VEC_EACH (tag, &tags) {
        const char *equals = strchr(*tag, '=');
        if (!equals || equals == *tag)
            return FAIL(error, "--tag takes KEY=VALUE, not '%s'", *tag);
        set_tag(call->arena, &run->tags,
                (struct tag){arena_strndup(call->arena, *tag, (size_t)(equals - *tag)), equals + 1});
    }
    run->time_was_stated |= option_value(call, "time") != NULL;
    return time_option_read(call, "time", &run->time, error);
}

bool store_run(const struct invocation *call, const struct run *run, const enum novelty **novelties_out,
               struct error *error) {
    const char *path = database_path(call, error);
    struct session *session = path ? session_open(call->arena, path, error) : NULL;
    if (!session)
        return false;
    struct intake intake = {0};
    session_put_run(session, call->arena, run);
    if (!session_finish(session, false, &intake, error))
        return false;
    struct map by_signature = {0};
    VEC_EACH (arrival, &intake.arrivals)
        *map_insert(call->arena, &by_signature, arrival->bug.signature, strlen(arrival->bug.signature)) =
            arrival->novelty;
    enum novelty *novelties = arena_alloc(call->arena, run->incidents.count, sizeof *novelties);
    VEC_EACH (incident, &run->incidents) {
        const size_t *novelty = map_find(&by_signature, incident->signature, strlen(incident->signature));
        novelties[incident - run->incidents.items] = novelty ? (enum novelty)novelty[0] : NOVELTY_KNOWN;
    }
    *novelties_out = novelties;
    return true;
}

bool store_has_unignored(const struct invocation *call, const struct run *run, bool *has_out, struct error *error) {
    const char *path = database_path(call, error);
    *has_out = run->incidents.count > 0;
    if (!path || !*has_out)
        return true;
    struct database *database = database_open(call->arena, path, DATABASE_READ, error);
    if (!database)
        return false;
    database_begin_reading(database);
    *has_out = false;
    VEC_EACH (incident, &run->incidents)
        *has_out |= bugs_decision(database, call->arena, incident->signature).action != ACTION_IGNORE;
    return database_commit(database, error);
}
