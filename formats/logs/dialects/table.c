#include "formats/logs/dialects/table.h"

#define POINT_AT_DIALECT(name) &name##_dialect,
const struct dialect *const log_dialects[] = {LOG_DIALECTS(POINT_AT_DIALECT) NULL};

_Static_assert(COUNT_OF(log_dialects) <= LOG_MAX_DIALECTS + 1, "a stream has a bit for each dialect");
