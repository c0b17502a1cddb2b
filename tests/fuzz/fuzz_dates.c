#include "tests/fuzz/fuzz.h"

#include <stdlib.h>
#include <string.h>

#include "base/when.h"

/* Each line is a time. One that is accepted must be a time that the calendar functions can work with. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char *const zones[] = {"UTC0", "CST5CDT,M3.2.0/0,M11.1.0/1", "<+14>-14"};
    const int64_t now = 1773826867;
    setenv("TZ", zones[size % COUNT_OF(zones)], 1);
    struct arena *arena = arena_create();
    for (char *rest = arena_strndup(arena, (const char *)data, size); rest;) {
        struct error error;
        int64_t time, again;
        if (!when_parse(strsep(&rest, "\n"), now, &time, &error))
            continue;
        const struct timestamp_text text = timestamp_format(time);
        if (!when_parse(text.text, now, &again, &error) || again != time || when_day_start(time, 0) > time)
            abort();
        when_format_age(time, now);
    }
    arena_destroy(arena);
    return 0;
}
