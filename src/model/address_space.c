/* What is mapped now, during the pass. mapping_index.c finds what was mapped at any time, afterwards. */
#include "model/address_space.h"

#include "model/mapping_index.h"

enum { LONGEST_BLOCK = 256 };

/* The last block that starts at or below the address, or else the first. There must be a block. */
static live_block *block_of(const address_space *space, uint64_t address) {
    size_t low = 1;
    for (size_t high = space->live.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (space->live.items[middle].items[0].base <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return &space->live.items[low - 1];
}

/* How many of the block's mappings start at or below the address. */
static size_t count_up_to(const live_block *block, uint64_t address) {
    size_t low = 0;
    for (size_t high = block->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (block->items[middle].base <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static NEVER_INLINE mapping *search_live(address_space *space, code_range range) {
    const live_block *block = block_of(space, code_range_last(range));
    size_t count = count_up_to(block, code_range_last(range));
    mapping *nearest = count ? &space->all.items[block->items[count - 1].mapping] : NULL;
    if (nearest && code_range_last(*nearest->code) >= range.base)
        return nearest;
    const live_block *next = block + 1 < space->live.items + space->live.count ? block + 1 : NULL;
    space->gap_first = nearest ? code_range_last(*nearest->code) + 1 : 0;
    space->gap_end = count < block->count ? block->items[count].base : next ? next->items[0].base : UINT64_MAX;
    return NULL;
}

mapping *address_space_overlap(address_space *space, code_range range) {
    bool is_in_gap = range.base >= space->gap_first && code_range_last(range) < space->gap_end;
    return is_in_gap || !space->live.count ? NULL : search_live(space, range);
}

static void split_block(address_space *space, size_t at) {
    live_block upper = {0};
    if (!array_extend_to(&upper, LONGEST_BLOCK / 2) || !array_add(&space->live)) {
        array_free(&upper);
        return;
    }
    live_block *lower = &space->live.items[at];
    lower->count -= upper.count;
    memcpy(upper.items, lower->items + lower->count, upper.count * sizeof *upper.items);
    memmove(lower + 2, lower + 1, (space->live.count - at - 2) * sizeof *lower);
    lower[1] = upper;
}

static bool make_live(address_space *space, size_t index) {
    uint64_t base = space->all.items[index].code->base;
    space->gap_end = 0;
    live_block first = {0};
    live_block *block = space->live.count ? block_of(space, base) : &first;
    size_t at = count_up_to(block, base);
    if (!array_add(block))
        return false;
    memmove(block->items + at + 1, block->items + at, (block->count - 1 - at) * sizeof *block->items);
    block->items[at] = (live_entry){base, index};
    if (block == &first && !array_push(&space->live, first)) {
        array_free(&first);
        return false;
    }
    if (block != &first && block->count >= LONGEST_BLOCK)
        split_block(space, (size_t)(block - space->live.items));
    return true;
}

mapping *address_space_map(address_space *space, code_range *code, uint32_t born) {
    space->has_late_claims |= !born && space->has_lost_any;
    if (!array_push(&space->all, ((mapping){code, born, EPOCH_NEVER})) || !make_live(space, space->all.count - 1))
        return NULL;
    return &space->all.items[space->all.count - 1];
}

static void free_live(address_space *space) {
    for (size_t i = 0; i < space->live.count; i++)
        array_free(&space->live.items[i]);
    array_free(&space->live);
}

void address_space_unmap(address_space *space, mapping *m, uint32_t died) {
    m->died = died;
    space->has_lost_any = true;
    live_block *block = block_of(space, m->code->base);
    size_t after = count_up_to(block, m->code->base);
    memmove(block->items + after - 1, block->items + after, (block->count - after) * sizeof *block->items);
    if (--block->count)
        return;
    array_free(block);
    space->live.count--;
    memmove(block, block + 1, (size_t)(space->live.items + space->live.count - block) * sizeof *block);
    /* This is how a process ends, and most of a busy machine's have. A long list is not worth a copy each time. */
    if (!space->live.count)
        free_live(space);
    if (!space->live.count && space->all.count <= LONGEST_BLOCK)
        array_trim(&space->all);
}

/* Until it is revived or the space is finished, a lasting mapping is marked by being born never. */
void address_space_add_lasting(address_space *space, code_range *code) {
    space->lasting_count += array_push(&space->all, ((mapping){code, EPOCH_NEVER, EPOCH_NEVER}));
}

void address_space_revive(address_space *space) {
    for (size_t i = space->all.count; space->lasting_count;) {
        mapping *m = &space->all.items[--i];
        if (m->born != EPOCH_NEVER)
            continue;
        m->born = 0;
        space->lasting_count--;
        if (address_space_overlap(space, *m->code))
            m->died = 0; /* Another record has described it since. */
        else
            (void)make_live(space, i);
    }
}

void address_space_finish(address_space *space) {
    for (size_t i = space->all.count; space->lasting_count;) {
        mapping *m = &space->all.items[--i];
        space->lasting_count -= m->born == EPOCH_NEVER;
        m->born = m->born == EPOCH_NEVER ? 0 : m->born;
    }
    free_live(space);
}

code_range *address_space_find(address_space *space, uint64_t address, uint32_t epoch, epoch_span *steady) {
    if (space->all.count && !space->index)
        space->index = mapping_index_create(space->all.items, space->all.count);
    /* A rundown claims to have been there from the start, so the next to die decides, even if it is yet to come. */
    const mapping *next = space->index ? mapping_index_next_to_die(space->index, address, epoch, steady) : NULL;
    if (!next)
        return NULL;
    epoch_span_cut(steady, next->born, epoch);
    epoch_span_cut(steady, next->died, epoch);
    return next->born <= epoch ? next->code : NULL;
}

void address_space_free(address_space *space) {
    free_live(space);
    array_free(&space->all);
    mapping_index_destroy(space->index);
    space->index = NULL;
}
