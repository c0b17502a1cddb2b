/* Completions for bash and zsh. */
#include <string.h>

#include "base/strbuf.h"
#include "base/text.h"
#include "tools/describe.h"

/* The values that an option allows, with spaces between them; null if it takes any. */
static const char *choices_of(struct arena *arena, const struct option_spec *spec) {
    if (!text_contains(spec->value, "|"))
        return NULL;
    char *choices = arena_strdup(arena, spec->value);
    for (char *bar = choices; (bar = strchr(bar, '|'));)
        *bar = ' ';
    return choices;
}

static void put_bash_command(struct arena *arena, const struct command *command) {
    const struct option_specs specs = options_of(arena, command);
    printf("    %s)\n        options='", command->name);
    VEC_EACH (spec, &specs)
        printf(" --%s", (*spec)->name);
    puts("'\n        case $previous in");
    VEC_EACH (spec, &specs)
        if (choices_of(arena, *spec))
            printf("        --%s) words='%s' ;;\n", (*spec)->name, choices_of(arena, *spec));
    puts("        esac ;;");
}

void describe_for_bash(struct arena *arena, const struct commands *commands) {
    puts("_gpucrash() {\n"
         "    local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD-1]} options='' words=''\n"
         "    COMPREPLY=()\n"
         "    [[ \" ${COMP_WORDS[*]:0:COMP_CWORD} \" == *' -- '* ]] && return\n"
         "    if [[ $current == = ]]; then\n"
         "        current=''\n"
         "    elif [[ $previous == = ]]; then\n"
         "        previous=${COMP_WORDS[COMP_CWORD-2]}\n"
         "    fi\n"
         "    case ${COMP_WORDS[1]} in");
    VEC_EACH (command, commands)
        put_bash_command(arena, *command);
    fputs("    esac\n    if ((COMP_CWORD == 1)); then\n        words='--help --version", stdout);
    VEC_EACH (command, commands)
        printf(" %s", (*command)->name);
    puts("'\n"
         "    elif [[ $current == -* ]]; then\n"
         "        words=$options\n"
         "    fi\n"
         "    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$current\")\n"
         "}\n"
         "complete -o default -F _gpucrash gpucrash");
}

static const char *zsh_description(struct arena *arena, const char *text) {
    struct strbuf escaped = {0};
    for (; *text; text++)
        strbuf_printf(&escaped, "%s%c", strchr("[]:\\", *text) ? "\\" : "", *text);
    return strbuf_finish(&escaped, arena);
}

static void put_zsh_option(struct arena *arena, const struct option_spec *spec, const char *spelling) {
    const char *choices = choices_of(arena, spec), *value = "";
    if (spec->value)
        value = arena_printf(arena, ":%s:%s", zsh_description(arena, spec->value),
                             choices                              ? arena_printf(arena, "(%s)", choices)
                             : text_equal(spec->value, "DIR")     ? "_files -/"
                             : text_contains(spec->value, "FILE") ? "_files"
                                                                  : " ");
    printf("            %s \\\n", text_for_shell(arena, arena_printf(arena, "*%s[%s]%s", spelling,
                                                                     zsh_description(arena, spec->help), value)));
}

void describe_for_zsh(struct arena *arena, const struct commands *commands) {
    puts("#compdef gpucrash\nif ((CURRENT == 2)); then\n    local -a names=(");
    VEC_EACH (command, commands)
        printf("        %s\n",
               text_for_shell(arena, arena_printf(arena, "%s:%s", (*command)->name, (*command)->summary)));
    puts("    )\n    _describe command names\nelse\n    shift words\n    ((CURRENT--))\n    case $words[1] in");
    VEC_EACH (command, commands) {
        const struct option_specs specs = options_of(arena, *command);
        printf("    %s)\n        _arguments -S \\\n", (*command)->name);
        VEC_EACH (spec, &specs) {
            put_zsh_option(arena, *spec, arena_printf(arena, "--%s%s", (*spec)->name, (*spec)->value ? "=" : ""));
            if ((*spec)->letter)
                put_zsh_option(arena, *spec, arena_printf(arena, "-%c%s", (*spec)->letter, (*spec)->value ? "+" : ""));
        }
        puts("            '*:file:_files' ;;");
    }
    puts("    esac\nfi");
}
