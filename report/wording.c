#include "report/wording.h"

#include <inttypes.h>
#include <string.h>

#include "base/strbuf.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "model/names.h"

enum { MAX_LISTED_RANKS = 8 };

static const char *likely(const struct incident *incident, const char *field) {
    return incident_is_likely(incident, field) ? "likely " : "";
}

static const char *op_noun(const struct incident *incident) {
    static const char *const nouns[] = {"access", [OP_READ] = "read", [OP_WRITE] = "write", [OP_ATOMIC] = "atomic"};
    return nouns[incident->access.op];
}

static const char *describe_cause(struct arena *arena, const struct incident *incident) {
    const char *op = op_noun(incident);
    switch (incident->cause) {
    case CAUSE_OUT_OF_BOUNDS:
        return incident->kind == KIND_ASSERT ? "failed bounds check" : arena_printf(arena, "out-of-bounds %s", op);
    case CAUSE_NULL_POINTER:
        return arena_printf(arena, "%s through a null pointer", op);
    case CAUSE_USE_AFTER_FREE:
        return arena_printf(arena, "use after free (%s)", op);
    case CAUSE_HOST_POINTER:
        return arena_printf(arena, "%s through a host pointer", op);
    case CAUSE_WILD_POINTER:
        return arena_printf(arena, "%s through a wild pointer", op);
    case CAUSE_MISALIGNED:
        return arena_printf(arena, "misaligned %s", op);
    case CAUSE_UNKNOWN:
        break;
    }
    return NULL;
}

static const char *describe_kind(struct arena *arena, const struct incident *incident) {
    static const char *const phrases[] = {
        [KIND_UNKNOWN] = "GPU error",
        [KIND_ILLEGAL_ADDRESS] = "illegal memory",
        [KIND_MISALIGNED_ADDRESS] = "misaligned",
        [KIND_ASSERT] = "failed assertion",
        [KIND_TRAP] = "trap",
        [KIND_ILLEGAL_INSTRUCTION] = "illegal instruction",
        [KIND_INVALID_PC] = "jump to an invalid address",
        [KIND_STACK_OVERFLOW] = "stack overflow",
        [KIND_LAUNCH_FAILURE] = "kernel failure",
        [KIND_RACE] = "data race",
        [KIND_UNINITIALIZED_READ] = "read of uninitialized memory",
        [KIND_SYNC_ERROR] = "misused barrier",
        [KIND_LEAK] = "memory leak",
        [KIND_API_ERROR] = "failed API call",
        [KIND_HANG] = "hang",
        [KIND_HARDWARE] = "GPU hardware or driver fault",
    };
    if (incident->kind == KIND_ILLEGAL_ADDRESS || incident->kind == KIND_MISALIGNED_ADDRESS)
        return arena_printf(arena, "%s %s", phrases[incident->kind], op_noun(incident));
    if (incident->kind == KIND_API_ERROR && incident->api)
        return arena_printf(arena, "%s failed", incident->api);
    return phrases[incident->kind];
}

const char *wording_headline(struct arena *arena, const struct incident *incident) {
    const char *cause = describe_cause(arena, incident);
    const char *what = arena_printf(arena, "%s%s", likely(incident, cause ? "cause" : "kind"),
                                    cause ? cause : describe_kind(arena, incident));
    if (incident->location.function)
        return arena_printf(arena, "%s in %s", what, name_shorten(arena, incident->location.function));
    if (incident->kernel)
        return arena_printf(arena, "%s%s in %s", what, incident_is_likely(incident, "kernel") ? ", likely" : "",
                            name_of_kernel(arena, incident->kernel));
    return what;
}

const char *wording_site(struct arena *arena, const struct site *site) {
    if (!site->file)
        return site->function ? name_shorten(arena, site->function) : NULL;
    return site->line ? arena_printf(arena, "%s:%" PRIu32, site->file, site->line) : site->file;
}

