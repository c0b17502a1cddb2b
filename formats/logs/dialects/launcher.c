/* What srun, mpirun, MPICH and torchrun say of the processes that died. Those that they ended were bystanders. */
#include "formats/logs/dialects/table.h"

static void emit(struct log_parser *parser, const struct log_line *line, struct log_casualty casualty,
                 struct span host) {

    char name[256] = "";
    if (host.length && host.length < sizeof name)
        casualty.process.origin.host = memcpy(name, host.start, host.length);
    casualty.process.ctest = log_process_of(parser, line).ctest;
    log_casualty(parser, casualty);
}

static struct log_casualty of_ranks(uint64_t first, uint64_t last, bool ends_job) {
    return (struct log_casualty){
        .process.origin.rank = as_id(first), .last_rank = as_id(last).value, .ends_job = ends_job};
}

/* `srun: error: HOST: tasks 1,3-5: Aborted` */
static bool read_srun(struct log_parser *parser, const struct log_line *line) {
    struct span host;
    const char *tasks = scan_find(line->text, "srun: error: %w: task", &host);
    if (!tasks || strstr(tasks, "Terminated") || strstr(tasks, "Killed"))
        return tasks;
    uint64_t first, last;
    for (tasks += *tasks == 's'; (tasks = scan(tasks, " %d", &first)); tasks = scan(tasks, ",")) {
        const char *end = scan(tasks, "-%d", &last);
        emit(parser, line, of_ranks(first, end ? last : first, true), host);
        tasks = end ? end : tasks;
    }
    return true;
}

static bool read(struct log_parser *parser, const struct log_line *line) {
    const char *text = line->text, *rest;
    struct log_casualty casualty = {0};
    struct span host = {0};
    uint64_t rank, pid = 0;
    if (scan_find(text, "noticed that process rank %d with PID %d on node %w", &rank, &pid, &host)) {
        casualty = of_ranks(rank, rank, true);
    } else if (scan_find(text, "[%w:%d] *** Process received signal", &host, &pid)) {
        casualty.process.origin.rank = log_process_of(parser, line).origin.rank;
        casualty.last_rank = casualty.process.origin.rank.value;
    } else if ((rest = scan_find(text, "MPICH ERROR [Rank %d]", &rank))) {
        casualty = of_ranks(rank, rank, false);
        if (!scan_find(rest, "[%w] - Abort", &host))
            host = (struct span){0};
    } else if (scan_find(text, "local_rank: %*d (pid: %d) of binary", &pid)) {
        casualty.ends_job = true;
    } else {
        return read_srun(parser, line);
    }
    if (pid)
        casualty.process.origin.pid = as_id(pid);
    emit(parser, line, casualty, host);
    return true;
}

static const char *const needles[] = {
    "srun: error:", "noticed that process rank", "*** Process received signal", "MPICH ERROR [", ") of binary", NULL};
const struct dialect launcher_dialect = {needles, 0, read};
