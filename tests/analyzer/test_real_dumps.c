/* Real dumps, against the FAULT marks in the programs that made them. */
#include <glob.h>

#include "tests/support/dump_builder.h"

static json_t *incident_of(const char *name) {
    json_t *report = EXPLAIN_JSON("--source-map", "/src/app=tests/fixtures/programs", dump_fixture(name));
    assert_int_equal(json_array_size(json_at(report, "incidents")), 1);
    assert_json(report, "warnings", "[]");
    return json_at(report, "incidents.0");
}

/* "function:line" of each frame, innermost first. */
static const char *stack_of(json_t *incident) {
    const char *text = "";
    for (size_t i = 0; i < json_array_size(json_at(incident, "frames")); i++) {
        json_t *frame = json_array_get(json_at(incident, "frames"), i);
        const char *function = json_text_at(frame, "function");
        text = arena_printf(test_arena(), "%s%s%.*s:%s", text, i ? " " : "", (int)strcspn(function, "("), function,
                            json_text_at(frame, "line"));
    }
    return text;
}

TEST(every_line_that_is_given_is_the_marked_one) {
    glob_t found;
    assert_int_equal(glob(dump_fixture("*"), 0, NULL, &found), 0);
    assert_true(found.gl_pathc >= 40);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        const char *base = path_base_name(found.gl_pathv[i]);
        const char *name = arena_strndup(test_arena(), base, strcspn(base, "."));
        json_t *incident = incident_of(name);
        if (text_equal(name, "scatter-no-lineinfo") || text_equal(name, "view-bounds-abort"))
            assert_json_absent(incident, "location.line");
        else if (!text_contains(json_text_at(incident, "location.source"), "FAULT"))
            fail_msg("%s: line %s is not marked", name, json_text_at(incident, "location.line"));
    }
    globfree(&found);
}

TEST(kinds_are_told_apart) {
    static const char *const kinds[][2] = {{"scatter", "illegal-address"},
                                           {"local-overrun", "illegal-address"},
                                           {"recursion", "stack-overflow"},
                                           {"misaligned-atomic", "misaligned-address"},
                                           {"plain-assert", "assert"},
                                           {"trap", "trap"},
                                           {"stuck", "hang"}};
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        assert_json(incident_of(kinds[i][0]), "kind", kinds[i][1]);
}

TEST(a_stack_is_the_same_however_it_was_built) {
    static const char chain[] = "store_vertex:9 move_corner:13 relax:17 smooth:23";
    assert_string_equal(stack_of(incident_of("call-chain")), chain);
    assert_string_equal(stack_of(incident_of("cu12-call-chain")), chain);
    assert_string_equal(stack_of(incident_of("gather")), "Field::at:5 flux:9 update:14");
    assert_string_equal(stack_of(incident_of("gather-debug")), "Field::at:5 flux:9 update:14");
}

TEST(calls_made_after_the_fault_are_not_in_the_stack) {
    assert_string_equal(stack_of(incident_of("scatter-debug")), "scatter:5");
}

TEST(an_assert_has_its_site_and_thread) {
    static const char *const names[] = {"plain-assert", "plain-assert-debug"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        json_t *incident = incident_of(names[i]);
        assert_true(text_ends_with(stack_of(incident), "lookup:5 embed:11"));
        assert_json(incident, "block", "[1,0,0]");
        assert_json(incident, "thread", "[26,0,0]");
    }
}

TEST(an_abort_that_lost_its_caller_lists_the_lines) {
    json_t *incident = incident_of("view-bounds-abort");
    assert_contains(json_text_at(incident, "location.function"), "PairForce::operator()");
    assert_json(incident, "candidates.0.line", "11");
    assert_json(incident, "candidates.1.line", "12");
    assert_json(incident, "candidates.2.line", "13");
    assert_json_absent(incident, "candidates.3");
}

TEST(an_exited_warp_is_not_mistaken_for_another_kernels) {
    json_t *incident = incident_of("graph-streams");
    assert_true(text_starts_with(json_text_at(incident, "kernel"), "mark("));
    assert_json_absent(incident, "block");
    assert_json_absent(incident, "thread");
}

TEST(a_hang_lists_the_spinners_first) {
    json_t *groups = json_at(incident_of("stuck"), "thread_groups");
    assert_int_equal(json_array_size(groups), 3);
    assert_json(groups, "0.threads", "2");
    assert_json_absent(groups, "0.waits_at");
    assert_json(groups, "1.threads", "192");
    assert_json(groups, "1.waits_at", "block barrier");
    assert_json(groups, "2.threads", "62");
    assert_json(groups, "2.waits_at", "warp sync");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_line_that_is_given_is_the_marked_one),
        cmocka_unit_test(kinds_are_told_apart),
        cmocka_unit_test(a_stack_is_the_same_however_it_was_built),
        cmocka_unit_test(calls_made_after_the_fault_are_not_in_the_stack),
        cmocka_unit_test(an_assert_has_its_site_and_thread),
        cmocka_unit_test(an_abort_that_lost_its_caller_lists_the_lines),
        cmocka_unit_test(an_exited_warp_is_not_mistaken_for_another_kernels),
        cmocka_unit_test(a_hang_lists_the_spinners_first),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
