/* The sentences that describe an incident, shared by the text, Markdown, HTML and SARIF reports. They hold text from
 * inputs as it is: each writer escapes them in its own way. */
#ifndef GPUCRASH_REPORT_WORDING_H
#define GPUCRASH_REPORT_WORDING_H

#include "model/incident.h"

struct fact {
    const char *name; /* "array", "access", "thread", ... */
    const char *text;
};

struct facts VEC(struct fact);

/* "out-of-bounds read in PairForce::operator()". */
const char *wording_headline(struct arena *arena, const struct incident *incident);
/* "read", "write", "atomic access"; "access" if it is not known. */
const char *wording_operation(const struct incident *incident);
/* "src/pair.cpp:10", or as much of it as is known; else the function; null for an unknown site. */
const char *wording_site(struct arena *arena, const struct site *site);
/* A line for each candidate line, and for each group of a hung kernel's threads. */
struct strings wording_candidates(struct arena *arena, const struct incident *incident);
struct strings wording_thread_groups(struct arena *arena, const struct incident *incident);
/* Everything else that is known, apart from the source, the stack, the notes and the advice. */
struct facts wording_facts(struct arena *arena, const struct incident *incident);

#endif
