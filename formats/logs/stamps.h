/* The time stamps that loggers put in front of a line. Recognising one is cheap; converting it is left until a report
 * needs the time. */
#ifndef GPUCRASH_FORMATS_LOGS_STAMPS_H
#define GPUCRASH_FORMATS_LOGS_STAMPS_H

#include "base/optional.h"
#include "formats/logs/scan.h"

enum stamp_style {
    STAMP_NONE,
    STAMP_RFC3339,   /* 2025-03-18T09:41:07.12Z */
    STAMP_SYSLOG,    /* Jun 03 04:26:10 */
    STAMP_CTIME,     /* Thu Sep 12 22:05:31 2024 */
    STAMP_MONTH_DAY, /* 11-04 08:15:32 */
    STAMP_CLOCK,     /* 21:34:12, which names no day */
};

struct stamp {
    enum stamp_style style;
    struct span text;
};

/* The stamp at the start of `text`; its style is STAMP_NONE if there is none. */
struct stamp stamp_at(const char *text);
/* A stamp with no zone is local time. One with no year takes the latest that is not after `latest`. */
struct opt_i64 stamp_time(struct stamp stamp, int64_t latest);

#endif
