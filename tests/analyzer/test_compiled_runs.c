/* Simulated faults in the code that real compilers emit: the answer is right or withheld, and mostly given. */
#include <elf.h>

#include "tests/support/simulator.h"
#include "tests/support/testing.h"

enum { RUNS_PER_KERNEL = 12 };

/* Gives a cubin's code the addresses that a driver would. */
static void load_image(uint8_t *file) {
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)file;
    Elf64_Shdr *sections = (Elf64_Shdr *)(file + header->e_shoff);
    for (size_t i = 0; i < header->e_shnum; i++)
        if (sections[i].sh_flags & SHF_EXECINSTR)
            sections[i].sh_addr = 0x7f1240000000 + 0x100000 * i;
    for (size_t i = 0; i < header->e_shnum; i++) {
        Elf64_Sym *symbols = (Elf64_Sym *)(file + sections[i].sh_offset);
        for (size_t k = 0; sections[i].sh_type == SHT_SYMTAB && k < sections[i].sh_size / sizeof *symbols; k++)
            if (symbols[k].st_shndx < header->e_shnum)
                symbols[k].st_value += sections[symbols[k].st_shndx].sh_addr;
    }
}

static void check_compiled(const char *prefix, uint32_t architecture, const char *flags) {
    const char *cubin = scratch_path("patterns.cubin");
    const struct outcome made = run_shell("%snvcc -w -Wno-deprecated-gpu-targets -cubin -arch=sm_%u %s -o %s %s",
                                          prefix, architecture, flags, cubin, FIXTURE("sass/patterns.cu"));
    assert_string_equal(made.err, "");
    const struct bytes file = read_file(cubin);
    load_image((uint8_t *)file.data);
    struct error error;
    struct code_object *code = code_object_open(test_arena(), cubin, file, true, &error);
    assert_non_null(code);
    struct simulation_tally tallies[3] = {0};
    VEC_EACH (function, code_object_functions(code))
        for (uint64_t seed = 1; function->is_kernel && seed <= RUNS_PER_KERNEL; seed++)
            simulate_and_check(&(struct simulated_kernel){code, architecture, function->address},
                               seed + function->address, tallies);
    assert_tallies(tallies, 250);
}

TEST(holds_from_sm_75) {
    if (!have_program("nvcc") || run_shell("nvcc --list-gpu-code | grep -q sm_120").status)
        skip();
    check_compiled("", 75, "");
    check_compiled("", 86, "");
    check_compiled("", 90, "");
    check_compiled("", 100, "");
    check_compiled("", 120, "");
    check_compiled("", 90, "-G");
}

TEST(holds_for_cuda_12) {
    const char *prefix = getenv("GPUCRASH_CUDA12");
    if (!prefix || !*prefix)
        skip();
    check_compiled(arena_printf(test_arena(), "%s/bin/", prefix), 70, "");
    check_compiled(arena_printf(test_arena(), "%s/bin/", prefix), 90, "");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(holds_from_sm_75), cmocka_unit_test(holds_for_cuda_12)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
