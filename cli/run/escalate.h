/* --escalate: after a GPU failure, reruns with a dump and then under the sanitizer, until the line is known. */
#ifndef GPUCRASH_CLI_RUN_ESCALATE_H
#define GPUCRASH_CLI_RUN_ESCALATE_H

#include <sys/types.h>

#include "cli/run/attempt.h"

/* Where standard input stands, or -1 if it cannot be read again. Take it before the first attempt. */
off_t escalate_mark_input(void);
/* Makes the reruns in subfolders of `first`, whose manifest then names the one that tells most. */
void escalate(const struct request *request, struct attempt *first, off_t input_mark);

#endif
