#include "base/listing.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>

struct strings folder_listing(struct arena *arena, const char *folder) {
    struct strings names = {0};
    struct dirent **entries = NULL;
    const int count = scandir(folder, &entries, NULL, versionsort);
    for (int i = 0; i < count; i++) {
        if (strcmp(entries[i]->d_name, ".") != 0 && strcmp(entries[i]->d_name, "..") != 0)
            VEC_PUSH(arena, &names, arena_strdup(arena, entries[i]->d_name));
        free(entries[i]);
    }
    free(entries);
    return names;
}
