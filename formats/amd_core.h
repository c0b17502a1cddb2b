/* AMD's GPU core file (`gpucore.PID`). By itself it holds the GPU's memory and one note that lists the devices and
 * queues: the waves, and with them the kernel and the line, are in the host's core. */
#ifndef GPUCRASH_FORMATS_AMD_CORE_H
#define GPUCRASH_FORMATS_AMD_CORE_H

#include "base/bytes.h"

struct amd_core {
    bool has_state;      /* the note was found, and is whole */
    uint64_t exceptions; /* of the queue or device that has any: bit N - 1 stands for the driver's exception N */
    /* Of the GPU with the exceptions, or the only one. Each is empty if it is not known. */
    char gpu_name[16]; /* "gfx90a" */
    char gpu_pci[8];   /* "c1:00" */
};

/* Any bytes will do: what is damaged is left out. */
struct amd_core amd_core_read(struct bytes file);

#endif
