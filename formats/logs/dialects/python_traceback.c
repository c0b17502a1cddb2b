/* Python's tracebacks. One is no report: its frames wait in an open one, in case its exception is a GPU error that
 * the dialect of messages takes them for. They are outermost first, as printed. */
#include "formats/logs/dialects/table.h"

/* A statement may take several lines, each with a line of carets. */
enum { MAX_SOURCE_LINES = 24 };

struct state {
    bool has_ended;
};

static bool is_exception(const char *text) {
    struct span name;
    const char *rest = scan(text, "%w", &name);
    return rest && *rest == ':' && (span_find(name, "Error") || span_find(name, "Exception"));
}

static bool read(struct log_parser *parser, const struct log_line *line) {
    struct state *state = parser->state;
    if (line->has_needle) {
        log_begin(parser, line, FORM_MESSAGE, VENDOR_UNKNOWN, KIND_UNKNOWN);
        state->has_ended = false;
        log_follow(parser, MAX_SOURCE_LINES);
        return true;
    }
    if (!parser->report || state->has_ended) {
        log_end(parser);
        return false;
    }
    uint64_t number;
    const char *file = scan(line->text, "File \""), *end = file ? strchr(file, '"') : NULL;
    const char *rest = scan(end, "\", line %d", &number);
    if (!rest) {
        state->has_ended = is_exception(line->text);
        return false;
    }
    const char *function = scan(rest, ", in ");
    log_add_frame(parser, &parser->report->incident.host_frames, function ? span_from(function) : (struct span){0},
                  span_between(file, end), as_u32(number));
    log_follow(parser, MAX_SOURCE_LINES);
    return true;
}

static bool complete(struct log_parser *parser) {
    (void)parser;
    return false;
}

static const char *const needles[] = {"Traceback (most recent call last)", NULL};
const struct dialect python_traceback_dialect = {needles, sizeof(struct state), read, complete};
