#include "analyzer/witnesses.h"

void witnesses_merge(struct evidence *evidence) {
    VEC_EACH (testimony, &evidence->testimonies)
        VEC_EACH (incident, &testimony->incidents)
            VEC_PUSH(evidence->arena, &evidence->run->incidents, *incident);
}
