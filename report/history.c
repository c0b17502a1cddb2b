#include "report/history.h"

#include <inttypes.h>

#include "base/strbuf.h"
#include "base/text.h"
#include "base/when.h"
#include "report/bug_wording.h"
#include "report/markdown.h"
#include "report/markup.h"
#include "report/table.h"

enum { SHORT_ID_DIGITS = 12 };

static struct strings sentences_of(struct arena *arena, const struct bug_history *history) {
    const struct group *group = history->answer.groups.items;
    const struct bug *bug = &group->bug;
    const struct timestamp_text first = when_format_minute(group->first_seen),
                                last = when_format_minute(group->last_seen);
    const char *trend = word_for(&trend_words, group->trend), *decision = bug_wording_decision(arena, bug);
    struct strings sentences = {0};
    VEC_PUSH(arena, &sentences,
             arena_printf(arena, "bug %s is %s%s%s: %" PRIu64 " report%s in %" PRIu64 " of %" PRIu64 " run%s",
                          bug->signature, word_for(&bug_status_words, bug->status), trend ? " and getting " : "",
                          trend ? trend : "", group->count, text_plural(group->count), group->runs, group->total_runs,
                          text_plural(group->total_runs)));
    if (group->runs > 1)
        VEC_PUSH(arena, &sentences, arena_printf(arena, "first seen %s, last seen %s", first.text, last.text));
    if (decision)
        VEC_PUSH(arena, &sentences, decision);
    if (bug->example_input)
        VEC_PUSH(arena, &sentences, arena_printf(arena, "this report is from %s", bug->example_input));
    return sentences;
}

static struct table run_table(struct arena *arena, const struct bug_history *history) {
    static const struct column columns[] = {{"latest runs", FIT_CLIP_END},
                                            {"time"},
                                            {"count", FIT_VANISH, true},
                                            {"host", FIT_CLIP_END},
                                            {"tags", FIT_CLIP_END}};
    struct table table = table_make(arena, columns, COUNT_OF(columns));
    VEC_EACH (run, &history->runs) {
        const struct timestamp_text time = when_format_minute(run->time);
        struct strbuf tags = {0};
        VEC_EACH (tag, &run->tags)
            strbuf_printf(&tags, "%s%s", tags.length ? " " : "", *tag);
        table_add(&table, run->name ? run->name : arena_printf(arena, "%.*s", SHORT_ID_DIGITS, run->hash));
        table_add(&table, time.text);
        table_add_number(&table, run->count);
        table_add(&table, run->host);
        table_add(&table, strbuf_finish(&tags, arena));
    }
    return table;
}

void history_print_text(struct arena *arena, const struct terminal *terminal, const struct text_options *options,
                        const struct bug_history *history) {
    text_report_incident(arena, terminal, options, history->answer.groups.items->bug.example);
    fputc('\n', terminal->stream);
    const struct strings sentences = sentences_of(arena, history);
    VEC_EACH (sentence, &sentences)
        text_report_line(arena, terminal, STYLE_PLAIN, "", *sentence);
    fputc('\n', terminal->stream);
    const struct table table = run_table(arena, history);
    table_print(&table, terminal);
}

void history_print_markdown(struct arena *arena, FILE *stream, const struct bug_history *history) {
    struct incident example = *history->answer.groups.items->bug.example;
    markdown_report_incidents(arena, stream, &(struct incidents){&example, 1, 1});
    const struct strings sentences = sentences_of(arena, history);
    VEC_EACH (sentence, &sentences)
        fprintf(stream, "- %s\n", markup_for_markdown(arena, *sentence));
    fputc('\n', stream);
    const struct table table = run_table(arena, history);
    table_print_markdown(&table, stream);
}
