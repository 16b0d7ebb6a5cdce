#include "model/address_space.h"

enum { MIN_FOR_RADIX = 128 };

static uint64_t last_address(uint64_t base, uint64_t size) {
    return base + MIN_OF(size - 1, UINT64_MAX - base);
}

/* How many live mappings start at or below the address. */
static size_t count_live_up_to(const address_space *space, uint64_t address) {
    size_t low = 0;
    size_t high = space->live.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (space->live.items[middle]->base <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

mapping *address_space_overlap(const address_space *space, uint64_t base, uint64_t size) {
    if (!space->live.count || space->live.items[0]->base > last_address(base, size))
        return NULL;
    size_t count = space->live.count;
    if (space->live.items[count - 1]->base > base)
        count = count_live_up_to(space, last_address(base, size));
    mapping *nearest = space->live.items[count - 1];
    return last_address(nearest->base, nearest->size) >= base ? nearest : NULL;
}

static bool make_live(address_space *space, mapping *m) {
    size_t at = count_live_up_to(space, m->base);
    if (!array_push(&space->live, m))
        return false;
    memmove((void *)(space->live.items + at + 1), (void *)(space->live.items + at),
            (space->live.count - 1 - at) * sizeof(mapping *));
    space->live.items[at] = m;
    return true;
}

bool address_space_map(address_space *space, mapping *m, uint32_t born) {
    m->born = born;
    m->died = EPOCH_NEVER;
    return array_push(&space->all, m) && make_live(space, m);
}

void address_space_unmap(address_space *space, mapping *m, uint32_t died) {
    size_t after = count_live_up_to(space, m->base);
    m->died = died;
    memmove((void *)(space->live.items + after - 1), (void *)(space->live.items + after),
            (space->live.count - after) * sizeof(mapping *));
    space->live.count--;
}

/* Until it is revived or the space is finished, a lasting mapping is marked by being born never. */
void address_space_add_lasting(address_space *space, mapping *m) {
    m->born = m->died = EPOCH_NEVER;
    space->lasting_count += array_push(&space->all, m);
}

void address_space_revive(address_space *space) {
    for (size_t i = space->all.count; space->lasting_count;) {
        mapping *m = space->all.items[--i];
        if (m->born != EPOCH_NEVER)
            continue;
        m->born = 0;
        space->lasting_count--;
        if (address_space_overlap(space, m->base, m->size))
            m->died = 0; /* Another record has described it since. */
        else
            (void)make_live(space, m);
    }
}

/* A radix sort, over only the bytes in which the bases differ. False when out of memory. */
static bool sort_by_base(mapping **items, size_t count) {
    mapping **spare = (mapping **)memory_alloc(count * sizeof(mapping *));
    if (!spare)
        return false;
    uint64_t differing = 0;
    for (size_t i = 1; i < count; i++)
        differing |= items[i]->base ^ items[0]->base;
    mapping **from = items;
    mapping **to = spare;
    for (unsigned shift = 0; shift < 64; shift += 8) {
        if (!(differing >> shift & 0xFF))
            continue;
        size_t starts[0x101] = {0};
        for (size_t i = 0; i < count; i++)
            starts[(from[i]->base >> shift & 0xFF) + 1]++;
        for (size_t digit = 1; digit < 0x100; digit++)
            starts[digit] += starts[digit - 1];
        for (size_t i = 0; i < count; i++)
            to[starts[from[i]->base >> shift & 0xFF]++] = from[i];
        mapping **sorted = to;
        to = from;
        from = sorted;
    }
    if (from != items)
        memcpy((void *)items, (void *)from, count * sizeof(mapping *));
    free((void *)spare);
    return true;
}

static int compare_mappings(const void *left, const void *right) {
    const mapping *a = *(mapping *const *)left;
    const mapping *b = *(mapping *const *)right;
    if (a->base != b->base)
        return ORDER_OF(a->base, b->base);
    if (a->size != b->size)
        return ORDER_OF(a->size, b->size);
    return a->died != b->died ? ORDER_OF(a->died, b->died) : ORDER_OF(a->born, b->born);
}

static void sort_mappings(mapping **items, size_t count) {
    bool is_by_base = count > MIN_FOR_RADIX && sort_by_base(items, count);
    for (size_t first = 0, end = 1; first < count; first = end++) {
        while (end < count && (!is_by_base || items[end]->base == items[first]->base))
            end++;
        if (end - first > 1)
            qsort((void *)(items + first), end - first, sizeof(mapping *), compare_mappings);
    }
}

void address_space_finish(address_space *space) {
    /* Where nothing was unmapped, the live list is all of them, and in order. */
    if (space->live.count && space->live.count == space->all.count)
        memcpy((void *)space->all.items, (void *)space->live.items, space->live.count * sizeof(mapping *));
    else
        sort_mappings(space->all.items, space->all.count);
    array_free(&space->live);
    if (!space->all.count || !array_reserve(&space->ranges, space->all.count))
        return;
    uint64_t reach = 0;
    for (size_t i = 0; i < space->all.count; i++) {
        mapping *m = space->all.items[i];
        m->born = m->born == EPOCH_NEVER ? 0 : m->born;
        reach = MAX_OF(reach, last_address(m->base, m->size));
        if (i && m->base == space->all.items[i - 1]->base && m->size == space->all.items[i - 1]->size)
            space->ranges.items[space->ranges.count - 1].count++;
        else if (!array_push(&space->ranges, ((mapped_range){m->base, reach, i, 1})))
            return;
    }
}

/* The first of the range's mappings to die after the epoch. */
static mapping *find_in_range(const address_space *space, const mapped_range *range, uint32_t epoch,
                              epoch_span *steady) {
    size_t low = range->first;
    size_t high = range->first + range->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (space->all.items[middle]->died <= epoch)
            low = middle + 1;
        else
            high = middle;
    }
    if (low > range->first)
        epoch_span_cut(steady, space->all.items[low - 1]->died, epoch);
    return low < range->first + range->count ? space->all.items[low] : NULL;
}

mapping *address_space_find(const address_space *space, uint64_t address, uint32_t epoch, epoch_span *steady) {
    size_t low = 0;
    size_t high = space->ranges.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (space->ranges.items[middle].base <= address)
            low = middle + 1;
        else
            high = middle;
    }
    /* A rundown claims to have been there from the start, so the next to die decides, even if it is yet to come. */
    mapping *next = NULL;
    while (low-- > 0 && space->ranges.items[low].reach >= address) {
        const mapped_range *range = &space->ranges.items[low];
        if (address - range->base >= space->all.items[range->first]->size)
            continue;
        mapping *m = find_in_range(space, range, epoch, steady);
        if (m && (!next || m->died < next->died))
            next = m;
    }
    if (!next)
        return NULL;
    epoch_span_cut(steady, next->born, epoch);
    epoch_span_cut(steady, next->died, epoch);
    return next->born <= epoch ? next : NULL;
}

void address_space_free(address_space *space) {
    array_free(&space->live);
    array_free(&space->all);
    array_free(&space->ranges);
}
