#include "analyzer/fault_detail.h"

void fault_detail_access(struct evidence *evidence, const struct fault *fault, struct incident *incident) {
    (void)evidence, (void)fault, (void)incident;
}

void fault_detail_assert(struct evidence *evidence, const struct fault *fault, struct incident *incident) {
    (void)evidence, (void)fault, (void)incident;
}
