/* The reader's own state: which stream a line belongs to, and the parsers of each. Dialects use dialect.h instead. */
#ifndef GPUCRASH_FORMATS_LOGS_STREAMS_H
#define GPUCRASH_FORMATS_LOGS_STREAMS_H

#include "base/map.h"
#include "formats/logs/dialect.h"

enum { MAX_TEST_NAME = 256, MAX_STAMP_LENGTH = 40 };

/* Has no padding, because it is compared and hashed as bytes. */
struct stream_key {
    int64_t rank, pid; /* -1 if not known */
    uint64_t ctest, host_hash, part_hash;
};

struct log_stream {
    struct stream_key key;
    struct log_parser *parsers[LOG_MAX_DIALECTS];
    uint32_t following; /* a bit for each dialect that wants the next line */
    uint32_t launch;
    char *test; /* MAX_TEST_NAME bytes; null until a test is named */
};

struct ctest_test {
    const char *name;
    bool running;
};

struct log {
    struct arena *arena;
    const struct log_listener *listener;
    int64_t latest_time; /* that a stamp with no year can mean */
    uint64_t position;

    struct VEC(struct log_stream *) streams;
    struct map stream_index;
    struct log_stream *last_stream;
    size_t followers;      /* parsers that are following */
    uint64_t follow_until; /* the position at which they all give up */

    struct VEC(struct ctest_test) ctests;
    struct map ctest_index;
    size_t late_tests;     /* that ended without having started; each costs a pass over all streams */
    uint32_t failed_ctest; /* whose output ctest is printing without a label */

    struct log_scratch *scratch;
    char last_stamp[MAX_STAMP_LENGTH];
    struct opt_i64 last_time;
};

/* The stream of a line with this wrapping. Null if it has none yet and `create` is false. */
struct log_stream *log_stream_of(struct log *log, const struct wrapping *wrapping, bool create);
/* The stream's parser for row `row` of the table. */
struct log_parser *log_stream_parser(struct log *log, struct log_stream *stream, size_t row);
/* Ends every open report, or only those of the parsers that are following. */
void log_end_all(struct log *log, bool only_followers);

#endif
