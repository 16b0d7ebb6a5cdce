#include "model/stack_store.h"

#include "events/kernel.h"

#define PLACEHOLDER UINT32_C(0x80000000)

enum { MIN_TO_FOLD = 1 << 15 };

/* A sound trace has at least this many keys that start at their sample's address for each that does not. */
enum { SOUND_PER_ODD_KEY = 20 };

typedef struct {
    uint32_t open[2];  /* The placeholders for its uses as a user half and as a kernel half, or 0. */
    uint64_t first_ip; /* Of the first of those uses, or 0. */
    uint32_t half;     /* This and the fields below describe the last definition of the key. */
    bool is_kernel;
    bool is_creation; /* Such a definition holds for later uses too, unless another comes. */
    int64_t ticks;
} stack_key;

stack_tally stack_tally_of_samples(size_t key_size) {
    stack_tally tally = stack_tally_of(key_size, sizeof(uint64_t), (value_rules){0});
    tally.counts_samples = true;
    return tally;
}

static uint32_t intern(stack_store *store, byte_span frames, size_t pointer_size, bool may_repeat) {
    if (!frames.size)
        return 0;
    if (pointer_size == 4) {
        size_t count = frames.size / 4;
        if (!array_reserve(&store->widened, count))
            return 0;
        for (size_t i = 0; i < count; i++)
            store->widened.items[i] = load_le32(frames.data + 4 * i);
        frames = (byte_span){(const uint8_t *)store->widened.items, 8 * count};
    }
    return frame_tree_add(&store->halves, frames, may_repeat);
}

uint32_t stack_store_intern(stack_store *store, byte_span frames, size_t pointer_size) {
    return intern(store, frames, pointer_size, true);
}

static NEVER_INLINE stack_key *add_key(stack_store *store, uint64_t key) {
    stack_key *added = arena_alloc(&store->memory, sizeof *added);
    if (!added || !id_map_set(&store->keys, key, added))
        return NULL;
    added->ticks = NO_TICKS;
    return added;
}

static inline stack_key *key_of(stack_store *store, uint64_t key) {
    stack_key *found = id_map_get(&store->keys, key);
    return found ? found : add_key(store, key);
}

static uint32_t add_placeholder(stack_store *store) {
    if (store->free_placeholders.count)
        return PLACEHOLDER | store->free_placeholders.items[--store->free_placeholders.count];
    return array_add(&store->placeholders) ? PLACEHOLDER | (uint32_t)(store->placeholders.count - 1) : 0;
}

uint32_t stack_store_use_key(stack_store *store, uint64_t key, bool is_kernel, int64_t ticks, uint64_t ip) {
    stack_key *k = key_of(store, key);
    if (!k)
        return 0;
    /* A definition at the same time on a lower CPU has been read first. */
    if (k->ticks == ticks && k->is_kernel == is_kernel)
        return k->half;
    if (!k->open[is_kernel]) {
        k->open[is_kernel] = add_placeholder(store);
        k->first_ip = ip;
    }
    return k->open[is_kernel];
}

/* `half` is 0 if its uses get no frames. */
static void define_placeholder(stack_store *store, uint32_t placeholder, uint32_t half) {
    store->placeholders.items[placeholder & ~PLACEHOLDER] = (key_placeholder){half, true};
    store->unresolved_keys += !half;
    store->defined_count++;
}

static void close_uses(stack_store *store, stack_key *k, uint32_t half) {
    for (unsigned is_kernel = 0; is_kernel < 2; is_kernel++) {
        if (k->open[is_kernel])
            define_placeholder(store, k->open[is_kernel], k->is_kernel == (bool)is_kernel ? half : 0);
        k->open[is_kernel] = 0;
    }
}

/* Keys are reused. If the record that dropped one is missing, its uses would get the frames of a later, unrelated
 * stack. That shows for certain when the halves differ. It is likely when the first use, which is the most at risk, was
 * a sample somewhere else than at the first frame; but a few sound stacks are like that too. */
static void define_uses(stack_store *store, stack_key *k, const etl_record *record, uint64_t first_frame) {
    if (k->open[!k->is_kernel]) {
        store->has_reused_keys |= k->half != 0;
        close_uses(store, k, 0);
        return;
    }
    rundown_definition definition = {k->open[k->is_kernel], k->half, KEY_UNCHECKED};
    if (k->first_ip && is_kernel_address(k->first_ip, record->pointer_size) == k->is_kernel)
        definition.check = k->first_ip == first_frame ? KEY_CONFIRMED : KEY_CONTRADICTED;
    if (definition.placeholder && record->hook == HOOK_STACK_KEY_RUNDOWN &&
        array_push(&store->from_rundown, definition))
        k->open[k->is_kernel] = 0;
    bool is_doubted = definition.check == KEY_CONTRADICTED && (store->has_reused_keys || store->has_lost_records);
    close_uses(store, k, is_doubted ? 0 : k->half);
}

/* A filter takes out every record of a dropped key, and leaves the rundown. Then only what a sample confirms is kept.
 */
