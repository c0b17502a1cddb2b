/* explain's options, and finding sources. */
#include "tests/support/dump_builder.h"

#define PROGRAMS "tests/fixtures/programs"

static const char *source_of(json_t *report) {
    return json_text_at(report, "incidents.0.location.source");
}

TEST(sources_are_found_where_the_user_says) {
    const char *dump = dump_fixture("scatter");
    assert_string_equal(source_of(EXPLAIN_JSON(dump)), "(absent)");
    assert_contains(source_of(EXPLAIN_JSON("--source-dir", PROGRAMS, dump)), "FAULT");
    assert_contains(source_of(EXPLAIN_JSON("--source-map=/src/app/=" PROGRAMS, dump)), "FAULT");
    assert_string_equal(source_of(EXPLAIN_JSON("--source-map=/src/ap=" PROGRAMS, dump)), "(absent)");
}

TEST(a_bare_name_is_found_below_a_folder_if_only_one_file_has_it) {
    const char *log = FIXTURE("logs/captured/trap.log");
    scratch_text("tree/a/b/trap.cu", "1\n2\n3\nfourth\n");
    scratch_text("tree/.git/trap.cu", "");
    assert_string_equal(source_of(EXPLAIN_JSON("--source-dir", scratch_path("tree"), log)), "fourth");
    scratch_text("tree/c/trap.cu", "1\n2\n3\nanother\n");
    assert_string_equal(source_of(EXPLAIN_JSON("--source-dir", scratch_path("tree"), log)), "(absent)");
}

TEST(a_changed_source_is_pointed_out) {
    assert_lacks(GPUCRASH("explain", "--source-dir", PROGRAMS, dump_fixture("scatter")).out, "has changed");
    scratch_text("edited/scatter.cu", "1\n2\n3\n4\nfive \x1b[31m\n");
    const char *out = GPUCRASH("explain", "--source-dir", scratch_path("edited"), dump_fixture("scatter")).out;
    assert_contains(out, "has changed since the build");
    assert_contains(out, "five \\x1b[31m");
    assert_lacks(out, "^^^");
}

TEST(rules_move_the_location) {
    const char *dump = dump_fixture("gather");
    assert_json(EXPLAIN_JSON("--framework", "Field::*", dump), "incidents.0.location.line", "9");
    assert_json(EXPLAIN_JSON("--framework", "gather.cu", "--user", "update", dump), "incidents.0.location.line", "14");
    assert_json_absent(EXPLAIN_JSON("--framework", "gather.cu", dump), "incidents.0.location");
}

TEST(a_project_file_applies_below_its_folder) {
    const char *command = arena_printf(test_arena(), "dump=$PWD/%s; cd '%s' && '%s' explain $dump",
                                       dump_fixture("gather"), scratch_path("project/sub"), build_path("gpucrash"));
    scratch_text("project/sub/keep", "");
    scratch_text("project/code/gather.cu", (const char *)read_file(PROGRAMS "/gather.cu").data);
    scratch_text("project/.gpucrash", "# ours\r\nframework = Field::*\r\nsource-dir = code\r\n");
    const char *out = run_shell("%s", command).out;
    assert_contains(out, "gather.cu:9\n");
    assert_contains(out, "^^^");
    scratch_text("project/.gpucrash", "\nuzer = x\n");
    const struct outcome outcome = run_shell("%s", command);
    assert_int_equal(outcome.status, 2);
    assert_contains(outcome.err, ".gpucrash:2: unknown key 'uzer'");
}

TEST(framework_frames_unfold_on_request) {
    assert_lacks(GPUCRASH("explain", dump_fixture("view-fault")).out, "Kokkos_Core.hpp");
    assert_contains(GPUCRASH("explain", "--frames=all", dump_fixture("view-fault")).out, "Kokkos_Core.hpp");
}

TEST(colour_is_for_terminals) {
    assert_lacks(GPUCRASH("explain", dump_fixture("trap")).out, "\x1b");
    assert_contains(GPUCRASH("explain", "--color=always", dump_fixture("trap")).out, "\x1b[");
    if (!have_program("script"))
        skip();
    for (int allowed = 0; allowed < 2; allowed++) {
        const char *out = run_shell("TERM=xterm NO_COLOR=%s script -qec '%s explain %s' /dev/null", allowed ? "" : "1",
                                    build_path("gpucrash"), dump_fixture("trap"))
                              .out;
        assert_contains(out, "trap.cu:4");
        assert_int_equal(text_contains(out, "\x1b["), allowed);
    }
}

