#include "cli/options.h"

#include <string.h>

#include "base/text.h"

static const struct option_spec help_option = {"help", NULL, "show this help", 'h'};

struct option_specs options_of(struct arena *arena, const struct command *command) {
    struct option_specs specs = {0};
    for (size_t table = 0; table < COUNT_OF(command->options); table++)
        for (const struct option_spec *spec = command->options[table]; spec && spec->name; spec++)
            VEC_PUSH(arena, &specs, spec);
    VEC_PUSH(arena, &specs, &help_option);
    return specs;
}

static bool is_among(const char *value, const char *choices) {
    for (const char *choice = choices; *choice;) {
        const size_t length = strcspn(choice, "|");
        if (length == strlen(value) && strncmp(choice, value, length) == 0)
            return true;
        choice += length + (choice[length] == '|');
    }
    return false;
}

/* `value_out` takes what is joined to the option: `--name=value` or `-nvalue`. */
static const struct option_spec *find_spec(const struct option_specs *specs, const char *word, const char **value_out) {
    const bool is_long = word[1] == '-';
    const size_t length = strcspn(word + 2, "=");
    *value_out = is_long ? (word[2 + length] ? word + 3 + length : NULL) : (word[2] ? word + 2 : NULL);
    VEC_EACH (spec, specs)
        if (is_long ? strlen((*spec)->name) == length && strncmp((*spec)->name, word + 2, length) == 0
                    : (*spec)->letter == word[1])
            return *spec;
    return NULL;
}

static bool add_option(struct invocation *call, const struct option_spec *spec, const char *value,
                       struct error *error) {
    if (spec->value && !value)
        return FAIL(error, "--%s needs a value: %s", spec->name, spec->value);
    if (!spec->value && value)
        return FAIL(error, "--%s takes no value", spec->name);
    if (value && strchr(spec->value, '|') && !is_among(value, spec->value))
        return FAIL(error, "--%s takes %s, not '%s'", spec->name, spec->value, value);
    struct given_option given = {spec->name, value ? value : ""};
    if (spec->means) {
        const size_t length = strcspn(spec->means, "=");
        given = (struct given_option){arena_strndup(call->arena, spec->means, length), spec->means + length + 1};
    }
    VEC_PUSH(call->arena, &call->options, given);
    return true;
}

bool options_parse(struct invocation *call, int count, const char *const words[], struct error *error) {
    const struct option_specs specs = options_of(call->arena, call->command);
    bool options_ended = false;
    for (int i = 0; i < count; i++) {
        const char *word = words[i], *value;
        if (options_ended || word[0] != '-' || !word[1]) {
            VEC_PUSH(call->arena, &call->operands, word);
            options_ended |= call->command->wraps_program;
            continue;
        }
        if (text_equal(word, "--")) {
            options_ended = true;
            continue;
        }
        const struct option_spec *spec = find_spec(&specs, word, &value);
        if (!spec)
            return FAIL(error, "unknown option '%s'", word);
        if (spec->value && !value && i + 1 < count)
            value = words[++i];
        if (!add_option(call, spec, value, error))
            return false;
    }
    return true;
}

const char *option_value(const struct invocation *call, const char *name) {
    const char *value = NULL;
    VEC_EACH (option, &call->options)
        if (text_equal(option->name, name))
            value = option->value;
    return value;
}

struct strings option_values(const struct invocation *call, const char *name) {
    struct strings values = {0};
    VEC_EACH (option, &call->options)
        if (text_equal(option->name, name))
            VEC_PUSH(call->arena, &values, option->value);
    return values;
}
