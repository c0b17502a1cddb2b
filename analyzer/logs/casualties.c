#include "analyzer/logs/casualties.h"

#include "analyzer/logs/process.h"

struct casualty {
    struct log_process process;
    int64_t last_rank;
    uint32_t scene;
};

/* In the order of their scenes. */
struct casualties VEC(struct casualty);

void casualties_add(struct findings *findings, const struct log_casualty *casualty) {
    struct arena *arena = findings->evidence->arena;
    if (!findings->list.count || (findings->casualties && findings->casualties->count == CASUALTIES_MAX))
        return;
    if (!findings->casualties)
        findings->casualties = ARENA_NEW(arena, struct casualties);
    VEC_PUSH(arena, findings->casualties, (struct casualty){casualty->process, casualty->last_rank, findings->scene});
    VEC_LAST(findings->casualties)->process.origin.host = arena_strdup(arena, casualty->process.origin.host);
    findings->scene_has_ended |= casualty->ends_job;
}

static bool names(const struct casualty *casualty, const struct origin *origin) {
    const struct origin *dead = &casualty->process.origin;
    if (origin->rank.known && dead->rank.known)
        return dead->rank.value <= origin->rank.value && origin->rank.value <= casualty->last_rank;
    return origin->pid.known && dead->pid.known && origin->pid.value == dead->pid.value;
}

static struct log_process process_of(const struct casualty *casualty) {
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

void casualties_apply(struct findings *findings) {
    const struct casualties *all = findings->casualties;
    if (!all)
        return;
    struct finding_list scene = {findings->list.items};
    struct casualties dead = {all->items};
    for (uint32_t number = 0; number <= findings->scene; number++) {
        scene = (struct finding_list){scene.items + scene.count};
        dead = (struct casualties){dead.items + dead.count};
        while (&scene.items[scene.count] <= VEC_LAST(&findings->list) && scene.items[scene.count]->scene == number)
            scene.count++;
        while (&dead.items[dead.count] <= VEC_LAST(all) && dead.items[dead.count].scene == number)
            dead.count++;
        apply_to_scene(findings->evidence->arena, &scene, &dead);
    }
}
