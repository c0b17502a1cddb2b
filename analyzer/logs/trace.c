#include "analyzer/logs/trace.h"

#include "analyzer/logs/address.h"
#include "base/strbuf.h"
#include "base/text.h"
#include "model/names.h"
#include "symbolize/demangle.h"

enum { MAX_PENDING = 4, PAGE_SIZE = 4096 };

struct launch {
    const char *kernel, *stream; /* interned, so equal names are equal pointers */
};

struct process {
    struct opt_i64 rank, pid;
    uint32_t life; /* a trace without pids goes on with the next program */
    bool has_faulted;
    const char *stream;                 /* of the launch that was entered last */
    bool is_launching;                  /* its kernel was dispatched, and the call has not returned */
    struct launch pending[MAX_PENDING]; /* since their streams were last waited for; newest first */
    size_t pending_count;
    bool has_more_pending;
    struct VEC(uint32_t) slots; /* its indices in `blocks` */
};

struct block {
    uint64_t base, size;
    uint64_t freed_order; /* 0 while it is live */
    uint32_t life;
};

struct trace {
    struct arena *arena;
    struct VEC(struct process) processes;
    struct VEC(struct block) blocks;
    struct strings names;
    struct map process_index, block_index, name_index; /* to 1 + an index */
    size_t name_bytes, lookups;
    uint64_t frees;
    bool is_serialized, is_incomplete;
};

bool trace_is_incomplete(const struct trace *trace) {
    return trace && trace->is_incomplete;
}

static const char *intern(struct trace *trace, const char *name) {
    const size_t length = strlen(name), *known = map_find(&trace->name_index, name, length);
    if (known)
        return trace->names.items[*known - 1];
    if ((trace->name_bytes += 2 * length + 64) > TRACE_MAX_NAME_BYTES) {
        trace->is_incomplete = true;
        return NULL;
    }
    VEC_PUSH(trace->arena, &trace->names, arena_strdup(trace->arena, name));
    *map_insert(trace->arena, &trace->name_index, name, length) = trace->names.count;
    return *VEC_LAST(&trace->names);
}

static struct process *obtain_process(struct trace *trace, const struct log_trace_event *event) {
    const int64_t key[] = {event->rank.known ? event->rank.value : -1, event->pid.known ? event->pid.value : -1};
    const size_t *known = map_find(&trace->process_index, key, sizeof key);
    if (known)
        return &trace->processes.items[*known - 1];
    if (trace->processes.count == TRACE_MAX_PROCESSES) {
        trace->is_incomplete = true;
        return NULL;
    }
    VEC_PUSH(trace->arena, &trace->processes, (struct process){event->rank, event->pid});
    *map_insert(trace->arena, &trace->process_index, key, sizeof key) = trace->processes.count;
    return VEC_LAST(&trace->processes);
}

/* The latest allocation at a base takes the place of those before it. */
static struct block *block_at(struct trace *trace, struct process *process, uint64_t base, bool create) {
    const uint64_t key[] = {(uint64_t)(process - trace->processes.items), base};
    const size_t *known = map_find(&trace->block_index, key, sizeof key);
    if (known || !create)
        return known ? &trace->blocks.items[*known - 1] : NULL;
    if (trace->blocks.count == TRACE_MAX_ADDRESSES) {
        trace->is_incomplete = true;
        return NULL;
    }
    VEC_PUSH(trace->arena, &process->slots, (uint32_t)trace->blocks.count);
    VEC_PUSH(trace->arena, &trace->blocks, (struct block){0});
    *map_insert(trace->arena, &trace->block_index, key, sizeof key) = trace->blocks.count;
    return VEC_LAST(&trace->blocks);
}

static void allocate(struct trace *trace, struct process *process, const struct log_trace_event *event) {
    struct block *block = block_at(trace, process, event->base, true);
    /* An argument shows an allocation that was made before the log begins, but its size may be rounded up. */
    if (block &&
        (event->action == TRACE_ALLOCATED || !block->size || block->freed_order || block->life != process->life))
        *block = (struct block){event->base, event->size, .life = process->life};
}

static void dispatch(struct process *process, const char *kernel) {
    size_t at = 0;
    while (at < process->pending_count &&
           (process->pending[at].kernel != kernel || process->pending[at].stream != process->stream))
        at++;
    if (at == MAX_PENDING) {
        process->has_more_pending = true;
        at--;
    } else if (at == process->pending_count) {
        process->pending_count++;
    }
    memmove(process->pending + 1, process->pending, at * sizeof *process->pending);
    process->pending[0] = (struct launch){kernel, process->stream};
    process->is_launching = true;
}

static void synchronize(struct process *process, const char *stream) {
    size_t kept = 0;
    for (size_t i = 0; stream && i < process->pending_count; i++)
        if (!text_equal(process->pending[i].stream, stream))
            process->pending[kept++] = process->pending[i];
    process->pending_count = kept;
    process->has_more_pending &= kept != 0;
}

static void follow(struct trace *trace, struct process *process, const struct log_trace_event *event) {
    struct block *block;
    switch (event->action) {
    case TRACE_ALLOCATED:
    case TRACE_ARGUMENT:
        allocate(trace, process, event);
        break;
    case TRACE_FREED:
        if ((block = block_at(trace, process, event->base, false)) && !block->freed_order)
            block->freed_order = ++trace->frees;
        break;
    case TRACE_LAUNCH_ENTERED:
        process->stream = intern(trace, event->name);
        break;
    case TRACE_KERNEL:
        dispatch(process, intern(trace, event->name));
        break;
    case TRACE_LAUNCH_RETURNED:
        process->is_launching = false;
        break;
    case TRACE_SYNCHRONIZED:
        synchronize(process, event->name);
        break;
    case TRACE_FAILED:
        process->has_faulted = true;
        break;
    case TRACE_SERIALIZED:
        break;
    }
}

