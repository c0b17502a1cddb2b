#include "formats/logs/wrappers.h"

enum { MAX_WRAPPERS = 16, MAX_TAG_LENGTH = 200 };

/* The length of the colour code at `text`, or 0. Pastes spell the escape `^[`, and rsyslog spells it `#033`. */
static size_t colour_code_at(const char *text) {
    const char *code = *text == '\033' ? text + 1 : *text == '^' ? scan(text, "^[") : scan(text, "#033");
    if (!code || *code != '[')
        return 0;
    code += 1 + strspn(code + 1, "0123456789;?");
    return is_letter(*code) ? (size_t)(code + 1 - text) : 0;
}

size_t wrappers_clean(char *line, size_t length) {
    static const char suspects[] = "\033^#\b\a\f";
    size_t from = strcspn(line, suspects), to = from;
    while (from < length) {
        const size_t code = colour_code_at(line + from);
        if (code) {
            from += code;
            continue;
        }
        line[to++] = (unsigned char)line[from] < ' ' ? ' ' : line[from];
        from++;
        const size_t plain = strcspn(line + from, suspects);
        memmove(line + to, line + from, plain);
        from += plain;
        to += plain;
    }
    line[to] = '\0';
    return to;
}

static bool ends_word(const char *text) {
    return text && (!*text || is_blank(*text) || *text == '\r');
}

/* `HOST unit[PID]: ` or `HOST kernel: ` after a syslog stamp. The host may be missing. */
static const char *strip_syslog_source(const char *text, struct wrapping *wrapping) {
    struct span host = {0}, unit;
    const char *rest = scan(text, " %w", &unit);
    if (rest && *rest == ' ') {
        host = unit;
        rest = scan(rest, " %w", &unit);
    }
    uint64_t pid;
    const char *end = scan(rest, "[%d]:", &pid);
    if (end)
        wrapping->pid = as_id(pid);
    else if (!span_is(unit, "kernel") || !(end = scan(rest, ":")))
        return text;
    if (host.start)
        wrapping->host = host;
    return end;
}

/* Kubernetes: `stderr F `, or `P` for part of a line. */
static const char *strip_container_stream(const char *text, struct wrapping *wrapping) {
    const bool is_stderr = strncmp(text, " stderr ", 8) == 0;
    if ((!is_stderr && strncmp(text, " stdout ", 8) != 0) || (text[8] != 'F' && text[8] != 'P') || !ends_word(text + 9))
        return NULL;
    wrapping->is_stderr = is_stderr;
    wrapping->is_partial = text[8] == 'P';
    return text + (text[9] == ' ' ? 10 : 9);
}

static const char *strip_stamp(const char *text, struct wrapping *wrapping) {
    const bool bracketed = *text == '[';
    const struct stamp stamp = stamp_at(text + bracketed);
    const char *end = span_end(stamp.text);
    if (!stamp.style || (bracketed && *end++ != ']'))
        return NULL;
    if (!wrapping->stamp.style || wrapping->stamp.style == STAMP_CLOCK)
        wrapping->stamp = stamp;
    const char *after_stream = strip_container_stream(end, wrapping);
    if (after_stream)
        return after_stream;
    if (*end == ':')
        return end + 1;
    return stamp.style == STAMP_SYSLOG || stamp.style == STAMP_RFC3339 ? strip_syslog_source(end, wrapping) : end;
}

static const char *strip_label(const char *text, struct wrapping *wrapping) {
    uint64_t number;
    const char *end = scan(text, "%d:", &number);
    if (!ends_word(end) || wrapping->labels[1].known)
        return NULL;
    wrapping->labels[wrapping->labels[0].known] = as_id(number);
    return end;
}

static const char *strip_bracket(const char *text, struct wrapping *wrapping) {
    uint64_t number;
    const char *end;
    if ((end = scan(text, "[rank%d]:", &number)) || (end = scan(text, "[%*d,%d]<%*w>:", &number)) ||
        (end = scan(text, "[%*w@%*d,%d]<%*w>:", &number))) {
        wrapping->rank = as_id(number);
    } else if ((end = scan(text, "[default%d]:", &number))) {
        return end; /* torchrun's --tee counts within one node, so it is no rank */
    } else if ((end = scan(text, "[ %d.%*d]", &number))) {
        wrapping->uptime = as_id(number);
    } else if (!(end = scan(text, "[pod/%*w/%*w]"))) {
        end = strip_stamp(text, wrapping);
    }
    return end;
}

/* vLLM and Ray: `(Worker_TP1 pid=4187)`, with perhaps more fields after the pid. */
static const char *strip_worker(const char *text, struct wrapping *wrapping) {
    const struct span tag = {text, strnlen(text, MAX_TAG_LENGTH)};
    const char *close = memchr(tag.start, ')', tag.length);
    uint64_t pid;
    if (!close || !scan(span_find(span_between(text, close), "pid="), "pid=%d", &pid))
        return NULL;
    wrapping->pid = as_id(pid);
    return close + 1;
}

/* vLLM's logger: `ERROR 11-04 08:15:32 [file.py:671]`. */
static const char *strip_log_level(const char *text, struct wrapping *wrapping) {
    const char *after_level = text + strspn(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZ");
    if (after_level == text || *after_level != ' ')
        return NULL;
    const struct stamp stamp = stamp_at(after_level + 1);
    if (stamp.style != STAMP_MONTH_DAY)
        return NULL;
    if (!wrapping->stamp.style)
        wrapping->stamp = stamp;
    const char *end = scan(span_end(stamp.text), " [%*w:%*d]");
    return end ? end : scan(span_end(stamp.text), " %*w:%*d]");
}

/* Test harnesses' `name.0 [stderr]`, and Docker Compose's `name-1  |`. */
static const char *strip_named_stream(const char *text) {
    const char *rest = scan(text, "%*w "), *end;
    if ((end = scan(rest, "[stderr]")) || (end = scan(rest, "[stdout]")))
        return end;
    return rest && *rest == '|' && is_blank(rest[-1]) && is_letter(*text) ? rest + 1 : NULL;
}

static const char *strip_one(const char *text, struct wrapping *wrapping) {
    const char *end;
    if (*text == '>')
        return text + 1;
    if (*text == '[')
        return strip_bracket(text, wrapping);
    if (*text == '(')
        return strip_worker(text, wrapping);
    if (is_digit(*text))
        return (end = strip_label(text, wrapping)) ? end : strip_stamp(text, wrapping);
    if (*text == 'E' && ends_word(text + 1) && (!text[1] || ends_word(text + 2))) {
        wrapping->is_pytest_error = true;
        return text + 1;
    }
    if (!is_letter(*text))
        return NULL;
    if ((end = strip_stamp(text, wrapping)) || (end = strip_log_level(text, wrapping)))
        return end;
    return strip_named_stream(text);
}

const char *wrappers_strip(const char *line, struct wrapping *wrapping) {
    for (int count = 0; count < MAX_WRAPPERS && !wrapping->is_partial; count++) {
        const char *end = strip_one(skip_blanks(line), wrapping);
        if (!end)
            break;
        line = end;
    }
    return line;
}
