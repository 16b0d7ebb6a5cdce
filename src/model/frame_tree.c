#include "model/frame_tree.h"

/* So much fits a processor's cache, and holds all the stacks of most traces. */
enum { RECENT_BYTES = 4 << 20 };

static inline bool is_frame(const frame_tree *tree, size_t frame, uint32_t caller, uint64_t address) {
    return frame_tree_caller(tree, (uint32_t)frame) == caller && frame_tree_address(tree, (uint32_t)frame) == address;
}

/* Returns the slot that holds the frame, or the free one where it belongs. */
static inline uint32_t *find_slot(const frame_tree *tree, uint32_t caller, uint64_t address) {
    for (size_t at = (size_t)((caller * 0x9E3779B97F4A7C15u + (address ^ address >> 31) * 0xC2B2AE3D27D4EB4Fu) >> 32);;
         at++) {
        uint32_t *slot = &tree->slots[at & tree->mask];
        if (!*slot || is_frame(tree, *slot, caller, address))
            return slot;
    }
}

static NEVER_INLINE bool grow_slots(frame_tree *tree) {
    size_t size = tree->slots ? 2 * (tree->mask + 1) : 1 << 14;
    uint32_t *slots = memory_zeroed(size, sizeof *slots);
    if (!slots)
        return false;
    free(tree->slots);
    tree->slots = slots;
    tree->mask = size - 1;
    for (uint32_t frame = 1; frame < tree->frames.count; frame++)
        if (frame_tree_caller(tree, frame) != frame - 1)
            *find_slot(tree, frame_tree_caller(tree, frame), frame_tree_address(tree, frame)) = frame;
    return true;
}

/* Adds the first `count` of the addresses as new frames. */
static uint32_t add_tail(frame_tree *tree, uint32_t caller, const uint8_t *addresses, size_t count) {
    while (count--) {
        tree_frame *added = &tree->frames.items[tree->frames.count];
        added->caller = caller;
        memcpy(added->address, addresses + 8 * count, sizeof added->address);
        caller = (uint32_t)tree->frames.count++;
    }
    return caller;
}

/* Most frames are added right after their caller, as the tail of a new stack. Those are found without hashing. */
static NEVER_INLINE uint32_t find_or_add(frame_tree *tree, const uint8_t *addresses, size_t count) {
    if (tree->frames.count + count >= MAX_TREE_FRAMES)
        memory_fail();
    if (tree->frames.count + count >= MAX_TREE_FRAMES || !array_extend_to(&tree->frames, 1) ||
        !array_reserve(&tree->frames, tree->frames.count + count) ||
        (2 * tree->hashed_count >= tree->mask && !grow_slots(tree)))
        return 0;
    uint32_t caller = 0;
    for (size_t last = tree->frames.count - 1; count; count--) {
        uint64_t address = load_le64(addresses + 8 * (count - 1));
        if (caller == last)
            break;
        if (is_frame(tree, (size_t)caller + 1, caller, address)) {
            caller++;
            continue;
        }
        uint32_t *slot = find_slot(tree, caller, address);
        if (!*slot) {
            *slot = (uint32_t)tree->frames.count;
            tree->hashed_count++;
            break;
        }
        caller = *slot;
    }
    return add_tail(tree, caller, addresses, count);
}

uint32_t frame_tree_add(frame_tree *tree, byte_span addresses, bool may_repeat) {
    if (!may_repeat)
        return find_or_add(tree, addresses.data, addresses.size / 8);
    if (tree->recent.memory.total > RECENT_BYTES)
        dict_free(&tree->recent);
    tree->recent.value_size = sizeof(uint32_t);
    uint32_t *known = dict_put_value(&tree->recent, addresses.data, addresses.size);
    if (known && !*known)
        *known = find_or_add(tree, addresses.data, addresses.size / 8);
    return known ? *known : 0;
}

void frame_tree_finish(frame_tree *tree) {
    free(tree->slots);
    tree->slots = NULL;
    tree->mask = 0;
    dict_free(&tree->recent);
}

void frame_tree_free(frame_tree *tree) {
    frame_tree_finish(tree);
    array_free(&tree->frames);
}
