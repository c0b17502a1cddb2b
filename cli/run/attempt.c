#include "cli/run/attempt.h"

#include <math.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "base/text.h"
#include "capture/hang.h"
#include "capture/machine.h"

static bool check_space(const struct request *request, const struct run_folder *folder, struct error *error) {
    struct arena *arena = request->call->arena;
    const struct opt_u64 room = machine_free_space(folder->absolute);
    uint64_t needed = request->space.value;
    if (!request->space.known) {
        const struct nvidia_driver driver = machine_nvidia_driver(arena);
        needed = nvidia_largest_memory(&driver);
    }
    if (room.known && room.value < needed)
        return FAIL(error,
                    "a full dump may take %s, and only %s is free in %s; choose another disk with --out, or say with "
                    "--space how much GPU memory the program uses",
                    text_of_size(arena, needed), text_of_size(arena, room.value), folder->path);
    if (room.known && !needed && !request->space.known)
        request_say(request, "no NVIDIA GPU was found, so the size of a full dump is not known; %s is free",
                    text_of_size(arena, room.value));
    return true;
}

static struct manifest describe(const struct request *request, const struct capture *capture) {
    struct arena *arena = request->call->arena;
    const struct run *run = &request->description;
    char *directory = getcwd(NULL, 0);
    arena_defer(arena, free, directory);
    return (struct manifest){
        .command = capture->command,
        .directory = directory,
        .host = machine_name(arena),
        .capture = capture_word(arena, capture),
        .name = run->name,
        .tags = run->tags,
        .started = run->time_was_stated ? run->time : known_i64(time(NULL)),
        .pid = known_i64(getpid()),
        .rank = request->rank,
    };
}

static bool write_manifest(const struct request *request, const struct attempt *attempt, struct error *error) {
    struct arena *arena = request->call->arena;
    return manifest_write(arena, arena_printf(arena, "%s/" RUN_MANIFEST, attempt->folder.absolute), &attempt->manifest,
                          error);
}

void attempt_save(const struct request *request, const struct attempt *attempt) {
    struct error error;
    if (!write_manifest(request, attempt, &error))
        request_say(request, "%s", error.message);
}

/* The manifest is written first, so that the folder can be explained even if this process is killed. */
static int start(const struct request *request, const struct capture *capture, bool is_rerun, struct attempt *attempt,
                 struct child *child, struct error *error) {
    struct arena *arena = request->call->arena;
    struct plan plan;
    /* The sanitizer would take a missing program for a failure of its own. */
    if (capture->mode == CAPTURE_SANITIZER && !find_program(arena, capture->command.items[0])) {
        error_set(error, "cannot run %s: there is no such program", capture->command.items[0]);
        return STATUS_NOT_FOUND;
    }
    if ((capture->full && capture->mode == CAPTURE_DUMP && !check_space(request, &attempt->folder, error)) ||
        !plan_make(arena, capture, &plan, error) || !write_manifest(request, attempt, error))
        return STATUS_CAPTURE_FAILED;
    if (!request->rank.value)
        VEC_EACH (note, &plan.notes)
            request_say(request, "%s", *note);
    fflush(request->call->err);
    return child_start(arena, child, &plan, capture->folder, is_rerun, error);
}

static void watch(const struct request *request, const struct capture *capture, struct child *child,
                  struct attempt *attempt) {
    struct arena *arena = request->call->arena;
    if (child_wait(child, capture->timeout > 0 ? capture->timeout : INFINITY)) {
        attempt->signal = WIFSIGNALED(child->wait_status) ? WTERMSIG(child->wait_status) : 0;
        attempt->status = attempt->signal ? 128 + attempt->signal : WEXITSTATUS(child->wait_status);
    } else {
        const char *limit = option_value(request->call, "timeout");
        attempt->manifest.timed_out = limit[strspn(limit, "0123456789.")] ? limit : arena_printf(arena, "%ss", limit);
        attempt->status = STATUS_TIMED_OUT;
        hang_dump_and_end(arena, child, capture->folder);
    }
    struct strings warnings = {0};
    child_finish(arena, child, &warnings);
    attempt->was_interrupted = child->was_interrupted;
    VEC_EACH (warning, &warnings)
        request_say(request, "%s", *warning);
}

bool attempt_make(const struct request *request, struct capture capture, const char *folder, bool is_rerun,
                  struct attempt *attempt_out, struct error *error) {
    struct arena *arena = request->call->arena;
    struct attempt attempt = {.manifest = describe(request, &capture)};
    attempt_out->status = STATUS_CAPTURE_FAILED;
    if (!run_folder_create(arena, folder, request->rank, &attempt.folder, error))
        return false;
    capture.folder = attempt.folder.absolute;
    struct child child;
    attempt_out->status = start(request, &capture, is_rerun, &attempt, &child, error);
    if (attempt_out->status) {
        run_folder_remove(arena, &attempt.folder);
        return false;
    }
    watch(request, &capture, &child, &attempt);
    run_folder_tidy(arena, &attempt.folder);
    attempt.manifest.status = known_i64(attempt.status);
    attempt_save(request, &attempt);
    *attempt_out = attempt;
    return true;
}

bool attempt_explain(struct arena *arena, const struct request *request, const struct attempt *attempt,
                     struct run *run_out, struct error *error) {
    struct strings paths = {0};
    VEC_PUSH(arena, &paths, attempt->folder.path);
    *run_out = (struct run){0};
    return explain(arena, &request->analysis, &paths, run_out, error);
}
