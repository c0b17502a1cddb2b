#include "cli/command.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/text.h"
#include "cli/help.h"
#include "cli/options.h"

enum { STATUS_WRAPPER_FAILED = 125, MIN_WIDTH = 40, MAX_WIDTH = 1000 };

const struct option_spec color_options[] = {
    {"color", "auto|always|never", "when to use colour; auto means on a terminal, unless NO_COLOR is set"},
    {0},
};

static size_t width_of(FILE *stream) {
    const char *setting = getenv("COLUMNS");
    struct winsize window;
    uint64_t width = TERMINAL_DEFAULT_WIDTH;
    if ((!setting || !text_to_u64(setting, &width)) && ioctl(fileno(stream), TIOCGWINSZ, &window) == 0 && window.ws_col)
        width = window.ws_col;
    return width < MIN_WIDTH ? MIN_WIDTH : width > MAX_WIDTH ? MAX_WIDTH : width;
}

struct terminal command_terminal(const struct invocation *call, FILE *stream) {
    const char *choice = option_value(call, "color"), *no_color = getenv("NO_COLOR");
    bool color = text_equal(choice, "always");
    if (!choice || text_equal(choice, "auto"))
        color = isatty(fileno(stream)) && !(no_color && *no_color) && !text_equal(getenv("TERM"), "dumb");
    return (struct terminal){stream, color, width_of(stream)};
}

PRINTF_LIKE(2, 0) static void print_failure(const struct invocation *call, const char *format, va_list arguments) {
    fflush(call->out);
    fprintf(call->err, "gpucrash: %s\n", terminal_escape(call->arena, arena_vprintf(call->arena, format, arguments)));
}

int command_fail(const struct invocation *call, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    print_failure(call, format, arguments);
    va_end(arguments);
    return STATUS_ERROR;
}

int command_misuse(const struct invocation *call, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    print_failure(call, format, arguments);
    va_end(arguments);
    fprintf(call->err, "try 'gpucrash %s%s--help'\n", call->command ? call->command->name : "",
            call->command ? " " : "");
    return call->command && call->command->wraps_program ? STATUS_WRAPPER_FAILED : STATUS_ERROR;
}

static const struct command *command_named(struct arena *arena, const char *name) {
    const struct commands commands = all_commands(arena);
    VEC_EACH (command, &commands)
        if (text_equal((*command)->name, name))
            return *command;
    return NULL;
}

static int show_help(const struct invocation *call, FILE *stream) {
    const struct terminal terminal = command_terminal(call, stream);
    if (call->command)
        help_for_command(call->arena, &terminal, call->command);
    else
        help_for_program(call->arena, &terminal);
    return stream == call->out ? STATUS_OK : STATUS_ERROR;
}

static int dispatch(struct invocation *call, int argc, const char *const argv[]) {
    if (argc < 2)
        return show_help(call, call->err);
    if (text_equal(argv[1], "--version")) {
        fputs("gpucrash " GPUCRASH_VERSION "\n", call->out);
        return STATUS_OK;
    }
    const bool wants_help = text_equal(argv[1], "help") || text_equal(argv[1], "--help") || text_equal(argv[1], "-h");
    if (wants_help && argc == 2)
        return show_help(call, call->out);
    const char *name = argv[wants_help ? 2 : 1];
    call->command = command_named(call->arena, name);
    if (!call->command && access(name, F_OK) == 0)
        return command_misuse(call, "a command comes first: gpucrash explain %s", text_for_shell(call->arena, name));
    if (!call->command)
        return command_misuse(call, "unknown command '%s'", name);
    struct error error;
    if (!wants_help && !options_parse(call, argc - 2, argv + 2, &error))
        return command_misuse(call, "%s", error.message);
    return wants_help || option_value(call, "help") ? show_help(call, call->out) : call->command->run(call);
}

int cli_main(int argc, const char *const argv[], FILE *out, FILE *err) {
    struct invocation call = {.arena = arena_create(), .out = out, .err = err};
    int status = dispatch(&call, argc, argv);
    if (fflush(out) != 0 || ferror(out))
        status = command_fail(&call, "cannot write the output: %s", strerror(errno));
    arena_destroy(call.arena);
    return status;
}
