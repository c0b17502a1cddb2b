#include "formats/logs/gdb_frames.h"

#include "base/text.h"
#include "model/names.h"

enum { MAX_WRAPPED_LINES = 32 };

/* The end of the function's name, which is followed by ` (ARGUMENTS)`. Names hold spaces and brackets themselves. */
static const char *end_of_function(const char *text) {
    for (const char *at = text; *at;) {
        if (text_starts_with(at, "<<<") || (text_starts_with(at, " (") && !text_starts_with(at, " (anonymous")))
            return at;
        if (text_starts_with(at, "operator"))
            at += strlen("operator") + strspn(at + strlen("operator"), "<>=-");
        else
            at = strchr("<({[", *at) ? name_skip_group(at) : at + 1;
    }
    return text + strlen(text);
}

static bool split_place(const char *text, struct span *file_out, uint32_t *line_out) {
    const char *at = span_find_last(span_from(text), " at ");
    return at && span_split_position(span_from(at + strlen(" at ")), file_out, line_out);
}

struct span gdb_without_clone(struct span function, struct span *kernel_out) {
    const char *clone = span_find(function, " [clone ");
    if (!clone || span_end(function)[-1] != ']')
        return function;
    if (kernel_out)
        *kernel_out = span_between(clone + strlen(" [clone "), span_end(function) - 1);
    return span_between(function.start, clone);
}

bool gdb_frames_add_inlined(struct log_parser *parser, struct frames *frames, struct span place) {
    const char *from = span_find(place, " inlined from ");
    const char *in = from ? span_find_last(span_between(place.start, from), " in ") : NULL;
    struct span file;
    uint32_t line;
    if (!in || !span_split_position(span_between(place.start, in), &file, &line))
        return false;
    log_add_frame(parser, frames, span_between(in + strlen(" in "), from), file, line);
    /* The caller has no name here, and a header's base name alone does not say whose it is. */
    if (span_split_position(span_between(from + strlen(" inlined from "), span_end(place)), &file, &line) &&
        !span_find(file, ".h") && !span_find(file, ".cuh") && !span_find(file, ".H") && !span_find(file, ".inl"))
        log_add_frame(parser, frames, (struct span){0}, file, line);
    return true;
}

void gdb_frames_flush(struct log_parser *parser, struct gdb_frames *state) {
    if (!state->pending)
        return;
    const char *name = scan(state->pending, "0x%*x in ");
    name = name ? name : state->pending;
    state->pending = NULL;
    const char *end = end_of_function(name);
    struct span function = gdb_without_clone(span_between(name, end), NULL), file = {0};
    if (span_is(function, "??"))
        function = (struct span){0};
    struct incident *incident = &parser->report->incident;
    const char *at = span_find_last(span_from(end), " at ");
    uint32_t line = 0;
    if (!at || !gdb_frames_add_inlined(parser, &incident->frames, span_from(at + strlen(" at "))))
        split_place(end, &file, &line);
    if (!state->printed++)
        state->inlined = incident->frames.count;
    const struct frame *frame = log_add_frame(parser, &incident->frames, function, file, line);
    if (strstr(end, "<<<("))
        incident->kernel = frame->function;
}

static void begin_frame(struct log_parser *parser, struct gdb_frames *state, const char *text) {
    state->pending = log_keep(parser, span_from(text));
    state->pending_lines = 1;
}

static bool read_numbered(struct log_parser *parser, struct gdb_frames *state, uint64_t number, const char *text) {
    struct frames *frames = &parser->report->incident.frames;
    gdb_frames_flush(parser, state);
    /* The innermost frame is printed at the stop, and again by `bt`. */
    if (!number && state->printed <= 1)
        frames->count = state->printed = 0;
    if (number != state->printed && !(frames->count == LOG_MAX_FRAMES && number > state->printed))
        return true;
    state->is_backtrace = true;
    begin_frame(parser, state, text);
    return true;
}

static bool continues_frame(const struct gdb_frames *state, const struct log_line *line) {
    struct span file;
    uint32_t number;
    return state->pending && line->length && state->pending_lines < MAX_WRAPPED_LINES &&
           !split_place(state->pending, &file, &number) && !strstr(line->text, "gdb)") &&
           (!text_ends_with(state->pending, ")") || scan(line->text, "at ") || *line->text == '(');
}

bool gdb_frames_read(struct log_parser *parser, struct gdb_frames *state, const struct log_line *line) {
    if (state->is_closed)
        return false;
    const bool expects_stop = state->expects_stop;
    state->expects_stop = expects_stop && !line->length;
    uint64_t number;
    const char *rest = scan(line->text, "#%d ", &number);
    if (rest)
        return read_numbered(parser, state, number, rest);
    if (continues_frame(state, line)) {
        state->pending = log_format(parser, "%s %s", state->pending, line->text);
        state->pending_lines++;
        return true;
    }
    gdb_frames_flush(parser, state);
    if (!expects_stop || parser->report->incident.frames.count || !strstr(line->text, " (") || *line->text == '(')
        return false;
    begin_frame(parser, state, line->text);
    return true;
}
