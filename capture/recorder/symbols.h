/* Looking symbols up past the recorder's own dlsym. */
#ifndef GPUCRASH_CAPTURE_RECORDER_SYMBOLS_H
#define GPUCRASH_CAPTURE_RECORDER_SYMBOLS_H

#include "capture/recorder/recorder.h"

#define CUDA_LIBRARY "libcuda.so"
#define HIP_LIBRARY "libamdhip64"

typedef void *(*dlsym_function)(void *handle, const char *name);

/* The dlsym that the program would call without the recorder. It is safe before any library is initialised. */
dlsym_function next_dlsym(void);

/* Both give null if there is none, and leave nothing for dlerror. */
any_function symbol_in(void *handle, const char *name);
/* In the library whose file name starts with `library`, if that is loaded, in whatever scope. */
any_function symbol_in_loaded(const char *library, const char *name);

#endif
