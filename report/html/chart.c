#include "report/html/chart.h"

#include <inttypes.h>

#include "base/text.h"
#include "base/when.h"

enum { MOST_LABELS = 5, SPARK_HEIGHT = 20 };

/* An even number with one or two leading digits, so that the middle of the axis is whole too. */
static uint64_t axis_top(uint64_t greatest) {
    uint64_t unit = 2;
    for (uint64_t next = 10; greatest > 2 * next; next *= 10)
        unit = next;
    return (greatest + unit - 1) / unit * unit;
}

static size_t bugs_first_seen(const struct answer *answer, size_t step) {
    size_t count = 0;
    VEC_EACH (group, &answer->groups)
        count +=
            group->first_seen >= answer->timeline.edges[step] && group->first_seen < answer->timeline.edges[step + 1];
    return count;
}

static void put_step(struct arena *arena, FILE *stream, const struct answer *answer, size_t step, uint64_t top) {
    const struct timeline *timeline = &answer->timeline;
    const uint64_t all = timeline->all_runs[step], failed = timeline->failed_runs[step];
    const size_t arrivals = bugs_first_seen(answer, step),
                 label_every = (timeline->steps + MOST_LABELS - 1) / MOST_LABELS;
    const struct timestamp_text start =
        (timeline->in_hours ? when_format_minute : when_format_day)(timeline->edges[step]);
    fprintf(stream, "<div class=\"step\" title=\"from %s: %" PRIu64 " of %" PRIu64 " run%s failed%s\">", start.text,
            failed, all, text_plural(all),
            arrivals ? arena_printf(arena, "; %zu bug%s first seen", arrivals, text_plural(arrivals)) : "");
    if (arrivals)
        fputs("<i class=\"arrival\"></i>", stream);
    if (all > failed)
        fprintf(stream, "<i class=\"other\" style=\"height:%.2f%%\"></i>",
                100.0 * (double)(all - failed) / (double)top);
    if (failed)
        fprintf(stream, "<i class=\"failed\" style=\"height:%.2f%%\"></i>", 100.0 * (double)failed / (double)top);
    /* The label leaves out the year. */
    if ((timeline->steps - 1 - step) % label_every == 0)
        fprintf(stream, "<span>%s</span>", start.text + sizeof "2026-" - 1);
    fputs("</div>\n", stream);
}

void html_chart_runs(struct arena *arena, FILE *stream, const struct answer *answer) {
    const uint64_t top = axis_top(counts_greatest(answer->timeline.all_runs, answer->timeline.steps));
    fprintf(stream,
            "<figure><figcaption><span><i class=\"failed\"></i>runs with these bugs</span>"
            "<span><i class=\"other\"></i>other runs</span><span><i class=\"arrival\"></i>a bug first "
            "seen</span></figcaption>\n"
            "<div class=\"chart\" id=\"chart\" role=\"img\" aria-label=\"Failed and other runs over time\">"
            "<div class=\"axis\"><span>%" PRIu64 "</span><span>%" PRIu64
            "</span><span>0</span></div><div class=\"plot\">\n",
            top, top / 2);
    for (size_t step = 0; step < answer->timeline.steps; step++)
        put_step(arena, stream, answer, step, top);
    fputs("</div></div></figure>\n", stream);
}

void html_chart_sparkline(FILE *stream, const struct timeline *timeline, const struct group *group) {
    const uint64_t most = counts_greatest(group->runs_by_step, timeline->steps);
    fprintf(stream,
            "<svg class=\"spark\" viewBox=\"0 0 %zu %d\" preserveAspectRatio=\"none\" aria-hidden=\"true\"><path d=\"",
            timeline->steps, SPARK_HEIGHT);
    for (size_t step = 0; step < timeline->steps; step++)
        if (group->runs_by_step[step])
            fprintf(stream, "M%zu %dh.8v-%" PRIu64 "h-.8z", step, SPARK_HEIGHT,
                    (group->runs_by_step[step] * SPARK_HEIGHT + most - 1) / most);
    fputs("\"/></svg>", stream);
}
