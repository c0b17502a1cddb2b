/* Text from inputs, made safe for Markdown and HTML. Control characters, direction overrides and bad UTF-8 are spelled
 * as on a terminal, so the result is one line, and it is cut to a length that a page can show. Null gives "". */
#ifndef GPUCRASH_REPORT_MARKUP_H
#define GPUCRASH_REPORT_MARKUP_H

#include "base/arena.h"

/* Only spelled out and cut: for a fenced block, or a format with an escaping of its own. */
const char *markup_plain(struct arena *arena, const char *text);
/* For a paragraph, a heading or a table's cell. */
const char *markup_for_markdown(struct arena *arena, const char *text);
/* For an element's content or a quoted attribute. */
const char *markup_for_html(struct arena *arena, const char *text);

#endif
