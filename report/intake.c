#include "report/intake.h"

#include <inttypes.h>

#include "base/strbuf.h"
#include "base/text.h"
#include "report/bug_wording.h"
#include "report/markdown.h"
#include "report/table.h"
#include "report/text.h"

/* On a terminal. New and regressed bugs are all listed. */
enum { MAX_KNOWN_ROWS = 10 };

static void add_count(struct strbuf *text, uint64_t count, const char *what) {
    if (count)
        strbuf_printf(text, "%s%" PRIu64 " %s", text->length ? ", " : "", count, what);
}

static const char *describe_runs(struct arena *arena, const struct intake *intake) {
    const uint64_t runs = intake->added + intake->updated + intake->unchanged;
    struct strbuf fates = {0};
    add_count(&fates, intake->added, "stored");
    add_count(&fates, intake->updated, "updated");
    add_count(&fates, intake->unchanged, "already stored");
    add_count(&fates, intake->dropped, "left out as pruned or replaced");
    if (!fates.length)
        return "no runs";
    return arena_printf(arena, "%" PRIu64 " run%s, %" PRIu64 " with a fault (%s)", runs, text_plural(runs),
                        runs - intake->clean, strbuf_finish(&fates, arena));
}

static const char *describe_bugs(struct arena *arena, const struct intake *intake) {
    uint64_t counts[NOVELTY_IGNORED + 1] = {0};
    VEC_EACH (arrival, &intake->arrivals)
        counts[arrival->novelty]++;
    if (!intake->arrivals.count)
        return "no bugs";
    struct strbuf text = {0};
    strbuf_printf(&text, "%" PRIu64 " new bug%s", counts[NOVELTY_NEW], text_plural(counts[NOVELTY_NEW]));
    for (enum novelty novelty = NOVELTY_REGRESSED; novelty <= NOVELTY_IGNORED; novelty++)
        add_count(&text, counts[novelty], word_for(&novelty_words, novelty));
    return strbuf_finish(&text, arena);
}

static struct strings notes_on_files(struct arena *arena, const struct intake *intake) {
    struct strings notes = {0};
    if (intake->failed)
        VEC_PUSH(arena, &notes,
                 arena_printf(arena, "skipped %" PRIu64 " file%s that could not be used", intake->failed,
                              text_plural(intake->failed)));
    if (intake->passed_over)
        VEC_PUSH(arena, &notes,
                 arena_printf(arena,
                              "passed over %" PRIu64
                              " file%s of labels or code; --run NAME joins such files with their dump or log",
                              intake->passed_over, text_plural(intake->passed_over)));
    return notes;
}

static struct table arrival_table(struct arena *arena, const struct intake *intake, size_t max_known_rows) {
    static const struct column columns[] = {{"bug"},
                                            {"status"},
                                            {"count", FIT_VANISH, true},
                                            {"runs", FIT_KEEP, true},
                                            {"where", FIT_CLIP_START},
                                            {"what", FIT_CLIP_END}};
    struct table table = table_make(arena, columns, COUNT_OF(columns));
    size_t known_rows = 0;
    VEC_EACH (arrival, &intake->arrivals) {
        const bool is_news = novelty_is_news(arrival->novelty);
        if (!is_news && known_rows++ >= max_known_rows)
            break;
        table_add_styled(&table, STYLE_GUIDE, bug_wording_signature(arena, &arrival->bug));
        table_add_styled(&table, is_news ? STYLE_ERROR : STYLE_PLAIN, word_for(&novelty_words, arrival->novelty));
        table_add_number(&table, arrival->count);
        table_add_number(&table, arrival->runs);
        table_add_styled(&table, STYLE_STRONG, bug_wording_place(arena, &arrival->bug));
        table_add(&table, arrival->bug.title);
    }
    return table;
}

void intake_print_text(struct arena *arena, const struct terminal *terminal, const struct intake *intake) {
    if (intake->arrivals.count) {
        const struct table table = arrival_table(arena, intake, MAX_KNOWN_ROWS);
        const size_t rows = table.cells.count / table.column_count;
        table_print(&table, terminal);
        if (rows < intake->arrivals.count)
            fprintf(terminal->stream, "and %zu more\n", intake->arrivals.count - rows);
        fputc('\n', terminal->stream);
    }
    terminal_wrap(terminal, STYLE_PLAIN, 0,
                  arena_printf(arena, "%s: %s", describe_runs(arena, intake), describe_bugs(arena, intake)));
    const struct strings notes = notes_on_files(arena, intake);
    VEC_EACH (note, &notes)
        text_report_line(arena, terminal, STYLE_STRONG, "note: ", *note);
    const struct arrival *first = intake->arrivals.items;
    if (intake->arrivals.count && novelty_is_news(first->novelty))
        text_report_line(
            arena, terminal, STYLE_GOOD, "help: ",
            arena_printf(arena, "`gpucrash show %s` prints the report", bug_wording_signature(arena, &first->bug)));
}

void intake_print_markdown(struct arena *arena, FILE *stream, const struct intake *intake) {
    fprintf(stream, "## gpucrash: %s\n\n%s\n\n", describe_bugs(arena, intake), describe_runs(arena, intake));
    const struct strings notes = notes_on_files(arena, intake);
    VEC_EACH (note, &notes)
        fprintf(stream, "**Note:** %s\n\n", *note);
    if (!intake->arrivals.count)
        return;
    const struct table table = arrival_table(arena, intake, SIZE_MAX);
    table_print_markdown(&table, stream);
    struct incidents examples = {0};
    VEC_EACH (arrival, &intake->arrivals)
        if (arrival->bug.example && arrival->novelty != NOVELTY_IGNORED)
            VEC_PUSH(arena, &examples, *arrival->bug.example);
    markdown_report_incidents(arena, stream, &examples);
}
