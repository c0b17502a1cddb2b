/* The frameworks that gpucrash knows. To add one, add a row to owner_table.c. */
#ifndef GPUCRASH_SYMBOLIZE_OWNER_TABLE_H
#define GPUCRASH_SYMBOLIZE_OWNER_TABLE_H

#include <stddef.h>

/* Each list holds shell patterns with a space between them, or is null. */
struct framework {
    const char *owner;
    const char *paths;      /* whole components of a source path; one that ends in a slash takes all below it */
    const char *names;      /* a function's normalised name */
    const char *folders;    /* that count only together with such a name, as in a vendored copy */
    const char *modules;    /* a host library's base name */
    const char *host_names; /* names that count only in a host frame, as a kernel of the user's may have them too */
    /* How to build its programs with line tables; null for the compiler's way. */
    const char *line_advice, *line_command;
    /* How to have it check indices. */
    const char *bounds_advice, *bounds_command;
};

/* The first row that matches wins. */
extern const struct framework frameworks[];
extern const size_t framework_count;

#endif
