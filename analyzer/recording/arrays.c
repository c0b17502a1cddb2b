#include "analyzer/recording/arrays.h"

#include "analyzer/recording/host_stacks.h"
#include "base/text.h"

enum { KOKKOS_HEADER = 128, KOKKOS_HIP_HEADER = 256 };

static bool is_block(const struct journal_allocation *record) {
    return record->source == JOURNAL_FROM_CUDA || record->source == JOURNAL_FROM_HIP;
}

static bool free_is_deferred(const struct journal_allocation *record) {
    return record->freed_order && record->flags & JOURNAL_FREE_DEFERRED;
}

/* Kokkos tells the address of a view's header and the size of its data. Memory that was asked of a space directly has
 * no header; only the driver's block around it, or its want of a label, shows that. */
static uint64_t kokkos_header(const struct journal_allocation *view, const struct journal_allocation *block,
                              const char *label, bool built_for_hip) {
    const uint64_t spare = block ? block->size - view->size : UINT64_MAX;
    if (spare == 0 || spare == KOKKOS_HEADER || spare == KOKKOS_HIP_HEADER)
        return spare;
    return !label ? 0 : built_for_hip ? KOKKOS_HIP_HEADER : KOKKOS_HEADER;
}

static void name_by_origin(const struct journal *journal, const struct journal_allocation *record,
                           const struct host_stack *stack, struct arena *arena, struct allocation *allocation) {
    /* An array may span many mappings, so the bounds of one say nothing. */
    allocation->is_pool = stack->pool || record->memory == JOURNAL_MAPPED;
    if (stack->pool) {
        allocation->noun = arena_printf(arena, "block of %s's memory pool", stack->pool);
        return;
    }
    const char *range = journal_text_at(journal, record->range);
    allocation->label = stack->label ? stack->label : range ? range : stack->sites[0].function;
    if (allocation->label)
        allocation->noun = stack->label ? "buffer made at" : range ? "buffer made in range" : "buffer made in";
}

static struct allocation describe(struct evidence *evidence, struct recorded_process *process,
                                  const struct journal_allocation *record, const struct journal_allocation *block,
                                  bool built_for_hip) {
    const struct host_stack *stack = host_stack_of(evidence, process, record->stack);
    struct allocation allocation = {
        .base = record->base,
        .size = record->size,
        .label = journal_text_at(&process->journal, record->label),
        .on_host = record->memory == JOURNAL_HOST,
        .pid = process->journal.pid,
        .allocated_at = stack->site_count ? stack->sites : NULL,
    };
    if (record->source == JOURNAL_FROM_KOKKOS) {
        if (text_equal(allocation.label, "[unlabeled]"))
            allocation.label = NULL;
        const uint64_t header = kokkos_header(record, block, allocation.label, built_for_hip);
        allocation.base += header;
        allocation.noun = header ? "Kokkos view" : "Kokkos allocation";
    }
    if (!allocation.label)
        name_by_origin(&process->journal, record, stack, evidence->arena, &allocation);
    return allocation;
}

static bool was_built_for_hip(const struct journal *journal) {
    VEC_EACH (record, &journal->allocations)
        if (record->flags & JOURNAL_KOKKOS_HIP)
            return true;
    return false;
}

/* A view or a name that fills a driver's block takes the block's place, so that there is one answer for an address. */
static void collect(struct evidence *evidence, struct recorded_process *process) {
    const bool built_for_hip = was_built_for_hip(&process->journal);
    struct map blocks = {0}; /* by base: 1 + the index of the latest that has no name */
    VEC_EACH (record, &process->journal.allocations) {
        size_t *number = is_block(record) ? map_insert(evidence->arena, &blocks, &record->base, sizeof record->base)
                                          : map_find(&blocks, &record->base, sizeof record->base);
        struct recorded_array *around =
            !is_block(record) && number && *number ? &process->arrays.items[*number - 1] : NULL;
        if (around && around->record->freed_order && around->record->freed_order < record->order)
            around = NULL;
        const struct recorded_array array = {
            record, describe(evidence, process, record, around ? around->record : NULL, built_for_hip)};
        if (around && array.allocation.base + array.allocation.size == around->record->base + around->record->size) {
            *around = array;
            *number = 0;
            continue;
        }
        VEC_PUSH(evidence->arena, &process->arrays, array);
        if (is_block(record))
            *number = process->arrays.count;
    }
}

