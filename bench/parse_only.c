/* Explains each file as a run of its own and keeps nothing: what `ingest` would cost if storing were free. */
#include "analyzer/explain.h"

int main(int argc, char *argv[]) {
    size_t incidents = 0;
    for (int i = 1; i < argc; i++) {
        struct arena *arena = arena_create();
        const char *path = argv[i];
        struct run run = {0};
        struct error error;
        const bool explained =
            explain(arena, &(struct explain_options){0}, &(struct strings){&path, 1, 1}, &run, &error);
        incidents += run.incidents.count;
        arena_destroy(arena);
        if (!explained) {
            fprintf(stderr, "%s\n", error.message);
            return 2;
        }
    }
    printf("%zu\n", incidents);
    return 0;
}
