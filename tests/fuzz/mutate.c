/* Runs a fuzz target on its seeds and on seeded mutations of them: a quick check that needs no libFuzzer. */
#include <glob.h>

#include "base/vec.h"
#include "tests/fuzz/fuzz.h"
#include "tests/support/testing.h"

enum { MAX_ROUNDS = 600, MIN_ROUNDS = 100, BYTES_BUDGET = 100 << 20, MAX_CHANGES = 8 };

struct seeds VEC(struct bytes);

static const char *target_name;

static struct bytes read_seed(const char *path) {
    if (!text_ends_with(path, ".xz"))
        return read_file(path);
    assert_int_equal(run_shell("xz -dc '%s' > '%s'", path, scratch_path("seed")).status, 0);
    return read_file(scratch_path("seed"));
}

static struct seeds read_seeds(void) {
    struct seeds seeds = {0};
    const struct bytes list = read_file(arena_printf(test_arena(), "tests/fuzz/%s.seeds", target_name));
    char *rest = arena_strdup(test_arena(), (const char *)list.data);
    for (const char *pattern; (pattern = strtok_r(rest, "\n", &rest));) {
        glob_t found;
        if (glob(pattern, 0, NULL, &found) != 0)
            fail_msg("no seed matches %s", pattern);
        for (size_t i = 0; i < found.gl_pathc; i++)
            VEC_PUSH(test_arena(), &seeds, read_seed(found.gl_pathv[i]));
        globfree(&found);
    }
    return seeds;
}

/* Dumps are mostly zeros, where a change means nothing. */
static size_t pick_place(const uint8_t *data, size_t size, uint64_t *random) {
    size_t place = next_random(random) % size;
    for (int tries = 0; tries < 1000 && !data[place]; tries++)
        place = next_random(random) % size;
    return place;
}

static size_t mutate(uint8_t *data, size_t size, uint64_t *random) {
    for (uint64_t changes = 1 + next_random(random) % MAX_CHANGES; changes && size; changes--) {
        const size_t at = pick_place(data, size, random), from = pick_place(data, size, random);
        const size_t room = size - (at > from ? at : from), wanted = 1 + next_random(random) % 64;
        const size_t length = wanted < room ? wanted : room;
        const uint64_t choice = next_random(random) % 32;
        if (choice == 0)
            size = at;
        else if (choice < 8)
            memmove(data + at, data + from, length);
        else if (choice < 16)
            memset(data + at, choice % 2 ? 0xff : 0, length < 8 ? length : 8);
        else
            data[at] ^= (uint8_t)(1U << choice % 8);
    }
    return size;
}

/* The copy has the input's exact size, so that AddressSanitizer sees a read past it. */
static void run_on_copy(const uint8_t *data, size_t size) {
    uint8_t *copy = memcpy(heap_resize(NULL, size ? size : 1, 1), data, size);
    assert_int_equal(LLVMFuzzerTestOneInput(copy, size), 0);
    free(copy);
}

TEST(survives_its_seeds_and_their_mutations) {
    const struct seeds seeds = read_seeds();
    assert_true(seeds.count > 0);
    VEC_EACH (seed, &seeds)
        run_on_copy(seed->data, seed->size);
    uint64_t random = 1, spent = 0;
    for (size_t round = 0; round < MIN_ROUNDS || (round < MAX_ROUNDS && spent < BYTES_BUDGET); round++) {
        const struct bytes seed = seeds.items[round % seeds.count];
        uint8_t *data = memcpy(heap_resize(NULL, seed.size + 1, 1), seed.data, seed.size);
        run_on_copy(data, mutate(data, seed.size, &random));
        free(data);
        spent += seed.size;
    }
}

int main(int argc, char **argv) {
    (void)argc;
    target_name = path_base_name(argv[0]);
    const struct CMUnitTest tests[] = {cmocka_unit_test(survives_its_seeds_and_their_mutations)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
