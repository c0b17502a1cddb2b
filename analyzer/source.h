/* Finds the user's source files on this machine, and the text of the lines that an incident names. */
#ifndef GPUCRASH_ANALYZER_SOURCE_H
#define GPUCRASH_ANALYZER_SOURCE_H

#include "analyzer/evidence.h"
#include "analyzer/source_file.h"

/* Start it as `{.evidence = evidence}`; it remembers the files of one run. */
struct sources {
    const struct evidence *evidence;
    struct map positions; /* a recorded path to 1 + its index in `files` */
    struct VEC(struct source_file *) files;
};

/* Fills in the source text of every site, and turns lines of Warp's generated code into the Python ones. */
void sources_annotate(struct sources *sources, struct incident *incident);

#endif
