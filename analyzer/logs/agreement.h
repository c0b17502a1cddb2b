/* Whether two findings tell of one fault. */
#ifndef GPUCRASH_ANALYZER_LOGS_AGREEMENT_H
#define GPUCRASH_ANALYZER_LOGS_AGREEMENT_H

#include "analyzer/logs/findings.h"

enum agreement {
    DISAGREES,
    /* The witness is of another process, but the fault's own lines named none and may have come from several. */
    AGREES_IN_PART,
    /* Nothing speaks against it, but the witness stands on the side of the fault where its form is seldom printed. */
    AGREES_OUT_OF_TURN,
    AGREES,
    AGREES_IN_DETAIL, /* they share an address, a thread, a line or a process */
};

/* `fault` is of a form that tells at least as much as that of `witness`. */
enum agreement agreement_of(const struct finding *fault, const struct finding *witness);

/* Whether both have an address, and not the same one as far as each is precise. */
bool addresses_differ(const struct incident *one, const struct incident *other);

#endif
