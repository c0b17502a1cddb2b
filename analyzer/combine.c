#include "analyzer/combine.h"

#include <string.h>

#include "base/text.h"
#include "model/identity.h"

/* Returns whether the pair is new. */
static bool see(struct arena *arena, struct map *seen, const char *first, const char *second) {
    const char *key = arena_printf(arena, "%s\n%s", first ? first : "", second ? second : "");
    return !(*map_insert(arena, seen, key, strlen(key)))++;
}

static const char *place_of(const struct run_input *input) {
    return input->real_path ? input->real_path : input->path;
}

/* The parts that read most come first; equals keep their order. */
static void order_by_inputs(struct runs *parts) {
    for (size_t i = 1; i < parts->count; i++) {
        const struct run part = parts->items[i];
        size_t at = i;
        for (; at && parts->items[at - 1].inputs.count < part.inputs.count; at--)
            parts->items[at] = parts->items[at - 1];
        parts->items[at] = part;
    }
}

static void take_time(struct run *whole, const struct run *part) {
    const bool is_earlier = part->time.known && (!whole->time.known || part->time.value < whole->time.value);
    if (part->time_was_stated == whole->time_was_stated ? is_earlier : part->time_was_stated) {
        whole->time = part->time;
        whole->time_was_stated = part->time_was_stated;
    }
}

static void name_array(struct arena *arena, struct incident *incident, const struct allocation_table *allocations) {
    const struct derivation *derivation = incident_derivation(incident, "address");
    if (incident->allocation.label || !incident->address.known ||
        (derivation && derivation->certainty != CERTAINTY_EXACT))
        return;
    struct allocation_match *match = &incident->allocation;
    const bool has_base = allocation_match_is_blamed(match) && match->base.known;
    const struct allocation *found = allocation_table_find(allocations, incident->origin.pid.value,
                                                           has_base ? match->base.value : incident->address.value);
    if (!found || !found->label)
        return;
    if (!has_base) {
        *match = allocation_describe(found, MATCH_CONTAINS, incident->address);
    } else if (found->base == match->base.value) {
        match->label = found->label;
        match->noun = found->noun;
    } else {
        return;
    }
    incident_derive(arena, incident, "allocation.label", CERTAINTY_LIKELY, "from labels that were stored later");
}

struct run combine_runs(struct arena *arena, struct runs *parts, const struct allocation_table *allocations) {
    struct run whole = {.id = parts->items[0].id, .name = parts->items[0].name};
    struct map tags = {0}, inputs = {0};
    order_by_inputs(parts);
    VEC_EACH (part, parts) {
        take_time(&whole, part);
        VEC_EACH (tag, &part->tags)
            if (see(arena, &tags, tag->key, tag->value))
                VEC_PUSH(arena, &whole.tags, *tag);
        const size_t known_inputs = whole.inputs.count;
        VEC_EACH (input, &part->inputs)
            if (see(arena, &inputs, input->digest.hex, place_of(input)))
                VEC_PUSH(arena, &whole.inputs, *input);
        if (part->inputs.count && whole.inputs.count == known_inputs)
            continue;
        VEC_EACH (incident, &part->incidents)
            VEC_PUSH(arena, &whole.incidents, *incident);
        VEC_EACH (warning, &part->warnings)
            run_warn(arena, &whole, warning->input, "%s", warning->message);
    }
    VEC_EACH (incident, &whole.incidents) {
        name_array(arena, incident, allocations);
        incident->signature = incident_signature(arena, incident, run_tag(&whole, "test"));
    }
    return whole;
}
