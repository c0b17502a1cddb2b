/* A pasted rocgdb session. A stop is a GPU fault only if it has a signal and an AMDGPU lane or wave. */
#include "formats/logs/dialects/table.h"
#include "formats/logs/gdb_frames.h"

/* Between the signal and the line that names the lane. */
enum { MAX_WARNING_LINES = 6 };

struct state {
    struct gdb_frames frames;
    bool is_on_gpu, is_imprecise;
};

static enum kind kind_of_signal(struct span name) {
    if (span_is(name, "SIGSEGV") || span_is(name, "SIGBUS"))
        return KIND_ILLEGAL_ADDRESS;
    if (span_is(name, "SIGABRT") || span_is(name, "SIGTRAP") || span_is(name, "SIGFPE"))
        return KIND_TRAP;
    return span_is(name, "SIGILL") ? KIND_ILLEGAL_INSTRUCTION : KIND_UNKNOWN;
}

/* `AMDGPU Lane 1:2:1:14/0 (BLOCK)[THREAD]`, or `AMDGPU Wave 1:2:1:14 (BLOCK)/0`. */
static void read_focus(struct log_parser *parser, const char *text) {
    struct state *state = parser->state;
    struct incident *incident = &parser->report->incident;
    if (scan(scan_find(text, "(%t)", &incident->block), "[%t]", &incident->thread))
        log_derive(parser, "thread", CERTAINTY_LIKELY, "the lane that the debugger had in focus");
    state->is_on_gpu = state->frames.expects_stop = true;
}

static bool read(struct log_parser *parser, const struct log_line *line) {
    struct state *state = parser->state;
    struct span signal;
    if (line->has_needle && scan_find(line->text, "received signal %w,", &signal)) {
        log_end(parser);
        if (!kind_of_signal(signal))
            return false;
        struct log_report *report = log_begin(parser, line, FORM_DEBUGGER, VENDOR_AMD, kind_of_signal(signal));
        if (span_is(signal, "SIGBUS"))
            report->incident.code = "HSA_STATUS_ERROR_MEMORY_APERTURE_VIOLATION";
        *state = (struct state){0};
        log_follow(parser, MAX_WARNING_LINES);
        return true;
    }
    if (!parser->report)
        return false;
    if (scan(line->text, "[Switching to")) {
        const char *focus = strstr(line->text, "AMDGPU ");
        if (!focus || state->is_on_gpu) {
            log_end(parser);
            return false;
        }
        read_focus(parser, focus);
    } else if (!state->is_on_gpu) {
        state->is_imprecise |= strstr(line->text, "precise memory violation") != NULL;
        return false;
    } else if (!gdb_frames_read(parser, &state->frames, line)) {
        return false;
    }
    log_follow(parser, GDB_PATIENCE);
    return true;
}

static bool complete(struct log_parser *parser) {
    struct state *state = parser->state;
    struct incident *incident = &parser->report->incident;
    gdb_frames_flush(parser, &state->frames);
    if (state->frames.is_backtrace && incident->frames.count)
        incident->kernel = VEC_LAST(&incident->frames)->function;
    if (state->is_imprecise && incident->frames.count)
        log_derive(parser, "location", CERTAINTY_LIKELY, "where the wave stopped, which can be past the access");
    return state->is_on_gpu;
}

static const char *const needles[] = {"signal SIG", NULL};
const struct dialect rocgdb_dialect = {needles, sizeof(struct state), read, complete};
