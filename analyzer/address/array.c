#include "analyzer/address/array.h"

#include <elf.h>
#include <inttypes.h>

#include "analyzer/address/kernel_info.h"
#include "analyzer/address/working.h"
#include "base/text.h"
#include "formats/kokkos_header.h"
#include "model/names.h"
#include "symbolize/demangle.h"

static enum certainty certainty_of(bool is_likely) {
    return is_likely ? CERTAINTY_LIKELY : CERTAINTY_EXACT;
}

/* A labelled allocation, or else a `__device__` variable, whose symbol has its address in a dump's image. */
static const struct allocation *allocation_at(struct inquiry *inquiry, uint64_t address) {
    const struct allocation *labelled = territory_allocation(&inquiry->territory, address);
    const struct elf_image *elf = code_object_elf(inquiry->fault->code);
    if (labelled && !labelled->freed_order)
        return labelled;
    VEC_EACH (symbol, &elf->symbols) {
        if (symbol->type != STT_OBJECT || !(symbol->value >> 32) || address - symbol->value >= symbol->size ||
            !text_starts_with(elf->sections.items[symbol->section].name, ".nv.global"))
            continue;
        struct allocation *variable = ARENA_NEW(inquiry->arena, struct allocation);
        *variable =
            (struct allocation){symbol->value, symbol->size, demangle(inquiry->arena, symbol->name), "device variable"};
        return variable;
    }
    return labelled;
}

/* A view's label lies in front of its data. The view is inside any allocation that starts before it. */
static bool find_kokkos_view(const struct inquiry *inquiry, uint64_t pointer, const struct allocation *outer,
                             struct incident *incident) {
    if (pointer % KOKKOS_HEADER_SIZE || (outer && (outer->base == pointer || outer->freed_order)))
        return false;
    const uint64_t header = pointer - KOKKOS_HEADER_SIZE;
    /* The rest is read only if the first word fits, as it is mostly another array's data. */
    if (!kokkos_header_may_start(dump_read_global(inquiry->fault->dump, header, sizeof(uint64_t))))
        return false;
    const char *label = kokkos_header_label(dump_read_global(inquiry->fault->dump, header, KOKKOS_HEADER_SIZE));
    if (!label)
        return false;
    struct allocation view = {.base = pointer};
    if (outer && outer->base == header)
        view = *outer, view.base = pointer, view.size -= KOKKOS_HEADER_SIZE;
    view.label = arena_strdup(inquiry->arena, label);
    view.noun = "Kokkos view";
    incident->allocation = allocation_describe(&view, MATCH_POINTER, incident->address);
    incident->allocation.size.known = view.size != 0;
    if (!view.size && incident->allocation.relation == RELATION_AFTER && incident->kind != KIND_ILLEGAL_ADDRESS)
        incident->allocation.relation = RELATION_UNKNOWN;
    incident_derive(inquiry->arena, incident, "allocation.label",
                    certainty_of(!text_contains(incident->kernel, "Kokkos")),
                    "read from the header in front of the view's data");
    return true;
}

static bool is_device_pointer(const struct inquiry *inquiry, uint64_t pointer) {
    const enum standing standing = territory_standing(&inquiry->territory, pointer);
    return standing == STANDING_OWNED ||
           (!inquiry->territory.has_map && !territory_on_host_stack(&inquiry->territory, pointer) &&
            (standing == STANDING_NEAR_DEVICE || standing == STANDING_POOL));
}

/* Processes of one program often get the same addresses. */
static bool may_be_anothers(const struct territory *territory, const struct allocation *allocation) {
    if (territory->pid || !allocation->pid)
        return false;
    VEC_EACH (other, &territory->allocations->all)
        if (other->pid != allocation->pid && other->pid && allocation->base - other->base < other->size)
            return true;
    return false;
}

static void take_allocation(const struct inquiry *inquiry, const struct allocation *allocation, enum match match,
                            struct incident *incident) {
    incident->allocation = allocation_describe(allocation, match, incident->address);
    if (allocation->is_dated)
        incident_derive(inquiry->arena, incident, "allocation.label", CERTAINTY_LIKELY, "as of the snapshot");
    else if (may_be_anothers(&inquiry->territory, allocation))
        incident_derive(inquiry->arena, incident, "allocation.label", CERTAINTY_LIKELY,
                        "several processes have memory there, and the dump does not say whose it is");
}

