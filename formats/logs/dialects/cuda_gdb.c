/* A pasted cuda-gdb session, live or on a dump. */
#include "base/text.h"
#include "formats/logs/cuda_errors.h"
#include "formats/logs/dialects/table.h"
#include "formats/logs/gdb_frames.h"
#include "formats/logs/sanitizer_parts.h"
#include "model/cuda_exception.h"

struct state {
    struct gdb_frames frames;
    struct frame trigger; /* where the exception was raised; the thread has run on since */
    bool has_signal, has_focus;
};

static void begin(struct log_parser *parser, const struct log_line *line, enum kind kind) {
    log_begin(parser, line, FORM_DEBUGGER, VENDOR_NVIDIA, kind);
    *(struct state *)parser->state = (struct state){0};
}

/* A live session tells of one exception up to three times before it shows the thread. */
static struct incident *obtain(struct log_parser *parser, const struct log_line *line, enum kind kind) {
    const struct state *state = parser->state;
    if (!parser->report || state->has_focus || state->has_signal)
        begin(parser, line, kind);
    if (kind)
        parser->report->incident.kind = kind;
    return &parser->report->incident;
}

static bool read_exception(struct log_parser *parser, const struct log_line *line) {
    struct state *state = parser->state;
    struct span space;
    uint64_t number;
    const char *rest;
    if ((rest = scan(line->text, "CUDA Exception: "))) {
        obtain(parser, line, cuda_exception_worded(rest));
    } else if (scan(line->text, "Illegal access to address (@%w)%x", &space, &number)) {
        struct incident *incident = obtain(parser, line, KIND_ILLEGAL_ADDRESS);
        incident->address = known_u64(number);
        incident->access.space = sanitizer_space(space);
    } else if ((rest = scan_find(line->text, "signal CUDA_EXCEPTION_%d", &number))) {
        const enum kind kind = cuda_exception_numbered(number).kind;
        struct incident *incident = obtain(parser, line, kind ? kind : cuda_exception_worded(rest));
        incident->code = cuda_exception_numbered(number).name;
        state->has_signal = true;
    } else {
        return false;
    }
    return true;
}

/* `... at PC 0x5c1e7d0 (FILE:LINE)`; some releases add the function before it, or `in ... inlined from` inside. */
static void read_trigger(struct log_parser *parser, const char *text) {
    struct state *state = parser->state;
    const char *open = strrchr(text, '(');
    if (!open)
        return;
    const char *in = strstr(open, " in ");
    struct span file;
    if (span_split_position(span_between(open + 1, in ? in : strchrnul(open, ')')), &file, &state->trigger.line))
        state->trigger.file = log_keep(parser, file);
}

static void read_focus(struct log_parser *parser, const char *text) {
    struct state *state = parser->state;
    struct log_report *report = parser->report;
    if (state->has_focus) {
        gdb_frames_flush(parser, &state->frames);
        state->frames.is_closed = true;
        return;
    }
    uint64_t device;
    scan_find(text, "block (%t)", &report->incident.block);
    if (scan_find(text, "thread (%t)", &report->incident.thread))
        log_derive(parser, "thread", CERTAINTY_LIKELY, "the thread that the debugger had in focus");
    if (scan_find(text, "device %d", &device))
        report->process.origin.device = as_id(device);
    state->has_focus = state->frames.expects_stop = true;
}

static bool read(struct log_parser *parser, const struct log_line *line) {
    struct state *state = parser->state;
    const char *rest;
    if (line->has_needle && read_exception(parser, line)) {
        log_follow(parser, GDB_PATIENCE);
        return true;
    }
    if (!parser->report)
        return false;
    if ((rest = scan(line->text, "The exception was triggered at PC"))) {
        read_trigger(parser, rest);
    } else if ((rest = scan(line->text, "[Switching focus to CUDA")) ||
               (rest = scan(line->text, "[Current focus set to CUDA"))) {
        read_focus(parser, rest);
    } else if (strstr(line->text, "received signal SIG") || (state->has_focus && scan(line->text, "[Switching to"))) {
        /* What follows is a host thread's stack. */
        log_end(parser);
        return false;
    } else if (!gdb_frames_read(parser, &state->frames, line)) {
        return false;
    }
    log_follow(parser, GDB_PATIENCE);
    return true;
}

/* The trigger's line replaces that of the frame in its file, and the frames inside that one were entered later. */
static void apply_trigger(struct log_parser *parser, struct frame trigger) {
    struct frames *frames = &parser->report->incident.frames, corrected = {0};
    size_t first = 0;
    while (first < frames->count && !(frames->items[first].file && text_equal(path_base_name(frames->items[first].file),
                                                                              path_base_name(trigger.file))))
        first++;
    if (first < frames->count) {
        frames->items[first].line = trigger.line;
    } else {
        VEC_PUSH(parser->arena, &corrected, trigger);
        first = 0;
    }
    for (size_t i = first; i < frames->count; i++)
        VEC_PUSH(parser->arena, &corrected, frames->items[i]);
    *frames = corrected;
}

static bool complete(struct log_parser *parser) {
    struct state *state = parser->state;
    gdb_frames_flush(parser, &state->frames);
    if (state->trigger.file)
        apply_trigger(parser, state->trigger);
    else if (parser->report->incident.frames.count && parser->report->incident.kind != KIND_ASSERT)
        log_derive(parser, "location", CERTAINTY_LIKELY, "where the thread stopped, which can be past the fault");
    return true;
}

static const char *const needles[] = {"DA Exception:", "CUDA_EXCEPTION_", "Illegal access to address (@", NULL};
const struct dialect cuda_gdb_dialect = {needles, sizeof(struct state), read, complete};
