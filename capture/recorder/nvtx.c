/* The recorder as an NVTX tool: pushed ranges. NVTX is header-only, so each library that uses it brings tables of its
 * own to be filled in. The layouts and numbers are those of nvtx3/nvtxDetail/nvtxTypes.h. */
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#include "capture/recorder/index.h"
#include "capture/recorder/journal_file.h"
#include "capture/recorder/ranges.h"
#include "capture/recorder/recorder.h"

enum { TABLE_CALLBACKS = 1, MODULE_CORE = 1, MODULE_CORE2 = 5 };
enum { MESSAGE_ASCII = 1, MESSAGE_WIDE, MESSAGE_REGISTERED };
/* What a push or a pop returns when no tool is loaded, and so what the program would see without the recorder. */
enum { DEPTH_NOT_TRACKED = -2 };

struct callbacks_table {
    size_t size;
    int (*get_module_table)(int module, any_function ***slots_out, unsigned *count_out);
};

struct event_attributes {
    uint16_t version, size;
    uint32_t category, color_type, color, payload_type, reserved;
    uint64_t payload;
    int32_t message_type;
    const void *message;
};

struct name {
    char text[128];
};

static struct name narrow(const wchar_t *wide) {
    struct name name = {{0}};
    for (size_t i = 0; wide && wide[i] && i + 1 < sizeof name.text; i++)
        name.text[i] = (char)((uint32_t)wide[i] < 0x80 ? wide[i] : '?');
    return name;
}

/* A domain or a registered string is a copy of its text, which is never freed and made once for each text. */
static const char *handle_of(const char *text) {
    static struct index copies;
    if (!text || !recorder_lock())
        return NULL;
    const uint64_t key = index_hash(text, strlen(text), 0);
    char *copy = (char *)(uintptr_t)index_get(&copies, key);
    if (!copy) {
        copy = strdup(text);
        index_put(&copies, key, 1, (uintptr_t)copy);
    }
    recorder_unlock();
    return copy;
}

static const char *create_wide_domain(const wchar_t *name) {
    return handle_of(narrow(name).text);
}

static const char *register_string(const void *domain, const char *text) {
    (void)domain;
    return handle_of(text);
}

static const char *register_wide_string(const void *domain, const wchar_t *text) {
    return register_string(domain, narrow(text).text);
}

static int push_in_domain(const void *domain, const struct event_attributes *event) {
    const int type = event && event->size >= sizeof *event ? event->message_type : 0;
    if (type == MESSAGE_WIDE)
        range_push(domain, narrow(event->message).text);
    else
        range_push(domain, type == MESSAGE_ASCII || type == MESSAGE_REGISTERED ? event->message : NULL);
    return DEPTH_NOT_TRACKED;
}

static int pop_in_domain(const void *domain) {
    range_pop(domain);
    return DEPTH_NOT_TRACKED;
}

static int push_event(const struct event_attributes *event) {
    return push_in_domain(NULL, event);
}

static int push_text(const char *text) {
    range_push(NULL, text);
    return DEPTH_NOT_TRACKED;
}

static int push_wide_text(const wchar_t *text) {
    return push_text(narrow(text).text);
}

static int pop(void) {
    return pop_in_domain(NULL);
}

static const struct hook {
    int module;
    unsigned slot;
    any_function function;
} hooks[] = {
    {MODULE_CORE, 8, (any_function)push_event},        {MODULE_CORE, 9, (any_function)push_text},
    {MODULE_CORE, 10, (any_function)push_wide_text},   {MODULE_CORE, 11, (any_function)pop},
    {MODULE_CORE2, 4, (any_function)push_in_domain},   {MODULE_CORE2, 5, (any_function)pop_in_domain},
    {MODULE_CORE2, 10, (any_function)register_string}, {MODULE_CORE2, 11, (any_function)register_wide_string},
    {MODULE_CORE2, 12, (any_function)handle_of},       {MODULE_CORE2, 13, (any_function)create_wide_domain},
};

EXPORTED int InitializeInjectionNvtx2(const void *(*get_export_table)(uint32_t id));

int InitializeInjectionNvtx2(const void *(*get_export_table)(uint32_t id)) {
    const struct callbacks_table *callbacks = get_export_table(TABLE_CALLBACKS);
    if (!callbacks || callbacks->size < sizeof *callbacks)
        return 0;
    for (const struct hook *hook = hooks; hook < hooks + LENGTH_OF(hooks); hook++) {
        any_function **slots = NULL;
        unsigned count = 0;
        if (callbacks->get_module_table(hook->module, &slots, &count) && hook->slot < count && slots[hook->slot])
            *slots[hook->slot] = hook->function;
    }
    return 1;
}