static const char *site_with_source(struct arena *arena, const struct site *site) {
    if (!site_is_known(site))
        return "an unknown place";
    struct site brief = *site;
    brief.file = site->file ? path_base_name(site->file) : NULL;
    if (!site->source)
        return wording_site(arena, &brief);
    return arena_printf(arena, "%s: %s", wording_site(arena, &brief), site->source + strspn(site->source, " \t"));
}

struct strings wording_candidates(struct arena *arena, const struct incident *incident) {
    struct strings lines = {0};
    VEC_EACH (site, &incident->candidates)
        VEC_PUSH(arena, &lines, site_with_source(arena, site));
    return lines;
}

struct strings wording_thread_groups(struct arena *arena, const struct incident *incident) {
    struct strings lines = {0};
    VEC_EACH (group, &incident->thread_groups) {
        const char *state = group->waits_at ? arena_printf(arena, "waiting at a %s,", group->waits_at) : "running at";
        VEC_PUSH(
            arena, &lines,
            arena_printf(arena, "%" PRIu64 " %s %s", group->threads, state, site_with_source(arena, &group->site)));
    }
    return lines;
}

/* Starts the next part of a sentence. */
static void add_part(struct strbuf *text, const char *separator) {
    if (text->length)
        strbuf_puts(text, separator);
}

/* Says how a field was derived, if that is not certain. */
static void add_doubt(struct strbuf *text, const struct incident *incident, const char *field) {
    const struct derivation *derivation = incident_derivation(incident, field);
    if (!text->length || !derivation)
        return;
    if (derivation->certainty == CERTAINTY_PAGE)
        strbuf_puts(text, " (rounded down to a page)");
    else if (derivation->certainty == CERTAINTY_LIKELY)
        strbuf_printf(text, " (likely%s%s)", derivation->how ? ": " : "", derivation->how ? derivation->how : "");
}

static void add_site(struct arena *arena, struct strbuf *text, const struct site *site) {
    if (!site_is_known(site))
        return;
    strbuf_puts(text, wording_site(arena, site));
    if (site->file && site->function)
        strbuf_printf(text, ", in %s", name_shorten(arena, site->function));
}

static void describe_array(struct arena *arena, struct strbuf *text, const struct incident *incident) {
    const struct allocation_match *array = &incident->allocation;
    if (!allocation_match_is_blamed(array))
        return;
    if (array->label)
        strbuf_printf(text, "%s%s\"%s\"", array->noun ? array->noun : "", array->noun ? " " : "", array->label);
    else if (array->base.known)
        strbuf_printf(text, "%s at 0x%" PRIx64, array->noun ? array->noun : "unnamed,", array->base.value);
    else
        strbuf_printf(text, "%s with no label", array->noun ? array->noun : "one");
    const uint64_t element = array->element_size.value, size = array->size.value;
    const bool divides = array->size.known && element > 1 && size % element == 0;
    if (array->extent.known || divides) {
        const uint64_t extent = array->extent.known ? array->extent.value : size / element;
        strbuf_printf(text, ", %" PRIu64 " element%s", extent, text_plural(extent));
        if (element)
            strbuf_printf(text, " of %" PRIu64 " byte%s", element, text_plural(element));
    } else if (array->size.known) {
        strbuf_printf(text, ", %" PRIu64 " byte%s", size, text_plural(size));
    } else if (element) {
        strbuf_printf(text, ", elements of %" PRIu64 " byte%s", element, text_plural(element));
    }
    if (array->argument.known)
        strbuf_printf(text, ", from kernel argument %" PRId64, array->argument.value);
    if (array->relation == RELATION_FREED)
        strbuf_puts(text, ", already freed");
    if (array->match == MATCH_NEAREST)
        strbuf_puts(text, " (the nearest allocation)");
    else
        add_doubt(text, incident, incident_is_likely(incident, "allocation") ? "allocation" : "allocation.label");
    (void)arena;
}

