#include "report/markup.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "base/strbuf.h"
#include "report/terminal.h"

enum { MAX_COLUMNS = 500 };

const char *markup_plain(struct arena *arena, const char *text) {
    return terminal_clip(arena, terminal_escape(arena, text ? text : ""), MAX_COLUMNS, false);
}

static const char *entity_for(char character) {
    return character == '&' ? "&amp;" : character == '<' ? "&lt;" : character == '>' ? "&gt;" : NULL;
}

static bool means_something(const char *start, const char *at) {
    const bool inside_word = at > start && isalnum((unsigned char)at[-1]) && isalnum((unsigned char)at[1]);
    const bool makes_link = strncmp(at, "://", 3) == 0 || (at - start >= 3 && strncasecmp(at - 3, "www.", 4) == 0);
    const bool makes_list = at == start + strspn(start, " 0123456789") && strchr("-+.)=", *at) && !inside_word;
    return strchr("\\`*[]|#~$", *at) || (*at == '_' && !inside_word) || makes_link || makes_list;
}

const char *markup_for_markdown(struct arena *arena, const char *text) {
    struct strbuf result = {0};
    const char *plain = markup_plain(arena, text);
    for (const char *at = plain; *at; at++) {
        if (entity_for(*at))
            strbuf_puts(&result, entity_for(*at));
        else
            strbuf_printf(&result, means_something(plain, at) ? "\\%c" : "%c", *at);
    }
    return strbuf_finish(&result, arena);
}

const char *markup_for_html(struct arena *arena, const char *text) {
    struct strbuf result = {0};
    for (const char *at = markup_plain(arena, text); *at; at++) {
        const char *entity = *at == '"' ? "&quot;" : *at == '\'' ? "&#39;" : entity_for(*at);
        if (entity)
            strbuf_puts(&result, entity);
        else
            strbuf_putc(&result, *at);
    }
    return strbuf_finish(&result, arena);
}
