#include "analyzer/address/guilt.h"

/* Addresses in one of the smallest pages are mapped or unmapped together. */
enum { SMALL_PAGE_SIZE = 4096, OUTLIER_RATIO = 64 };

/* The threads of one warp that may have run the access, by lane. Sets of them have a bit for each index. */
struct lineup {
    struct suspect items[WARP_LANES];
    size_t count;
    bool is_complete; /* the guilty thread is among them */
    bool may_repeat;
};

struct verdict {
    uint32_t guilty;
    bool is_likely;
    const char *how;
};

static uint32_t everyone(const struct lineup *lineup) {
    return (uint32_t)((UINT64_C(1) << lineup->count) - 1);
}

static uint32_t with_blame(const struct lineup *lineup, enum blame blame) {
    uint32_t set = 0;
    for (size_t i = 0; i < lineup->count; i++)
        set |= (uint32_t)(lineup->items[i].blame == blame) << i;
    return set;
}

static uint32_t with_presence(const struct lineup *lineup, enum presence least) {
    uint32_t set = 0;
    for (size_t i = 0; i < lineup->count; i++)
        set |= (uint32_t)(lineup->items[i].presence >= least) << i;
    return set;
}

static bool is_single(uint32_t set) {
    return set && !(set & (set - 1));
}

static const struct suspect *first_of(const struct lineup *lineup, uint32_t set) {
    return &lineup->items[__builtin_ctz(set)];
}

/* Whether no thread of the warp has exited. */
static bool is_whole(const struct dump_warp *warp, const struct dump_lane *lane) {
    const struct triple size = warp->grid ? warp->grid->block_size : (struct triple){0};
    const uint64_t index = lane->thread.x + size.x * (lane->thread.y + (uint64_t)size.y * lane->thread.z);
    const uint64_t left = (uint64_t)size.x * size.y * size.z - (index - index % WARP_LANES);
    return (uint64_t)__builtin_popcount(warp->valid_lanes) == (left < WARP_LANES && size.known ? left : WARP_LANES);
}

static void line_up(struct inquiry *inquiry, const struct dump_warp *warp, uint32_t lanes, struct lineup *lineup) {
    struct dump_lane rows[WARP_LANES];
    const size_t count = dump_lanes(inquiry->fault->dump, warp, rows);
    bool may_split = false;
    lineup->count = 0;
    lineup->may_repeat = false;
    for (uint32_t number = 0; number < WARP_LANES; number++) {
        for (const struct dump_lane *lane = rows; lane < rows + count && (lanes >> number & 1); lane++) {
            if (lane->number != number)
                continue;
            struct suspect *suspect = &lineup->items[lineup->count];
            suspect->thread = thread_state_of(inquiry->fault->dump, &inquiry->program, warp, lane);
            suspect_examine(inquiry, suspect);
            may_split |= !suspect->replay || suspect->replay->trace->may_split;
            lineup->may_repeat |= !suspect->replay || suspect->replay->trace->may_repeat;
            lineup->count += suspect->presence != PRESENCE_SKIPPED;
        }
    }
    /* In a later round of a loop, the guilty thread may look innocent or have skipped the access. */
    lineup->is_complete = count == (size_t)__builtin_popcount(warp->valid_lanes) &&
                          (!lineup->may_repeat || count == 1) &&
                          (!may_split || (count && !(warp->valid_lanes & ~lanes) && is_whole(warp, rows)));
}

/* The threads that are cleared, or that stayed close to their pointer where nothing else can be told. */
static uint32_t looking_good(const struct lineup *lineup) {
    enum { CLOSE = 32 * TERRITORY_PAGE_SIZE };
    uint32_t set = with_blame(lineup, BLAME_CLEARED);
    for (size_t i = 0; i < lineup->count; i++) {
        const struct suspect *suspect = &lineup->items[i];
        const struct opt_u64 address = whole_address(suspect->address), pointer = suspect->pointer.address;
        if (suspect->blame <= BLAME_WEAK && address.known && pointer.known &&
            address_distance(address.value, pointer.value) < CLOSE)
            set |= 1U << i;
    }
    return set;
}

/* A thread that did not run the access may hold any address, so one that merely may have is named only if nobody
 * else can be guilty. */
static struct verdict convict(const struct lineup *lineup, uint32_t bad, bool is_likely, const char *how) {
    const uint32_t present = bad & with_presence(lineup, PRESENCE_LIKELY);
    const bool is_only = is_single(bad) && lineup->is_complete && (looking_good(lineup) | bad) == everyone(lineup);
    if (!present && !is_only)
        return (struct verdict){0};
    const uint32_t guilty = present ? present : bad;
    const struct suspect *first = first_of(lineup, guilty);
    is_likely |= (first->presence != PRESENCE_CERTAIN && !is_only) || first->address.is_likely || lineup->may_repeat;
    return (struct verdict){guilty, is_likely, how};
}

