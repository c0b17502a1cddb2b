#include "capture/recorder/launches.h"

#include <stdatomic.h>
#include <string.h>

#include "capture/recorder/index.h"
#include "capture/recorder/journal_file.h"
#include "capture/recorder/ranges.h"
#include "capture/recorder/stacks.h"

static struct index texts;      /* of kernels' names in the journal, by handle */
static struct index registered; /* names in the program's memory, by handle; these outlive a fork */

static uint32_t name_of(const struct new_launch *launch) {
    if (launch->name)
        return journal_text(launch->name);
    uint32_t text = (uint32_t)index_get(&texts, launch->kernel);
    if (text)
        return text;
    text = journal_text((const char *)(uintptr_t)index_get(&registered, launch->kernel));
    if (text)
        index_put(&texts, launch->kernel, 1, text);
    return text;
}

void launch_made(const struct new_launch *launch) {
    if (!journal_lock())
        return;
    const uint32_t stack = stack_here(launch->kernel, STACK_IF_CHEAP), kernel = name_of(launch);
    struct journal_header *header = journal_header();
    struct journal_launch *ring = (struct journal_launch *)((char *)header + header->ring_offset);
    struct journal_launch *entry = &ring[header->launches++ % JOURNAL_LAUNCHES];
    entry->order = 0;
    atomic_signal_fence(memory_order_seq_cst);
    entry->kernel = kernel;
    entry->stack = stack;
    entry->source = launch->source;
    entry->flags = launch->flags;
    memcpy(entry->grid, launch->grid, sizeof entry->grid);
    memcpy(entry->block, launch->block, sizeof entry->block);
    copy_name(entry->label, sizeof entry->label, range_kernel());
    copy_name(entry->range, sizeof entry->range, range_current());
    journal_commit(&entry->order);
    recorder_unlock();
}

void kernel_failed(enum journal_source source, uint32_t result) {
    if (!journal_lock())
        return;
    const uint32_t stack = journal_header()->failure ? 0 : stack_here(result, STACK_ALWAYS);
    struct journal_header *header = journal_header();
    if (!header->failure) {
        header->failure_source = source;
        header->failure_stack = stack;
        atomic_signal_fence(memory_order_release);
        header->failure = result;
    }
    recorder_unlock();
}

void kernel_named(uint64_t kernel, const char *name) {
    if (!journal_lock())
        return;
    index_put(&texts, kernel, 1, journal_text(name));
    recorder_unlock();
}

void kernel_aliased(uint64_t kernel, uint64_t known) {
    if (!recorder_lock())
        return;
    index_put(&texts, kernel, 1, index_get(&texts, known));
    recorder_unlock();
}

void kernel_registered(uint64_t kernel, const char *name) {
    if (!recorder_lock())
        return;
    struct index_entry *earlier = index_find(&texts, kernel, 1);
    if (earlier)
        index_remove(&texts, earlier);
    index_put(&registered, kernel, 1, (uintptr_t)name);
    recorder_unlock();
}

static void forget(void) {
    texts = (struct index){0};
}

__attribute__((constructor)) static void prepare(void) {
    journal_on_fork(forget);
}
