/* Lines for the offsets in a log, from code objects and from the executables that hold them. */
#include <zlib.h>

#include "tests/support/log_cases.h"

#define AMD_CODE LOG_FIXTURE("amd/memory___48211_offset_0x2b41c80_size_7176")
#define AMD_LOG LOG_FIXTURE("amd/debug-agent-with-code-object.log")
#define NO_LINES LOG_FIXTURE("captured/scatter-no-lineinfo.log")
#define UPWIND "location.line=10; location.function~Upwind::operator(); frames.0.owner=RAJA"

enum { BUNDLE_START = 4096, CODE_START = 256 };

static struct bytes bundle_of(struct bytes code) {
    static const char name[] = "hipv4-amdgcn-amd-amdhsa--gfx90a";
    const uint64_t table[] = {1, CODE_START, code.size, strlen(name)};
    uint8_t *bundle = arena_alloc(test_arena(), CODE_START + code.size, 1);
    memcpy(mempcpy(stpcpy((char *)bundle, "__CLANG_OFFLOAD_BUNDLE__"), table, sizeof table), name, sizeof name);
    memcpy(bundle + CODE_START, code.data, code.size);
    return (struct bytes){bundle, CODE_START + code.size};
}

static struct bytes compressed(struct bytes bundle) {
    enum { HEADER_SIZE = 24 };
    uLongf size = compressBound(bundle.size);
    uint8_t *packed = arena_alloc(test_arena(), HEADER_SIZE + size, 1);
    assert_int_equal(compress(packed + HEADER_SIZE, &size, bundle.data, bundle.size), Z_OK);
    const uint32_t header[] = {0x424f4343, 2, HEADER_SIZE + size, bundle.size};
    return (struct bytes){memcpy(packed, header, sizeof header), HEADER_SIZE + size};
}

static const char *executable_with(struct bytes container) {
    uint8_t *file = arena_alloc(test_arena(), BUNDLE_START + container.size, 1);
    memcpy(file, read_file(build_path("gpucrash")).data, 64);
    memcpy(file + BUNDLE_START, container.data, container.size);
    return scratch_file("app", file, BUNDLE_START + container.size);
}

static const char *edited(const char *path, const char *old, const char *new) {
    const char *text = (const char *)read_file(path).data, *at = strstr(text, old);
    assert_non_null(at);
    return scratch_text("edited.log",
                        arena_printf(test_arena(), "%.*s%s%s", (int)(at - text), text, new, at + strlen(old)));
}

TEST(an_amd_code_object_gives_the_inline_chain) {
    const struct bytes code = read_file(AMD_CODE);
    check_report(EXPLAIN_JSON(AMD_LOG, AMD_CODE), UPWIND, "as saved");
    check_report(EXPLAIN_JSON("--code", scratch_file("renamed.hsaco", code.data, code.size), AMD_LOG), UPWIND,
                 "renamed");
    check_report(EXPLAIN_JSON(AMD_LOG, executable_with(compressed(bundle_of(code)))), UPWIND, "compressed");
}

TEST(an_amd_code_object_is_found_at_its_offset) {
    const char *log = edited(AMD_LOG, "memory://48211#offset=0x2b41c80", "file:///my%20work/app#offset=4352");
    log = edited(
        log,
        "Disassembly for function void RAJA::policy::hip::impl::forall_hip_kernel<tide::Upwind>(tide::Upwind, int)",
        "Disassembly");
    check_report(EXPLAIN_JSON(log, executable_with(bundle_of(read_file(AMD_CODE)))), UPWIND, "in the executable");
}

TEST(other_amd_code_is_not_believed) {
    check_report(EXPLAIN_JSON(LOG_FIXTURE("amd/debug-agent-memory-violation.log"), AMD_CODE),
                 "location.line=212; warnings~no line that fits", "another program");
}

static const char *compile(const char *program, const char *options, const char *name) {
    if (!have_program("nvcc") || !have_program("nvdisasm"))
        skip();
    const char *path = scratch_path(name);
    assert_int_equal(
        run_shell("nvcc -lineinfo -arch=sm_90 %s -o %s tests/fixtures/programs/%s.cu", options, path, program).status,
        0);
    return path;
}

/* A log's offsets hold only for the compiler that built the program, so these come from the disassembly of ours. */
static const char *offset_of_first(const char *cubin, const char *mnemonic) {
    const struct outcome found =
        run_shell("nvdisasm -c %s | sed -n 's|^ */\\*0*\\([0-9a-f]*\\)\\*/.* %s.*|\\1|p'", cubin, mnemonic);
    assert_true(*found.out);
    return arena_printf(test_arena(), "+0x%.*s", (int)strcspn(found.out, "\n"), found.out);
}

TEST(a_rebuilt_cubin_gives_a_likely_line) {
    const char *cubin = compile("scatter", "-cubin", "scatter.cubin");
    const char *log = edited(NO_LINES, "+0x120", offset_of_first(cubin, "STG"));
    const char *wanted = "location.line=5; evidence.location.certainty=likely; warnings=[]";
    check_report(EXPLAIN_JSON(log, "--code", cubin), wanted, "cubin");
    check_report(EXPLAIN_JSON(log, compile("scatter", "-c -Xfatbin -compress-all", "scatter.o")), wanted, "object");
    check_report(EXPLAIN_JSON(edited(NO_LINES, "+0x120", "+0x0"), cubin), "location.line=-; warnings~no line that fits",
                 "no store there");
}

TEST(offsets_in_a_clone_count_from_its_kernel) {
    const char *cubin = compile("recursion", "-cubin", "recursion.cubin");
    const char *log = arena_printf(
        test_arena(),
        "========= Stack overflow\n=========     at [clone measure(int *, const int *)] depth(const int *, int)%s\n",
        offset_of_first(cubin, "STL"));
    check_report(EXPLAIN_JSON(scratch_text("clone.log", log), cubin), "location.line=3", "clone");
}

TEST(host_frames_get_lines_from_the_executable) {
    if (!have_program("cc") || !have_program("nm"))
        skip();
    const char *source = scratch_text("host.c", "\nint main(void) { return 0; }\n"), *program = scratch_path("host");
    const struct outcome symbol = run_shell("cc -g -o %s %s && nm %s | grep ' main$'", program, source, program);
    const char *log =
        scratch_text("host.log", arena_printf(test_arena(),
                                              "========= Trace/breakpoint trap\n=========     at f()+0x10 in "
                                              "k.cu:3\n=========     Host Frame: main [0x%llx] in host\n",
                                              strtoull(symbol.out, NULL, 16)));
    check_report(EXPLAIN_JSON(log, program), "launched_at.line=2", "host");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_amd_code_object_gives_the_inline_chain),
        cmocka_unit_test(an_amd_code_object_is_found_at_its_offset),
        cmocka_unit_test(other_amd_code_is_not_believed),

        cmocka_unit_test(a_rebuilt_cubin_gives_a_likely_line),
        cmocka_unit_test(offsets_in_a_clone_count_from_its_kernel),
        cmocka_unit_test(host_frames_get_lines_from_the_executable),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
