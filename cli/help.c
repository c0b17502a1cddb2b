#include "cli/help.h"

#include <stdlib.h>
#include <string.h>

#include "cli/options.h"

#define COMMAND(name) extern const struct command name##_command;
#include "commands.inc"
#undef COMMAND

enum { SUMMARY_COLUMN = 14, OPTION_HELP_COLUMN = 28 };

static int compare_ranks(const void *left, const void *right) {
    const struct command *first = *(const struct command *const *)left, *second = *(const struct command *const *)right;
    return first->rank != second->rank ? first->rank - second->rank : strcmp(first->name, second->name);
}

struct commands all_commands(struct arena *arena) {
    struct commands commands = {0};
#define COMMAND(name) VEC_PUSH(arena, &commands, &name##_command);
#include "commands.inc"
#undef COMMAND
    qsort(commands.items, commands.count, sizeof *commands.items, compare_ranks);
    return commands;
}

const char *help_spell_option(struct arena *arena, const struct option_spec *spec) {
    return arena_printf(arena, "%s--%s%s%s", spec->letter ? arena_printf(arena, "-%c, ", spec->letter) : "", spec->name,
                        spec->value ? " " : "", spec->value ? spec->value : "");
}

static void put_row(const struct terminal *terminal, const char *term, size_t column, const char *text) {
    const size_t end = 2 + strlen(term);
    fprintf(terminal->stream, "  %s", term);
    if (end + 2 > column)
        fprintf(terminal->stream, "\n%*s", (int)column, "");
    else
        fprintf(terminal->stream, "%*s", (int)(column - end), "");
    terminal_wrap(terminal, STYLE_PLAIN, column, text);
}

static void put_lines(struct arena *arena, const struct terminal *terminal, const char *text, bool are_examples) {
    while (*text) {
        const size_t length = strcspn(text, "\n");
        if (are_examples)
            fprintf(terminal->stream, "  %.*s\n", (int)length, text);
        else
            terminal_wrap(terminal, STYLE_PLAIN, 0, arena_strndup(arena, text, length));
        text += length + (text[length] == '\n');
    }
}

void help_for_program(struct arena *arena, const struct terminal *terminal) {
    terminal_wrap(terminal, STYLE_PLAIN, 0, "gpucrash: " PROGRAM_SUMMARY);
    fputs("\nusage: gpucrash COMMAND [OPTION]... [ARGUMENT]...\n\ncommands:\n", terminal->stream);
    const struct commands commands = all_commands(arena);
    VEC_EACH (command, &commands)
        put_row(terminal, (*command)->name, SUMMARY_COLUMN, (*command)->summary);
    fputs("\nexamples:\n"
          "  gpucrash explain core.nvcudmp\n"
          "  gpucrash explain job.log\n"
          "  gpucrash run -- ./app --steps 100\n"
          "  gpucrash ingest nightly/ && gpucrash query --since yesterday\n\n",
          terminal->stream);
    terminal_wrap(terminal, STYLE_PLAIN, 0,
                  "`gpucrash COMMAND --help` has each command's options; --version prints the version.");
}

void help_for_command(struct arena *arena, const struct terminal *terminal, const struct command *command) {
    fprintf(terminal->stream, "usage: gpucrash %s [OPTION]...%s%s\n\n", command->name,
            command->operands && *command->operands ? " " : "", command->operands ? command->operands : "");
    put_lines(arena, terminal, command->description ? command->description : command->summary, false);
    fputs("\noptions:\n", terminal->stream);
    const struct option_specs specs = options_of(arena, command);
    VEC_EACH (spec, &specs)
        put_row(terminal, help_spell_option(arena, *spec), OPTION_HELP_COLUMN, (*spec)->help);
    if (command->examples) {
        fputs("\nexamples:\n", terminal->stream);
        put_lines(arena, terminal, command->examples, true);
    }
}
