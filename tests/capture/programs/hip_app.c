/* A program that is linked to the stand-in for HIP, and makes the calls that hipcc's code would. */
#include <stdio.h>

#include "tests/capture/standins/hip.h"

int main(void) {
    static const char stub;
    void *staging, *flux, *arguments[1];
    __hipRegisterFunction(NULL, &stub, "_Z6upwindPfi", "_Z6upwindPfi");
    int failed = hipHostMalloc(&staging, 4096, 0);
    failed |= hipMalloc(&flux, 1 << 21); /* FLUX */
    failed |= hipLaunchKernel(&stub, (struct dim3){8, 2, 1}, (struct dim3){64, 1, 3}, arguments, 16, arguments);
    puts("launched");
    fflush(stdout);
    failed |= hipDeviceSynchronize();
    return failed | hipFree(flux);
}
