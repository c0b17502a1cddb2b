#include "analyzer/recording.h"

bool recording_is_folder(const char *path) {
    (void)path;
    return false;
}

bool recording_open_folder(struct evidence *evidence, const char *path, struct strings *paths, struct error *error) {
    (void)evidence, (void)paths;
    return FAIL(error, "%s: run folders are not supported", path);
}

bool recording_read_journal(struct evidence *evidence, struct input *input, struct error *error) {
    (void)evidence;
    return FAIL(error, "%s: journals are not supported", input->path);
}

void recording_annotate(struct evidence *evidence) {
    (void)evidence;
}
