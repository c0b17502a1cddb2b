#include "analyzer/address/suspect.h"

/* For drivers that do not record a block's share: more than any GPU has. */
enum { LARGEST_SHARED_SIZE = 256 << 10 };

bool inquiry_init(struct inquiry *inquiry, struct arena *arena, const struct fault *fault,
                  const struct allocation_table *allocations, int64_t pid) {
    *inquiry = (struct inquiry){arena, fault, {arena, fault->code, fault->device->architecture}};
    if (!fault->code || !fault->pc.known || !program_fetch(&inquiry->program, fault->pc.value, &inquiry->access) ||
        inquiry->access.class != SASS_ACCESS)
        return false;
    const struct dump_grid *grid = fault->warps.count ? fault->warps.items[0].grid : NULL;
    inquiry->territory =
        territory_of(arena, fault->dump, dump_context_of(fault->device, grid), fault->pc.value, allocations, pid);
    return true;
}

bool inquiry_is_exhausted(const struct inquiry *inquiry) {
    return inquiry->work + inquiry->territory.work / 16 > INQUIRY_MAX_WORK;
}

static struct replay *replay_for(struct inquiry *inquiry, const struct thread_state *thread) {
    const struct fault *fault = inquiry->fault;
    struct trace_stop stop;
    memset(&stop, 0, sizeof stop);
    stop.pc = thread->lane.pc;
    stop.before_focus = !fault->exception && stop.pc == fault->pc.value;
    thread_returns(thread, stop.returns, TRACE_MAX_CALLERS);
    size_t *number = map_insert(inquiry->arena, &inquiry->replay_at, &stop, sizeof stop);
    if (!*number && inquiry->replays.count < INQUIRY_MAX_TRACES) {
        const struct trace *trace = trace_to_stop(&inquiry->program, fault->pc.value, &stop);
        VEC_PUSH(inquiry->arena, &inquiry->replays, trace ? replay_create(trace) : NULL);
        *number = inquiry->replays.count;
    }
    return *number ? inquiry->replays.items[*number - 1] : NULL;
}

static void blame(struct suspect *suspect, enum blame level, const char *reason) {
    suspect->blame = level;
    suspect->reason = reason;
}

static void judge_shared(const struct inquiry *inquiry, struct suspect *suspect, uint64_t address) {
    const struct dump_warp *warp = suspect->thread.warp;
    const uint64_t size = warp->shared_size.known ? warp->shared_size.value : LARGEST_SHARED_SIZE;
    if (address % THREAD_WINDOW_SIZE + inquiry->access.access.size > size)
        blame(suspect, BLAME_PROVEN, "its address is outside the block's shared memory");
    else if (address >= THREAD_WINDOW_SIZE) /* the rest names a block of the cluster */
        blame(suspect, BLAME_WEAK, "its address is outside the block's shared memory");
}

static void judge_local(struct suspect *suspect, uint64_t address) {
    const struct thread_state *thread = &suspect->thread;
    const struct dump_memory stack = dump_child_memory(thread->dump, thread->lane.at, DUMP_LOCAL_MEMORY);
    const struct sass_word top = thread_register(thread, SASS_STACK_POINTER);
    if (address >= THREAD_WINDOW_SIZE || address < stack.address)
        blame(suspect, BLAME_PROVEN, "its address is outside its stack");
    else if (top.known && address < top.value)
        blame(suspect, stack.address ? BLAME_WEAK : BLAME_LIKELY, "its address is outside its stack");
}

/* With only the low word left, an address is bad if no high word would put it among the pointer's pages. */
static void judge_low_word(const struct territory *territory, struct suspect *suspect) {
    const uint64_t pointer = suspect->pointer.address.value;
    const struct extent *pages =
        extents_meet(territory->has_map ? &territory->mapped : &territory->labelled, pointer, pointer);
    if (pages && (uint32_t)(suspect->address.low.value - pages->first) > pages->last - pages->first)
        blame(suspect, BLAME_LIKELY, "what is left of its address lies outside the array");
}

static void judge_range(struct territory *territory, struct suspect *suspect, uint64_t first, uint64_t last) {
    const struct opt_u64 pointer = suspect->pointer.address;
    const bool is_labelled = extents_meet(&territory->labelled, first, last);
    if (extents_meet(&territory->mapped, first, last))
        return;
    if (last < TERRITORY_NULL_SIZE)
        blame(suspect, BLAME_PROVEN, "its address is null");
    else if (territory->has_map) /* which leaves out the host memory that a kernel can reach */
        blame(suspect, is_labelled ? BLAME_WEAK : BLAME_PROVEN, "its address is not mapped");
    else if (is_labelled)
        return;
    else if (territory_standing(territory, first) == STANDING_WILD &&
             territory_standing(territory, last) == STANDING_WILD)
        blame(suspect, BLAME_LIKELY, "its address is far from all of the program's memory");
    else if (pointer.known && (extents_meet(&territory->labelled, pointer.value, pointer.value) ||
                               territory_allocation(territory, pointer.value)))
        blame(suspect, BLAME_LIKELY, "its address is in no labelled allocation");
    else if (territory->labelled.count)
        blame(suspect, BLAME_WEAK, "its address is in no labelled allocation");
    else if (first == last)
        blame(suspect, BLAME_NONE, NULL);
}

