/* Each kind of report as its reader sees it. UPDATE_SNAPSHOTS=1 rewrites the expected text. */
#include <glob.h>

#include "report/terminal.h"
#include "tests/support/testing.h"

#define DUMP(name) "tests/fixtures/dumps/" name ".nvcudmp.xz"
#define LABELLED(name) DUMP(name) " tests/fixtures/dumps/" name ".labels.jsonl"
#define LOG(name) "tests/fixtures/logs/" name ".log"

static const struct {
    const char *name, *arguments;
} reports[] = {
    {"kokkos-view", DUMP("view-fault")},
    {"kokkos-view-all-frames", "--frames=all " DUMP("view-fault")},
    {"labelled-array", LABELLED("gather")},
    {"working", "--verbose " LABELLED("scatter")},
    {"colour", "--color=always " LABELLED("scatter")},
    {"markdown", "--format=markdown " LABELLED("gather")},
    {"no-line-table", DUMP("scatter-no-lineinfo")},
    {"null-pointer", DUMP("null-member")},
    {"host-pointer", DUMP("host-pointer")},
    {"use-after-free", LABELLED("use-after-free")},
    {"misaligned", LABELLED("misaligned-atomic")},
    {"shared-memory", DUMP("shared-overrun")},
    {"exited-warp", DUMP("graph-streams")},
    {"assert", DUMP("plain-assert")},
    {"bounds-check", DUMP("view-bounds")},
    {"candidate-lines", DUMP("view-bounds-abort")},
    {"trap", DUMP("trap")},
    {"stack-overflow", LOG("captured/recursion")},
    {"hang", DUMP("stuck")},
    {"invalid-pc", LOG("captured/bad-callback")},
    {"race", LOG("captured/race")},
    {"uninitialized-read", LOG("captured/uninitialized")},
    {"sync-error", LOG("captured/sync")},
    {"leak", LOG("captured/leak")},
    {"api-error", LOG("captured/api")},
    {"lone-echo", LOG("nvidia/torch-pytest-misaligned")},
    {"hardware", LOG("nvidia/docker-json-ecc")},
    {"clean", LOG("nvidia/clean-build-log")},
    {"amd-aperture", LOG("amd/aperture-old-callback-many-ranks")},
    {"amd-page-fault", LOG("amd/loglevel3-overrun")},
    {"amd-illegal-instruction", LOG("amd/illegal-instruction")},
    {"amd-launch-failure", LOG("amd/status-number-only")},
};

static const char *report_of(const char *arguments, size_t width) {
    const struct outcome outcome =
        run_shell("TZ=UTC COLUMNS=%zu %s explain --source-map /src/app=tests/fixtures/programs %s 2>&1", width,
                  build_path("gpucrash"), arguments);
    assert_int_equal(outcome.status, 0);
    return outcome.out;
}

TEST(reports_read_as_they_did) {
    for (size_t i = 0; i < COUNT_OF(reports); i++) {
        const char *path = arena_printf(test_arena(), "tests/report/snapshots/%s.txt", reports[i].name);
        const char *now = scratch_text("now.txt", report_of(reports[i].arguments, 100));
        const struct outcome outcome =
            run_shell(getenv("UPDATE_SNAPSHOTS") ? "cp '%2$s' %1$s" : "diff -u %1$s '%2$s'", path, now);
        if (outcome.status != 0)
            fail_msg("%s%s", outcome.out, outcome.err);
    }
}

/* A command to paste, which alone is indented by eight, may be longer. */
static void check_width(const char *input, size_t width) {
    char *rest = arena_strdup(test_arena(), report_of(input, width));
    for (const char *line; (line = strtok_r(rest, "\n", &rest));)
        if (terminal_columns(line) > width && strspn(line, " ") != 8)
            fail_msg("%s is wider than %zu columns:\n%s", input, width, line);
}

TEST(no_report_is_wider_than_the_terminal) {
    glob_t found;
    assert_int_equal(glob("tests/fixtures/{dumps/*.xz,logs/*/*.log}", GLOB_BRACE, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++)
        check_width(found.gl_pathv[i], i % 2 ? 80 : 50);
    globfree(&found);
}

TEST(the_readme_shows_a_real_report) {
    assert_contains((const char *)read_file("README.md").data, report_of(DUMP("view-fault"), 100));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reports_read_as_they_did),
        cmocka_unit_test(no_report_is_wider_than_the_terminal),
        cmocka_unit_test(the_readme_shows_a_real_report),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
