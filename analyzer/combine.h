/* One run from several explanations of it, each made from some of its witnesses at another time or on another node. */
#ifndef GPUCRASH_ANALYZER_COMBINE_H
#define GPUCRASH_ANALYZER_COMBINE_H

#include "model/run.h"

struct runs VEC(struct run);

/* `parts` holds at least one run, and is used up. One whose inputs another has read too adds only its tags and its
 * time. An address that has no array yet is looked up in `allocations`. */
struct run combine_runs(struct arena *arena, const struct runs *parts, const struct allocation_table *allocations);

/* Whether allocations might add to the incident. They are not worth loading otherwise. */
bool combine_could_name_array(const struct incident *incident);

#endif
