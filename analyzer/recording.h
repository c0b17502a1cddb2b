/* What `gpucrash run` left behind: its folder, and the recorder's journals. */
#ifndef GPUCRASH_ANALYZER_RECORDING_H
#define GPUCRASH_ANALYZER_RECORDING_H

#include "analyzer/evidence.h"

/* Whether `path` is a folder that `run` wrote, whose files are the witnesses of one run. */
bool recording_is_folder(const char *path);
/* Appends that folder's witnesses to `paths`, and gives the run the name, tags and time that it still lacks. */
bool recording_open_folder(struct evidence *evidence, const char *path, struct strings *paths, struct error *error);
/* Adds a journal's allocations to the run, and keeps its launches. */
bool recording_read_journal(struct evidence *evidence, struct input *input, struct error *error);
/* Fills in what `origin` lacks of the host, pid and rank of the process that `input` came from, as far as its folder
 * and the journals that were read tell them. */
void recording_identify(const struct evidence *evidence, const struct input *input, struct origin *origin);
/* Whether the witnesses come from `gpucrash run` with `--capture dump`. */
bool recording_wanted_dumps(const struct evidence *evidence);
/* Adds what the journals know to the run's incidents, once the witnesses are merged. */
void recording_annotate(struct evidence *evidence);

/* Unlike a refused call, a leak or a broken card, it has a launch and a line to be found. */
bool incident_happened_in_a_kernel(const struct incident *incident);

#endif
