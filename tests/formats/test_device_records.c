/* What the driver and Kokkos leave in device memory. The record is the one in the `plain-assert` dump. */
#include "formats/assert_record.h"
#include "formats/kokkos_header.h"
#include "tests/support/testing.h"

TEST(reads_an_assert_across_its_chunks) {
    struct assert_record record;
    assert_true(assert_record_read(test_arena(), read_file(FIXTURE("assert-record.bin")), &record));
    assert_string_equal(record.message, "row < rows && \"row out of range\"");
    assert_string_equal(record.file, "/src/app/plain_assert.cu");
    assert_string_equal(record.function, "float lookup(const float *, int, int)");
    assert_int_equal(record.line, 5);
    assert_int_equal(record.block.x, 1);
    assert_int_equal(record.thread.x, 26);
}

TEST(refuses_a_record_that_does_not_fit) {
    /* The two marks, the size, the high byte of the message's offset, and the format. */
    static const size_t places[] = {0, 263, 13, 119, 170};
    struct assert_record record;
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        const struct bytes bytes = read_file(FIXTURE("assert-record.bin"));
        ((uint8_t *)bytes.data)[places[i]] ^= 0x80;
        assert_false(assert_record_read(test_arena(), bytes, &record));
    }
    assert_false(
        assert_record_read(test_arena(), bytes_slice(read_file(FIXTURE("assert-record.bin")), 0, 256), &record));
}

static const char *label_after(uint64_t pointer, const char *text) {
    uint8_t *header = arena_alloc(test_arena(), KOKKOS_HEADER_SIZE, 1);
    memcpy(header, &pointer, sizeof pointer);
    memcpy(header + sizeof pointer, text, strlen(text)); /* NOLINT(bugprone-not-null-terminated-result): zeroed */
    return kokkos_header_label((struct bytes){header, KOKKOS_HEADER_SIZE});
}

TEST(a_kokkos_header_is_a_host_pointer_and_text) {
    assert_string_equal(label_after(0x55d0c0de1230, "atom:x \xc3\xa9"), "atom:x \xc3\xa9");
    assert_null(label_after(0, "atom:x"));
    assert_null(label_after(0x3ff0000000000000, "atom:x"));
    assert_null(label_after(0x55d0c0de1230, ""));
    assert_null(label_after(0x55d0c0de1230, "a\x01"));
    assert_null(label_after(0x55d0c0de1230, "a\xff"));
    assert_null(label_after(0x55d0c0de1230, arena_printf(test_arena(), "%120s", "no end")));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_an_assert_across_its_chunks),
        cmocka_unit_test(refuses_a_record_that_does_not_fit),
        cmocka_unit_test(a_kokkos_header_is_a_host_pointer_and_text),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
