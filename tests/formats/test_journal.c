/* The stored formats of `gpucrash run`: the journal and the manifest. */
#include "formats/journal.h"
#include "formats/manifest.h"
#include "tests/support/testing.h"

#define FORMAT_1 FIXTURE("runs/format-1/node7.4242.journal")

static struct error error;

static struct journal journal_of(struct bytes file) {
    struct journal journal;
    if (!journal_read(test_arena(), "j", file, &journal, &error))
        fail_msg("%s", error.message);
    journal_read_allocations(test_arena(), &journal);
    return journal;
}

static struct bytes with_word(size_t offset, uint32_t value) {
    const struct bytes file = read_file(FORMAT_1);
    memcpy((void *)(file.data + offset), &value, sizeof value);
    return file;
}

static const char *refusal_of(struct bytes file) {
    struct journal journal;
    assert_false(journal_read(test_arena(), "j", file, &journal, &error));
    return error.message;
}

TEST(format_1_reads_as_it_was_written) {
    const struct journal journal = journal_of(read_file(FORMAT_1));
    assert_string_equal(journal.host, "node7");
    assert_int_equal(journal.pid, 4242);
    assert_false(journal.rank.known);
    assert_int_equal(journal.failure, 700);
    assert_int_equal(journal.allocations.count, 5);
    const struct journal_allocation *density = VEC_LAST(&journal.allocations);
    assert_string_equal(journal_text_at(&journal, density->label), "density");
    assert_true(density->base == 0x7f9dbde00400 && density->size == 1024 && density->source == JOURNAL_FROM_PROGRAM);
    struct journal_return frame;
    assert_true(journal_return_at(&journal, density->stack, 0, &frame));
    assert_string_equal(frame.path, "/src/app/app");
    assert_int_equal(journal.launches.count, 5);
    const struct journal_launch *last = VEC_LAST(&journal.launches);
    assert_string_equal(journal_text_at(&journal, last->kernel), "_Z7scatterPfPKiPKfi");
    assert_true(last->grid[0] == 4 && last->block[0] == 64);
}

TEST(the_header_says_where_things_are) {
    const struct journal journal = journal_of(read_file(FIXTURE("runs/short-ring.journal")));
    assert_int_equal(journal.launches.count, 2);
    assert_string_equal(journal.launches.items[0].range, "wide");
    assert_string_equal(journal_text_at(&journal, VEC_LAST(&journal.allocations)->label), "next step");
}

TEST(a_cut_journal_gives_what_came_before) {
    const struct bytes file = read_file(FIXTURE("runs/short-ring.journal"));
    size_t before = 0;
    for (size_t size = sizeof(struct journal_header); size <= file.size; size++) {
        const struct journal journal = journal_of((struct bytes){file.data, size});
        assert_true(journal.allocations.count >= before);
        assert_true(journal.damage || size % JOURNAL_ALIGNMENT == 0);
        before = journal.allocations.count;
    }
    assert_true(before > 10);
}

TEST(torn_events_and_stray_references_read_as_absent) {
    struct journal journal = journal_of(with_word(256, 0));
    assert_int_equal(journal.launches.count, 4);
    journal = journal_of(with_word(256 + offsetof(struct journal_launch, kernel), 0xfffffff8));
    assert_null(journal_text_at(&journal, journal.launches.items[0].kernel));
    assert_null(journal_text_at(&journal, journal.launches.items[0].stack));
    assert_false(journal_return_at(&journal, journal.launches.items[1].kernel, 0, &(struct journal_return){0}));
}

TEST(a_bad_header_is_refused_with_its_cause) {
    assert_contains(refusal_of((struct bytes){read_file(FORMAT_1).data, 40}), "j: the journal ends inside its header");
    assert_contains(refusal_of(with_word(0, 0)), "is not a journal");
    assert_contains(refusal_of(with_word(offsetof(struct journal_header, version), 2)), "format 2");
    assert_contains(refusal_of(with_word(offsetof(struct journal_header, ring_entries), UINT32_MAX)), "corrupt");
    assert_contains(refusal_of(with_word(offsetof(struct journal_header, ring_entry_size), 0)), "corrupt");
}

static bool manifest_of(const char *text, struct manifest *manifest_out) {
    return manifest_read(test_arena(), "m", (struct bytes){(const uint8_t *)text, strlen(text)}, manifest_out, &error);
}

TEST(a_manifest_may_have_more_and_odd_members) {
    struct manifest manifest;
    assert_true(manifest_of("{\"format\":\"gpucrash-run\",\"version\":1,\"later\":[],\"status\":\"x\",\"rank\":3,"
                            "\"tags\":{\"a\":1,\"b\":\"c\"}}",
                            &manifest));
    assert_true(!manifest.status.known && manifest.rank.value == 3 && manifest.tags.count == 1);
}

TEST(a_bad_manifest_is_refused_with_its_cause) {
    static const char *const cases[][2] = {
        {"{\"format\":\"gpucrash-run\",", "m: line 1"},
        {"[]", "is not the manifest of a run"},
        {"{\"format\":\"gpucrash-run\",\"version\":2}", "version 2"},
        {"{\"format\":\"gpucrash-run\",\"version\":1,\"best_rerun\":\"../other\"}", "must name a subfolder"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_false(manifest_of(cases[i][0], &(struct manifest){0}));
        assert_contains(error.message, cases[i][1]);
    }
    const struct bytes large = {arena_alloc(test_arena(), MANIFEST_MAX_SIZE + 1, 1), MANIFEST_MAX_SIZE + 1};
    assert_false(manifest_read(test_arena(), "m", large, &(struct manifest){0}, &error));
    assert_contains(error.message, "16");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(format_1_reads_as_it_was_written),
        cmocka_unit_test(the_header_says_where_things_are),
        cmocka_unit_test(a_cut_journal_gives_what_came_before),
        cmocka_unit_test(torn_events_and_stray_references_read_as_absent),
        cmocka_unit_test(a_bad_header_is_refused_with_its_cause),
        cmocka_unit_test(a_manifest_may_have_more_and_odd_members),
        cmocka_unit_test(a_bad_manifest_is_refused_with_its_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