/* Somebody faulted. That is enough if there is only one thread, or if all went to the same page. */
static struct verdict by_elimination(const struct inquiry *inquiry, const struct lineup *lineup) {
    const bool is_mapped =
        inquiry->territory.has_map && lineup->items[0].space == SASS_GLOBAL && lineup->items[0].blame == BLAME_CLEARED;
    if (!lineup->is_complete || (is_mapped && inquiry->fault->exception))
        return (struct verdict){0};
    if (lineup->count == 1)
        return (struct verdict){1, false, "no other thread of its warp ran the access"};
    const uint64_t page = whole_address(lineup->items[0].address).value / SMALL_PAGE_SIZE;
    for (const struct suspect *suspect = lineup->items; suspect < lineup->items + lineup->count; suspect++) {
        const struct opt_u64 address = whole_address(suspect->address);
        if (!address.known || address.value / SMALL_PAGE_SIZE != page || suspect->space != SASS_GLOBAL ||
            (suspect->address.is_likely && suspect->blame <= BLAME_NONE))
            return (struct verdict){0};
    }
    if (lineup->may_repeat || inquiry->fault->kind != KIND_ILLEGAL_ADDRESS || !inquiry->fault->exception)
        return (struct verdict){0};
    return convict(lineup, everyone(lineup), false, "all the threads of its warp went to the same page");
}

/* At least how far the address is from `origin`. */
static struct opt_u64 distance_from(const struct suspect *suspect, uint64_t origin) {
    const struct partial_address address = suspect->address;
    if (whole_address(address).known)
        return known_u64(address_distance(whole_address(address).value, origin));
    if (address.low.known) {
        const uint32_t difference = address.low.value - (uint32_t)origin;
        return known_u64(difference <= INT32_MAX ? difference : (UINT64_C(1) << 32) - difference);
    }
    const uint64_t words = address_distance(address.high.value, origin >> 32);
    return (struct opt_u64){address.high.known, words ? (words - 1) << 32 : 0};
}

/* An address that has as many below it as above. */
static struct opt_u64 median_address(const struct lineup *lineup) {
    for (size_t i = 0; i < lineup->count; i++) {
        size_t below = 0, above = 0;
        const struct opt_u64 address = whole_address(lineup->items[i].address);
        for (size_t k = 0; k < lineup->count; k++) {
            below += whole_address(lineup->items[k].address).value < address.value;
            above += whole_address(lineup->items[k].address).value > address.value;
        }
        if (2 * below <= lineup->count && 2 * above <= lineup->count)
            return lineup->count > 2 ? address : (struct opt_u64){0};
    }
    return (struct opt_u64){0};
}

/* The few threads that went much further from their array than all the others. */
static uint32_t find_outliers(const struct lineup *lineup) {
    const struct opt_u64 median = median_address(lineup);
    uint64_t distances[WARP_LANES];
    for (size_t i = 0; i < lineup->count; i++) {
        const struct opt_u64 pointer = lineup->items[i].pointer.address;
        const struct opt_u64 origin = pointer.known && lineup->items[i].pointer.is_indexed ? pointer : median;
        const struct opt_u64 distance = distance_from(&lineup->items[i], origin.value);
        if (!origin.known || !distance.known || lineup->items[i].space != SASS_GLOBAL)
            return 0;
        distances[i] = distance.value;
    }
    uint32_t outliers = 0;
    for (size_t i = 0; i < lineup->count; i++) {
        uint32_t far = 0;
        bool has_gap = distances[i] > TERRITORY_PAGE_SIZE;
        for (size_t k = 0; k < lineup->count; k++) {
            far |= (uint32_t)(distances[k] >= distances[i]) << k;
            has_gap &= distances[k] >= distances[i] || distances[k] < distances[i] / OUTLIER_RATIO;
        }
        if (has_gap && 2 * (size_t)__builtin_popcount(far) <= lineup->count && (!outliers || !(far & ~outliers)))
            outliers = far;
    }
    return outliers;
}

static struct verdict by_distance(const struct lineup *lineup) {
    return convict(lineup, find_outliers(lineup), true, "its address is far from those of the rest of its warp");
}

static struct verdict by_blame(const struct lineup *lineup, enum blame blame) {
    const uint32_t bad = with_blame(lineup, blame);
    return bad ? convict(lineup, bad, blame != BLAME_PROVEN, first_of(lineup, bad)->reason) : (struct verdict){0};
}

