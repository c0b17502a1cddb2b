/* Parallel launchers (mpirun, srun, flux, torchrun): whether one started this process, and how to start one. */
#ifndef GPUCRASH_CAPTURE_LAUNCHER_H
#define GPUCRASH_CAPTURE_LAUNCHER_H

#include "base/optional.h"
#include "base/vec.h"

/* Not known unless this process is one rank of a job. A batch script or an interactive step is none. */
struct opt_i64 launcher_rank(void);
/* A name that the ranks of this job share, fit for a folder. */
NEVER_NULL const char *launcher_job(struct arena *arena);

/* Whether the program is Open MPI's launcher, which hands only the variables it is told of to other nodes. */
bool launcher_is_open_mpi(struct arena *arena, const char *program);

#endif
