/* What was mapped where, over time.
 *
 * Time is counted in epochs. A process's epoch advances only when its own code or the kernel's comes or goes, so that
 * equal stacks stay equal for as long as they can. An address and an epoch together name one mapping. */
#ifndef MODEL_ADDRESS_SPACE_H
#define MODEL_ADDRESS_SPACE_H

#include "base/array.h"

#include <stdint.h>

#define EPOCH_NEVER UINT32_MAX

/* The epochs from `first` to before `end`. */
typedef struct {
    uint32_t first;
    uint32_t end;
} epoch_span;

/* Cuts the span at the epoch `at`, and keeps the side that holds `epoch`. */
static inline void epoch_span_cut(epoch_span *span, uint32_t at, uint32_t epoch) {
    if (at <= epoch)
        span->first = MAX_OF(span->first, at);
    else
        span->end = MIN_OF(span->end, at);
}

/* The head of an image or of a compiled method. */
typedef struct {
    uint64_t base;
    uint64_t size; /* It is not 0. */
} code_range;

static inline uint64_t code_range_last(code_range range) {
    return range.base + MIN_OF(range.size - 1, UINT64_MAX - range.base);
}

/* Processes share what they map, so this is all that one more load costs. */
typedef struct {
    code_range *code;
    uint32_t born; /* It holds for epochs from `born` to before `died`. */
    uint32_t died;
} mapping;

typedef struct {
    uint64_t base;
    size_t mapping; /* The index in `all`. */
} live_entry;

typedef ARRAY(live_entry) live_block;
typedef struct mapping_index mapping_index;

/* Zero it to start. It does not own its code. */
typedef struct {
    ARRAY(mapping) all;
    /* The live ones by address, none overlapping. They are in short blocks, so that a change moves few of them. */
    ARRAY(live_block) live;
    uint64_t gap_first; /* Nothing is mapped between these two. A rundown asks about one gap many times. */
    uint64_t gap_end;
    mapping_index *index;   /* The first lookup makes it. */
    uint32_t lasting_count; /* So many in `all` are not live yet. */
    bool has_lost_any;
    bool has_late_claims; /* Something claims to have been there from the start, though other code had gone by then. */
} address_space;

/* A live mapping that overlaps the range, or NULL. Like any mapping, it moves when another one is added. */
mapping *address_space_overlap(address_space *space, code_range range);

/* Nothing live may overlap it. NULL when out of memory. */
mapping *address_space_map(address_space *space, code_range *code, uint32_t born);
void address_space_unmap(address_space *space, mapping *m, uint32_t died);

/* For what was there from the start and is unlikely to be unmapped, such as the thousands of methods in a closing
 * rundown. It is not live until address_space_revive(), which saves keeping them in order. */
void address_space_add_lasting(address_space *space, code_range *code);
void address_space_revive(address_space *space);

void address_space_finish(address_space *space);

/* After address_space_finish(). NULL if nothing was there. `steady` is cut down to epochs with the same answer. */
code_range *address_space_find(address_space *space, uint64_t address, uint32_t epoch, epoch_span *steady);

void address_space_free(address_space *space);

#endif
