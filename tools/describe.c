/* Makes the man page, the command reference and the shell completions from the commands' own tables, so that none can
 * fall behind: describe man|markdown|bash|zsh. */
#include "tools/describe.h"
#include "base/text.h"

int main(int argc, char **argv) {
    static const struct {
        const char *name;
        void (*write)(struct arena *, const struct commands *);
    } forms[] = {{"man", describe_as_man},
                 {"markdown", describe_as_markdown},
                 {"bash", describe_for_bash},
                 {"zsh", describe_for_zsh}};
    for (size_t i = 0; argc == 2 && i < COUNT_OF(forms); i++) {
        if (!text_equal(argv[1], forms[i].name))
            continue;
        struct arena *arena = arena_create();
        const struct commands commands = all_commands(arena);
        forms[i].write(arena, &commands);
        arena_destroy(arena);
        return fflush(stdout) == 0 ? STATUS_OK : STATUS_ERROR;
    }
    fputs("usage: describe man|markdown|bash|zsh\n", stderr);
    return STATUS_ERROR;
}
