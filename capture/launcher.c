#include "capture/launcher.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/real_path.h"
#include "base/text.h"
#include "capture/machine.h"

struct opt_i64 launcher_rank(void) {
    static const struct {
        const char *rank, *size;
        bool needs_size; /* its rank is 0 outside a parallel step too */
    } launchers[] = {
        {"OMPI_COMM_WORLD_RANK"},
        {"PMIX_RANK", "SLURM_STEP_NUM_TASKS"},
        {"PMI_RANK", "SLURM_STEP_NUM_TASKS"},
        {"PALS_RANKID"},
        {"MV2_COMM_WORLD_RANK"},
        {"FLUX_TASK_RANK", "FLUX_JOB_SIZE", true},
        {"RANK", "WORLD_SIZE", true},
        {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS", true},
    };
    for (size_t i = 0; i < COUNT_OF(launchers); i++) {
        const char *rank_text = getenv(launchers[i].rank);
        const char *size_text = launchers[i].size ? getenv(launchers[i].size) : NULL;
        uint64_t rank, size;
        if (!rank_text || !text_to_u64(rank_text, &rank) || rank > INT32_MAX)
            continue;
        if (rank > 0 || (size_text && text_to_u64(size_text, &size) ? size > 1 : !launchers[i].needs_size))
            return known_i64((int64_t)rank);
    }
    return (struct opt_i64){0};
}

static const char *job_of_environment(struct arena *arena) {
    static const char *const variables[] = {"PMIX_NAMESPACE", "OMPI_MCA_ess_base_jobid", "FLUX_JOB_ID", "PALS_APID"};
    for (size_t i = 0; i < COUNT_OF(variables); i++)
        if (getenv(variables[i]))
            return getenv(variables[i]);
    const char *job = getenv("SLURM_JOB_ID"), *step = getenv("SLURM_STEP_ID");
    return job && step ? arena_printf(arena, "%s.%s", job, step) : NULL;
}

const char *launcher_job(struct arena *arena) {
    const char *job = job_of_environment(arena);
    /* Failing that, the ranks of one node have one parent. */
    char *name =
        job ? arena_printf(arena, "%.100s", job) : arena_printf(arena, "%s-%d", machine_name(arena), getppid());
    for (char *at = name; *at; at++)
        if (!isalnum((unsigned char)*at) && *at != '.')
            *at = '-';
    return name;
}

/* Up to version 4 mpirun is a link to orterun. From 5 on it is a program of its own, beside ompi_info. */
bool launcher_is_open_mpi(struct arena *arena, const char *program) {
    const char *path = find_program(arena, program);
    const char *resolved = path ? path_resolve(arena, path) : NULL;
    if (!resolved)
        return false;
    const char *name = path_base_name(resolved);
    const char *sibling = arena_printf(arena, "%.*sompi_info", (int)(name - resolved), resolved);
    return text_equal(name, "orterun") || text_equal(name, "mpirun.openmpi") ||
           (text_equal(name, "mpirun") && access(sibling, X_OK) == 0);
}
