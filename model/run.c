#include "model/run.h"

#include "base/text.h"

void run_warn(struct arena *arena, struct run *run, const char *input, const char *format, ...) {
    if (run->warnings.count >= RUN_MAX_WARNINGS) {
        run->warnings_left_out++;
        return;
    }
    va_list arguments;
    va_start(arguments, format);
    const char *message = arena_vprintf(arena, format, arguments);
    va_end(arguments);
    VEC_EACH (warning, &run->warnings)
        if (text_equal(warning->input, input) && text_equal(warning->message, message))
            return;
    VEC_PUSH(arena, &run->warnings, (struct warning){input, message});
}

const char *run_tag(const struct run *run, const char *key) {
    VEC_EACH (tag, &run->tags)
        if (text_equal(tag->key, key))
            return tag->value;
    return NULL;
}
