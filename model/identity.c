#include "model/identity.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/strbuf.h"
#include "base/text.h"
#include "model/names.h"

enum { SIGNATURE_DIGITS = 16 };

static int compare_texts(const void *left, const void *right) {
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

const char *run_identity(struct arena *arena, const struct run *run) {
    struct strings parts = {0};
    if (run->name) {
        VEC_PUSH(arena, &parts, arena_printf(arena, "name %s", run->name));
    } else {
        VEC_EACH (input, &run->inputs) {
            VEC_PUSH(arena, &parts, arena_printf(arena, "content %s", input->digest.hex));
            if (!run->time_was_stated)
                VEC_PUSH(arena, &parts, arena_printf(arena, "path %s", input->real_path ? input->real_path : "-"));
        }
        VEC_EACH (tag, &run->tags)
            VEC_PUSH(arena, &parts, arena_printf(arena, "tag %s=%s", tag->key, tag->value));
        if (run->time_was_stated)
            VEC_PUSH(arena, &parts, arena_printf(arena, "time %" PRId64, run->time.value));
    }
    if (parts.count)
        qsort(parts.items, parts.count, sizeof *parts.items, compare_texts);
    struct hasher *hasher = hasher_create(arena);
    VEC_EACH (part, &parts)
        hasher_add_text(hasher, *part);
    return arena_strdup(arena, hasher_digest(hasher).hex);
}

/* A bounds check prints the index that failed, which differs from run to run: drop the numbers outside quotes. */
static const char *without_numbers(struct arena *arena, const char *message) {
    struct strbuf text = {0};
    bool quoted = false;
    for (const char *at = message; *at; at++) {
        quoted ^= *at == '"';
        if (quoted || !strchr("-0123456789", *at))
            strbuf_putc(&text, *at);
    }
    return strbuf_finish(&text, arena);
}

/* Every kernel of a framework has one name without its template arguments, so the user's functor stays in. */
static const char *subject_of(struct arena *arena, const struct incident *incident, const char *test_tag) {
    /* The user's frame of a leak, or of a call that failed, is on the host. */
    const struct site *site = incident->location.file            ? &incident->location
                              : incident->kind == KIND_LEAK      ? &incident->allocation.allocated_at
                              : incident->kind == KIND_API_ERROR ? &incident->noticed_at
                                                                 : &incident->location;
    const char *test = incident->origin.test ? incident->origin.test : test_tag;
    if (site->file)
        return arena_printf(arena, "frame %s %s", path_base_name(site->file),
                            site->function ? name_normalize(arena, site->function) : "");
    if (incident->kernel)
        return arena_printf(arena, "kernel %s", name_of_kernel(arena, incident->kernel));
    if (site->function)
        return arena_printf(arena, "kernel %s", name_shorten(arena, site->function));
    if (incident->kind == KIND_ASSERT && incident->message &&
        !text_contains(incident->message, "device-side assert triggered"))
        return arena_printf(arena, "assert %s", without_numbers(arena, incident->message));
    if (test)
        return arena_printf(arena, "test %s", test);
    return arena_printf(arena, "code %s", incident->code ? incident->code : "");
}

const char *incident_signature(struct arena *arena, const struct incident *incident, const char *test_tag) {
    const char *text =
        arena_printf(arena, "%s\n%s", word_for(&kind_words, incident->kind), subject_of(arena, incident, test_tag));
    return arena_printf(arena, SIGNATURE_VERSION "%.*s", SIGNATURE_DIGITS, digest_of(text, strlen(text)).hex);
}