static uint64_t last_launch_of(const struct journal *journal) {
    return journal->launches.count ? VEC_LAST(&journal->launches)->order : UINT64_MAX;
}

void arrays_load(struct evidence *evidence, struct recorded_process *process) {
    collect(evidence, process);
    const uint64_t last_launch = last_launch_of(&process->journal);
    bool host_ran_ahead = false;
    VEC_EACH (array, &process->arrays) {
        const struct journal_allocation *record = array->record;
        if (record->order > last_launch && host_ran_ahead)
            continue;
        const bool freed_too_late = free_is_deferred(record) && record->freed_order > last_launch;
        host_ran_ahead = host_ran_ahead || freed_too_late;
        allocation_table_add(evidence->arena, &evidence->run->allocations, array->allocation);
        if (!record->freed_order || freed_too_late)
            continue;
        const struct host_stack *stack = host_stack_of(evidence, process, record->freed_stack);
        struct allocation *freed =
            allocation_table_free(&evidence->run->allocations, array->allocation.pid, array->allocation.base);
        if (freed && stack->site_count)
            freed->freed_at = stack->sites;
    }
}

/* The newest array at the match's base that was made before `order`; with `exactly`, of its size and label too. */
static const struct recorded_array *find_array(const struct recorded_process *process,
                                               const struct allocation_match *match, uint64_t order, bool exactly) {
    for (size_t i = process->arrays.count; match->base.known && i-- > 0;) {
        const struct recorded_array *array = &process->arrays.items[i];
        if (array->allocation.base == match->base.value && array->record->order < order &&
            (!exactly ||
             (array->allocation.size == match->size.value && text_equal(array->allocation.label, match->label))))
            return array;
    }
    return NULL;
}

static void set_cause_by_relation(struct incident *incident) {
    if (incident->cause != CAUSE_USE_AFTER_FREE && incident->cause != CAUSE_OUT_OF_BOUNDS)
        return;
    const enum relation relation = incident->allocation.relation;
    incident->cause = relation == RELATION_AFTER || relation == RELATION_BEFORE ? CAUSE_OUT_OF_BOUNDS : CAUSE_UNKNOWN;
}

/* Describes the access anew, as one to `array` while that was live. */
static void rematch(struct evidence *evidence, const struct recorded_array *array, struct incident *incident) {
    const struct allocation_match before = incident->allocation;
    struct allocation_match *after = &incident->allocation;
    *after = allocation_describe(&array->allocation, before.match, incident->address);
    after->index = before.index;
    after->element_size = before.element_size;
    after->argument = before.argument;
    if (before.extent.known && before.element_size.value)
        after->extent = known_u64(array->allocation.size / before.element_size.value);
    set_cause_by_relation(incident);
    if (incident->cause)
        incident_derive(evidence->arena, incident, "cause", CERTAINTY_LIKELY, "the array was live at the launch");
}

