/* Names a program's buffers for gpucrash's reports. For C99, C++, CUDA and HIP host code.
 *
 *     cudaMalloc(&density, count * sizeof *density);
 *     gpucrash_name(density, count * sizeof *density, "density");
 *
 * There is nothing to link (but -ldl before glibc 2.34). Outside `gpucrash run` the calls do nothing. Defining
 * GPUCRASH_DISABLE removes them altogether. */
#ifndef GPUCRASH_H
#define GPUCRASH_H

#include <stddef.h>

#if defined(__linux__) && defined(__GNUC__) && !defined(GPUCRASH_DISABLE)

#include <dlfcn.h>
#include <string.h>

/* Not for programs to call. Sets the function pointer at `function` to the recorder's, or to null, and looks only
 * once: `cache` starts as null, and points at itself if the recorder is absent. */
static inline void gpucrash_find_(const char *name, void **cache, void *function) {
    void *found = __atomic_load_n(cache, __ATOMIC_RELAXED);
    if (!found) {
        found = dlsym(NULL, name); /* RTLD_DEFAULT, which strict C does not define */
        if (!found) {
            dlerror();
            found = cache;
        }
        __atomic_store_n(cache, found, __ATOMIC_RELAXED);
    }
    if (found == cache)
        found = NULL;
    memcpy(function, &found, sizeof found);
}

/* Calls the `size` bytes at `base` by `label`, which is copied. They may be a whole allocation or a part of one, such
 * as a piece of a pool. The name lasts until the allocation is freed, or `base` is named again or forgotten. */
static inline void gpucrash_name(const void *base, size_t size, const char *label) {
    static void *cache;
    void (*record)(const void *, size_t, const char *);
    gpucrash_find_("gpucrash_record_name", &cache, &record);
    if (record)
        record(base, size, label);
}

/* Says that the buffer at `base` is gone. It is needed only for memory that does not go back to the driver. */
static inline void gpucrash_forget(const void *base) {
    static void *cache;
    void (*record)(const void *);
    gpucrash_find_("gpucrash_record_forget", &cache, &record);
    if (record)
        record(base);
}

#else

static inline void gpucrash_name(const void *base, size_t size, const char *label) {
    (void)base, (void)size, (void)label;
}

static inline void gpucrash_forget(const void *base) {
    (void)base;
}

#endif
#endif
