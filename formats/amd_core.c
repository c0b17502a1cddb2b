#include "formats/amd_core.h"

#include <elf.h>
#include <stdio.h>

enum { NOTE_CORE_STATE = 33, STATE_VERSION = 1 };
enum { DEVICE_GPU_ID = 56, DEVICE_PCI = 60, DEVICE_TARGET = 88, QUEUE_GPU_ID = 44 };

/* Those of a queue, and a device's memory violation, RAS error and fatal halt. The other bits tell of routine events.
 */
static const uint64_t FAULT_BITS = ((UINT64_C(1) << 23) - 1) | UINT64_C(7) << 32;

struct table {
    struct bytes entries;
    uint32_t count, entry_size;
};

static uint64_t padded(uint64_t size, uint64_t unit) {
    return (size + unit - 1) / unit * unit;
}

static struct bytes find_state(struct bytes file) {
    const uint64_t start = bytes_u64(file, offsetof(Elf64_Ehdr, e_phoff));
    /* The note comes first. */
    const struct bytes header = bytes_slice(file, start, sizeof(Elf64_Phdr));
    if (bytes_u32(header, offsetof(Elf64_Phdr, p_type)) != PT_NOTE)
        return (struct bytes){0};
    struct cursor notes = {bytes_slice(file, bytes_u64(header, offsetof(Elf64_Phdr, p_offset)),
                                       bytes_u64(header, offsetof(Elf64_Phdr, p_filesz)))};
    while (cursor_left(&notes)) {
        const uint64_t name_size = cursor_uint(&notes, 4), size = cursor_uint(&notes, 4), type = cursor_uint(&notes, 4);
        const struct bytes name = cursor_take(&notes, padded(name_size, 4)), content = cursor_take(&notes, size);
        if (type == NOTE_CORE_STATE && bytes_has(name, 0, 7) && memcmp(name.data, "AMDGPU", 7) == 0)
            return content;
        cursor_take(&notes, padded(size, 4) - size);
    }
    return (struct bytes){0};
}

static struct table take_table(struct cursor *cursor, uint32_t count, uint32_t entry_size) {
    const uint64_t size = (uint64_t)count * entry_size;
    const struct table table = {cursor_take(cursor, size), entry_size ? count : 0, entry_size};
    if (cursor_left(cursor))
        cursor_take(cursor, padded(size, 8) - size);
    return table;
}

static struct bytes entry_of(struct table table, uint32_t index) {
    return bytes_slice(table.entries, (uint64_t)index * table.entry_size, table.entry_size);
}

static void name_gpu(struct amd_core *core, struct bytes device) {
    const uint32_t target = bytes_u32(device, DEVICE_TARGET), pci = bytes_u32(device, DEVICE_PCI);
    if (target && target < 1000000)
        snprintf(core->gpu_name, sizeof core->gpu_name, "gfx%u%x%x", target / 10000, target / 100 % 100, target % 100);
    if (pci)
        snprintf(core->gpu_pci, sizeof core->gpu_pci, "%02x:%02x", pci >> 8 & 0xff, pci >> 3 & 0x1f);
}

struct amd_core amd_core_read(struct bytes file) {
    const struct bytes state = find_state(file);
    struct cursor cursor = {state};
    cursor_take(&cursor, 40);
    cursor_take(&cursor, padded(bytes_u64(state, 16), 8));
    const struct table devices = take_table(&cursor, bytes_u32(state, 24), bytes_u32(state, 28));
    const struct table queues = take_table(&cursor, bytes_u32(state, 32), bytes_u32(state, 36));
    struct amd_core core = {.has_state = !cursor.failed && bytes_u64(state, 0) == STATE_VERSION};
    if (!core.has_state)
        return core;

    uint32_t gpu = 0;
    for (uint32_t i = 0; i < queues.count && !core.exceptions; i++)
        if ((core.exceptions = bytes_u64(entry_of(queues, i), 0) & FAULT_BITS))
            gpu = bytes_u32(entry_of(queues, i), QUEUE_GPU_ID);
    for (uint32_t i = 0; i < devices.count; i++) {
        const struct bytes device = entry_of(devices, i);
        const uint64_t exceptions = bytes_u64(device, 0) & FAULT_BITS;
        if (devices.count == 1 || (core.exceptions ? bytes_u32(device, DEVICE_GPU_ID) == gpu : exceptions != 0)) {
            core.exceptions |= exceptions;
            name_gpu(&core, device);
            break;
        }
    }
    return core;
}
