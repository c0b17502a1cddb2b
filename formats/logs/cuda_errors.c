#include "formats/logs/cuda_errors.h"

const struct cuda_error cuda_errors[] = {
    {700, KIND_ILLEGAL_ADDRESS, "IllegalAddress", "ILLEGAL_ADDRESS", "an illegal memory access was encountered"},
    {702, KIND_HANG, "LaunchTimeout", "LAUNCH_TIMEOUT", "the launch timed out and was terminated",
     .hip_name = "LaunchTimeOut"},
    {710, KIND_ASSERT, "Assert", "ASSERT", "device-side assert triggered"},
    {714, KIND_STACK_OVERFLOW, "HardwareStackError", "HARDWARE_STACK_ERROR", "hardware stack error"},
    {715, KIND_ILLEGAL_INSTRUCTION, "IllegalInstruction", "ILLEGAL_INSTRUCTION",
     "an illegal instruction was encountered"},
    {716, KIND_MISALIGNED_ADDRESS, "MisalignedAddress", "MISALIGNED_ADDRESS", "misaligned address"},
    {717, KIND_ILLEGAL_ADDRESS, "InvalidAddressSpace", "INVALID_ADDRESS_SPACE",
     "operation not supported on global/shared address space"},
    {718, KIND_INVALID_PC, "InvalidPc", "INVALID_PC", "invalid program counter"},
    {719, KIND_LAUNCH_FAILURE, "LaunchFailure", "LAUNCH_FAILED", "unspecified launch failure"},
    {214, KIND_HARDWARE, "ECCUncorrectable", "ECC_UNCORRECTABLE", "uncorrectable ECC error encountered",
     .hip_name = "ECCNotCorrectable"},
    {220, KIND_HARDWARE, "NvlinkUncorrectable", "NVLINK_UNCORRECTABLE",
     "uncorrectable NVLink error detected during the execution"},
    {226, KIND_UNKNOWN, "Contained", "CONTAINED", "Invalid access of peer GPU memory over nvlink or a hardware error"},
    {999, KIND_UNKNOWN, "Unknown", "UNKNOWN", "unknown error", true},
    {1, KIND_API_ERROR, "InvalidValue", "INVALID_VALUE", "invalid argument", true},
    {2, KIND_API_ERROR, "MemoryAllocation", "OUT_OF_MEMORY", "out of memory", true, "OutOfMemory"},
    {9, KIND_API_ERROR, "InvalidConfiguration", NULL, "invalid configuration argument"},
    {98, KIND_API_ERROR, "InvalidDeviceFunction", NULL, "invalid device function"},
    {101, KIND_API_ERROR, "InvalidDevice", "INVALID_DEVICE", "invalid device ordinal"},
    {201, KIND_API_ERROR, "DeviceUninitialized", "INVALID_CONTEXT", "invalid device context", true, "InvalidContext"},
    {209, KIND_API_ERROR, "NoKernelImageForDevice", "NO_BINARY_FOR_GPU",
     "no kernel image is available for execution on the device", .hip_name = "NoBinaryForGpu"},
    {400, KIND_API_ERROR, "InvalidResourceHandle", "INVALID_HANDLE", "invalid resource handle", true, "InvalidHandle"},
    {500, KIND_API_ERROR, "SymbolNotFound", "NOT_FOUND", "named symbol not found", true, "NotFound"},
    {701, KIND_API_ERROR, "LaunchOutOfResources", "LAUNCH_OUT_OF_RESOURCES", "too many resources requested for launch"},
    {0},
};

static const char *hip_name_of(const struct cuda_error *error) {
    return error->hip_name ? error->hip_name : error->name;
}

static bool is_spelled(struct span name, const char *prefix, const char *rest) {
    const size_t length = strlen(prefix);
    return rest && name.length > length && memcmp(name.start, prefix, length) == 0 &&
           span_is((struct span){name.start + length, name.length - length}, rest);
}

