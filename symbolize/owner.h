/* Whose frame is it: the user's, or a framework's? One table of rules decides, by file first and else by the
 * function's outermost namespace. The user's own rules come before it. */
#ifndef GPUCRASH_SYMBOLIZE_OWNER_H
#define GPUCRASH_SYMBOLIZE_OWNER_H

#include "model/incident.h"

/* Shell patterns, matched against a frame's path, any tail of it, or its function's qualified name. */
struct owner_rules {
    struct strings user, framework;
};

/* OWNER_USER or a framework's name ("Kokkos", "Thrust", "PyTorch", "CUDA", "system", ...); null for a frame that has
 * nothing to go by. It serves device, host and Python frames. */
const char *owner_of(struct arena *arena, const struct owner_rules *rules, const struct frame *frame);
/* Sets the owner of each frame that has none. */
void owners_assign(struct arena *arena, const struct owner_rules *rules, struct frames *frames);

#endif
