#include "analyzer/recording/journals.h"

struct journals *journals_of(struct evidence *evidence) {
    if (!evidence->journals)
        evidence->journals = ARENA_NEW(evidence->arena, struct journals);
    return evidence->journals;
}

const struct recorded_folder *journals_folder_of(const struct journals *journals, const char *path) {
    const size_t *number = map_find(&journals->folder_of_path, path, strlen(path));
    return number ? journals->folders.items[*number - 1] : NULL;
}

void process_fill_origin(const struct recorded_process *process, struct origin *origin) {
    if (!origin->pid.known && process->journal.pid)
        origin->pid = known_i64(process->journal.pid);
    if (!origin->rank.known)
        origin->rank = process->journal.rank;
    if (!origin->host)
        origin->host = process->journal.host;
}
