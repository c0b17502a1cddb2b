#include "analyzer/recording/launches.h"

#include "analyzer/recording/host_stacks.h"
#include "base/strbuf.h"
#include "base/text.h"
#include "model/names.h"
#include "symbolize/demangle.h"

enum { LISTED = 3 };

struct launch_list VEC(const struct journal_launch *);

static const char *kernel_of(struct arena *arena, const struct journal *journal, const struct journal_launch *launch) {
    return demangle(arena, journal_text_at(journal, launch->kernel));
}

static bool holds_block(const struct journal_launch *launch, struct triple block) {
    return !block.known || !launch->grid[0] ||
           (block.x < launch->grid[0] && block.y < launch->grid[1] && block.z < launch->grid[2]);
}

/* A sanitizer spells names in its own way, so they are compared in full first and else normalised. Newest first. */
static struct launch_list launches_of_kernel(struct arena *arena, const struct journal *journal,
                                             const struct incident *incident) {
    const char *normal = name_normalize(arena, incident->kernel);
    struct launch_list same = {0}, alike = {0};
    bool alike_are_one = true;
    for (size_t i = journal->launches.count; i-- > 0;) {
        const struct journal_launch *launch = &journal->launches.items[i];
        const char *kernel = kernel_of(arena, journal, launch);
        if (!kernel || !holds_block(launch, incident->block))
            continue;
        if (text_equal(kernel, incident->kernel))
            VEC_PUSH(arena, &same, launch);
        else if (text_equal(name_normalize(arena, kernel), normal))
            VEC_PUSH(arena, &alike, launch);
    }
    /* Without their template arguments all of a framework's kernels look alike. */
    VEC_EACH (launch, &alike)
        alike_are_one = alike_are_one && (*launch)->kernel == alike.items[0]->kernel;
    return same.count || !alike_are_one || (alike.count && strchr(incident->kernel, '<')) ? same : alike;
}

/* nvcc gives each kernel a host function of the same name and line, which is not where it was launched. */
static const struct site *site_of_launch(struct evidence *evidence, struct recorded_process *process,
                                         const struct journal_launch *launch, const char *kernel) {
    const struct host_stack *stack = host_stack_of(evidence, process, launch->stack);
    const char *normal = name_normalize(evidence->arena, kernel);
    for (size_t i = 0; i < stack->site_count; i++)
        if (!text_contains(stack->sites[i].function, "__device_stub__") &&
            !text_equal(name_normalize(evidence->arena, stack->sites[i].function), normal))
            return &stack->sites[i];
    return NULL;
}

static void add_distinct(struct arena *arena, struct strings *list, const char *text) {
    VEC_EACH (known, list)
        if (text_equal(*known, text))
            return;
    VEC_PUSH(arena, list, text);
}

static const char *enumerate(struct arena *arena, const struct strings *list) {
    struct strbuf text = {0};
    for (size_t i = 0; i < list->count && i < LISTED; i++)
        strbuf_printf(&text, "%s%s", i ? ", " : "", list->items[i]);
    if (list->count > LISTED)
        strbuf_printf(&text, " and %zu more", list->count - LISTED);
    return strbuf_finish(&text, arena);
}

static void add_site(struct evidence *evidence, struct recorded_process *process, const struct launch_list *launches,
                     struct incident *incident) {
    struct arena *arena = evidence->arena;
    struct strings places = {0};
    const struct site *site = NULL;
    VEC_EACH (launch, launches) {
        site = site_of_launch(evidence, process, *launch, incident->kernel);
        if (!site)
            return;
        add_distinct(arena, &places,
                     site->file ? arena_printf(arena, "%s:%u", path_base_name(site->file), site->line)
                                : name_shorten(arena, site->function));
    }
    if (places.count > 1) {
        incident_note(arena, incident, "the kernel was last launched from %s, newest first", enumerate(arena, &places));
    } else if (site) {
        incident->launched_at = *site;
        const bool all_are_kept = process->journal.launches_made <= process->journal.launches.count;
        incident_derive(arena, incident, "launched_at", all_are_kept ? CERTAINTY_EXACT : CERTAINTY_LIKELY,
                        all_are_kept ? "recorded at the launch" : "where its latest launches were made");
    }
}