void trace_add(struct findings *findings, const struct log_trace_event *event) {
    if (!findings->trace) {
        findings->trace = ARENA_NEW(findings->evidence->arena, struct trace);
        findings->trace->arena = findings->evidence->arena;
    }
    struct trace *trace = findings->trace;
    trace->is_serialized |= event->action == TRACE_SERIALIZED;
    struct process *process = event->action == TRACE_SERIALIZED ? NULL : obtain_process(trace, event);
    if (process && process->has_faulted && event->action == TRACE_ALLOCATED && !process->pid.known)
        *process = (struct process){process->rank, .life = process->life + 1, .slots = process->slots};
    if (process && !process->has_faulted)
        follow(trace, process, event);
}

/* A live block that holds the page, else the one freed last that does, else the nearest live one. */
static const struct block *block_for(const struct trace *trace, const struct process *process, uint64_t page) {
    const struct block *live = NULL, *freed = NULL;
    VEC_EACH (slot, &process->slots) {
        const struct block *block = &trace->blocks.items[*slot];
        const uint64_t distance = range_distance(page, block->base, block->size);
        if (block->life != process->life)
            continue;
        if (!block->freed_order && (!live || distance < range_distance(page, live->base, live->size)))
            live = block;
        if (block->freed_order > (freed ? freed->freed_order : 0) && (!distance || block->base - page < PAGE_SIZE))
            freed = block;
    }
    if (!freed || !live)
        return freed ? freed : live;
    /* Just outside a block that has taken over the memory of a freed one, an overrun is the likelier. */
    const uint64_t distance = range_distance(page, live->base, live->size);
    return !distance || (distance <= PAGE_SIZE && ranges_overlap(live->base, live->size, freed->base, freed->size))
               ? live
               : freed;
}

/* How well the process fits a fault whose line names none; 0 if it does not. */
static unsigned fit_of(const struct trace *trace, const struct process *process, const struct log_report *report) {
    const struct origin *origin = &report->process.origin;
    if ((origin->rank.known && process->rank.known && origin->rank.value != process->rank.value) ||
        (origin->pid.known && process->pid.known && origin->pid.value != process->pid.value))
        return 0;
    const struct opt_u64 address = report->incident.address;
    const struct block *block = address.known ? block_for(trace, process, address.value) : NULL;
    const bool is_near = block && range_distance(address.value, block->base, block->size) <= PAGE_SIZE;
    return 1U + 2U * is_near + 4U * (process->pending_count > 0) + 8U * (origin->pid.known && process->pid.known);
}

static struct process *choose_process(const struct trace *trace, const struct log_report *report) {
    struct process *best = NULL;
    unsigned best_fit = 0;
    VEC_EACH (process, &trace->processes) {
        const unsigned fit = fit_of(trace, process, report);
        if (fit >= best_fit)
            best = fit > best_fit ? process : NULL;
        best_fit = fit > best_fit ? fit : best_fit;
    }
    return best;
}

static void list_candidates(struct arena *arena, const struct process *process, struct incident *incident) {
    struct strbuf names = {0};
    for (size_t i = 0; i < process->pending_count; i++)
        if (process->pending[i].kernel)
            strbuf_printf(&names, "%s%s", names.length ? ", " : "",
                          name_of_kernel(arena, demangle(arena, process->pending[i].kernel)));
    incident_note(arena, incident, "any kernel since the last wait may be at fault; newest first: %s%s",
                  strbuf_finish(&names, arena), process->has_more_pending ? " and more" : "");
}

static void name_kernel(const struct trace *trace, const struct process *process, struct incident *incident) {
    if (incident->kernel || !process->pending_count)
        return;
    bool is_only = !process->has_more_pending;
    for (size_t i = 1; i < process->pending_count; i++)
        is_only &= process->pending[i].kernel == process->pending[0].kernel;
    if (!is_only && !trace->is_serialized && !process->is_launching) {
        list_candidates(trace->arena, process, incident);
        return;
    }
    incident->kernel = demangle(trace->arena, process->pending[0].kernel);
    if (is_only)
        incident_derive(trace->arena, incident, "kernel", CERTAINTY_EXACT, "the only one launched since the last wait");
    else if (trace->is_serialized && process->is_launching)
        incident_derive(trace->arena, incident, "kernel", CERTAINTY_EXACT, "kernels ran one at a time");
    else
        incident_derive(trace->arena, incident, "kernel", CERTAINTY_LIKELY,
                        process->is_launching ? "its launch never returned" : "the last that was launched");
}

bool trace_apply(const struct findings *findings, struct finding *finding, bool dry_run) {
    struct trace *trace = findings->trace;
    struct log_report *report = &finding->report;
    struct incident *incident = &report->incident;
    if (!trace || incident->vendor != VENDOR_AMD || !report_is_firsthand(report) || !kind_is_sticky(incident->kind) ||
        ++trace->lookups > TRACE_MAX_LOOKUPS)
        return false;
    struct process *process = choose_process(trace, report);
    if (!process || dry_run)
        return process;
    process->has_faulted = true;
    if (!report->process.origin.pid.known)
        report->process.origin.pid = process->pid;
    name_kernel(trace, process, incident);
    const struct block *block = incident->address.known && !incident->allocation.match && !trace->is_incomplete
                                    ? block_for(trace, process, incident->address.value)
                                    : NULL;
    if (block)
        incident->allocation = (struct allocation_match){
            block->freed_order ? MATCH_CONTAINS : MATCH_NEAREST, .base = known_u64(block->base),
            .size = known_u64(block->size), .relation = block->freed_order ? RELATION_FREED : RELATION_UNKNOWN};
    return true;
}
