/* The assembler's mistakes, as rows that were seen in real tables. */
#include "symbolize/line_repair.h"
#include "tests/support/testing.h"

enum { APP = 1, HEADER = 2, PYTHON = 3, OUTER = 0, INNER = 40 };

#define ROWS(array) (&(struct line_rows){(array), COUNT_OF(array)})

static const struct address_range everywhere = {0, UINT64_MAX};

TEST(a_repeated_row_is_not_counted) {
    struct line_row items[] = {{0, APP, 3}, {16, APP, 4}, {16, APP, 4}, {32, APP, 4}};
    struct line_rows rows = *ROWS(items);
    line_repair_numbering(&rows);
    assert_int_equal(rows.count, 3);
    assert_int_equal(items[2].address, 32);
}

TEST(a_call_site_gets_its_functions_file_back) {
    struct line_row rows[] = {
        {0, APP, 8, 0, 0, true}, {0, HEADER, 3, 1, 0, true}, {16, HEADER, 10}, {16, HEADER, 5, 3}};
    assert_int_equal(line_repair_file(ROWS(rows), everywhere, 1), HEADER);
    assert_int_equal(line_repair_file(ROWS(rows), everywhere, 2), APP);
    assert_int_equal(line_repair_file(ROWS(rows), everywhere, 3), APP);
}

TEST(a_needless_change_of_file_proves_the_mistake) {
    struct line_row rows[] = {
        {0, APP, 257, 0, 0, true}, {16, HEADER, 262, 0, 0, true}, {32, HEADER, 269}, {32, HEADER, 391, 3, 0, true}};
    assert_int_equal(line_repair_file(ROWS(rows), everywhere, 2), APP);
}

TEST(a_python_line_is_not_taken_for_the_generated_files) {
    struct line_row rows[] = {
        {0, APP, 41, 0, 0, true}, {16, PYTHON, 35, 0, 0, true}, {32, PYTHON, 40}, {32, HEADER, 9, 3, 0, true}};
    assert_int_equal(line_repair_file(ROWS(rows), everywhere, 2), PYTHON);
}

TEST(a_missing_levels_name_gives_way) {
    struct line_row rows[] = {{0, HEADER, 75}, {0, APP, 10, 1, OUTER}, {16, HEADER, 76}, {32, APP, 10, 1, INNER}};
    assert_int_equal(line_repair_name(ROWS(rows), 1).name, INNER);
    assert_int_equal(line_repair_name(ROWS(rows), 3).name, INNER);
}

TEST(a_name_that_was_carried_over_gives_way_or_is_doubted) {
    struct line_row rows[] = {
        {0, APP, 9}, {0, HEADER, 39, 1, OUTER}, {16, APP, 5, 1, OUTER}, {32, APP, 9}, {48, APP, 5, 1, INNER}};
    assert_int_equal(line_repair_name(ROWS(rows), 2).name, INNER);
    assert_true(line_repair_name(&(struct line_rows){rows, 3}, 2).from_other_file);
    assert_false(line_repair_name(&(struct line_rows){rows, 3}, 1).from_other_file);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_repeated_row_is_not_counted),
        cmocka_unit_test(a_call_site_gets_its_functions_file_back),
        cmocka_unit_test(a_needless_change_of_file_proves_the_mistake),
        cmocka_unit_test(a_python_line_is_not_taken_for_the_generated_files),
        cmocka_unit_test(a_missing_levels_name_gives_way),
        cmocka_unit_test(a_name_that_was_carried_over_gives_way_or_is_doubted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
