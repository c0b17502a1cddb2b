/* What `gpucrash doctor` finds out. It reads files and settings, and runs nothing. */
#ifndef GPUCRASH_CLI_DOCTOR_CHECKS_H
#define GPUCRASH_CLI_DOCTOR_CHECKS_H

#include "base/error.h"
#include "model/incident.h"

enum check_state { CHECK_OK, CHECK_NOTE, CHECK_WARNING };

struct check {
    const char *name; /* released, as JSON has it */
    enum check_state state;
    const char *text;
    struct advice advice; /* its text may be null */
};

struct checks {
    struct arena *arena;
    struct VEC(struct check) all;
};

static inline void checks_add(struct checks *checks, struct check check) {
    VEC_PUSH(checks->arena, &checks->all, check);
}

/* `folder` is where the evidence would go. */
void check_machine(struct checks *checks, const char *folder);
/* Fails if there is no such program, or it cannot be read. */
bool check_program(struct checks *checks, const char *name, struct error *error);

#endif
