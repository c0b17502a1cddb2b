/* Every dialect. Each is defined in the file of its name, and is one row here. */
#ifndef GPUCRASH_FORMATS_LOGS_DIALECTS_TABLE_H
#define GPUCRASH_FORMATS_LOGS_DIALECTS_TABLE_H

#include "formats/logs/dialect.h"

/* In the order in which they are offered a line: messages come last, because other dialects' lines quote errors. */
#define LOG_DIALECTS(ROW) \
    ROW(sanitizer_xml) \
    ROW(sanitizer) \
    ROW(test_harness) \
    ROW(device_assert) \
    ROW(coredump_progress) \
    ROW(xid) \
    ROW(amdgpu_kernel) \
    ROW(hsa_queue) \
    ROW(hsa_fault) \
    ROW(hip_packet) \
    ROW(hip_trace) \
    ROW(debug_agent) \
    ROW(gpu_asan) \
    ROW(openmp) \
    ROW(openacc) \
    ROW(cuda_gdb) \
    ROW(rocgdb) \
    ROW(julia) \
    ROW(cpu_report) \
    ROW(launcher) \
    ROW(python_traceback) \
    ROW(message)

#define DECLARE_DIALECT(name) extern const struct dialect name##_dialect;
LOG_DIALECTS(DECLARE_DIALECT)
#undef DECLARE_DIALECT

#endif