/* Pinned host memory is not in the map, so there every thread looks bad. */
static bool may_be_pinned(const struct inquiry *inquiry, const struct lineup *lineup) {
    const struct opt_u64 pointer = lineup->items[0].pointer.address;
    return inquiry->fault->kind == KIND_ILLEGAL_ADDRESS && with_blame(lineup, BLAME_PROVEN) == everyone(lineup) &&
           pointer.known && territory_standing(&inquiry->territory, pointer.value) == STANDING_NEAR_DEVICE;
}

static struct verdict judge_warp(struct inquiry *inquiry, const struct lineup *lineup) {
    if (!lineup->count)
        return (struct verdict){0};
    if (may_be_pinned(inquiry, lineup) && find_outliers(lineup) &&
        !territory_allocation(&inquiry->territory, lineup->items[0].pointer.address.value))
        return by_distance(lineup);
    const struct verdict deduced = by_elimination(inquiry, lineup);
    if (deduced.guilty)
        return deduced;
    if (with_blame(lineup, BLAME_PROVEN))
        return by_blame(lineup, BLAME_PROVEN);
    if (with_blame(lineup, BLAME_LIKELY))
        return by_blame(lineup, BLAME_LIKELY);
    if (find_outliers(lineup) && !inquiry->territory.has_map && inquiry->fault->kind == KIND_ILLEGAL_ADDRESS)
        return by_distance(lineup);
    const uint32_t clear = with_blame(lineup, BLAME_CLEARED), lost = with_blame(lineup, BLAME_LOST);
    if (clear && with_blame(lineup, BLAME_WEAK) &&
        (inquiry->territory.has_map || !lineup->items[0].pointer.address.known))
        return by_blame(lineup, BLAME_WEAK);
    if (is_single(lost) && (clear | lost) == everyone(lineup) && inquiry->territory.has_map && lineup->is_complete &&
        inquiry->fault->exception)
        return convict(lineup, lost, true, "every other thread of its warp had a good address");
    return (struct verdict){0};
}

static void keep_first(struct inquiry *inquiry, const struct lineup *lineup, struct verdict verdict,
                       struct guilt *guilt) {
    const uint32_t lost = with_blame(lineup, BLAME_LOST);
    const uint32_t bad = with_blame(lineup, BLAME_PROVEN) | with_blame(lineup, BLAME_LIKELY);
    const uint32_t concerned = verdict.guilty ? 1U << __builtin_ctz(verdict.guilty) : everyone(lineup);
    const uint32_t innocent = looking_good(lineup) & with_presence(lineup, PRESENCE_LIKELY) & ~verdict.guilty;
    *guilt = (struct guilt){.is_likely = verdict.is_likely,
                            .how = verdict.how,
                            .first = ARENA_NEW(inquiry->arena, struct suspect),
                            .shares_pointer = true,
                            .suspects = lineup->count};
    *guilt->first = *first_of(lineup, verdict.guilty ? verdict.guilty : bad ? bad : lost ? lost : 1);
    for (size_t i = 0; i < lineup->count; i++) {
        const struct opt_u64 pointer = lineup->items[i].pointer.address;
        if (concerned >> i & 1)
            guilt->shares_pointer &= pointer.known && pointer.value == guilt->first->pointer.address.value;
    }
    if (verdict.guilty && innocent)
        guilt->neighbour = whole_address(first_of(lineup, innocent)->address);
}

/* Threads that wait elsewhere are examined only if the active ones may have parted from them since the access. */
static struct verdict examine_warp(struct inquiry *inquiry, const struct dump_warp *warp, struct lineup *lineup) {
    line_up(inquiry, warp, warp->active_lanes, lineup);
    if (!lineup->is_complete && (warp->valid_lanes & ~warp->active_lanes))
        line_up(inquiry, warp, warp->valid_lanes, lineup);
    return judge_warp(inquiry, lineup);
}

struct guilt guilt_find(struct inquiry *inquiry) {
    struct guilt guilt = {0};
    struct lineup *lineup = ARENA_NEW(inquiry->arena, struct lineup);
    uint64_t threads = 0;
    bool is_partial = false;
    VEC_EACH (warp, &inquiry->fault->warps) {
        if (inquiry_is_exhausted(inquiry)) {
            is_partial = true;
            break;
        }
        const struct verdict verdict = examine_warp(inquiry, warp, lineup);
        if (lineup->count && !threads && (verdict.guilty || !guilt.first))
            keep_first(inquiry, lineup, verdict, &guilt);
        threads += (uint64_t)__builtin_popcount(verdict.guilty);
        is_partial |= !verdict.guilty || !lineup->is_complete || (with_blame(lineup, BLAME_PROVEN) & ~verdict.guilty) ||
                      (with_blame(lineup, BLAME_LOST) & ~verdict.guilty);
    }
    guilt.threads = threads;
    guilt.is_partial = is_partial;
    if (guilt.first)
        suspect_examine(inquiry, guilt.first);
    return guilt;
}
