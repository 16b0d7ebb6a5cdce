/* What was mapped where, over time.
 *
 * Time is counted in epochs, which advance only when something is unmapped or replaced, so that equal stacks stay equal
 * for as long as they can. An address and an epoch together name one mapping. */
#ifndef MODEL_ADDRESS_SPACE_H
#define MODEL_ADDRESS_SPACE_H

#include "base/array.h"

#include <stdint.h>

#define EPOCH_NEVER UINT32_MAX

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
    ARRAY(mapped_range) ranges; /* From address_space_finish(). */
} address_space;

/* A live mapping that overlaps the range, or NULL. `size` is not 0. */
mapping *address_space_overlap(const address_space *space, uint64_t base, uint64_t size);

/* Nothing live may overlap it. False when out of memory. */
bool address_space_map(address_space *space, mapping *m, uint32_t born);
void address_space_unmap(address_space *space, mapping *m, uint32_t died);

/* For what was there from the start and will not be unmapped, such as the thousands of methods in a closing rundown. It
 * is never live, which saves keeping them in order. */
void address_space_add_lasting(address_space *space, mapping *m);

void address_space_finish(address_space *space);

/* After address_space_finish(). NULL if nothing was there. */
mapping *address_space_find(const address_space *space, uint64_t address, uint32_t epoch);

void address_space_free(address_space *space);

#endif
