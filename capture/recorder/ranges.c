#include "capture/recorder/ranges.h"

#include <string.h>

enum { MAX_DEPTH = 16 };

struct range {
    const void *domain;
    char name[sizeof((struct journal_launch *)0)->range];
};

static _Thread_local struct {
    size_t depth, unkept; /* ranges past the greatest depth are only counted */
    struct range open[MAX_DEPTH];
    char kernel[sizeof((struct journal_launch *)0)->label];
} thread;

static void copy_name(char *buffer, size_t size, const char *text) {
    const size_t length = text && *text ? strnlen(text, size - 1) : 0;
    if (length)
        memcpy(buffer, text, length);
    buffer[length] = '\0';
}

void range_push(const void *domain, const char *name) {
    if (thread.depth == MAX_DEPTH) {
        thread.unkept++;
        return;
    }
    struct range *range = &thread.open[thread.depth++];
    range->domain = domain;
    copy_name(range->name, sizeof range->name, name);
}

void range_pop(const void *domain) {
    if (thread.unkept) {
        thread.unkept--;
        return;
    }
    size_t above = thread.depth;
    while (above && thread.open[above - 1].domain != domain)
        above--;
    if (!above)
        return;
    memmove(&thread.open[above - 1], &thread.open[above], (thread.depth - above) * sizeof *thread.open);
    thread.depth--;
}

const char *range_current(void) {
    return thread.depth ? thread.open[thread.depth - 1].name : "";
}

void range_set_kernel(const char *label) {
    copy_name(thread.kernel, sizeof thread.kernel, label);
}

void range_describe_launch(struct journal_launch *launch) {
    copy_name(launch->label, sizeof launch->label, thread.kernel);
    copy_name(launch->range, sizeof launch->range, range_current());
}
