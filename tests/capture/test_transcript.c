#include "capture/transcript.h"
#include "tests/support/testing.h"

static const char *copy_of(const char *text, size_t piece) {
    static int count;
    struct transcript transcript = {scratch_path(arena_printf(test_arena(), "copy-%d", count++)), 4, 6};
    struct error error;
    assert_true(transcript_open(&transcript, &error));
    for (size_t at = 0, length = strlen(text); at < length; at += piece)
        transcript_add(&transcript, text + at, length - at < piece ? length - at : piece);
    assert_true(transcript_close(&transcript, &error));
    return (const char *)read_file(transcript.path).data;
}

TEST(the_start_and_the_end_are_kept_however_they_arrive) {
    for (size_t piece = 1; piece <= 26; piece++) {
        assert_string_equal(copy_of("abc", piece), "abc");
        assert_string_equal(copy_of("abcdefghij", piece), "abcdefghij");
        assert_string_equal(copy_of("abcdefghijklmnopqrstuvwxyz", piece),
                            "abcd\n[gpucrash: 16 bytes of output left out]\nuvwxyz");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_start_and_the_end_are_kept_however_they_arrive),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