static void add_position(struct arena *arena, struct strbuf *text, const struct allocation_match *array) {
    const uint64_t offset = (uint64_t)array->offset.value;
    if (!allocation_match_is_blamed(array) || (!array->index.known && !array->offset.known))
        return;
    add_part(text, ", ");
    if (array->index.known)
        strbuf_printf(text, "element %" PRId64, array->index.value);
    else if (array->offset.value < 0)
        strbuf_printf(text, "%s before its start", text_of_size(arena, -offset));
    else if (!array->size.known || offset < array->size.value)
        strbuf_printf(text, "%" PRIu64 " byte%s into it", offset, text_plural(offset));
    else if (offset == array->size.value)
        strbuf_puts(text, "just past its end");
    else
        strbuf_printf(text, "%s past its end", text_of_size(arena, offset - array->size.value));
}

static void describe_access(struct arena *arena, struct strbuf *text, const struct incident *incident) {
    const struct access *access = &incident->access;
    if (access->op || access->size)
        strbuf_puts(text, op_noun(incident));
    if (access->size)
        strbuf_printf(text, " of %" PRIu32 " byte%s", access->size, text_plural(access->size));
    if (access->space && access->space != SPACE_GLOBAL) {
        add_part(text, " ");
        strbuf_printf(text, "in %s memory", word_for(&space_words, access->space));
    }
    add_position(arena, text, &incident->allocation);
    if (incident->address.known) {
        add_part(text, ", ");
        strbuf_printf(text, "at 0x%" PRIx64, incident->address.value);
        add_doubt(text, incident, "address");
    }
}

static void add_triple(struct strbuf *text, const char *before, struct triple triple) {
    strbuf_printf(text, "%s(%" PRIu32 ",%" PRIu32 ",%" PRIu32 ")", before, triple.x, triple.y, triple.z);
}

static void describe_thread(struct arena *arena, struct strbuf *text, const struct incident *incident) {
    (void)arena;
    if (incident->thread.known)
        add_triple(text, "", incident->thread);
    if (incident->block.known)
        add_triple(text, incident->thread.known ? " of block " : "not known; one of block ", incident->block);
    if (incident->guilty_threads > 1) {
        add_part(text, ", the first of ");
        strbuf_printf(text, "%" PRIu64 " that failed", incident->guilty_threads);
    } else if (incident->guilty_threads == 1 && incident->thread.known && incident->count == 1) {
        strbuf_puts(text, ", the only one seen to fail");
    }
    if (incident->faulting_warps > 1)
        strbuf_printf(text, "%s%" PRIu64 " %s stopped here", text->length ? "; " : "", incident->faulting_warps,
                      incident->vendor == VENDOR_AMD ? "waves" : "warps");
    add_doubt(text, incident, "thread");
}

static void add_gpu(struct strbuf *text, const struct origin *origin) {
    if (origin->gpu_name)
        strbuf_puts(text, origin->gpu_name);
    if (origin->device.known)
        strbuf_printf(text, origin->gpu_name ? " (device %" PRId64 ")" : "device %" PRId64, origin->device.value);
    else if (origin->gpu_pci)
        strbuf_printf(text, origin->gpu_name ? " (PCI %s)" : "PCI %s", origin->gpu_pci);
}

static void describe_kernel(struct arena *arena, struct strbuf *text, const struct incident *incident) {
    const struct origin *origin = &incident->origin;
    if (!incident->kernel)
        return;
    strbuf_puts(text, name_of_kernel(arena, incident->kernel));
    add_doubt(text, incident, "kernel");
    if (origin->gpu_name || origin->gpu_pci || origin->device.known)
        strbuf_puts(text, ", on ");
    add_gpu(text, origin);
}

static void describe_gpu(struct arena *arena, struct strbuf *text, const struct incident *incident) {
    (void)arena;
    if (!incident->kernel)
        add_gpu(text, &incident->origin);
}

static void describe_message(struct arena *arena, struct strbuf *text, const struct incident *incident) {
    (void)arena;
    if (incident->message)
        strbuf_puts(text, incident->message);
}