TEST(the_gate_trips_only_when_asked_and_errors_win) {
    const char *database = scratch_path("none.db");
    assert_int_equal(GPUCRASH("explain", dump_fixture("trap")).status, 0);
    assert_int_equal(GPUCRASH("explain", "--db", database, "--fail-on", "any", dump_fixture("trap")).status, 1);
    assert_int_equal(GPUCRASH("explain", "--db", database, "--fail-on", "any", scratch_text("clean", "done\n")).status,
                     0);
    assert_int_equal(GPUCRASH("explain", "--db", database, "--fail-on", "any", dump_fixture("trap"), "absent").status,
                     2);
}

TEST(bad_usage_says_what_is_wrong) {
    const struct {
        struct outcome outcome;
        const char *says;
    } calls[] = {
        {GPUCRASH("explain"), "needs an input"},
        {GPUCRASH("explain", "--nonsense", "x"), "--nonsense"},
        {GPUCRASH("explain", "--format", "pdf", "x"), "pdf"},
        {GPUCRASH("explain", "--source-map", "a", "x"), "OLD=NEW"},
        {GPUCRASH("explian"), "unknown command"},
        {GPUCRASH(dump_fixture("trap")), "a command comes first"},
    };
    for (size_t i = 0; i < COUNT_OF(calls); i++) {
        assert_int_equal(calls[i].outcome.status, 2);
        assert_contains(calls[i].outcome.err, calls[i].says);
    }
    assert_string_equal(GPUCRASH("--version").out, "gpucrash " GPUCRASH_VERSION "\n");
}

TEST(warps_generated_code_leads_to_the_python_statement) {
    scratch_text("warp/wp_sim.cu",
                 "// /elsewhere/sim.py:1\nstatic float mass_0()\n{\n}\nvoid step_cuda_kernel_forward()\n{\n"
                 "    // x[i] = 2.0          <L 2>\n    wp::store(var_x, var_0);\n}\n");
    const char *log = scratch_text("warp.log", "========= Invalid __global__ write of size 4 bytes\n"
                                               "=========     at step_cuda_kernel_forward+0x70 in wp_sim.cu:8\n"
                                               "=========     by thread (0,0,0) in block (0,0,0)\n"
                                               "=========     Address 0x0 is out of bounds\n");
    assert_contains(GPUCRASH("explain", "--source-dir", scratch_path("warp"), log).out,
                    "line 2 of your Python file: x[i] = 2.0");
    scratch_text("warp/sim.py", "def step():\n    x[i] = 2.0\n");
    json_t *report = EXPLAIN_JSON("--source-dir", scratch_path("warp"), log);
    assert_json(report, "incidents.0.location.file", "/elsewhere/sim.py");
    assert_json(report, "incidents.0.location.line", "2");
}

TEST(symbolize_takes_a_dump_or_its_code) {
    const struct fixture_code code = dump_fixture_code("gather");
    const char *offset = arena_printf(test_arena(), "update+%d", (int)(code.error_pc - code.entry_pc));
    const char *address = arena_printf(test_arena(), "%#llx", (unsigned long long)code.error_pc);
    const char *const files[] = {dump_fixture("gather"), scratch_file("image", code.image.data, code.image.size)};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        json_t *results =
            json_at(json_of_success(GPUCRASH("symbolize", "--json", files[i], offset, address)), "results");
        assert_json(results, "0.frames.1.line", "9");
        assert_true(json_equal(json_at(results, "0.frames"), json_at(results, "1.frames")));
    }
    assert_contains(GPUCRASH("symbolize", files[0], offset).out, "  flux at /src/app/gather.cu:9, inlined into\n");
    assert_contains(GPUCRASH("symbolize", files[0], "update+0x99999").err, "update has only 0x");
    assert_contains(GPUCRASH("symbolize", files[0], "nothing+0").err, "no function named 'nothing'");
    assert_int_equal(GPUCRASH("symbolize", "Makefile", "f+0").status, 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sources_are_found_where_the_user_says),
        cmocka_unit_test(a_bare_name_is_found_below_a_folder_if_only_one_file_has_it),
        cmocka_unit_test(a_changed_source_is_pointed_out),
        cmocka_unit_test(rules_move_the_location),
        cmocka_unit_test(a_project_file_applies_below_its_folder),
        cmocka_unit_test(framework_frames_unfold_on_request),
        cmocka_unit_test(colour_is_for_terminals),
        cmocka_unit_test(the_gate_trips_only_when_asked_and_errors_win),
        cmocka_unit_test(bad_usage_says_what_is_wrong),
        cmocka_unit_test(warps_generated_code_leads_to_the_python_statement),
        cmocka_unit_test(symbolize_takes_a_dump_or_its_code),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