const struct cuda_error *cuda_error_named(struct span name) {
    for (const struct cuda_error *error = cuda_errors; error->number; error++)
        if (is_spelled(name, "cudaError", error->name) || is_spelled(name, "CUDA_ERROR_", error->driver_name) ||
            is_spelled(name, "hipError", hip_name_of(error)))
            return error;
    return NULL;
}

const struct cuda_error *cuda_error_numbered(uint64_t number) {
    /* The runtime's numbers before CUDA 10.1, where they mean nothing else today. */
    static const uint32_t old_numbers[][2] = {{77, 700}, {59, 710}, {72, 714}, {73, 715},
                                              {74, 716}, {75, 717}, {76, 718}};
    for (size_t i = 0; i < COUNT_OF(old_numbers); i++)
        if (number == old_numbers[i][0])
            number = old_numbers[i][1];
    for (const struct cuda_error *error = cuda_errors; error->number; error++)
        if (error->number == number)
            return error;
    return NULL;
}

const struct cuda_error *cuda_error_of_old_runtime(uint64_t number) {
    static const uint32_t moved[][2] = {{4, 719}, {6, 702}, {7, 701}, {8, 98}, {11, 1}, {30, 999}, {39, 214}};
    for (size_t i = 0; i < COUNT_OF(moved); i++)
        if (number == moved[i][0])
            return cuda_error_numbered(moved[i][1]);
    return cuda_error_numbered(number);
}

const char *cuda_runtime_spelling(struct span name) {
    static const char *const names[][2] = {
        {"CUDA_ERROR_NOT_INITIALIZED", "cudaErrorInitializationError"},
        {"CUDA_ERROR_DEINITIALIZED", "cudaErrorCudartUnloading"},
        {"CUDA_ERROR_NO_DEVICE", "cudaErrorNoDevice"},
        {"CUDA_ERROR_INVALID_IMAGE", "cudaErrorInvalidKernelImage"},
        {"CUDA_ERROR_INVALID_PTX", "cudaErrorInvalidPtx"},
        {"CUDA_ERROR_NOT_READY", "cudaErrorNotReady"},
        {"CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED", "cudaErrorPeerAccessAlreadyEnabled"},
        {"CUDA_ERROR_CONTEXT_IS_DESTROYED", "cudaErrorContextIsDestroyed"},
        {"CUDA_ERROR_NOT_PERMITTED", "cudaErrorNotPermitted"},
        {"CUDA_ERROR_NOT_SUPPORTED", "cudaErrorNotSupported"},
    };
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (span_is(name, names[i][0]))
            return names[i][1];
    return NULL;
}

const struct cuda_error *cuda_error_worded(struct span text) {
    for (const struct cuda_error *error = cuda_errors; error->number; error++)
        if (span_is(text, error->text))
            return error;
    return NULL;
}

void cuda_error_describe(struct arena *arena, const struct cuda_error *error, struct log_report *report) {
    struct incident *incident = &report->incident;
    incident->kind = error->kind;
    incident->code = incident->vendor == VENDOR_AMD ? arena_printf(arena, "hipError%s", hip_name_of(error))
                                                    : arena_printf(arena, "cudaError%s", error->name);
    incident->message = error->text;
    report->is_echo = error->kind != KIND_API_ERROR;
}

enum kind cuda_exception_worded(const char *text) {
    static const struct {
        const char *words;
        enum kind kind;
    } rows[] = {
        {"misaligned pc", KIND_INVALID_PC},
        {"invalid pc", KIND_INVALID_PC},
        {"pc overflow", KIND_INVALID_PC},
        {"misaligned", KIND_MISALIGNED_ADDRESS},
        {"stack overflow", KIND_STACK_OVERFLOW},
        {"stack error", KIND_STACK_OVERFLOW},
        {"illegal instr", KIND_ILLEGAL_INSTRUCTION},
        {"assert", KIND_ASSERT},
        {"breakpoint trap", KIND_TRAP},
        {"address", KIND_ILLEGAL_ADDRESS},
        {"mmu fault", KIND_ILLEGAL_ADDRESS},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        if (strcasestr(text, rows[i].words))
            return rows[i].kind;
    return KIND_UNKNOWN;
}
