#include "tests/support/stored.h"

#include "tests/support/dump_builder.h"

TEST(one_bug_from_a_dump_a_light_dump_a_debug_build_and_a_log) {
    fresh_database();
    STORE(dump_fixture("scatter"), dump_fixture("scatter-light"), dump_fixture("scatter-debug"),
          FIXTURE("database/scatter.log"));
    assert_string_equal(of_groups(QUERY_ALL(), "runs"), "4");
}

TEST(sixteen_kernels_of_one_file_are_sixteen_bugs) {
    const char *database = fresh_database();
    assert_status(run_shell("%s ingest %s", build_path("gpucrash"), FIXTURE("dumps/addressing-*.xz")), 0);
    assert_string_equal(sql_rows(database, "SELECT count(*), sum(runs) FROM bugs"), "16|16");
}

TEST(a_dump_gets_its_label_whichever_comes_first) {
    const char *database = fresh_database(), *labels = FIXTURE("dumps/scatter.labels.jsonl");
    STORE("--run=together", dump_fixture("scatter"), labels);
    STORE("--run=labels-first", labels);
    STORE("--run=labels-first", dump_fixture("scatter"));
    STORE("--run=dump-first", dump_fixture("scatter"));
    STORE("--run=dump-first", labels);
    assert_string_equal(sql_rows(database, "SELECT count(label), count(DISTINCT label) FROM incidents"), "3|1");
}

TEST(a_dump_and_its_log_are_one_incident_even_if_they_come_apart) {
    const char *database = fresh_database();
    STORE("--run=job", FIXTURE("logs/captured/one-past.with-dump.log"));
    STORE("--run=job", FIXTURE("dumps/one-past.labels.jsonl"));
    STORE("--run=job", dump_fixture("one-past"));
    assert_string_equal(sql_rows(database, "SELECT count, line, label IS NOT NULL FROM incidents"), "1|6|1");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_bug_from_a_dump_a_light_dump_a_debug_build_and_a_log),
        cmocka_unit_test(sixteen_kernels_of_one_file_are_sixteen_bugs),
        cmocka_unit_test(a_dump_gets_its_label_whichever_comes_first),
        cmocka_unit_test(a_dump_and_its_log_are_one_incident_even_if_they_come_apart),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
