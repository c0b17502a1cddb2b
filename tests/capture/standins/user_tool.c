/* What a user may have loaded already: a Kokkos tool that times kernels, and a preload that wraps HIP and libc. */
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <unistd.h>

struct kokkos_space {
    char name[64];
};

void kokkosp_init_library(void) {
    puts("tool: started");
}

void kokkosp_finalize_library(void) {
    puts("tool: finished");
}

void kokkosp_allocate_data(struct kokkos_space space, const char *label) {
    printf("tool: %s in %s\n", label, space.name);
}

void kokkosp_begin_parallel_for(const char *name, uint32_t device, uint64_t *id) {
    (void)name, (void)device;
    *id = 42;
}

void kokkosp_end_parallel_for(uint64_t id) {
    printf("tool: kernel %d ended\n", (int)id);
}

int hipMalloc(void **base_out, size_t size) {
    printf("preload: %zu bytes\n", size);
    return ((int (*)(void **, size_t))dlsym(RTLD_NEXT, "hipMalloc"))(base_out, size);
}

/* This calls itself for ever if RTLD_NEXT is taken from the recorder's place and not from this library's. */
pid_t getppid(void) {
    puts("preload: getppid");
    return ((pid_t(*)(void))dlsym(RTLD_NEXT, "getppid"))();
}
