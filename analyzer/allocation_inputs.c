#include "analyzer/allocation_inputs.h"

#include "base/text.h"
#include "formats/labels.h"
#include "formats/torch_snapshot.h"

static bool is_users_frame(void *context, const struct frame *frame) {
    const struct evidence *evidence = context;
    return text_equal(owner_of(evidence->arena, &evidence->options->owners, frame), OWNER_USER);
}

bool allocation_inputs_read(struct evidence *evidence, struct input *input, struct error *error) {
    struct bytes file;
    if (!input_map(input, &file, error))
        return false;
    if (input->format != FORMAT_TORCH_SNAPSHOT)
        return labels_read(evidence->arena, input->path, file, evidence->run, error);
    return torch_snapshot_read(evidence->arena, input->path, file, (struct frame_judge){is_users_frame, evidence},
                               &evidence->run->allocations, error);
}
