#include "analyzer/recording/unreported.h"

#include "analyzer/recording.h"
#include "analyzer/recording/host_stacks.h"
#include "base/text.h"
#include "formats/logs/cuda_errors.h"

static void add_error(struct evidence *evidence, const struct recorded_process *process) {
    struct arena *arena = evidence->arena;
    const struct cuda_error *error = cuda_error_numbered(process->journal.failure);
    if (!error)
        return;
    const bool is_hip = process->journal.failure_source == JOURNAL_FROM_HIP;
    const char *code = arena_printf(arena, "%sError%s", is_hip ? "hip" : "cuda",
                                    is_hip && error->hip_name ? error->hip_name : error->name);
    struct occurrence occurrence = {.count = 1};
    process_fill_origin(process, &occurrence.origin);
    VEC_EACH (earlier, &evidence->run->incidents) {
        if (text_equal(earlier->code, code)) {
            earlier->count++;
            VEC_PUSH(arena, &earlier->occurrences, occurrence);
            return;
        }
    }
    struct incident incident = {.vendor = is_hip ? VENDOR_AMD : VENDOR_NVIDIA,
                                .kind = error->kind,
                                .code = code,
                                .count = 1,
                                .origin = occurrence.origin};
    VEC_PUSH(arena, &incident.occurrences, occurrence);
    incident_note(arena, &incident, "the recorder saw a call return this error; the program's output does not show it");
    VEC_PUSH(arena, &evidence->run->incidents, incident);
}

static bool shows_failed_kernel(const struct run *run) {
    VEC_EACH (incident, &run->incidents)
        if (incident_happened_in_a_kernel(incident))
            return true;
    return false;
}

static bool has_launched(const struct journals *journals, const struct recorded_folder *folder) {
    VEC_EACH (process, &journals->processes)
        if ((*process)->folder == folder && (*process)->journal.launches.count)
            return true;
    return false;
}

/* A run that was ended for taking too long must not pass for a clean one, though nothing shows where it stood. */
static void add_unseen_hang(struct evidence *evidence) {
    VEC_EACH (folder, &evidence->journals->folders) {
        const struct manifest *manifest = &(*folder)->manifest;
        if (!manifest->timed_out || shows_failed_kernel(evidence->run) || !has_launched(evidence->journals, *folder))
            continue;
        struct incident hang = {.kind = KIND_HANG, .count = 1, .origin.rank = manifest->rank};
        incident_derive(evidence->arena, &hang, "kind", CERTAINTY_LIKELY, "the program passed its time limit");
        incident_note(evidence->arena, &hang,
                      "it was still running after %s; no dump shows whether the GPU or the host was stuck",
                      manifest->timed_out);
        VEC_PUSH(evidence->arena, &evidence->run->incidents, hang);
    }
}

void unreported_add(struct evidence *evidence) {
    if (shows_failed_kernel(evidence->run))
        return;
    VEC_EACH (process, &evidence->journals->processes)
        add_error(evidence, *process);
    add_unseen_hang(evidence);
}

void unreported_add_notice(struct evidence *evidence, struct recorded_process *process, struct incident *incident) {
    if (!process->journal.failure || incident->location.line || incident->frames.count ||
        site_is_known(&incident->noticed_at) || !incident_happened_in_a_kernel(incident))
        return;
    const struct host_stack *stack = host_stack_of(evidence, process, process->journal.failure_stack);
    if (!stack->site_count)
        return;
    incident->noticed_at = stack->sites[0];
    incident_derive(evidence->arena, incident, "noticed_at", CERTAINTY_EXACT,
                    "recorded when the call returned the error");
}
