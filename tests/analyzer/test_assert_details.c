/* What a dump shows of a failed assert beyond its place: the message, and the line of an inlined abort. */
#include "tests/support/dump_builder.h"

static json_t *incident_of(const char *path) {
    return json_at(EXPLAIN_JSON(path), "incidents.0");
}

TEST(a_bounds_check_gives_its_label_index_and_extent) {
    json_t *incident = incident_of(dump_fixture("view-bounds"));
    assert_json(incident, "message",
                "Kokkos::View ERROR: out of bounds access label=(\"atom:x\") with indices [300] but extents [256]");
    assert_json(incident, "cause", "out-of-bounds");
    assert_json(incident, "allocation.label", "atom:x");
    assert_json(incident, "allocation.index", "300");
    assert_json(incident, "allocation.extent", "256");
    assert_json(incident, "evidence.message.certainty", "exact");
}

TEST(an_inlined_abort_has_the_line_of_its_branch) {
    json_t *incident = incident_of(dump_fixture("view-bounds-light"));
    assert_json(incident, "location.line", "12");
    assert_json(incident, "evidence.location.certainty", "likely");
    assert_json_absent(incident, "message");
}

TEST(an_ordinary_assert_keeps_its_line) {
    json_t *incident = incident_of(dump_fixture("plain-assert"));
    assert_json(incident, "location.line", "5");
    assert_json(incident, "evidence.location.certainty", "exact");
    assert_json(incident, "message", "row < rows && \"row out of range\"");
    assert_json_absent(incident, "cause");
}

/* The fixture with every `part` changed in its first byte. */
static const char *spoiled(const char *name, const void *part, size_t size) {
    const struct bytes file = dump_fixture_bytes(name);
    size_t count = 0;
    for (uint8_t *at; (at = memmem(file.data, file.size, part, size)); count++)
        *at ^= 1;
    assert_true(count);
    return scratch_file("spoiled.nvcudmp", file.data, file.size);
}

TEST(without_the_record_the_code_gives_the_message) {
    const char *const paths[] = {spoiled("plain-assert", "\x20\xf4\xca\xef", 4), dump_fixture("plain-assert-debug")};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        json_t *incident = incident_of(paths[i]);
        assert_json(incident, "message", "row < rows && \"row out of range\"");
        assert_json(incident, "evidence.message.certainty", "likely");
    }
}

TEST(without_a_line_table_the_assert_gives_its_own_line) {
    json_t *incident = incident_of(spoiled("plain-assert", "debug_line", sizeof "debug_line"));
    assert_json(incident, "location.file", "/src/app/plain_assert.cu");
    assert_json(incident, "location.line", "5");
    assert_contains(json_text_at(incident, "location.function"), "lookup");
}

/* Makes the first check's branch lead into the abort that failed too, as a compiler does when it merges them. */
TEST(an_abort_that_two_checks_share_has_candidates) {
    enum { FIRST_BRANCH = 0x210, FAILED_BRANCH = 0x310 };
    const struct fixture_code code = dump_fixture_code("view-bounds");
    const struct bytes file = dump_fixture_bytes("view-bounds");
    const struct bytes checks =
        code_object_read(code.code, code.entry_pc + FIRST_BRANCH, FAILED_BRANCH - FIRST_BRANCH + 16);
    const uint64_t failed = bytes_u64(checks, FAILED_BRANCH - FIRST_BRANCH);
    const uint64_t words = (failed >> 16 & 0xff) + (failed >> 34 << 8) + (FAILED_BRANCH - FIRST_BRANCH) / 4;
    const uint64_t branch = (failed & 0xffff) | (words & 0xff) << 16 | words >> 8 << 34;
    for (uint8_t *at; (at = memmem(file.data, file.size, checks.data, checks.size));)
        memcpy(at, &branch, sizeof branch);
    json_t *incident = incident_of(scratch_file("merged.nvcudmp", file.data, file.size));
    assert_json(incident, "candidates.0.line", "11");
    assert_json(incident, "candidates.1.line", "12");
    assert_json_absent(incident, "location.line");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_bounds_check_gives_its_label_index_and_extent),
        cmocka_unit_test(an_inlined_abort_has_the_line_of_its_branch),
        cmocka_unit_test(an_ordinary_assert_keeps_its_line),
        cmocka_unit_test(without_the_record_the_code_gives_the_message),
        cmocka_unit_test(without_a_line_table_the_assert_gives_its_own_line),
        cmocka_unit_test(an_abort_that_two_checks_share_has_candidates),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
