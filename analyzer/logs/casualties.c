#include "analyzer/logs/casualties.h"

#include <stdlib.h>

#include "analyzer/logs/process.h"

/* In the order of the log. */
struct casualties VEC(struct log_casualty);

void casualties_add(struct findings *findings, const struct log_casualty *casualty) {
    struct arena *arena = findings->evidence->arena;
    if (!findings->casualties)
        findings->casualties = ARENA_NEW(arena, struct casualties);
    if (findings->casualties->count == CASUALTIES_MAX)
        return;
    VEC_PUSH(arena, findings->casualties, *casualty);
    VEC_LAST(findings->casualties)->process.origin.host = arena_strdup(arena, casualty->process.origin.host);
    findings->launches_ended += casualty->ends_job;
}

static bool names(const struct log_casualty *casualty, const struct origin *origin) {
    const struct origin *dead = &casualty->process.origin;
    if (origin->rank.known && dead->rank.known)
        return dead->rank.value <= origin->rank.value && origin->rank.value <= casualty->last_rank;
    return origin->pid.known && dead->pid.known && origin->pid.value == dead->pid.value;
}

static struct log_process process_of(const struct log_casualty *casualty) {
    struct log_process process = casualty->process;
    process.origin.rank.known &= casualty->last_rank == process.origin.rank.value;
    return process;
}

/* Whether one process died, and one is all that the findings need. */
static bool find_only_casualty(const struct finding_list *findings, const struct casualties *casualties,
                               struct log_process *only) {
    VEC_EACH (casualty, casualties) {
        if (casualty->last_rank != casualty->process.origin.rank.value || processes_differ(only, &casualty->process))
            return false;
        process_complete(only, &casualty->process);
    }
    struct log_process reporter = *only;
    uint64_t page_faults = 0;
    VEC_EACH (finding, findings) {
        const struct log_report *report = &(*finding)->report;
        if (report->form == FORM_KERNEL_LOG)
            continue;
        page_faults += report->form == FORM_PAGE_FAULT ? report->incident.count : 0;
        if (page_faults > 1 || (report->form == FORM_QUEUE_ABORT && report->incident.count > 1) ||
            processes_differ(&reporter, &report->process))
            return false;
        process_complete(&reporter, &report->process);
    }
    return casualties->count;
}

static void apply_named(struct log_process *process, const struct casualties *casualties) {
    VEC_EACH (casualty, casualties) {
        const struct log_process dead = process_of(casualty);
        if (names(casualty, &process->origin))
            process_complete(process, &dead);
    }
}

static void apply_to_scene(struct arena *arena, const struct finding_list *findings,
                           const struct casualties *casualties) {
    struct log_process only = {0};
    const bool is_only = find_only_casualty(findings, casualties, &only);
    VEC_EACH (finding, findings) {
        struct log_report *report = &(*finding)->report;
        if (!process_is_anonymous(&report->process))
            apply_named(&report->process, casualties);
        if (!is_only || report->form == FORM_KERNEL_LOG)
            continue;
        if (process_is_anonymous(&report->process))
            incident_derive(arena, &report->incident, only.origin.rank.known ? "rank" : "pid", CERTAINTY_LIKELY,
                            "the only process that the launcher says died");
        process_complete(&report->process, &only);
    }
}

static int compare_positions(const void *left, const void *right) {
    const uint64_t one = (*(struct finding *const *)left)->report.position;
    const uint64_t other = (*(struct finding *const *)right)->report.position;
    return (one > other) - (one < other);
}

/* A scene is a run of reports with the launcher's lines after them, up to the next report. */
void casualties_apply(struct findings *findings) {
    const struct casualties *all = findings->casualties;
    const struct finding_list *list = &findings->list;
    if (!all || !list->count)
        return;
    qsort(list->items, list->count, sizeof *list->items, compare_positions);
    size_t first = 0, first_dead = 0, dead = 0;
    uint32_t scene = 0;
    while (dead < all->count && all->items[dead].position < list->items[0]->report.position)
        first_dead = ++dead;
    for (size_t next = 1; next <= list->count; next++) {
        bool has_ended = next == list->count;
        list->items[next - 1]->scene = scene;
        while (dead < all->count &&
               (next == list->count || all->items[dead].position < list->items[next]->report.position))
            has_ended |= all->items[dead++].ends_job;
        if (!has_ended)
            continue;
        apply_to_scene(findings->evidence->arena, &(struct finding_list){list->items + first, next - first},
                       &(struct casualties){all->items + first_dead, dead - first_dead});
        first = next;
        first_dead = dead;
        scene++;
    }
}
