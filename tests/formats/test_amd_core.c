/* AMD's GPU core file. No real one has been seen: these are built from the layout of the runtime's writer. */
#include <elf.h>

#include "tests/support/log_cases.h"

enum { DEVICE_SIZE = 120, QUEUE_SIZE = 64 };

struct __attribute__((packed)) core {
    Elf64_Ehdr header;
    Elf64_Phdr segment;
    Elf64_Nhdr note;
    char name[8];
    uint64_t version;
    uint32_t driver[2];
    uint64_t runtime_size;
    uint32_t device_count, device_size, queue_count, queue_size;
    uint8_t runtime[16];
    uint32_t devices[2][DEVICE_SIZE / 4], queue[QUEUE_SIZE / 4];
};

static const char *core_file(const char *name, uint32_t queue_exceptions, size_t cut) {
    const struct core core = {
        .header = {{0x7f, 'E', 'L', 'F', ELFCLASS64, ELFDATA2LSB, EV_CURRENT, 64},
                   ET_CORE,
                   EM_AMDGPU,
                   .e_phoff = offsetof(struct core, segment),
                   .e_phnum = 1},
        .segment = {PT_NOTE, .p_offset = offsetof(struct core, note),
                    .p_filesz = sizeof core - offsetof(struct core, note)},
        .note = {7, sizeof core - offsetof(struct core, version), 33},
        .name = "AMDGPU",
        .version = 1,
        .runtime_size = 16,
        .device_count = 2,
        .device_size = DEVICE_SIZE,
        .queue_count = 1,
        .queue_size = QUEUE_SIZE,
        .devices = {{[14] = 100, 0xc100, [22] = 90402}, {[14] = 200, 0xd100, [22] = 90010}},
        .queue = {queue_exceptions, [11] = 200},
    };
    return scratch_file(name, &core, sizeof core - cut);
}

TEST(it_names_the_gpu_and_says_how_to_get_a_line) {
    check_report(EXPLAIN_JSON(core_file("gpucore.4711", 1 << 5, 0)),
                 "vendor=amd; code=HSA_STATUS_ERROR_MEMORY_APERTURE_VIOLATION; gpu.name=gfx90a; gpu.pci=d1:00; "
                 "pid=4711; location=-; notes~no line; advice~librocm-debug-agent; warnings=[]",
                 "core");
}

TEST(it_claims_nothing_that_it_lacks) {
    check_report(EXPLAIN_JSON(core_file("core", 0, 0)), "kind=unknown; gpu=-; pid=-; notes~no line", "no exception");
    check_report(EXPLAIN_JSON(core_file("core", 1 << 5, 30)), "kind=unknown; warnings~cut off", "cut");
}

TEST(it_joins_the_log_of_its_process) {
    check_report(EXPLAIN_JSON(core_file("gpucore.88214", 1 << 4, 0), LOG_FIXTURE("amd/vm-fault-write-reason.log")),
                 "count=1; address=0x14e9a27de000; gpu.name=gfx90a", "core and log");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(it_names_the_gpu_and_says_how_to_get_a_line),
                                       cmocka_unit_test(it_claims_nothing_that_it_lacks),
                                       cmocka_unit_test(it_joins_the_log_of_its_process)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
