/* The recorder as a Kokkos tool: the labels of views, kernels and regions. Kokkos loads only one tool, so the user's
 * own is loaded here and gets every callback: those that the recorder has are passed on, and for the others Kokkos is
 * given the tool's own function. */
#ifndef GPUCRASH_CAPTURE_RECORDER_KOKKOS_H
#define GPUCRASH_CAPTURE_RECORDER_KOKKOS_H

#include <stdbool.h>

/* It calls nothing, like wrappers_watch. */
bool kokkos_is_callback(const char *symbol);
/* dlsym for such a symbol. */
void *kokkos_dlsym(void *handle, const char *symbol);

#endif
