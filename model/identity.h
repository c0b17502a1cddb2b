/* The two hashes that let databases merge: which run this is, and which bug an incident belongs to. Both are stored,
 * so a change to either needs a new version. */
#ifndef GPUCRASH_MODEL_IDENTITY_H
#define GPUCRASH_MODEL_IDENTITY_H

#include "model/run.h"

#define SIGNATURE_VERSION "v1:"

/* A hash of the run's name if it has one; else of its inputs' content, its tags, and its stated time or failing that
 * its inputs' paths. The order of inputs and tags does not matter. */
const char *run_identity(struct arena *arena, const struct run *run);

/* The version and a hash of the kind and the first that is known of: the user frame's file base name and function; the
 * kernel; the assert's text; the test's name (the incident's, else `test_tag`, which may be null); the code. */
const char *incident_signature(struct arena *arena, const struct incident *incident, const char *test_tag);

#endif
