/* The distinct halves of stacks, and sums keyed by them.
 *
 * A trace may give a key in place of a half, and its frames only much later. Such a half gets a placeholder's id. Now
 * and then the placeholders that have been defined are folded into the real ids, and used again. */
#ifndef MODEL_STACK_STORE_H
#define MODEL_STACK_STORE_H

#include "base/row_map.h"
#include "base/values.h"
#include "model/frame_tree.h"
#include "model/listener.h"

/* Lists of uint64_t, by a key that starts with `stack_count` model_stacks. Give it to model_add_tally(), and add with
 * row_map_put_value(). An entry may move, or change its number, between two events. */
typedef struct {
    row_map entries;
    size_t stack_count;
    value_rules rules; /* They join two entries whose keys turned out equal. */
    bool counts_samples;
    size_t settled_count; /* The first so many entries have no placeholder. */
} stack_tally;

/* Returns an empty tally whose keys start with one stack. */
static inline stack_tally stack_tally_of(size_t key_size, size_t value_size, value_rules rules) {
    return (stack_tally){.entries = {.key_size = key_size, .value_size = value_size}, .stack_count = 1, .rules = rules};
}

/* The same, where each value is a uint64_t count of samples. The model warns of gaps in their stacks. */
stack_tally stack_tally_of_samples(size_t key_size);

typedef struct {
    uint32_t half; /* Once defined, it is the real id, or 0 if the frames cannot be trusted. */
    bool is_defined;
} key_placeholder;

/* A rundown's frames for a placeholder. Whether they are those of its uses is known only at the trace's end. */
typedef struct {
    uint32_t placeholder;
    uint32_t half;
    enum { KEY_UNCHECKED, KEY_CONFIRMED, KEY_CONTRADICTED, KEY_CHECK_COUNT } check;
} rundown_definition;

/* Zero it to start. */
typedef struct {
    frame_tree halves; /* A half's id is its number here. */
    ARRAY(key_placeholder) placeholders;
    ARRAY(uint32_t) free_placeholders;
    id_map keys;
    size_t defined_count;     /* So many placeholders were defined since the last fold. */
    uint64_t unresolved_keys; /* These were never defined, or only by frames that cannot be trusted. */
    ARRAY(rundown_definition) from_rundown;
    bool has_dropped_keys; /* The trace has records of keys that left the cache. */
    bool has_reused_keys;  /* A key stood for both halves, so a definition between the two is missing. */
    bool has_lost_records; /* The caller sets this if the trace admits to losses. */
    ARRAY(stack_tally *) tallies;
    ARRAY(uint64_t) widened;
    arena memory;
} stack_store;

static inline bool is_kernel_address(uint64_t address, size_t pointer_size) {
    return address >> (8 * pointer_size - 1) != 0;
}

/* Returns the id of these frames, or 0 if there are none. */
uint32_t stack_store_intern(stack_store *store, byte_span frames, size_t pointer_size);

/* Returns an id for the first definition of the key at or after `ticks`. `ip` is where the event was, or 0. */
uint32_t stack_store_use_key(stack_store *store, uint64_t key, bool is_kernel, int64_t ticks, uint64_t ip);

/* Takes a key's frames. False if the payload is too short. */
bool stack_store_define_key(stack_store *store, const etl_record *record);

bool stack_store_wants_fold(const stack_store *store);

/* To fold, settle every stack that is kept outside a tally, then call stack_store_fold(). */
void stack_store_settle(const stack_store *store, model_stack *stack);
void stack_store_fold(stack_store *store);

/* Gives up on the keys that were never defined or cannot be trusted, and folds. */
void stack_store_finish(stack_store *store);

/* A half's id is also that of its innermost frame. These two take the id of a frame, which is not 0. */
static inline uint64_t stack_store_address(const stack_store *store, uint32_t frame) {
    return frame_tree_address(&store->halves, frame);
}

/* It returns 0 for the outermost one. */
static inline uint32_t stack_store_caller(const stack_store *store, uint32_t frame) {
    return frame_tree_caller(&store->halves, frame);
}

/* Whether the stack is known by now to start at this address. */
static inline bool stack_store_starts_at(const stack_store *store, const model_stack *stack, uint64_t address) {
    uint32_t inner = stack->kernel ? stack->kernel : stack->user;
    return inner && inner < store->halves.frames.count && stack_store_address(store, inner) == address;
}

void stack_store_free(stack_store *store);

#endif
