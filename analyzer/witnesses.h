/* One incident from many witnesses. */
#ifndef GPUCRASH_ANALYZER_WITNESSES_H
#define GPUCRASH_ANALYZER_WITNESSES_H

#include "analyzer/evidence.h"

/* Merges the testimonies into the run's incidents, the first fault first. Their order does not matter. */
void witnesses_merge(struct evidence *evidence);

/* Merges finished incidents that were explained from other files of the same run, by the same rules. The signatures
 * may then be out of date. */
void witnesses_join(struct arena *arena, struct incidents *into, const struct incidents *later);

/* Whether all that is known of the incident is a later call's account of a sticky error. */
bool incident_is_lone_echo(const struct incident *incident);

#endif
