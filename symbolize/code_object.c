#include "symbolize/code_object.h"

struct source_stamp code_object_stamp(const struct code_object *code, const char *file) {
    (void)code, (void)file;
    return (struct source_stamp){0};
}
