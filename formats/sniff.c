#include "formats/sniff.h"

#include <ctype.h>
#include <elf.h>

#include "formats/logs/encoding.h"

enum { STRAY_ONE_IN = 32, TEXT_LINE_LENGTH = 20 };

static bool starts_with(struct bytes head, const char *magic, size_t size) {
    return head.data && size <= head.size && memcmp(head.data, magic, size) == 0;
}

static bool holds(struct bytes head, const char *text) {
    return head.data && memmem(head.data, head.size, text, strlen(text)) != NULL;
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

/* Whether some line ends in plain text of a sentence's length. */
static bool has_text_line(struct bytes head) {
    size_t length = 0;
    for (size_t i = 0; i < head.size; i++) {
        if (head.data[i] == '\n' && length >= TEXT_LINE_LENGTH)
            return true;
        length = (head.data[i] >= ' ' && head.data[i] < 0x7f) || head.data[i] == '\r' ? length + 1 : 0;
    }
    return false;
}

/* A crash can leave a run of zeros or some garbage in a log. Random bytes have one control character in ten. */
static bool is_text(struct bytes head) {
    size_t letters = 0, controls = 0, others = 0, zero_runs = 0;
    for (size_t i = 0; i < head.size; i++) {
        const uint8_t byte = head.data[i];
        if (!byte)
            zero_runs += !i || head.data[i - 1];
        else if (byte >= 0x7f)
            others++;
        else if (byte >= ' ' || (byte >= '\b' && byte <= '\r') || byte == '\033')
            letters++;
        else
            controls++;
    }
    const size_t stray = controls + zero_runs;
    if (!letters)
        return !stray;
    return stray * STRAY_ONE_IN <= letters + others || (letters >= 2 * (others + stray) && has_text_line(head));
}

static bool starts_with_key(struct bytes text, const char *key) {
    size_t start = 1;
    while (start < text.size && isspace(text.data[start]))
        start++;
    return starts_with(bytes_slice(text, start, text.size - start), key, strlen(key));
}

static bool is_report(struct bytes text) {
    return starts_with_key(text, "\"incidents\"") ||
           ((starts_with_key(text, "\"schema\"") || starts_with_key(text, "\"run\"")) && holds(text, "\"schema\"") &&
            holds(text, "\"run\""));
}

/* By its first line, or by most of them: one line may be bad, and a log may quote a few. */
static bool is_labels(struct bytes text) {
    size_t lines = 0, labels = 0;
    for (size_t start = 0, length; start < text.size; start += length + 1) {
        const uint8_t *end = memchr(text.data + start, '\n', text.size - start);
        length = end ? (size_t)(end - text.data) - start : text.size - start;
        const struct bytes line = bytes_slice(text, start, length);
        const bool is_label = bytes_uint(line, 0, 1) == '{' && holds(line, "\"op\"") && holds(line, "\"base\"");
        if (is_label && !start)
            return true;
        lines += length > 1;
        labels += is_label;
    }
    return labels && 2 * labels >= lines;
}

static enum input_format sniff_text(struct bytes head) {
    const struct encoding encoding = encoding_of(head);
    if (encoding.name)
        return FORMAT_LOG;
    size_t start = encoding.mark;
    while (start < head.size && isspace(head.data[start]))
        start++;
    const struct bytes text = bytes_slice(head, start, head.size - start);
    if (bytes_uint(text, 0, 1) == '{' && is_report(text))
        return FORMAT_REPORT;
    if (text.size && is_labels(text))
        return FORMAT_LABELS;
    return is_text(head) ? FORMAT_LOG : FORMAT_UNKNOWN;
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
