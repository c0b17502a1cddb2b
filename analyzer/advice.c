#include "analyzer/advice.h"

#include "base/text.h"
#include "symbolize/owner_table.h"

static bool is_framework(const char *owner) {
    static const char *const others[] = {OWNER_USER, "CUDA", "HIP", "system", "libcu++", "framework"};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (text_equal(owner, others[i]))
            return false;
    return owner != NULL;
}

static const char *framework_of(struct arena *arena, const struct incident *incident) {
    if (text_contains(incident->kernel, "_cuda_kernel_"))
        return "Warp";
    if (text_starts_with(incident->kernel, "cudapy::") || text_contains(incident->kernel, "[abi:v"))
        return "Numba";
    const char *owner = owner_of(arena, &(struct owner_rules){0}, &(struct frame){.function = incident->kernel});
    for (size_t i = incident->frames.count; !is_framework(owner) && i-- > 0;)
        owner = incident->frames.items[i].owner;
    return is_framework(owner) ? owner : NULL;
}

static bool has_lines(const struct frames *frames) {
    VEC_EACH (frame, frames)
        if (frame->line)
            return true;
    return false;
}

static void advise_line_tables(struct arena *arena, struct incident *incident) {
    if (incident->vendor == VENDOR_AMD) {
        incident_advise(arena, incident, "for source lines, rebuild with line tables", "hipcc -gline-tables-only ...");
        return;
    }
    for (const struct framework *row = frameworks; row < frameworks + framework_count; row++) {
        if (row->line_advice && text_equal(row->owner, incident->framework)) {
            incident_advise(arena, incident, row->line_advice, row->line_command);
            return;
        }
    }
    incident_advise(arena, incident, "for source lines, rebuild with line tables (they do not slow the code)",
                    "nvcc -lineinfo ...");
}

static bool has_dump(const struct evidence *evidence) {
    VEC_EACH (testimony, &evidence->testimonies)
        if (testimony->dump)
            return true;
    return false;
}

static bool is_device_fault(enum kind kind) {
    return kind != KIND_LEAK && kind != KIND_API_ERROR && kind != KIND_HARDWARE && kind != KIND_UNKNOWN &&
           kind != KIND_UNINITIALIZED_READ;
}

static void advise_on_location(const struct evidence *evidence, struct incident *incident) {
    struct arena *arena = evidence->arena;
    const struct site *location = &incident->location;
    if (location->line) {
        if (!location->source && location->file)
            incident_advise(arena, incident, "to see the source here, say where it is with --source-dir DIR", NULL);
    } else if (incident->candidates.count || incident->line_advice_given) {
        return;
    } else if (incident->frames.count && (!has_lines(&incident->frames) || location->function)) {
        advise_line_tables(arena, incident);
    } else if (incident->frames.count && incident->kernel) {
        incident_advise(arena, incident,
                        "no frame is yours, so check what you passed to this kernel; if one is, say so with "
                        "--user PATTERN",
                        NULL);
    } else if (is_device_fault(incident->kind) && incident->vendor != VENDOR_AMD && !has_dump(evidence)) {
        incident_advise(arena, incident, "to get the kernel, the line and the array, rerun the program with",
                        incident->kind == KIND_HANG ? "gpucrash run --timeout 10m -- PROGRAM"
                                                    : "gpucrash run -- PROGRAM");
    }
}

static void advise_on_kind(struct arena *arena, struct incident *incident) {
    if (incident->kind == KIND_STACK_OVERFLOW && incident->vendor == VENDOR_NVIDIA)
        incident_advise(arena, incident,
                        "look for endless recursion; if the depth is meant, give each thread a larger stack",
                        "cudaDeviceSetLimit(cudaLimitStackSize, BYTES)");
    else if (incident->kind == KIND_HANG && incident->thread_groups.count)
        incident_advise(arena, incident,
                        "a dump shows one moment: check what the threads that still run are waiting for, and whether "
                        "anything can change it",
                        NULL);
}

void advise(const struct evidence *evidence, struct incident *incident) {
    if (!incident->framework)
        incident->framework = framework_of(evidence->arena, incident);
    if (!incident->location.line && site_is_known(&incident->noticed_at) && is_device_fault(incident->kind))
        incident_note(evidence->arena, incident,
                      "the call that reported the error did not cause it: an earlier kernel did");
    advise_on_kind(evidence->arena, incident);
    advise_on_location(evidence, incident);
}