/* compute-sanitizer stops at an overrun that would not have faulted. */
static void judge_by_bounds(const struct inquiry *inquiry, const struct allocation *array, struct suspect *suspect,
                            uint64_t address) {
    const uint64_t offset = address - array->base;
    if (array->freed_order || offset >= array->size || array->size - offset < inquiry->access.access.size)
        blame(suspect, BLAME_PROVEN, "its address is outside the array");
}

static void judge_global(struct inquiry *inquiry, struct suspect *suspect) {
    struct territory *territory = &inquiry->territory;
    const struct opt_u64 address = whole_address(suspect->address), pointer = suspect->pointer.address;
    const uint64_t high = (uint64_t)suspect->address.high.value << 32;
    const struct allocation *array =
        !inquiry->fault->exception && pointer.known ? territory_allocation(territory, pointer.value) : NULL;
    if (address.known && array)
        judge_by_bounds(inquiry, array, suspect, address.value);
    else if (address.known)
        judge_range(territory, suspect, address.value, address.value);
    else if (suspect->address.high.known)
        judge_range(territory, suspect, high, high | UINT32_MAX);
    else if (suspect->address.low.known && pointer.known)
        judge_low_word(territory, suspect);
    if (suspect->blame >= BLAME_LIKELY || !pointer.known || (address.known && territory->has_map))
        return;
    const enum standing standing = territory_standing(territory, pointer.value);
    if (standing == STANDING_NULL || standing == STANDING_HOST)
        blame(suspect, BLAME_LIKELY, "its pointer is not one to device memory");
}

static void judge(struct inquiry *inquiry, struct suspect *suspect) {
    const struct sass_access *access = &inquiry->access.access;
    const struct opt_u64 address = whole_address(suspect->address), pointer = suspect->pointer.address;
    struct place place = {access->space, .address = address.value};
    if (address.known || pointer.known)
        place = thread_resolve(&suspect->thread, access, address.known ? address.value : pointer.value);
    /* An index that is far out may have left the window of its pointer, or have landed in one. */
    if (address.known && pointer.known && access->space == SASS_GENERIC) {
        const struct place intended = thread_resolve(&suspect->thread, access, pointer.value);
        place = (struct place){intended.space, .address = intended.address + (address.value - pointer.value)};
    }
    suspect->space = place.space;
    const bool by_alignment = inquiry->fault->kind == KIND_MISALIGNED_ADDRESS;
    const bool is_misaligned = suspect->address.low.known && access->size && suspect->address.low.value % access->size;
    suspect->blame = address.known || (by_alignment && suspect->address.low.known) ? BLAME_CLEARED : BLAME_LOST;
    if (is_misaligned && (by_alignment || !inquiry->fault->exception))
        blame(suspect, BLAME_PROVEN, "its address is not a multiple of the size");
    else if (by_alignment)
        return;
    else if (place.space == SASS_SHARED && address.known)
        judge_shared(inquiry, suspect, place.address);
    else if (place.space == SASS_LOCAL && address.known)
        judge_local(suspect, place.address);
    else if (place.space == SASS_GLOBAL)
        judge_global(inquiry, suspect);
}

void suspect_examine(struct inquiry *inquiry, struct suspect *suspect) {
    struct replay *replay = replay_for(inquiry, &suspect->thread);
    *suspect = (struct suspect){.thread = suspect->thread, .replay = replay, .space = inquiry->access.access.space};
    if (!replay) {
        /* No way leads from the fault to where it stands. That clears a thread only if it was left behind. */
        const bool is_active = suspect->thread.warp->active_lanes >> suspect->thread.lane.number & 1;
        suspect->presence = is_active ? PRESENCE_POSSIBLE : PRESENCE_SKIPPED;
        return;
    }
    replay->work = WARP_LANES;
    replay_run(replay, &suspect->thread);
    inquiry->work += replay->work;
    suspect->presence = replay->presence;
    /* If the thread cannot have skipped the access, it is the replay that is wrong. */
    const struct trace *trace = replay->trace;
    if (replay->contradicts && !trace->fork_count && !trace->has_blind_bypass && !inquiry->access.guarded)
        suspect->presence = PRESENCE_POSSIBLE;
    if (replay->presence == PRESENCE_SKIPPED)
        return;
    suspect->address = replay_address(replay, trace_focus(replay->trace));
    suspect->pointer = pointer_find(replay, &inquiry->territory);
    judge(inquiry, suspect);
}