/* Only what all of the candidates agree on is told. */
static void add_context(struct arena *arena, const struct launch_list *launches, struct incident *incident) {
    const struct journal_launch *newest = launches->items[0];
    bool one_label = *newest->label, one_range = *newest->range, one_shape = newest->grid[0];
    VEC_EACH (launch, launches) {
        one_label = one_label && text_equal((*launch)->label, newest->label);
        one_range = one_range && text_equal((*launch)->range, newest->range);
        one_shape = one_shape && memcmp((*launch)->grid, newest->grid, sizeof newest->grid) == 0 &&
                    memcmp((*launch)->block, newest->block, sizeof newest->block) == 0;
    }
    struct strbuf text = {0};
    if (one_label)
        strbuf_printf(&text, " as `%s`", demangle(arena, newest->label));
    if (one_shape)
        strbuf_printf(&text, " with a grid of (%u,%u,%u) and blocks of (%u,%u,%u)", newest->grid[0], newest->grid[1],
                      newest->grid[2], newest->block[0], newest->block[1], newest->block[2]);
    if (one_range)
        strbuf_printf(&text, " in the range `%s`", newest->range);
    if (text.length)
        incident_note(arena, incident, "the kernel was launched%s", strbuf_text(&text));
    strbuf_deinit(&text);
}

static void list_latest(struct arena *arena, const struct journal *journal, struct incident *incident) {
    struct strings names = {0};
    for (size_t i = journal->launches.count; i-- > 0 && names.count < LISTED;) {
        const struct journal_launch *launch = &journal->launches.items[i];
        const char *kernel = kernel_of(arena, journal, launch);
        if (*launch->label || kernel)
            add_distinct(arena, &names,
                         arena_printf(arena, "`%s`", *launch->label ? launch->label : name_of_kernel(arena, kernel)));
        else
            add_distinct(arena, &names, launch->flags & JOURNAL_LAUNCH_GRAPH ? "a graph" : "an unnamed kernel");
    }
    if (names.count)
        incident_note(arena, incident, "the last kernels launched, newest first: %s", enumerate(arena, &names));
}

/* HIP ends the process at a fault, so with one kernel at a time it is the last. CUDA lets the program launch on. */
static const struct journal_launch *only_running_launch(const struct journal *journal) {
    const struct journal_launch *last = journal->launches.count ? VEC_LAST(&journal->launches) : NULL;
    return last && last->source == JOURNAL_FROM_HIP && journal->flags & JOURNAL_HIP_SERIALIZED ? last : NULL;
}

static struct launch_window window_of(const struct journal *journal, const struct launch_list *launches) {
    struct launch_window window = {(*VEC_LAST(launches))->order, launches->items[0]->order};
    /* A graph may hold the kernel, and so may a launch whose name was not overheard. */
    VEC_EACH (launch, &journal->launches)
        if (!launch->kernel && launch->source != JOURNAL_FROM_KOKKOS && launch->order > window.last)
            window.last = launch->order;
    return window;
}

struct launch_window launches_annotate(struct evidence *evidence, struct recorded_process *process,
                                       struct incident *incident) {
    struct arena *arena = evidence->arena;
    const struct journal *journal = &process->journal;
    const struct journal_launch *running = only_running_launch(journal);
    const char *running_kernel = running ? kernel_of(arena, journal, running) : NULL;
    if (!incident->kernel && running_kernel) {
        incident->kernel = running_kernel;
        incident_derive(arena, incident, "kernel", CERTAINTY_LIKELY, "the last launch, with kernels run one at a time");
    }
    if (!incident->kernel) {
        list_latest(arena, journal, incident);
        return (struct launch_window){0};
    }
    struct launch_list launches = launches_of_kernel(arena, journal, incident);
    if (!launches.count)
        return (struct launch_window){0};
    if (launches.items[0] == running)
        launches.count = 1;
    if (!site_is_known(&incident->launched_at))
        add_site(evidence, process, &launches, incident);
    add_context(arena, &launches, incident);
    return window_of(journal, &launches);
}
