/* One thread of a faulting warp, and what speaks against its address. */
#ifndef GPUCRASH_ANALYZER_ADDRESS_SUSPECT_H
#define GPUCRASH_ANALYZER_ADDRESS_SUSPECT_H

#include "analyzer/address/pointer.h"
#include "analyzer/fault.h"

/* Together these bound the time spent on any dump. */
enum { INQUIRY_MAX_WORK = 20000000, INQUIRY_MAX_TRACES = 256 };

/* What the examination of all the threads of one fault shares. */
struct inquiry {
    struct arena *arena;
    const struct fault *fault;
    struct program program;
    struct sass_instruction access;
    struct territory territory;
    struct map replay_at; /* by struct trace_stop: 1 + an index into `replays` */
    struct VEC(struct replay *) replays;
    uint64_t work;
};

enum blame {
    BLAME_LOST,    /* too little is left of the address */
    BLAME_CLEARED, /* the address is good */
    BLAME_NONE,    /* nothing speaks for it or against it */
    BLAME_WEAK,    /* it is in no labelled allocation, but neither may its array be */
    BLAME_LIKELY,
    BLAME_PROVEN,
};

struct suspect {
    struct thread_state thread;
    struct replay *replay; /* shared, so its facts are those of the last suspect examined. Null if there is no trace */
    enum presence presence;
    struct partial_address address;
    struct pointer pointer;
    enum sass_space space; /* SASS_GENERIC if it is not known */
    enum blame blame;
    const char *reason; /* for the blame: "its address is not mapped" */
};

/* Fails unless the fault is at an instruction that accesses memory. */
bool inquiry_init(struct inquiry *inquiry, struct arena *arena, const struct fault *fault,
                  const struct allocation_table *allocations, int64_t pid);
bool inquiry_is_exhausted(const struct inquiry *inquiry);

/* Replays `suspect->thread` and fills in the rest. */
void suspect_examine(struct inquiry *inquiry, struct suspect *suspect);

#endif
