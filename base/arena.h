/* An arena owns many allocations and frees them together. One arena serves one run, so nothing that is parsed from
 * an input is freed by itself.
 *
 * No allocation here returns null: running out of memory ends the process with a message and status 2. Readers
 * therefore check a count against the size of their input before they allocate for it. */
#ifndef GPUCRASH_BASE_ARENA_H
#define GPUCRASH_BASE_ARENA_H

#include <stdarg.h>
#include <stddef.h>

#define PRINTF_LIKE(format_index, first_index) __attribute__((format(printf, format_index, first_index)))
#define NEVER_NULL __attribute__((returns_nonnull))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

#if defined(__SANITIZE_ADDRESS__)
#define UNDER_ADDRESS_SANITIZER
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define UNDER_ADDRESS_SANITIZER
#endif
#endif

struct arena;

NEVER_NULL struct arena *arena_create(void);
/* Runs the deferred releases, newest first, then frees the memory. Null is allowed. */
void arena_destroy(struct arena *arena);
/* Has arena_destroy call release(resource): for mappings, descriptors and processes. */
void arena_defer(struct arena *arena, void (*release)(void *), void *resource);

/* Zeroed memory for `count` items, aligned for any type. */
NEVER_NULL void *arena_alloc(struct arena *arena, size_t count, size_t item_size);
#define ARENA_NEW(arena, type) ((type *)arena_alloc((arena), 1, sizeof(type)))
/* Moves an allocation of `old_count` items to a larger one. The new items are not zeroed. */
NEVER_NULL void *arena_grow(struct arena *arena, void *items, size_t old_count, size_t new_count, size_t item_size);

/* Null gives null. */
char *arena_strdup(struct arena *arena, const char *text);
/* Copies exactly `length` bytes and adds a NUL. */
NEVER_NULL char *arena_strndup(struct arena *arena, const char *text, size_t length);
NEVER_NULL PRINTF_LIKE(2, 3) char *arena_printf(struct arena *arena, const char *format, ...);
NEVER_NULL PRINTF_LIKE(2, 0) char *arena_vprintf(struct arena *arena, const char *format, va_list arguments);

/* realloc of count * item_size bytes that ends the process instead of failing. */
NEVER_NULL void *heap_resize(void *items, size_t count, size_t item_size);

#endif
