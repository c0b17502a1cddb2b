/* 128-bit content hashes (XXH3). Run identities and signatures are made of them and are stored, so the function and
 * its spelling must never change. They tell honest inputs apart; they are not cryptographic. */
#ifndef GPUCRASH_BASE_DIGEST_H
#define GPUCRASH_BASE_DIGEST_H

#include "base/arena.h"

/* 32 lower-case hex digits. */
struct digest {
    char hex[33];
};

struct hasher;

/* The hasher lives as long as the arena. */
struct hasher *hasher_create(struct arena *arena);
void hasher_add(struct hasher *hasher, const void *data, size_t size);
/* Adds the text and its NUL, so that neighbouring fields cannot run together. Null counts as "". */
void hasher_add_text(struct hasher *hasher, const char *text);
/* The hash of what was added so far; more may be added. */
struct digest hasher_digest(const struct hasher *hasher);

struct digest digest_of(const void *data, size_t size);

#endif
