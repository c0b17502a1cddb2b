#include "formats/sniff.h"

#include <ctype.h>
#include <elf.h>

static bool starts_with(struct bytes head, const char *magic, size_t size) {
    return bytes_has(head, 0, size) && memcmp(head.data, magic, size) == 0;
}

static bool holds(struct bytes head, const char *text) {
    return memmem(head.data, head.size, text, strlen(text)) != NULL;
}

static enum input_format sniff_elf(struct bytes head) {
    const bool is_core = bytes_uint(head, offsetof(Elf64_Ehdr, e_type), 2) == ET_CORE;
    switch (bytes_uint(head, offsetof(Elf64_Ehdr, e_machine), 2)) {
    case EM_CUDA:
        return is_core ? FORMAT_CUDA_DUMP : FORMAT_CODE_OBJECT;
    case EM_AMDGPU:
        return is_core ? FORMAT_AMD_CORE : FORMAT_CODE_OBJECT;
    case EM_NONE:
        return FORMAT_UNKNOWN;
    default:
        return is_core ? FORMAT_HOST_CORE : FORMAT_EXECUTABLE;
    }
}

static enum input_format sniff_text(struct bytes head) {
    size_t start = starts_with(head, "\xef\xbb\xbf", 3) ? 3 : 0;
    while (start < head.size && isspace(head.data[start]))
        start++;
    if (bytes_uint(head, start, 1) == '{') {
        if (holds(head, "\"op\"") && holds(head, "\"base\""))
            return FORMAT_LABELS;
        if (holds(head, "\"schema\"") && holds(head, "\"run\""))
            return FORMAT_REPORT;
    }
    return head.size && memchr(head.data, 0, head.size) ? FORMAT_UNKNOWN : FORMAT_LOG;
}

enum input_format sniff(struct bytes head) {
    if (starts_with(head, ELFMAG, SELFMAG))
        return sniff_elf(head);
    if (starts_with(head, "SQLite format 3", 16))
        return FORMAT_DATABASE;
    if (starts_with(head, "GPUCRJNL", 8))
        return FORMAT_JOURNAL;
    if (bytes_uint(head, 0, 1) == 0x80 && bytes_uint(head, 1, 1) >= 2 && bytes_uint(head, 1, 1) <= 5)
        return FORMAT_TORCH_SNAPSHOT;
    return sniff_text(head);
}

const char *input_format_name(enum input_format format) {
    static const char *const names[] = {
        [FORMAT_UNKNOWN] = "unknown",
        [FORMAT_LOG] = "log",
        [FORMAT_CUDA_DUMP] = "cuda-dump",
        [FORMAT_AMD_CORE] = "amd-core",
        [FORMAT_HOST_CORE] = "host-core",
        [FORMAT_CODE_OBJECT] = "code-object",
        [FORMAT_EXECUTABLE] = "executable",
        [FORMAT_LABELS] = "labels",
        [FORMAT_TORCH_SNAPSHOT] = "torch-snapshot",
        [FORMAT_JOURNAL] = "journal",
        [FORMAT_REPORT] = "report",
        [FORMAT_DATABASE] = "database",
    };
    return names[format];
}
