/* The list of commands, and the help that is made from their tables. */
#ifndef GPUCRASH_CLI_HELP_H
#define GPUCRASH_CLI_HELP_H

#include "cli/command.h"

#define PROGRAM_SUMMARY "find the line, the array and the thread behind a GPU crash"

struct commands VEC(const struct command *);

/* In the order of the help. */
struct commands all_commands(struct arena *arena);
/* "-o, --output FILE". */
const char *help_spell_option(struct arena *arena, const struct option_spec *spec);

void help_for_program(struct arena *arena, const struct terminal *terminal);
void help_for_command(struct arena *arena, const struct terminal *terminal, const struct command *command);

#endif
