#include "tests/support/testing.h"

#include "base/when.h"

/* POSIX rules, so that no zone files are needed. Havana's clocks change at midnight. */
#define BERLIN "CET-1CEST,M3.5.0,M10.5.0/3"
#define HAVANA "CST5CDT,M3.2.0/0,M11.1.0/1"

static int64_t at(const char *stamp) {
    int64_t time = 0;
    assert_int_equal(timestamp_parse(stamp, strlen(stamp), &time), strlen(stamp));
    return time;
}

static const char *parsed(const char *zone, const char *now, const char *text) {
    setenv("TZ", zone, 1);
    int64_t time;
    struct error error;
    if (!when_parse(text, at(now), &time, &error))
        return arena_strdup(test_arena(), error.message);
    const struct timestamp_text result = timestamp_format(time);
    return arena_strdup(test_arena(), result.text);
}

TEST(reads_every_form) {
    static const char *const forms[][2] = {
        {"now", "2026-03-31T09:41:07Z"},         {"today", "2026-03-31T00:00:00Z"},
        {" Yesterday ", "2026-03-30T00:00:00Z"}, {"tomorrow", "2026-04-01T00:00:00Z"},
        {"3d", "2026-03-28T09:41:07Z"},          {"2 weeks ago", "2026-03-17T09:41:07Z"},
        {"90m", "2026-03-31T08:11:07Z"},         {"1 hour", "2026-03-31T08:41:07Z"},
        {"1 month ago", "2026-02-28T09:41:07Z"}, {"2y", "2024-03-31T09:41:07Z"},
        {"2024-02-29", "2024-02-29T00:00:00Z"},  {"2026-03-18 09:41", "2026-03-18T09:41:00Z"},
        {"@86400", "1970-01-02T00:00:00Z"},      {"2026-03-18T09:41:07.5+05:30", "2026-03-18T04:11:07Z"},
    };
    for (size_t i = 0; i < COUNT_OF(forms); i++)
        assert_string_equal(parsed("UTC0", "2026-03-31T09:41:07Z", forms[i][0]), forms[i][1]);
}

TEST(refuses_what_is_no_time) {
    static const char *const texts[] = {"",
                                        "3",
                                        "d",
                                        "-3d",
                                        "3 fortnights",
                                        "3d hence",
                                        "2026-02-31",
                                        "2026-13-01",
                                        "2026-03-18T25:00:00Z",
                                        "2026-03-18x",
                                        "99999999999999999999d",
                                        "@-1"};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        assert_contains(parsed("UTC0", "2026-03-31T09:41:07Z", texts[i]), "is not a time");
    assert_contains(parsed("UTC0", "2026-03-31T09:41:07Z", "100000000y"), "outside the years");
}

TEST(a_day_is_the_local_one) {
    assert_string_equal(parsed("<+14>-14", "2026-03-18T11:00:00Z", "today"), "2026-03-18T10:00:00Z");
    assert_string_equal(parsed("<-11>11", "2026-03-18T10:59:59Z", "today"), "2026-03-17T11:00:00Z");
    assert_string_equal(parsed("<+0545>-5:45", "2026-03-18T12:00:00Z", "2026-03-18"), "2026-03-17T18:15:00Z");
    assert_string_equal(parsed(BERLIN, "2026-03-18T12:00:00Z", "2026-07-01 12:00"), "2026-07-01T10:00:00Z");
}

TEST(a_day_with_a_clock_change_has_23_or_25_hours) {
    assert_string_equal(parsed(BERLIN, "2026-03-29T22:30:00Z", "today"), "2026-03-29T22:00:00Z");
    assert_string_equal(parsed(BERLIN, "2026-03-29T22:30:00Z", "yesterday"), "2026-03-28T23:00:00Z");
    assert_string_equal(parsed(BERLIN, "2026-10-25T22:30:00Z", "today"), "2026-10-24T22:00:00Z");
    assert_string_equal(parsed(BERLIN, "2026-03-29T10:00:00Z", "1d"), "2026-03-28T11:00:00Z");
    assert_string_equal(parsed(BERLIN, "2026-03-29T10:00:00Z", "24h"), "2026-03-28T10:00:00Z");
}

TEST(a_midnight_may_be_skipped_or_repeated) {
    assert_string_equal(parsed(HAVANA, "2026-03-08T18:00:00Z", "today"), "2026-03-08T05:00:00Z");
    assert_string_equal(parsed(HAVANA, "2026-11-01T18:00:00Z", "today"), "2026-11-01T04:00:00Z");
}

TEST(ages_count_calendar_days) {
    static const char *const ages[][2] = {
        {"2026-03-31T09:40:30Z", "just now"},   {"2026-03-31T09:00:00Z", "41 min ago"},
        {"2026-03-31T00:00:00Z", "9 h ago"},    {"2026-03-30T23:59:00Z", "yesterday"},
        {"2026-03-29T23:59:00Z", "2 days ago"}, {"2025-03-29T00:00:00Z", "2025-03-29"},
        {"2026-04-02T00:00:00Z", "2026-04-02"}};
    const char *now = parsed("UTC0", "2026-03-31T09:41:07Z", "now");
    for (size_t i = 0; i < COUNT_OF(ages); i++) {
        const struct timestamp_text age = when_format_age(at(ages[i][0]), at(now));
        assert_string_equal(age.text, ages[i][1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_every_form),
        cmocka_unit_test(refuses_what_is_no_time),
        cmocka_unit_test(a_day_is_the_local_one),
        cmocka_unit_test(a_day_with_a_clock_change_has_23_or_25_hours),
        cmocka_unit_test(a_midnight_may_be_skipped_or_repeated),
        cmocka_unit_test(ages_count_calendar_days),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