static const struct recorded_array *correct_for_launch(struct evidence *evidence,
                                                       const struct recorded_process *process,
                                                       const struct launch_window *window,
                                                       const struct recorded_array *array, struct incident *incident) {
    const struct allocation_match *match = &incident->allocation;
    const struct recorded_array *at_last = window->last ? find_array(process, match, window->last, false) : NULL;
    const bool was_live = at_last && (!at_last->record->freed_order || at_last->record->freed_order > window->last);
    const bool freed_in_flight = was_live && free_is_deferred(at_last->record);
    if (freed_in_flight && (array->record->order > window->last || match->relation == RELATION_FREED)) {
        array = at_last;
        rematch(evidence, array, incident);
    }
    /* Any of the kernel's launches may be the one that faulted. */
    const struct recorded_array *earlier = find_array(process, match, array->record->order, false);
    if (earlier && free_is_deferred(earlier->record) && earlier->record->freed_order > window->first &&
        !text_equal(earlier->allocation.label, array->allocation.label) && array->allocation.label) {
        incident_derive(evidence->arena, incident, "allocation.label", CERTAINTY_LIKELY,
                        "the latest of the arrays that had this address");
        if (earlier->allocation.label)
            incident_note(evidence->arena, incident, "this address belonged to `%s` shortly before",
                          earlier->allocation.label);
    }
    if (match->relation == RELATION_FREED && free_is_deferred(array->record) &&
        array->record->freed_order > window->first)
        incident_derive(evidence->arena, incident, "cause", CERTAINTY_LIKELY,
                        "the array was freed between two launches");
    return array;
}

static void note_origin(struct evidence *evidence, struct recorded_process *process, const struct recorded_array *array,
                        struct incident *incident) {
    struct arena *arena = evidence->arena;
    const struct host_stack *stack = host_stack_of(evidence, process, array->record->stack);
    const char *range = journal_text_at(&process->journal, array->record->range);
    if (range && range != array->allocation.label)
        incident_note(arena, incident, "the array was allocated in the range `%s`", range);
    if (array->record->label || stack->pool)
        return;
    if (stack->site_count && !stack->label)
        incident_advise(arena, incident, "build the host code with -g to see the line that allocated the array", NULL);
    /* A helper that allocates every array says little without its caller. */
    if (stack->label && stack->site_count > 1 && stack->sites[1].file)
        incident_note(arena, incident, "the allocation at %s was called from %s:%u", stack->label,
                      path_base_name(stack->sites[1].file), stack->sites[1].line);
}

static void note_pool(struct evidence *evidence, struct recorded_process *process, struct incident *incident) {
    const struct opt_u64 inside = incident->allocation.base.known ? incident->allocation.base : incident->address;
    VEC_EACH (array, &process->arrays) {
        if (!array->allocation.is_pool || array->record->freed_order || !inside.known ||
            inside.value - array->allocation.base >= array->allocation.size)
            continue;
        const char *pool = host_stack_of(evidence, process, array->record->stack)->pool;
        if (pool)
            incident_note(evidence->arena, incident, "the array has no name, as it is a piece of %s's memory pool",
                          pool);
        if (text_equal(pool, "PyTorch"))
            incident_advise(evidence->arena, incident, "give each tensor an allocation of its own",
                            "export PYTORCH_NO_CUDA_MEMORY_CACHING=1");
        return;
    }
}

void arrays_annotate(struct evidence *evidence, struct recorded_process *process, const struct launch_window *window,
                     struct incident *incident) {
    if (!incident->allocation.label)
        note_pool(evidence, process, incident);
    const struct recorded_array *array = find_array(process, &incident->allocation, UINT64_MAX, true);
    if (!array || !allocation_match_is_blamed(&incident->allocation))
        return;
    if (incident->allocation.match != MATCH_NAMED)
        array = correct_for_launch(evidence, process, window, array, incident);
    note_origin(evidence, process, array, incident);
}

void arrays_check_agreement(struct evidence *evidence, struct incident *incident) {
    struct allocation_match *match = &incident->allocation;
    if (!match->label || match->match == MATCH_NAMED)
        return;
    VEC_EACH (process, &evidence->journals->processes) {
        const struct recorded_array *array = find_array(*process, match, UINT64_MAX, false);
        if (!array || text_equal(array->allocation.label, match->label))
            continue;
        incident_note(evidence->arena, incident,
                      "several processes have different arrays at this address, and the log does not say which failed");
        match->label = match->noun = NULL;
        match->allocated_at = match->freed_at = (struct site){0};
        return;
    }
}
