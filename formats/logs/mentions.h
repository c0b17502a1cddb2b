/* Finds a CUDA or HIP error in a line, and tells a program's complaint from prose or source code that names one.
 * Check macros are countless, so this goes by the words around the error and not by a list of their forms. */
#ifndef GPUCRASH_FORMATS_LOGS_MENTIONS_H
#define GPUCRASH_FORMATS_LOGS_MENTIONS_H

#include "formats/logs/cuda_errors.h"

/* The error that the line complains of, or null. */
const struct cuda_error *mentioned_error(const char *line);
/* The vendor whose API the line names, if it names one. */
enum vendor mentioned_vendor(const char *line);
/* The first word that is a function of CUDA or HIP; absent if there is none. */
struct span mentioned_api(const char *line);
/* The first source file that comes with a line number, in any of the usual spellings. */
bool mentioned_place(const char *line, struct span *file_out, uint32_t *line_out);

#endif
