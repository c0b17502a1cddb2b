#include "base/when.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/text.h"

/* The years 1 to 9999, less a margin for zones. */
static const int64_t earliest = -62135596800 + 2 * SECONDS_PER_DAY, latest = 253402300799 - 2 * SECONDS_PER_DAY;

enum { MAX_LENGTH = 63, MAX_AMOUNT = 100000000 };

int64_t when_clamp(int64_t time) {
    return time < earliest ? earliest : time > latest ? latest : time;
}

static struct tm local_fields(int64_t time) {
    const time_t clamped = when_clamp(time);
    struct tm fields = {0};
    localtime_r(&clamped, &fields);
    return fields;
}

/* Counts local days from the epoch. */
static int64_t day_number(int64_t time) {
    const int64_t local = when_clamp(time) + local_fields(time).tm_gmtoff;
    return local / SECONDS_PER_DAY - (local % SECONDS_PER_DAY < 0);
}

/* A search, because mktime picks either where a clock change skips or repeats midnight. */
static int64_t start_of_day_number(int64_t day) {
    int64_t before = (day - 1) * SECONDS_PER_DAY, inside = (day + 1) * SECONDS_PER_DAY;
    while (inside - before > 1) {
        const int64_t middle = before + (inside - before) / 2;
        *(day_number(middle) < day ? &before : &inside) = middle;
    }
    return inside;
}

int64_t when_day_start(int64_t time, int days) {
    tzset();
    return start_of_day_number(day_number(time) + days);
}

struct unit {
    const char *spellings; /* between spaces */
    int seconds, days, months;
};

static const struct unit units[] = {
    {" s sec secs second seconds ", .seconds = 1},
    {" m min mins minute minutes ", .seconds = 60},
    {" h hr hrs hour hours ", .seconds = SECONDS_PER_HOUR},
    {" d day days ", .days = 1},
    {" w week weeks ", .days = 7},
    {" mo month months ", .months = 1},
    {" y year years ", .months = 12},
};

/* Days and months are the calendar's: they keep the time of day across a clock change. */
static int64_t go_back(int64_t now, const struct unit *unit, int amount) {
    if (unit->seconds || !amount)
        return now - (int64_t)amount * unit->seconds;
    struct tm fields = local_fields(now);
    const int day = fields.tm_mday;
    fields.tm_mon -= amount * unit->months;
    fields.tm_mday -= amount * unit->days;
    fields.tm_isdst = -1;
    const int64_t time = mktime(&fields);
    if (!unit->months || fields.tm_mday == day)
        return time;
    /* That month is shorter, and mktime ran over into the next. */
    fields.tm_mday = 0;
    fields.tm_isdst = -1;
    return mktime(&fields);
}

static bool parse_relative(const char *text, int64_t now, int64_t *time_out) {
    char *rest;
    if (!isdigit((unsigned char)*text))
        return false;
    const unsigned long amount = strtoul(text, &rest, 10);
    rest += strspn(rest, " ");
    const size_t length = strcspn(rest, " ");
    const char *tail = rest + length + strspn(rest + length, " ");
    if (amount > MAX_AMOUNT || (*tail && strcmp(tail, "ago") != 0))
        return false;
    char word[MAX_LENGTH + 3];
    snprintf(word, sizeof word, " %.*s ", (int)length, rest);
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        if (strstr(units[i].spellings, word)) {
            *time_out = go_back(now, &units[i], (int)amount);
            return true;
        }
    }
    return false;
}

static bool parse_whole_stamp(const char *stamp, int64_t *time_out) {
    const size_t length = strlen(stamp);
    return length && timestamp_parse(stamp, length, time_out) == length;
}

static bool parse_absolute(const char *text, int64_t *time_out) {
    enum { DATE_LENGTH = 10, MINUTE_LENGTH = 16 };
    char stamp[MAX_LENGTH + 16];
    const size_t length = strlen(text);
    if (length == DATE_LENGTH) {
        snprintf(stamp, sizeof stamp, "%sT00:00:00Z", text);
        if (!parse_whole_stamp(stamp, time_out))
            return false;
        *time_out = start_of_day_number(*time_out / SECONDS_PER_DAY);
        return true;
    }
    if (length < MINUTE_LENGTH || text[MINUTE_LENGTH] == ':')
        return parse_whole_stamp(text, time_out);
    snprintf(stamp, sizeof stamp, "%.*s:00%s", MINUTE_LENGTH, text, text + MINUTE_LENGTH);
    return parse_whole_stamp(stamp, time_out);
}

static bool parse_words(const char *text, int64_t now, int64_t *time_out) {
    static const char *const days[] = {"yesterday", "today", "tomorrow"};
    uint64_t seconds;
    for (int i = 0; i < (int)COUNT_OF(days); i++) {
        if (text_equal(text, days[i])) {
            *time_out = when_day_start(now, i - 1);
            return true;
        }
    }
    if (text_equal(text, "now"))
        *time_out = now;
    else if (*text == '@' && text_to_u64(text + 1, &seconds) && seconds <= (uint64_t)latest)
        *time_out = (int64_t)seconds;
    else
        return false;
    return true;
}

bool when_parse(const char *text, int64_t now, int64_t *time_out, struct error *error) {
    const char *start = text + strspn(text, " ");
    size_t length = strlen(start);
    while (length && start[length - 1] == ' ')
        length--;
    char lower[MAX_LENGTH + 1] = "";
    for (size_t i = 0; length <= MAX_LENGTH && i < length; i++)
        lower[i] = (char)tolower((unsigned char)start[i]);
    tzset();
    int64_t time;
    if (!parse_words(lower, now, &time) && !parse_relative(lower, now, &time) && !parse_absolute(lower, &time))
        return FAIL(error,
                    "`%.100s` is not a time; write yesterday, 3d, \"2 weeks ago\", 2026-03-18 or 2026-03-18T09:41:00Z",
                    text);
    if (time != when_clamp(time))
        return FAIL(error, "`%.100s` lies outside the years 1 to 9999", text);
    *time_out = time;
    return true;
}

struct timestamp_text when_format_minute(int64_t time) {
    struct timestamp_text result;
    const struct tm fields = local_fields(time);
    snprintf(result.text, sizeof result.text, "%04d", fields.tm_year + 1900);
    strftime(result.text + 4, sizeof result.text - 4, "-%m-%d %H:%M", &fields);
    return result;
}

struct timestamp_text when_format_day(int64_t time) {
    struct timestamp_text result = when_format_minute(time);
    result.text[strcspn(result.text, " ")] = '\0';
    return result;
}

struct timestamp_text when_format_age(int64_t time, int64_t now) {
    enum { DAYS_COUNTED = 60 };
    const int64_t age = now - when_clamp(time), days = day_number(now) - day_number(time);
    struct timestamp_text result = {"just now"};
    if (age < -60 || days > DAYS_COUNTED)
        return when_format_day(time);
    if (days > 1)
        snprintf(result.text, sizeof result.text, "%d days ago", (int)days);
    else if (age >= SECONDS_PER_HOUR && days == 1)
        return (struct timestamp_text){"yesterday"};
    else if (age >= SECONDS_PER_HOUR)
        snprintf(result.text, sizeof result.text, "%d h ago", (int)(age / SECONDS_PER_HOUR));
    else if (age >= 60)
        snprintf(result.text, sizeof result.text, "%d min ago", (int)(age / 60));
    return result;
}

int64_t when_now_micros(void) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (int64_t)now.tv_sec * MICROS_PER_SECOND + now.tv_nsec / 1000;
}

int64_t when_now(void) {
    return when_now_micros() / MICROS_PER_SECOND;
}
