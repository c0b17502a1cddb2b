/* What is made from the commands' tables. */
#include "cli/help.h"
#include "tests/support/testing.h"

TEST(the_command_reference_is_current) {
    if (!text_equal(run_shell("%s markdown", build_path("describe")).out,
                    (const char *)read_file("docs/commands.md").data))
        fail_msg("run `make docs`");
}

TEST(every_command_has_help_with_examples) {
    const struct commands commands = all_commands(test_arena());
    VEC_EACH (command, &commands) {
        const struct outcome outcome = GPUCRASH((*command)->name, "--help");
        assert_int_equal(outcome.status, 0);
        assert_contains(strstr(outcome.out, "\nexamples:\n"),
                        arena_printf(test_arena(), "gpucrash %s", (*command)->name));
    }
}

static const char *bash_offers(const char *words) {
    return run_shell("bash -c '. %s; COMP_WORDS=(gpucrash %s); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _gpucrash; echo "
                     "${COMPREPLY[*]}'",
                     build_path("share/bash"), words)
        .out;
}

TEST(bash_completes_commands_options_and_values) {
    assert_string_equal(bash_offers("ex"), "explain\n");
    assert_string_equal(bash_offers("explain --source"), "--source-dir --source-map\n");
    assert_string_equal(bash_offers("explain --format j"), "json\n");
    assert_string_equal(bash_offers("explain --frames = a"), "all\n");
    assert_string_equal(bash_offers("run -- ./app --f"), "\n");
}

TEST(zsh_completes_in_a_real_shell) {
    if (!have_program("zsh"))
        skip();
    scratch_text("zsh/_gpucrash", (const char *)read_file(build_path("share/zsh")).data);
    const char *script = scratch_text(
        "drive.zsh",
        "zmodload zsh/zpty\n"
        "zpty shell zsh -f\n"
        "zpty -w shell \"fpath=($1 \\$fpath); autoload compinit; compinit -uD; gpucrash() { echo got \\$* done }\"\n"
        "zpty -w shell $'gpucrash expl\\t--form\\tsa\\t'\n"
        "zpty -r -m shell output '*got explain*done*'\n"
        "print -r -- $output\n");
    assert_contains(run_shell("TERM=xterm timeout 60 zsh -f '%s' '%s'", script, scratch_path("zsh")).out,
                    "got explain --format=sarif done");
}

TEST(the_man_page_renders_without_warnings) {
    if (!have_program("man"))
        skip();
    const struct outcome outcome = run_shell("MANWIDTH=100 man --warnings -l %s", build_path("share/man"));
    assert_string_equal(outcome.err, "");
    assert_contains(outcome.out, "--source-map OLD=NEW");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_command_reference_is_current),
        cmocka_unit_test(every_command_has_help_with_examples),
        cmocka_unit_test(bash_completes_commands_options_and_values),
        cmocka_unit_test(zsh_completes_in_a_real_shell),
        cmocka_unit_test(the_man_page_renders_without_warnings),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
