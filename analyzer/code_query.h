/* The lookup alone: from FUNCTION+OFFSET, or an address, to frames, in any file that has code. */
#ifndef GPUCRASH_ANALYZER_CODE_QUERY_H
#define GPUCRASH_ANALYZER_CODE_QUERY_H

#include "analyzer/explain.h"

struct code_answer {
    const char *query;
    const char *target; /* "sm_90", for code inside an executable; else null */
    struct frames frames;
};

struct code_answers VEC(struct code_answer);

/* `path` is a cubin, a CUDA dump, an AMD code object, or an executable. A query gets an answer from each function
 * that it fits, and fails the call if there is none. */
bool code_query(struct arena *arena, const struct explain_options *options, const char *path,
                const struct strings *queries, struct code_answers *answers_out, struct error *error);

#endif
