#include "analyzer/dump.h"

bool dump_testify(struct evidence *evidence, struct input *input, struct error *error) {
    (void)evidence;
    return FAIL(error, "%s: dumps are not supported", input->path);
}
