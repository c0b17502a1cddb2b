#include "model/bounds_message.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

enum { MAX_RANK = 8 };

struct numbers {
    int64_t items[MAX_RANK];
    size_t count;
};

/* Checks whose text shows that an index was out of bounds, but not its value. */
static const char *const bare_checks[] = {
    "index out of bounds", /* PyTorch's indexing and scatter, Triton's generated checks */
    "< srcSelectDimSize",  /* PyTorch's index_select and embedding */
    "< dstAddDimSize",     /* PyTorch's index_add */
    "< n_classes",         /* PyTorch's losses */
    "< arr.shape[",        /* Warp */
};

static const char *after(const char *text, const char *part) {
    const char *found = text ? strstr(text, part) : NULL;
    return found ? found + strlen(part) : NULL;
}

/* Reads `1,2]`. An index is printed unsigned, so -1 may read as 2^64 - 1. A list that was cut gives nothing. */
static struct numbers read_list(const char *text) {
    struct numbers numbers = {0};
    while (text && numbers.count < MAX_RANK) {
        text += strspn(text, " ");
        if (!isdigit((unsigned char)text[*text == '-']))
            break;
        char *end;
        errno = 0;
        numbers.items[numbers.count++] = (int64_t)strtoull(text, &end, 10);
        if (errno || (*end != ',' && *end != ']'))
            break;
        if (*end == ']')
            return numbers;
        text = end + 1;
    }
    return (struct numbers){0};
}

static void name_view(struct arena *arena, struct incident *incident, const char *label, size_t length) {
    struct allocation_match *view = &incident->allocation;
    const char *copy = arena_strndup(arena, label, length);
    view->match = MATCH_NAMED;
    view->noun = "Kokkos view";
    if (text_equal(copy, "**UNMANAGED**") || text_equal(copy, "UNMANAGED")) {
        view->noun = "unmanaged Kokkos view";
    } else if (length && !text_equal(copy, "**UNAVAILABLE**") && !text_equal(copy, "UNAVAILABLE")) {
        view->label = copy;
        incident_derive(arena, incident, "allocation.label", CERTAINTY_EXACT, "named by the bounds check");
    }
}

static void take_index(struct arena *arena, struct incident *incident, const char *text) {
    const struct numbers indices = read_list(after(text, "with indices ["));
    const struct numbers extents = read_list(after(text, "but extents ["));
    for (size_t i = 0; i < indices.count; i++) {
        const bool has_extent = i < extents.count;
        if (has_extent ? (uint64_t)indices.items[i] < (uint64_t)extents.items[i] : indices.count > 1)
            continue;
        incident->allocation.index = known_i64(indices.items[i]);
        if (has_extent) {
            incident->allocation.extent = known_u64((uint64_t)extents.items[i]);
            incident->allocation.relation = indices.items[i] < 0 ? RELATION_BEFORE : RELATION_AFTER;
        }
        incident_derive(arena, incident, "allocation.index", CERTAINTY_EXACT, "named by the bounds check");
        if (indices.count > 1)
            incident_note(arena, incident, "the index and the extent are those of dimension %zu, counted from 0", i);
        return;
    }
}

/* `Kokkos::View ERROR: out of bounds access label=("LABEL") with indices [10,0] but extents [1,2]` */
static void apply_labelled(struct arena *arena, struct incident *incident, const char *text) {
    const char *label = after(text, "label=(\"");
    const char *end = label ? strstr(label, "\") with indices") : NULL;
    if (label && !end)
        end = strstr(label, "\")");
    if (!end)
        return;
    name_view(arena, incident, label, (size_t)(end - label));
    take_index(arena, incident, end);
}

/* `View bounds error`, then perhaps ` of view LABEL`, then on a host ` ( 10 < 1 , 0 < 2 )`. */
static void apply_old(struct arena *arena, struct incident *incident, const char *text) {
    if (!text_starts_with(text, " of view "))
        return;
    const char *label = text + strlen(" of view ");
    const char *comparisons = strstr(label, " ( ");
    size_t length = comparisons && strstr(comparisons, " < ") ? (size_t)(comparisons - label) : strlen(label);
    while (length && isspace((unsigned char)label[length - 1]))
        length--;
    name_view(arena, incident, label, length);
}

bool bounds_message_apply(struct arena *arena, struct incident *incident) {
    const char *labelled = after(incident->message, "ERROR: out of bounds access");
    const char *old = after(incident->message, "View bounds error");
    bool is_check = labelled || old;
    if (labelled)
        apply_labelled(arena, incident, labelled);
    else if (old)
        apply_old(arena, incident, old);
    if (is_check && !incident->framework)
        incident->framework = "Kokkos";
    for (size_t i = 0; i < COUNT_OF(bare_checks); i++)
        is_check = is_check || text_contains(incident->message, bare_checks[i]);
    if (is_check) {
        incident->cause = CAUSE_OUT_OF_BOUNDS;
        incident_derive(arena, incident, "cause", CERTAINTY_EXACT, "a bounds check failed");
    }
    return is_check;
}
