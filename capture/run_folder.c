#include "capture/run_folder.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/listing.h"
#include "base/real_path.h"
#include "base/text.h"
#include "capture/launcher.h"

static void make_parents(struct arena *arena, const char *path) {
    for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/'))
        if (slash[strspn(slash, "/")])
            mkdir(arena_strndup(arena, path, (size_t)(slash - path)), 0777);
}

/* Making the folder of code claims the folder, so of two runs that are given the same one, only one gets it. */
static bool claim(struct arena *arena, struct run_folder *folder, struct error *error) {
    const bool is_empty = !folder_listing(arena, folder->path).count;
    folder->absolute = path_resolve(arena, folder->path);
    if (text_contains(folder->absolute, "%"))
        return FAIL(error, "%s: the driver would expand the '%%' in this path; choose another with --out",
                    folder->absolute);
    if (folder->absolute && is_empty && mkdir(arena_printf(arena, "%s/" RUN_CODE, folder->path), 0777) == 0)
        return true;
    if (!is_empty || errno == EEXIST)
        return FAIL(error,
                    "%s: is not empty, and a run needs a folder of its own; remove it, or choose another with --out",
                    folder->path);
    return FAIL(error, "%s: %s", folder->path, strerror(errno));
}

static bool create_at(struct arena *arena, const char *job, struct opt_i64 rank, mode_t mode,
                      struct run_folder *folder_out, struct error *error) {
    struct run_folder folder = {.path = job, .job = job};
    if (rank.known)
        folder.path = arena_printf(arena, "%s/" RUN_RANK_PREFIX "%" PRId64, job, rank.value);
    /* Another rank may have ended already, and removed the job's folder between the two steps. */
    int failure = ENOENT;
    for (int tries = 0; tries < 3 && failure == ENOENT; tries++) {
        make_parents(arena, folder.path);
        failure = mkdir(folder.path, mode) == 0 ? 0 : errno;
    }
    if (failure && failure != EEXIST)
        return FAIL(error, "%s: cannot make this folder: %s", folder.path, strerror(failure));
    folder.was_there = failure == EEXIST;
    if (!claim(arena, &folder, error)) {
        if (!folder.was_there)
            rmdir(folder.path);
        return false;
    }
    *folder_out = folder;
    return true;
}

static const char *new_name(struct arena *arena, struct opt_i64 rank) {
    if (rank.known)
        return arena_printf(arena, "gpucrash-job-%s", launcher_job(arena));
    const time_t now = time(NULL);
    struct tm local = {0};
    char stamp[32];
    localtime_r(&now, &local);
    strftime(stamp, sizeof stamp, "%Y%m%d-%H%M%S", &local);
    return arena_printf(arena, "gpucrash-%s-%d", stamp, getpid());
}

bool run_folder_create(struct arena *arena, const char *wanted, struct opt_i64 rank, struct run_folder *folder_out,
                       struct error *error) {
    if (wanted)
        return create_at(arena, wanted, rank, 0777, folder_out, error);
    const char *name = new_name(arena, rank), *temporary = getenv("TMPDIR");
    if (create_at(arena, name, rank, 0777, folder_out, error))
        return true;
    /* A rank's evidence would be lost on its node's own disk. Elsewhere, other users must not read the output. */
    struct error ignored;
    const char *path = arena_printf(arena, "%s/%s", temporary && *temporary ? temporary : "/tmp", name);
    return !rank.known && access(path, F_OK) != 0 && create_at(arena, path, rank, 0700, folder_out, &ignored);
}

struct strings run_folder_files(struct arena *arena, const char *folder, enum run_file kind) {
    const struct strings names = folder_listing(arena, folder);
    struct strings paths = {0};
    VEC_EACH (name, &names)
        if (run_file_kind(*name) == kind)
            VEC_PUSH(arena, &paths, arena_printf(arena, "%s/%s", folder, *name));
    return paths;
}

static void remove_files(struct arena *arena, const struct run_folder *folder, enum run_file kind) {
    const struct strings paths = run_folder_files(arena, folder->absolute, kind);
    VEC_EACH (path, &paths)
        unlink(*path);
}

static const char *code_folder(struct arena *arena, const struct run_folder *folder) {
    return arena_printf(arena, "%s/" RUN_CODE, folder->absolute);
}

void run_folder_tidy(struct arena *arena, const struct run_folder *folder) {
    remove_files(arena, folder, RUN_FILE_PIPE);
    rmdir(code_folder(arena, folder));
}

void run_folder_clear(struct arena *arena, const struct run_folder *folder) {
    const char *code = code_folder(arena, folder);
    const struct strings names = folder_listing(arena, code);
    VEC_EACH (name, &names)
        unlink(arena_printf(arena, "%s/%s", code, *name));
    remove_files(arena, folder, RUN_FILE_LOG);
    remove_files(arena, folder, RUN_FILE_DUMP);
    remove_files(arena, folder, RUN_FILE_JOURNAL);
    run_folder_tidy(arena, folder);
}

void run_folder_remove(struct arena *arena, const struct run_folder *folder) {
    run_folder_clear(arena, folder);
    remove_files(arena, folder, RUN_FILE_MANIFEST);
    if (folder->was_there)
        return;
    rmdir(folder->absolute);
    if (folder->job != folder->path)
        rmdir(folder->job);
}
