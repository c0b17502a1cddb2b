/* Each writes to standard output. */
#ifndef GPUCRASH_TOOLS_DESCRIBE_H
#define GPUCRASH_TOOLS_DESCRIBE_H

#include "cli/help.h"
#include "cli/options.h"

void describe_as_man(struct arena *arena, const struct commands *commands);
void describe_as_markdown(struct arena *arena, const struct commands *commands);
void describe_for_bash(struct arena *arena, const struct commands *commands);
void describe_for_zsh(struct arena *arena, const struct commands *commands);

#endif