static void describe_by_pointer(struct inquiry *inquiry, const struct suspect *suspect, struct incident *incident) {
    const struct pointer *pointer = &suspect->pointer;
    const struct allocation *allocation = allocation_at(inquiry, pointer->address.value);
    bool is_start = pointer->is_original;
    if (find_kokkos_view(inquiry, pointer->address.value, allocation, incident)) {
        is_start = true;
    } else if (allocation && !allocation->is_pool) {
        take_allocation(inquiry, allocation, MATCH_POINTER, incident);
        is_start |= allocation->base == pointer->address.value;
    } else if (pointer->is_original && is_device_pointer(inquiry, pointer->address.value)) {
        incident->allocation = (struct allocation_match){.match = MATCH_POINTER, .base = pointer->address};
        incident->allocation.offset =
            (struct opt_i64){incident->address.known, (int64_t)(incident->address.value - pointer->address.value)};
    } else {
        return;
    }
    const bool is_likely = pointer->is_likely || !is_start;
    struct derivation *derivation = incident_derive(inquiry->arena, incident, "allocation", certainty_of(is_likely),
                                                    "the address was computed from a pointer into it");
    working_steps(suspect->replay, (const uint32_t[]){pointer->low, pointer->high}, 2, &derivation->steps);
    VEC_PUSH(inquiry->arena, &derivation->steps,
             arena_printf(inquiry->arena, "the pointer is 0x%" PRIx64, pointer->address.value));
}

/* A pointer that came through a call or a loop is recognised by its value. */
static struct opt_i64 argument_of(const struct inquiry *inquiry, const struct suspect *suspect) {
    const struct dump_grid *grid = suspect->thread.warp->grid;
    const struct code_function *kernel = grid ? code_function_at(inquiry->fault->code, grid->entry_pc) : NULL;
    struct opt_u64 offset = suspect->pointer.parameter;
    if (!kernel)
        return (struct opt_i64){0};
    for (size_t at = 0; !suspect->pointer.parameter.known && bytes_has(grid->parameters, at, 8); at += 8) {
        if (bytes_u64(grid->parameters, at) != suspect->pointer.address.value)
            continue;
        if (offset.known || !suspect->pointer.address.value)
            return (struct opt_i64){0};
        offset = known_u64(at);
    }
    return offset.known ? kernel_info_argument(inquiry->fault->code, kernel, offset.value) : (struct opt_i64){0};
}

/* Warp passes the launch's bounds first. Numba passes each array as several arguments, so its count means nothing. */
static struct opt_i64 as_users_argument(struct opt_i64 argument, const char *kernel) {
    if (kernel_is_warps(kernel))
        return (struct opt_i64){argument.value > 1, argument.value - 1};
    return kernel_is_numbas(kernel) ? (struct opt_i64){0} : argument;
}

static void find_index(struct inquiry *inquiry, const struct pointer *pointer, struct incident *incident) {
    struct allocation_match *array = &incident->allocation;
    const int64_t size = (int64_t)pointer->element_size;
    const uint64_t into = pointer->address.value - array->base.value;
    const bool fits =
        size && (!array->size.known || size == incident->access.size || array->size.value % (uint64_t)size == 0);
    if (into)
        incident_note(inquiry->arena, incident, "the kernel's pointer points %s into the array",
                      text_of_size(inquiry->arena, into));
    if (!fits || into % (uint64_t)size)
        return;
    array->element_size = known_u64((uint64_t)size);
    if (!array->offset.known)
        return;
    array->index = known_i64(array->offset.value / size - (array->offset.value % size < 0));
    incident_derive(inquiry->arena, incident, "allocation.index",
                    certainty_of(incident_is_likely(incident, "address") || incident_is_likely(incident, "allocation")),
                    "the offset divided by the size that the code scales its index by");
}

/* The product that wrapped around to give the index, if the replay has it. */
static const char *overflowed_product(const struct inquiry *inquiry, const struct suspect *suspect) {
    const struct replay *replay = suspect->replay;
    const struct trace_value *index = &replay->trace->values.items[replay_original(replay, suspect->pointer.index)];
    const struct trace_step *step = &replay->trace->steps.items[index->step];
    const struct sass_word a = replay_word(replay, step->inputs[SASS_A]), b = replay_word(replay, step->inputs[SASS_B]);
    const int64_t product = (int64_t)(int32_t)a.value * (int32_t)b.value;
    if (index->origin != VALUE_RESULT || step->instruction.arithmetic.function != SASS_IMAD || !a.known || !b.known ||
        (int32_t)a.value <= 0 || product <= INT32_MAX)
        return NULL;
    return arena_printf(inquiry->arena, "%" PRIu32 " * %" PRIu32, a.value, b.value);
}

