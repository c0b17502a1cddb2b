/* Journals, and the process that each witness belongs to. recording/folder.c opens the folders. */
#include "analyzer/recording.h"

#include <signal.h>
#include <stdlib.h>

#include "analyzer/recording/arrays.h"
#include "analyzer/recording/unreported.h"
#include "base/run_files.h"
#include "base/strbuf.h"
#include "base/text.h"

/* A job of a thousand ranks has more allocations than are worth reading, nearly all of ranks that did nothing wrong. */
enum { MAX_ALLOCATIONS_FOR_BYSTANDERS = 1000000 };

/* A rank that the launcher ended because another had failed. */
static bool is_bystander(const struct recorded_folder *folder) {
    if (!folder || !folder->manifest.rank.known || folder->has_dump)
        return false;
    const struct opt_i64 status = folder->manifest.status;
    return !status.known || status.value == 128 + SIGTERM || status.value == 128 + SIGKILL;
}

bool recording_read_journal(struct evidence *evidence, struct input *input, struct error *error) {
    struct arena *arena = evidence->arena;
    struct journals *journals = journals_of(evidence);
    struct recorded_process *process = ARENA_NEW(arena, struct recorded_process);
    struct bytes file;
    if (!input_map(input, &file, error) || !journal_read(arena, input->path, file, &process->journal, error))
        return false;
    process->folder = journals_folder_of(journals, input->path);
    VEC_PUSH(arena, &journals->processes, process);
    const size_t loaded = evidence->run->allocations.all.count;
    if (loaded > MAX_ALLOCATIONS_FOR_BYSTANDERS && is_bystander(process->folder))
        return true;
    if (loaded < ALLOCATIONS_MAX)
        journal_read_allocations(arena, &process->journal);
    if (loaded >= ALLOCATIONS_MAX || process->journal.allocations.count > ALLOCATIONS_MAX - loaded) {
        process->journal.allocations.count = 0;
        run_warn(arena, evidence->run, input->path, "its allocations are left out: a run may have %d", ALLOCATIONS_MAX);
    }
    if (process->journal.damage)
        run_warn(arena, evidence->run, input->path, "%s; later allocations are missing", process->journal.damage);
    if (process->journal.flags & JOURNAL_INCOMPLETE)
        run_warn(arena, evidence->run, input->path, "the recorder ran out of room, so some allocations are missing");
    arrays_load(evidence, process);
    return true;
}

static bool may_be(const struct recorded_process *process, const struct origin *origin) {
    const struct journal *journal = &process->journal;
    if (origin->pid.known && origin->pid.value != journal->pid)
        return false;
    return !origin->rank.known || !journal->rank.known || origin->rank.value == journal->rank.value;
}

/* The one process that fits, of `folder` unless that is null. */
static struct recorded_process *only_process(const struct journals *journals, const struct recorded_folder *folder,
                                             const struct origin *origin) {
    struct recorded_process *only = NULL;
    VEC_EACH (process, &journals->processes) {
        if ((folder && (*process)->folder != folder) || !may_be(*process, origin))
            continue;
        /* A process that called exec has two journals, and the later one is the one that failed. */
        const bool is_same = only && only->journal.pid == (*process)->journal.pid &&
                             text_equal(only->journal.host, (*process)->journal.host);
        if (only && !is_same)
            return NULL;
        if (!only || (*process)->journal.started > only->journal.started)
            only = *process;
    }
    return only;
}

/* Of HOST.PID.nvcudmp. */
static struct opt_i64 pid_in_name(const char *path) {
    if (!text_ends_with(path, RUN_DUMP_SUFFIX))
        return (struct opt_i64){0};
    const char *name = path_base_name(path), *end = name + strlen(name) - strlen(RUN_DUMP_SUFFIX), *start = end;
    while (start > name && start[-1] >= '0' && start[-1] <= '9')
        start--;
    return (struct opt_i64){start < end && start > name && start[-1] == '.', strtoll(start, NULL, 10)};
}

void recording_identify(const struct evidence *evidence, const struct input *input, struct origin *origin) {
    const struct journals *journals = evidence->journals;
    const struct recorded_folder *folder = journals ? journals_folder_of(journals, input->path) : NULL;
    if (!folder)
        return;
    if (!origin->pid.known)
        origin->pid = pid_in_name(input->path);
    const struct recorded_process *process = only_process(journals, folder, origin);
    if (process)
        process_fill_origin(process, origin);
    if (!origin->rank.known)
        origin->rank = folder->manifest.rank;
    if (!origin->host && folder->manifest.rank.known)
        origin->host = folder->manifest.host;
}

bool recording_wanted_dumps(const struct evidence *evidence) {
    return evidence->journals && evidence->journals->folders.count &&
           text_equal(evidence->journals->folders.items[0]->manifest.capture, "dump");
}

bool incident_happened_in_a_kernel(const struct incident *incident) {
    return incident->kind != KIND_API_ERROR && incident->kind != KIND_LEAK && incident->kind != KIND_HARDWARE;
}

/* The usual advice is to use `gpucrash run`, which this user has just done. */
static void advise_next_capture(struct arena *arena, const struct recorded_folder *folder, struct incident *incident) {
    if (!folder || folder->has_dump || incident->line_advice_given || incident->vendor == VENDOR_AMD ||
        incident->frames.count || incident->location.line || !incident_happened_in_a_kernel(incident))
        return;
    const struct manifest *manifest = &folder->manifest;
    const bool had_dumps = text_equal(manifest->capture, "dump");
    if (had_dumps ? incident->kind == KIND_HANG : !text_equal(manifest->capture, "log"))
        return;
    struct strbuf command = {0};
    strbuf_printf(&command, "gpucrash run --capture %s", had_dumps ? "sanitizer" : "dump");
    if (manifest->timed_out)
        strbuf_printf(&command, " --timeout %s", text_for_shell(arena, manifest->timed_out));
    strbuf_puts(&command, " --");
    VEC_EACH (word, &manifest->command)
        strbuf_printf(&command, " %s", text_for_shell(arena, *word));
    incident_advise(arena, incident,
                    had_dumps ? "the driver wrote no dump of this fault; for its line, rerun under the sanitizer"
                              : "to get the kernel, the line and the array, rerun with dumps on",
                    strbuf_finish(&command, arena));
    incident->line_advice_given = true;
}

static void annotate(struct evidence *evidence, struct incident *incident) {
    struct recorded_process *process = only_process(evidence->journals, NULL, &incident->origin);
    if (!process) {
        if (!incident->origin.pid.known)
            arrays_check_agreement(evidence, incident);
        return;
    }
    process_fill_origin(process, &incident->origin);
    if (incident->occurrences.count == 1)
        process_fill_origin(process, &incident->occurrences.items[0].origin);
    const struct launch_window window = incident_happened_in_a_kernel(incident)
                                            ? launches_annotate(evidence, process, incident)
                                            : (struct launch_window){0};
    arrays_annotate(evidence, process, &window, incident);
    unreported_add_notice(evidence, process, incident);
    advise_next_capture(evidence->arena, process->folder, incident);
}

void recording_annotate(struct evidence *evidence) {
    if (!evidence->journals)
        return;
    unreported_add(evidence);
    VEC_EACH (incident, &evidence->run->incidents)
        annotate(evidence, incident);
}
