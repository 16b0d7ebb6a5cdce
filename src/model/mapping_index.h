/* Finds the mappings that ever held an address, in logarithmic time however they overlap. */
#ifndef MODEL_MAPPING_INDEX_H
#define MODEL_MAPPING_INDEX_H

#include "model/address_space.h"

/* It borrows the mappings, of which there is at least one. NULL when out of memory. */
mapping_index *mapping_index_create(const mapping *all, size_t count);

/* Of those that hold the address, the first to die after the epoch, or NULL. It cuts `steady` at the last death before.
 */
const mapping *mapping_index_next_to_die(const mapping_index *index, uint64_t address, uint32_t epoch,
                                         epoch_span *steady);

/* Accepts NULL. */
void mapping_index_destroy(mapping_index *index);

#endif
