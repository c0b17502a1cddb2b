#include "analyzer/logs.h"

bool logs_testify(struct evidence *evidence, struct input *input, struct error *error) {
    (void)evidence;
    return FAIL(error, "%s: logs are not supported", input->path);
}
