/* A PyTorch memory snapshot, as torch.cuda.memory._dump_snapshot writes it.
 *
 * Tensors have no names, so each is labelled with its metadata, or else with the user's line that allocated it. */
#ifndef GPUCRASH_FORMATS_TORCH_SNAPSHOT_H
#define GPUCRASH_FORMATS_TORCH_SNAPSHOT_H

#include "base/bytes.h"
#include "base/error.h"
#include "model/allocation.h"

enum { TORCH_MAX_TEXT = 4096 };

/* Tells the user's Python frames from the frameworks'. */
struct frame_judge {
    bool (*is_users)(void *context, const struct frame *frame);
    void *context;
};

/* Adds the live tensors, the segments that hold them, and the freed tensors that its history shows. */
bool torch_snapshot_read(struct arena *arena, const char *path, struct bytes file, struct frame_judge judge,
                         struct allocation_table *table, struct error *error);

#endif
