#include "formats/logs/prefilter.h"

#include <assert.h>
#include <stdbool.h>
#include <string.h>

enum { RUN_LENGTH = PREFILTER_MIN_NEEDLE - PREFILTER_STRIDE + 1, BLOCK_SIZE = 4 * PREFILTER_STRIDE };

/* Reads eight bytes. The multiplier's low zero bits push out all but the first five. */
static inline uint64_t mix_run(const char *at) {
    uint64_t word;
    memcpy(&word, at, sizeof word);
    return word * (UINT64_C(0x9e3779b97f) << (64 - 8 * RUN_LENGTH));
}

static inline size_t hash_run(const char *at) {
    return mix_run(at) >> (64 - PREFILTER_HASH_BITS);
}

/* Three more bits of the hash pick a bit of the table's byte, which turns away most chance hits. */
static inline unsigned mark_of(const char *at) {
    return 1U << (mix_run(at) >> (64 - PREFILTER_HASH_BITS - 3) & 7);
}

static inline unsigned is_marked(const struct prefilter *filter, const char *at) {
    return filter->used[hash_run(at)] & mark_of(at);
}

static size_t bucket_of(size_t hash) {
    return hash >> (PREFILTER_HASH_BITS - PREFILTER_BUCKET_BITS);
}

void prefilter_add(struct prefilter *filter, const char *needle, uint32_t tags) {
    const size_t length = strlen(needle);
    assert(length >= PREFILTER_MIN_NEEDLE && length <= UINT8_MAX);
    assert(filter->entry_count < PREFILTER_MAX_NEEDLES * PREFILTER_STRIDE);
    for (size_t offset = 0; offset < PREFILTER_STRIDE; offset++) {
        char run[sizeof(uint64_t)] = {0};
        memcpy(run, needle + offset, RUN_LENGTH);
        const size_t hash = hash_run(run);
        uint16_t *bucket = &filter->buckets[bucket_of(hash)];
        filter->used[hash] |= (uint8_t)mark_of(run);
        filter->entries[filter->entry_count] =
            (struct prefilter_entry){needle, tags, *bucket, (uint8_t)length, (uint8_t)offset};
        *bucket = ++filter->entry_count;
    }
}

/* The tags, other than the `known` ones, of the needles that have a run at `at`. */
static uint32_t confirm(const struct prefilter *filter, const char *start, const char *at, const char *end,
                        uint32_t known) {
    uint32_t tags = known;
    for (uint16_t next = filter->buckets[bucket_of(hash_run(at))]; next;) {
        const struct prefilter_entry *entry = &filter->entries[next - 1];
        next = entry->next;
        if (!(entry->tags & ~tags) || at - start < entry->offset)
            continue;
        const char *candidate = at - entry->offset;
        if (end - candidate >= entry->length && memcmp(candidate, entry->needle, PREFILTER_MIN_NEEDLE) == 0 &&
            memcmp(candidate, entry->needle, entry->length) == 0)
            tags |= entry->tags;
    }
    return tags & ~known;
}

static inline bool block_is_clear(const struct prefilter *filter, const char *at) {
    const char *second = at + PREFILTER_STRIDE, *third = second + PREFILTER_STRIDE, *fourth = third + PREFILTER_STRIDE;
    if (__builtin_expect(!(filter->used[hash_run(at)] | filter->used[hash_run(second)] | filter->used[hash_run(third)] |
                           filter->used[hash_run(fourth)]),
                         true))
        return true;
    return !(is_marked(filter, at) | is_marked(filter, second) | is_marked(filter, third) | is_marked(filter, fourth));
}

const char *prefilter_find(const struct prefilter *filter, const char *start, const char *end) {
    for (const char *at = start; at < end;) {
        while (end - at > BLOCK_SIZE && block_is_clear(filter, at))
            at += BLOCK_SIZE;
        const char *block_end = end - at > BLOCK_SIZE ? at + BLOCK_SIZE : end;
        for (; at < block_end; at += PREFILTER_STRIDE)
            if (is_marked(filter, at) && confirm(filter, start, at, end, 0))
                return at;
    }
    return NULL;
}

uint32_t prefilter_tags(const struct prefilter *filter, const char *start, const char *end) {
    uint32_t tags = 0;
    for (const char *at = start; at < end; at += PREFILTER_STRIDE)
        if (is_marked(filter, at))
            tags |= confirm(filter, start, at, end, tags);
    return tags;
}
