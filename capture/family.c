#include "capture/family.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/listing.h"
#include "base/text.h"

struct process {
    struct member member;
    pid_t parent;
    bool is_dead;
};

static FILE *open_file_of(pid_t pid, const char *name) {
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/%s", pid, name);
    return fopen(path, "re");
}

/* `PID (NAME) STATE PARENT ...`, where the name may hold anything. */
static bool read_process(pid_t pid, struct process *process_out) {
    enum { FIELDS_FROM_STATE_TO_START = 19 };
    FILE *file = open_file_of(pid, "stat");
    if (!file)
        return false;
    char line[1024] = "";
    const size_t size = fread(line, 1, sizeof line - 1, file);
    fclose(file);
    const char *name_end = memrchr(line, ')', size);
    const char *start = name_end && strlen(name_end) > 4 ? name_end + 1 : NULL;
    for (int field = 0; start && field < FIELDS_FROM_STATE_TO_START; field++)
        start = strchr(start + 1, ' ');
    if (!start)
        return false;
    *process_out = (struct process){{pid, strtoull(start, NULL, 10)},
                                    (pid_t)strtol(name_end + 3, NULL, 10),
                                    name_end[2] == 'Z' || name_end[2] == 'X'};
    return true;
}

static const struct member *find_member(const struct family *family, pid_t pid) {
    VEC_EACH (member, family)
        if (member->pid == pid)
            return member;
    return NULL;
}

void family_gather(struct arena *arena, struct family *family, pid_t root) {
    const struct strings names = folder_listing(arena, "/proc");
    struct VEC(struct process) processes = {0};
    VEC_EACH (name, &names) {
        uint64_t pid;
        struct process process;
        if (text_to_u64(*name, &pid) && read_process((pid_t)pid, &process))
            VEC_PUSH(arena, &processes, process);
    }
    for (size_t known = SIZE_MAX; known != family->count;) {
        known = family->count;
        VEC_EACH (process, &processes) {
            const struct member *parent = find_member(family, process->parent);
            if (!find_member(family, process->member.pid) &&
                (process->member.pid == root || (parent && member_is_alive(parent))))
                VEC_PUSH(arena, family, process->member);
        }
    }
}

bool member_is_alive(const struct member *member) {
    struct process process;
    return read_process(member->pid, &process) && process.member.start == member->start && !process.is_dead;
}

bool member_has_loaded(const struct member *member, const char *name) {
    FILE *file = open_file_of(member->pid, "maps");
    if (!file)
        return false;
    char *line = NULL;
    size_t capacity = 0;
    bool found = false;
    while (!found && getline(&line, &capacity, file) > 0)
        found = text_contains(line, name);
    free(line);
    fclose(file);
    return found;
}

void member_signal(const struct member *member, int signal_number) {
    if (member_is_alive(member))
        kill(member->pid, signal_number);
}
