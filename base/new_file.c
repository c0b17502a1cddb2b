#include "base/new_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static void discard(void *new_file) {
    struct new_file *file = new_file;
    if (file->stream)
        fclose(file->stream);
    if (file->temporary_path)
        unlink(file->temporary_path);
}

struct new_file *new_file_create(struct arena *arena, const char *path, struct error *error) {
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode)) {
        error_set(error, "%s: cannot be written: it is not a regular file", path);
        return NULL;
    }
    char *temporary = arena_printf(arena, "%s.XXXXXX", path);
    const int descriptor = mkostemp(temporary, O_CLOEXEC);
    struct new_file *file = ARENA_NEW(arena, struct new_file);
    if (descriptor >= 0) {
        const mode_t mask = umask(0);
        umask(mask);
        fchmod(descriptor, 0666 & ~mask);
        *file = (struct new_file){fdopen(descriptor, "w"), path, temporary};
        arena_defer(arena, discard, file);
    }
    if (file->stream)
        return file;
    error_set(error, "%s: cannot be written: %s", path, strerror(errno));
    return NULL;
}

bool new_file_commit(struct new_file *file, struct error *error) {
    const bool written = fflush(file->stream) == 0 && !ferror(file->stream);
    const bool closed = fclose(file->stream) == 0;
    file->stream = NULL;
    if (!written || !closed || rename(file->temporary_path, file->path) != 0)
        return FAIL(error, "%s: cannot be written: %s", file->path, strerror(errno));
    file->temporary_path = NULL;
    return true;
}