/* The vendor's name is what users search for, but adds nothing once the line is known. */
static void describe_code(struct arena *arena, struct strbuf *text, const struct incident *incident) {
    (void)arena;
    if (incident->code && !incident->location.line && !incident->frames.count)
        strbuf_puts(text, incident->code);
}

static void describe_allocated(struct arena *arena, struct strbuf *text, const struct incident *incident) {
    const struct allocation_match *array = &incident->allocation;
    const char *site = wording_site(arena, &array->allocated_at);
    if (site && allocation_match_is_blamed(array) && !(array->label && text_ends_with(site, array->label)))
        add_site(arena, text, &array->allocated_at);
}

static void describe_freed(struct arena *arena, struct strbuf *text, const struct incident *incident) {
    add_site(arena, text, &incident->allocation.freed_at);
}

static void describe_launch(struct arena *arena, struct strbuf *text, const struct incident *incident) {
    add_site(arena, text, &incident->launched_at);
    add_doubt(text, incident, "launched_at");
}

static void describe_noticed(struct arena *arena, struct strbuf *text, const struct incident *incident) {
    add_site(arena, text, &incident->noticed_at);
}

static void add_ranks(struct strbuf *text, const struct incident *incident) {
    size_t ranks = 0;
    VEC_EACH (occurrence, &incident->occurrences)
        ranks += occurrence->origin.rank.known;
    if (ranks != incident->occurrences.count)
        return;
    for (size_t i = 0; i < ranks && i < MAX_LISTED_RANKS; i++)
        strbuf_printf(text, "%s%" PRId64, i ? ", " : " (ranks ", incident->occurrences.items[i].origin.rank.value);
    strbuf_puts(text, ranks > MAX_LISTED_RANKS ? ", ...)" : ")");
}

static void describe_sighting(struct arena *arena, struct strbuf *text, const struct incident *incident) {
    (void)arena;
    const struct origin *origin = &incident->origin;
    if (incident->count > 1)
        strbuf_printf(text, "%" PRIu64 " times", incident->count);
    if (incident->occurrences.count > 1) {
        add_part(text, " ");
        strbuf_printf(text, "in %zu processes", incident->occurrences.count);
        add_ranks(text, incident);
    }
    struct strbuf first = {0};
    if (origin->test)
        strbuf_printf(&first, " in test %s,", origin->test);
    if (origin->rank.known)
        strbuf_printf(&first, " by rank %" PRId64 ",", origin->rank.value);
    if (origin->pid.known)
        strbuf_printf(&first, " %spid %" PRId64 ",", origin->rank.known ? "" : "by ", origin->pid.value);
    if (origin->host)
        strbuf_printf(&first, " on %s,", origin->host);
    if (origin->time.known && (first.length || text->length))
        strbuf_printf(&first, " at %s,", timestamp_format(origin->time.value).text);
    if (first.length) {
        add_part(text, "; first ");
        strbuf_append(text, first.data + 1, first.length - 2);
    }
    strbuf_deinit(&first);
}

struct facts wording_facts(struct arena *arena, const struct incident *incident) {
    static const struct {
        const char *name;
        void (*describe)(struct arena *, struct strbuf *, const struct incident *);
    } rows[] = {
        {"message", describe_message}, {"code", describe_code},       {"array", describe_array},
        {"access", describe_access},   {"made", describe_allocated},  {"freed", describe_freed},
        {"thread", describe_thread},   {"kernel", describe_kernel},   {"gpu", describe_gpu},
        {"launch", describe_launch},   {"noticed", describe_noticed}, {"seen", describe_sighting},
    };
    struct facts facts = {0};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct strbuf text = {0};
        rows[i].describe(arena, &text, incident);
        if (text.length)
            VEC_PUSH(arena, &facts, (struct fact){rows[i].name, strbuf_finish(&text, arena)});
        strbuf_deinit(&text);
    }
    return facts;
}