static void note_odd_index(const struct inquiry *inquiry, const struct suspect *suspect, struct incident *incident) {
    enum { SMALL = 1 << 24 };
    const struct allocation_match *array = &incident->allocation;
    const uint64_t into = suspect->pointer.address.value - array->base.value;
    const int64_t index = (int64_t)((uint64_t)array->index.value - into / array->element_size.value);
    const int64_t wrapped = (int64_t)((uint64_t)index - (UINT64_C(1) << 32));
    const char *product = overflowed_product(inquiry, suspect);
    if (product)
        incident_note(inquiry->arena, incident, "the index looks like a 32-bit overflow: %s does not fit in an int",
                      product);
    else if (wrapped < 0 && wrapped > -SMALL)
        incident_note(inquiry->arena, incident,
                      "the index looks like an unsigned underflow: it is %" PRId64 " as an unsigned 32-bit number",
                      wrapped);
    else if (index >= INT32_MIN && index < -SMALL)
        incident_note(inquiry->arena, incident,
                      "the index looks like a 32-bit overflow: %" PRId64 " becomes %" PRId64 " in an int",
                      index + (INT64_C(1) << 32), index);
}

static void set_cause(const struct inquiry *inquiry, struct incident *incident, enum cause cause, bool is_likely,
                      const char *how) {
    incident->cause = cause;
    incident_derive(inquiry->arena, incident, "cause", certainty_of(is_likely), how);
}

/* The pointer, or the address where no pointer is known, is in no allocation. */
static void blame_stray(const struct inquiry *inquiry, uint64_t stray, bool is_pointer, bool is_likely,
                        struct incident *incident) {
    const enum standing standing = territory_standing(&inquiry->territory, stray);
    if (standing == STANDING_NULL)
        set_cause(inquiry, incident, CAUSE_NULL_POINTER, is_likely, "the pointer is 0, or close to it");
    else if (standing == STANDING_HOST)
        set_cause(inquiry, incident, CAUSE_HOST_POINTER, true, "the pointer lies in the host's heap");
    else if (is_pointer && standing != STANDING_OWNED && territory_on_host_stack(&inquiry->territory, stray))
        set_cause(inquiry, incident, CAUSE_HOST_POINTER, true, "the pointer lies on the host's stack");
    else if (is_pointer && (standing == STANDING_WILD || territory_is_deserted(&inquiry->territory, stray)))
        set_cause(inquiry, incident, CAUSE_WILD_POINTER,
                  is_likely || !inquiry->territory.has_map || standing != STANDING_WILD,
                  "the pointer is far from all of the program's memory");
    else if (is_pointer && !is_device_pointer(inquiry, stray))
        incident_note(inquiry->arena, incident,
                      "the pointer itself, 0x%" PRIx64 ", is not to device memory: it was freed, or is the host's",
                      stray);
}

/* The hardware stops only at a bad address. The sanitizer also stops at a race, or at memory that was never set. */
static bool is_known_bad(const struct inquiry *inquiry, const struct guilt *guilt) {
    return inquiry->fault->exception || (guilt->threads && guilt->first->blame >= BLAME_LIKELY);
}

static void find_cause(struct inquiry *inquiry, const struct guilt *guilt, bool by_pointer, struct incident *incident) {
    const struct pointer *pointer = &guilt->first->pointer;
    const struct opt_u64 origin = by_pointer ? pointer->address : incident->address;
    const bool is_likely = by_pointer ? pointer->is_likely : incident_is_likely(incident, "address");
    const struct allocation *owner = origin.known ? allocation_at(inquiry, origin.value) : NULL;
    const bool is_mapped = extents_meet(&inquiry->territory.mapped, origin.value, origin.value);
    const bool is_sanitized = !inquiry->fault->exception;
    if (!origin.known)
        return;
    if (owner && owner->on_host && !is_mapped)
        set_cause(inquiry, incident, CAUSE_HOST_POINTER, is_likely,
                  "the pointer is to memory that is labelled as the host's");
    else if (owner && owner->freed_order && (!is_mapped || is_sanitized))
        set_cause(inquiry, incident, CAUSE_USE_AFTER_FREE,
                  is_likely || !by_pointer || incident_is_likely(incident, "allocation"),
                  "the pointer is to an allocation that was freed");
    else if (!owner && !incident->allocation.match)
        blame_stray(inquiry, origin.value, by_pointer, is_likely || !pointer->is_original, incident);
    if (incident->cause || !by_pointer || incident->allocation.relation == RELATION_INSIDE ||
        incident->allocation.relation == RELATION_FREED || !is_known_bad(inquiry, guilt))
        return;
    /* A pointer that is good, and an access through it that is not. */
    const bool is_good = owner ? is_mapped || !inquiry->territory.has_map : is_mapped;
    /* With no map and no label, that shows in other threads that did well, or in an address where a mapping ends. */
    const bool starts_page =
        incident->allocation.offset.value > 0 && incident->address.value % TERRITORY_PAGE_SIZE == 0;
    if (is_good || (incident->allocation.match && pointer->is_indexed && (guilt->neighbour.known || starts_page)))
        set_cause(inquiry, incident, CAUSE_OUT_OF_BOUNDS,
                  !is_good || incident_is_likely(incident, "allocation") || is_likely,
                  "the pointer is good, and the address that was made from it is not");
}

