/* The times that users type, and the local calendar. "Now" is always passed in, so that tests can choose it. */
#ifndef GPUCRASH_BASE_WHEN_H
#define GPUCRASH_BASE_WHEN_H

#include "base/error.h"
#include "base/timestamp.h"

/* Reads `now`, `today`, `yesterday`, `tomorrow`, `3d`, `2 weeks ago`, `2026-03-18`, `2026-03-18 09:41`, RFC 3339 or
 * `@SECONDS`. A day stands for its start, and a time without a zone is local. */
bool when_parse(const char *text, int64_t now, int64_t *time_out, struct error *error);

/* The nearest time within the years 1 to 9999, in which arithmetic on times is safe. */
int64_t when_clamp(int64_t time);
/* The first second of the local day that lies `days` after the one that holds `time`. */
int64_t when_day_start(int64_t time, int days);

/* `2026-03-18` and `2026-03-18 09:41`, in local time. */
struct timestamp_text when_format_day(int64_t time);
struct timestamp_text when_format_minute(int64_t time);
/* "just now", "5 min ago", "3 days ago"; the date for what is old or lies ahead. */
struct timestamp_text when_format_age(int64_t time, int64_t now);

/* The clock, in seconds and in microseconds since the epoch. */
int64_t when_now(void);
int64_t when_now_micros(void);

enum { MICROS_PER_SECOND = 1000000, SECONDS_PER_HOUR = 3600, SECONDS_PER_DAY = 86400 };

#endif
