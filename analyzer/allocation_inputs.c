#include "analyzer/allocation_inputs.h"

bool allocation_inputs_read(struct evidence *evidence, struct input *input, struct error *error) {
    (void)evidence;
    return FAIL(error, "%s: labels are not supported", input->path);
}
