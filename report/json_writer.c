#include "report/json_writer.h"

#include <inttypes.h>
#include <string.h>

#include "base/text.h"
#include "base/timestamp.h"

static void write_string(FILE *stream, const char *text) {
    const char *end = text + strlen(text), *plain = text;
    putc('"', stream);
    while (text < end) {
        uint32_t character = (unsigned char)*text;
        const size_t size = character < 0x80 ? 1 : utf8_decode(text, (size_t)(end - text), &character);
        const bool is_control = character < 0x20 || (character >= 0x7f && character < 0xa0);
        if (size && !is_control && character != '"' && character != '\\') {
            text += size;
            continue;
        }
        fwrite(plain, 1, (size_t)(text - plain), stream);
        if (!size)
            fputs("\\ufffd", stream);
        else if (character == '\n' || character == '\t')
            fputs(character == '\n' ? "\\n" : "\\t", stream);
        else if (is_control)
            fprintf(stream, "\\u%04" PRIx32, character);
        else
            fprintf(stream, "\\%c", *text);
        plain = text += size ? size : 1;
    }
    fwrite(plain, 1, (size_t)(end - plain), stream);
    putc('"', stream);
}

static void break_line(const struct json_writer *writer) {
    if (!writer->compact)
        fprintf(writer->stream, "\n%*s", (int)writer->depth * 2, "");
}

static void begin_value(struct json_writer *writer, const char *key) {
    if (writer->depth && writer->has_items)
        putc(',', writer->stream);
    if (writer->depth)
        break_line(writer);
    if (key) {
        write_string(writer->stream, key);
        fputs(writer->compact ? ":" : ": ", writer->stream);
    }
    writer->has_items = true;
}

static void open_with(struct json_writer *writer, const char *key, char bracket) {
    begin_value(writer, key);
    putc(bracket, writer->stream);
    writer->depth++;
    writer->has_items = false;
}

static void close_with(struct json_writer *writer, char bracket) {
    writer->depth--;
    if (writer->has_items)
        break_line(writer);
    putc(bracket, writer->stream);
    writer->has_items = true;
    if (!writer->depth && !writer->compact)
        putc('\n', writer->stream);
}

void json_open_object(struct json_writer *writer, const char *key) {
    open_with(writer, key, '{');
}

void json_close_object(struct json_writer *writer) {
    close_with(writer, '}');
}

void json_open_array(struct json_writer *writer, const char *key) {
    open_with(writer, key, '[');
}

void json_close_array(struct json_writer *writer) {
    close_with(writer, ']');
}

void json_put_string(struct json_writer *writer, const char *key, const char *text) {
    if (!text)
        return;
    begin_value(writer, key);
    write_string(writer->stream, text);
}

void json_put_bool(struct json_writer *writer, const char *key, bool value) {
    begin_value(writer, key);
    fputs(value ? "true" : "false", writer->stream);
}

void json_put_int(struct json_writer *writer, const char *key, int64_t value) {
    begin_value(writer, key);
    fprintf(writer->stream, "%" PRId64, value);
}

void json_put_optional(struct json_writer *writer, const char *key, struct opt_i64 number) {
    if (number.known)
        json_put_int(writer, key, number.value);
}

void json_put_count(struct json_writer *writer, const char *key, uint64_t count) {
    if (count)
        json_put_int(writer, key, count > INT64_MAX ? INT64_MAX : (int64_t)count);
}

void json_put_address(struct json_writer *writer, const char *key, struct opt_u64 address) {
    if (!address.known)
        return;
    begin_value(writer, key);
    fprintf(writer->stream, "\"0x%" PRIx64 "\"", address.value);
}

void json_put_time(struct json_writer *writer, const char *key, struct opt_i64 time) {
    if (time.known)
        json_put_string(writer, key, timestamp_format(time.value).text);
}

void json_put_numbers(struct json_writer *writer, const char *key, const uint32_t *numbers, size_t count) {
    begin_value(writer, key);
    putc('[', writer->stream);
    for (size_t i = 0; i < count; i++)
        fprintf(writer->stream, "%s%" PRIu32, !i ? "" : writer->compact ? "," : ", ", numbers[i]);
    putc(']', writer->stream);
}