static void judge_rundown(stack_store *store) {
    size_t counts[KEY_CHECK_COUNT] = {0};
    for (size_t i = 0; i < store->from_rundown.count; i++)
        counts[store->from_rundown.items[i].check]++;
    bool is_filtered = !store->has_dropped_keys &&
                       (store->has_reused_keys || counts[KEY_CONTRADICTED] * SOUND_PER_ODD_KEY > counts[KEY_CONFIRMED]);
    const bool is_trusted[KEY_CHECK_COUNT] = {
        [KEY_UNCHECKED] = !is_filtered,
        [KEY_CONFIRMED] = true,
        [KEY_CONTRADICTED] = !is_filtered && !store->has_reused_keys && !store->has_lost_records,
    };
    for (size_t i = 0; i < store->from_rundown.count; i++) {
        const rundown_definition *definition = &store->from_rundown.items[i];
        define_placeholder(store, definition->placeholder, is_trusted[definition->check] ? definition->half : 0);
    }
    store->from_rundown.count = 0;
}

bool stack_store_define_key(stack_store *store, const etl_record *record) {
    stack_key_payload payload;
    if (!decode_stack_key(record, &payload))
        return false;
    stack_key *k = key_of(store, payload.key);
    if (!k)
        return true;
    size_t width = record->pointer_size;
    k->half = intern(store, payload.frames, width, false); /* Windows has left out the repeats. */
    uint64_t first_frame = payload.frames.size ? load_pointer(payload.frames.data, width) : 0;
    k->is_kernel = is_kernel_address(first_frame, width);
    k->is_creation = record->hook == HOOK_STACK_KEY_CREATED;
    k->ticks = record->ticks;
    store->has_dropped_keys |= record->hook != HOOK_STACK_KEY_RUNDOWN;
    define_uses(store, k, record, first_frame);
    return true;
}

/* A fold costs as much as the tallies hold unsettled, so it waits for placeholders in proportion. */
bool stack_store_wants_fold(const stack_store *store) {
    if (store->defined_count < MIN_TO_FOLD)
        return false;
    size_t entries = 0;
    for (size_t i = 0; i < store->tallies.count; i++)
        entries += store->tallies.items[i]->entries.count - store->tallies.items[i]->settled_count;
    return store->defined_count > entries / 8;
}

static uint32_t settled(const stack_store *store, uint32_t half) {
    if (!(half & PLACEHOLDER))
        return half;
    const key_placeholder *placeholder = &store->placeholders.items[half & ~PLACEHOLDER];
    return placeholder->is_defined ? placeholder->half : half;
}

void stack_store_settle(const stack_store *store, model_stack *stack) {
    stack->kernel = settled(store, stack->kernel);
    stack->user = settled(store, stack->user);
}

static bool is_open(const stack_tally *tally, const model_stack *key) {
    uint32_t halves = 0;
    for (size_t i = 0; i < tally->stack_count; i++)
        halves |= key[i].kernel | key[i].user;
    return halves & PLACEHOLDER;
}

static void put_back(stack_tally *tally, const uint64_t *taken, size_t count, bool wants_open) {
    row_map *entries = &tally->entries;
    for (const uint64_t *row = taken; count--; row += row_map_words(entries)) {
        uint64_t *sums =
            is_open(tally, (const model_stack *)row) == wants_open ? row_map_put_value(entries, row) : NULL;
        if (sums)
            values_merge(tally->rules, entries->value_size / sizeof *sums, sums, row + entries->key_size / sizeof *row);
    }
}

/* Only the entries after the settled ones are taken out and put back, those that are still open last. */
static void fold_tally(const stack_store *store, stack_tally *tally) {
    row_map *entries = &tally->entries;
    while (tally->settled_count < entries->count && !is_open(tally, row_map_key(entries, tally->settled_count)))
        tally->settled_count++;
    size_t count = entries->count - tally->settled_count;
    size_t words = row_map_words(entries);
    uint64_t *taken = count ? memory_alloc(count * words * sizeof *taken) : NULL;
    if (!taken)
        return;
    memcpy(taken, row_map_key(entries, tally->settled_count), count * words * sizeof *taken);
    for (size_t i = 0; i < count; i++)
        for (size_t stack = 0; stack < tally->stack_count; stack++)
            stack_store_settle(store, (model_stack *)(taken + i * words) + stack);
    while (entries->count > tally->settled_count)
        row_map_remove_last(entries);
    put_back(tally, taken, count, false);
    tally->settled_count = entries->count;
    put_back(tally, taken, count, true);
    free(taken);
}

void stack_store_fold(stack_store *store) {
    if (!store->defined_count)
        return;
    for (size_t i = 0; i < store->tallies.count; i++)
        fold_tally(store, store->tallies.items[i]);
    for (size_t i = 0; i < store->placeholders.count; i++) {
        if (!store->placeholders.items[i].is_defined)
            continue;
        store->placeholders.items[i].is_defined = false;
        (void)array_push(&store->free_placeholders, (uint32_t)i);
    }
    store->defined_count = 0;
}

void stack_store_finish(stack_store *store) {
    for (size_t i = 0; store->keys.slots && i <= store->keys.mask; i++) {
        stack_key *k = store->keys.slots[i].value;
        if (!k)
            continue;
        store->has_reused_keys |= k->open[0] && k->open[1];
        close_uses(store, k, k->is_creation ? k->half : 0);
    }
    judge_rundown(store);
    stack_store_fold(store);
    frame_tree_finish(&store->halves);
    for (size_t i = 0; i < store->tallies.count; i++)
        row_map_compact(&store->tallies.items[i]->entries);
}

void stack_store_free(stack_store *store) {
    frame_tree_free(&store->halves);
    array_free(&store->placeholders);
    array_free(&store->free_placeholders);
    id_map_free(&store->keys);
    array_free(&store->from_rundown);
    array_free(&store->tallies);
    array_free(&store->widened);
    arena_free(&store->memory);
}
