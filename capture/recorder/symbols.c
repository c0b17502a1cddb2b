#include "capture/recorder/symbols.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "capture/recorder/modules.h"

dlsym_function next_dlsym(void) {
    static _Atomic(dlsym_function) next;
    dlsym_function found = atomic_load_explicit(&next, memory_order_relaxed);
    if (found)
        return found;
    /* The version that dlsym has since it moved into libc, and those that it was born with on x86-64 and elsewhere. */
    static const char *const versions[] = {"GLIBC_2.34", "GLIBC_2.2.5", "GLIBC_2.17", "GLIBC_2.27"};
    for (size_t i = 0; i < LENGTH_OF(versions) && !found; i++)
        found = (dlsym_function)as_function(dlvsym(RTLD_NEXT, "dlsym", versions[i]));
    if (!found)
        abort();
    /* A lookup by version passes over another preloaded library that overrides dlsym. */
    void *override = found(RTLD_NEXT, "dlsym");
    if (override)
        found = (dlsym_function)as_function(override);
    next = found;
    return found;
}

any_function symbol_in(void *handle, const char *name) {
    void *address = next_dlsym()(handle, name);
    if (!address)
        dlerror();
    return as_function(address);
}

/* The reference to the library is kept, so that the symbol stays valid. */
any_function symbol_in_loaded(const char *library, const char *name) {
    void *handle = modules_open_loaded(library);
    return handle ? symbol_in(handle, name) : NULL;
}