static void describe_by_address(struct inquiry *inquiry, const struct guilt *guilt, struct incident *incident) {
    const struct allocation *allocation =
        incident->address.known ? allocation_at(inquiry, incident->address.value) : NULL;
    if (allocation && !allocation->is_pool) {
        take_allocation(inquiry, allocation, MATCH_CONTAINS, incident);
        incident_derive(inquiry->arena, incident, "allocation", certainty_of(incident_is_likely(incident, "address")),
                        "it holds the address");
        return;
    }
    allocation = guilt->neighbour.known ? allocation_at(inquiry, guilt->neighbour.value) : NULL;
    if (allocation && allocation->label && !allocation->freed_order)
        incident_note(inquiry->arena, incident, "another thread of the warp went to \"%s\" with the same instruction",
                      allocation->label);
}

static void note_block_memory(const struct inquiry *inquiry, const struct guilt *guilt, struct incident *incident) {
    const struct suspect *suspect = guilt->first;
    const struct sass_word index = replay_word(suspect->replay, suspect->pointer.index);
    const struct opt_u64 size = suspect->thread.warp->shared_size;
    if (guilt->threads && suspect->pointer.index && index.known && suspect->pointer.element_size)
        incident_note(inquiry->arena, incident, "the index was %" PRId32 ", into elements of %s", (int32_t)index.value,
                      text_of_size(inquiry->arena, suspect->pointer.element_size));
    if (suspect->space == SASS_SHARED && size.known)
        incident_note(inquiry->arena, incident, "the block has %" PRIu64 " bytes of shared memory%s", size.value,
                      inquiry->program.architecture >= 80 && size.value >= 1024 ? ", of which CUDA keeps 1024" : "");
}

/* A pointer of unknown history that is bad itself, but lies among the device's memory, may have been moved there. */
static bool may_have_left_array(struct inquiry *inquiry, const struct pointer *pointer) {
    const enum standing standing = territory_standing(&inquiry->territory, pointer->address.value);
    return !pointer->is_original && (standing == STANDING_NEAR_DEVICE || standing == STANDING_POOL) &&
           !territory_is_deserted(&inquiry->territory, pointer->address.value) &&
           !allocation_at(inquiry, pointer->address.value);
}

void array_describe(struct inquiry *inquiry, const struct guilt *guilt, struct incident *incident) {
    const struct suspect *suspect = guilt->first;
    const bool is_misaligned =
        incident->kind == KIND_MISALIGNED_ADDRESS ||
        (!inquiry->fault->exception && incident->access.size && incident->address.value % incident->access.size);
    if (is_misaligned)
        set_cause(inquiry, incident, CAUSE_MISALIGNED, false, "the address is not a multiple of the size");
    if (incident->access.space == SPACE_SHARED || incident->access.space == SPACE_LOCAL) {
        if (!is_misaligned && is_known_bad(inquiry, guilt))
            set_cause(inquiry, incident, CAUSE_OUT_OF_BOUNDS, false, "the address is outside that memory");
        if (!is_misaligned && suspect && suspect->replay)
            note_block_memory(inquiry, guilt, incident);
        return;
    }
    if (!suspect || incident->access.space != SPACE_GLOBAL)
        return;
    const bool has_pointer = guilt->shares_pointer && !may_have_left_array(inquiry, &suspect->pointer);
    if (has_pointer)
        describe_by_pointer(inquiry, suspect, incident);
    else
        describe_by_address(inquiry, guilt, incident);
    if (!is_misaligned)
        find_cause(inquiry, guilt, has_pointer, incident);
    const struct opt_i64 argument =
        has_pointer ? as_users_argument(argument_of(inquiry, suspect), incident->kernel) : (struct opt_i64){0};
    if (incident->allocation.match == MATCH_POINTER) {
        incident->allocation.argument = argument;
        find_index(inquiry, &suspect->pointer, incident);
    } else if (argument.known) {
        incident_note(inquiry->arena, incident, "the pointer came from kernel argument %" PRId64, argument.value);
    }
    if (incident->allocation.index.known && incident->cause == CAUSE_OUT_OF_BOUNDS)
        note_odd_index(inquiry, suspect, incident);
}
