/* Host code has each DWARF version, range lists and compressed sections, which AMD's code objects share. */
#include "symbolize/code_object.h"
#include "tests/support/testing.h"

static const char program[] =
    "volatile int cell;\n"
    "static inline __attribute__((always_inline)) void inner(int n) {\n"
    "    if (__builtin_expect(n == 77, 0)) __builtin_trap();\n"
    "    cell = n;\n"
    "}\n"
    "static inline __attribute__((always_inline)) void middle(int n) { inner(n); cell = 2; }\n"
    "int main(int n, char **v) { cell = 1; middle(n); return 0; }\n";

static void check_build(const char *compiler, const char *flags) {
    if (!have_program(compiler))
        skip();
    const char *source = scratch_text("src/host.c", program), *binary = scratch_path("host");
    assert_int_equal(run_shell("cd '%s' && %s -O2 %s src/host.c -o host", scratch_path(""), compiler, flags).status, 0);
    struct error error;
    struct code_object *code = code_object_open(test_arena(), binary, read_file(binary), false, &error);
    assert_non_null(code);
    const struct code_functions mains = code_functions_named(code, "main");
    assert_true(mains.count > 0);
    size_t stores = 0;
    for (uint64_t offset = 0; offset < mains.items[0].size; offset++) {
        struct frames frames = {0};
        assert_true(code_object_frames(code, mains.items[0].address + offset, &frames));
        if (frames.items[0].line != 4)
            continue;
        assert_int_equal(frames.count, 3);
        assert_string_equal(frames.items[0].function, "inner");
        assert_string_equal(frames.items[0].file, source);
        assert_string_equal(frames.items[1].function, "middle");
        assert_int_equal(frames.items[1].line, 6);
        assert_int_equal(frames.items[2].line, 7);
        stores++;
    }
    assert_true(stores > 0);
    assert_null(code_object_damage(code));
}

TEST(gccs_inline_chains_are_read) {
    check_build("gcc", "-gdwarf-3");
    check_build("gcc", "-gdwarf-4");
    check_build("gcc", "-gdwarf-5 -gz");
}

TEST(clangs_inline_chains_are_read) {
    check_build("clang", "-gdwarf-4");
    check_build("clang", "-gdwarf-5 -ffunction-sections");
    check_build("clang", "-gline-tables-only");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gccs_inline_chains_are_read),
        cmocka_unit_test(clangs_inline_chains_are_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
