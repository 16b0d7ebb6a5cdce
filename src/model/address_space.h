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
    uint64_t size;
    uint32_t born; /* It holds for epochs from `born` to before `died`. */
    uint32_t died;
} mapping;

typedef struct {
    uint64_t base;
    uint64_t reach; /* The last address of this range or of any before it. */
    size_t first;   /* Its mappings in `all`, which share base and size. */
    size_t count;
} mapped_range;

/* Zero it to start. It does not own its mappings. */
typedef struct {
    ARRAY(mapping *) live; /* By address, none overlapping. */
    ARRAY(mapping *) all;
    size_t lasting_count;       /* So many in `all` are not live yet. */
    ARRAY(mapped_range) ranges; /* From address_space_finish(). */
} address_space;

/* A live mapping that overlaps the range, or NULL. `size` is not 0. */
mapping *address_space_overlap(const address_space *space, uint64_t base, uint64_t size);

/* Nothing live may overlap it. False when out of memory. */
bool address_space_map(address_space *space, mapping *m, uint32_t born);
void address_space_unmap(address_space *space, mapping *m, uint32_t died);

/* For what was there from the start and is unlikely to be unmapped, such as the thousands of methods in a closing
 * rundown. It is not live until address_space_revive(), which saves keeping them in order. */
void address_space_add_lasting(address_space *space, mapping *m);
void address_space_revive(address_space *space);

void address_space_finish(address_space *space);

/* After address_space_finish(). It spares a search where the answer is plain. */
static inline bool address_space_may_hold(const address_space *space, uint64_t address) {
    size_t count = space->ranges.count;
    return count && address >= space->ranges.items[0].base && address <= space->ranges.items[count - 1].reach;
}

/* After address_space_finish(). NULL if nothing was there. `steady` is cut down to epochs with the same answer. */
mapping *address_space_find(const address_space *space, uint64_t address, uint32_t epoch, epoch_span *steady);

void address_space_free(address_space *space);

#endif
