#include "model/allocation.h"
#include "tests/support/testing.h"

static const char *label_at(const struct allocation_table *table, int64_t pid, uint64_t address) {
    const struct allocation *found = allocation_table_find(table, pid, address);
    return found ? found->label : "(none)";
}

static void add(struct allocation_table *table, uint64_t base, uint64_t size, const char *label, int64_t pid) {
    allocation_table_add(test_arena(), table, (struct allocation){base, size, label, .pid = pid});
}

TEST(the_innermost_live_one_wins_and_then_the_last_freed) {
    struct allocation_table table = {0};
    add(&table, 1000, 1000, "block", 0);
    add(&table, 1000, 100, "first", 0);
    assert_string_equal(label_at(&table, 0, 1099), "first");
    assert_string_equal(label_at(&table, 0, 1100), "block");
    assert_string_equal(label_at(&table, 0, 2000), "(none)");
    assert_string_equal(allocation_table_free(&table, 0, 1000)->label, "first");
    assert_string_equal(label_at(&table, 0, 1000), "block");
    assert_string_equal(allocation_table_free(&table, 0, 1000)->label, "block");
    assert_null(allocation_table_free(&table, 0, 1000));
    assert_string_equal(label_at(&table, 0, 1000), "block");
    add(&table, 1000, 10, "again", 0);
    assert_string_equal(label_at(&table, 0, 1000), "again");
}

TEST(processes_are_kept_apart) {
    struct allocation_table table = {0};
    add(&table, 1000, 10, "one", 1);
    add(&table, 1000, 10, "two", 2);
    assert_string_equal(label_at(&table, 1, 1000), "one");
    assert_string_equal(label_at(&table, 3, 1000), "(none)");
    assert_string_equal(allocation_table_free(&table, 1, 1000)->label, "one");
    assert_string_equal(allocation_table_newest(&table, 2, 1000)->label, "two");
}

TEST(frees_find_their_allocations_in_a_large_table) {
    enum { BASES = 5000 };
    static unsigned depth[BASES];
    struct allocation_table table = {0};
    uint64_t seed = 1;
    for (size_t i = 0; i < 100000; i++) {
        const uint64_t base = next_random(&seed) % BASES;
        if (next_random(&seed) % 2) {
            add(&table, base, ++depth[base], "", 0);
            continue;
        }
        const struct allocation *freed = allocation_table_free(&table, 0, base);
        assert_int_equal(freed ? freed->size : 0, depth[base]);
        depth[base] -= freed != NULL;
    }
}

TEST(describes_where_an_address_lies) {
    const struct allocation array = {1000, 100};
    assert_int_equal(allocation_describe(&array, MATCH_POINTER, known_u64(999)).relation, RELATION_BEFORE);
    assert_int_equal(allocation_describe(&array, MATCH_POINTER, known_u64(999)).offset.value, -1);
    assert_int_equal(allocation_describe(&array, MATCH_POINTER, known_u64(1099)).relation, RELATION_INSIDE);
    assert_int_equal(allocation_describe(&array, MATCH_POINTER, known_u64(1100)).relation, RELATION_AFTER);
    assert_false(allocation_describe(&array, MATCH_POINTER, (struct opt_u64){0}).offset.known);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_innermost_live_one_wins_and_then_the_last_freed),
        cmocka_unit_test(processes_are_kept_apart),
        cmocka_unit_test(frees_find_their_allocations_in_a_large_table),
        cmocka_unit_test(describes_where_an_address_lies),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
