/* Which of a raw file's records belong in the trace. Outside the time that it covers, only those that name things do.
 */
#ifndef RECORD_MERGE_TRIM_H
#define RECORD_MERGE_TRIM_H

#include "base/buffer.h"
#include "base/dict.h"
#include "etl/record.h"

/* Set the two times, which are on the raw clock, and zero the rest. */
typedef struct {
    int64_t start_ticks;
    int64_t end_ticks; /* A record of this very tick is still in the trace. */
    int64_t latest_ticks;
    dict seen_ids;
    buffer moved_bytes;
    etl_record moved;
} trimmer;

/* Give it every record, in the reader's order. It returns the record to write, which lasts until the next call, or NULL
 * to leave it out. Other tools take a record that is older than the header for damage, so such a one gets a later
 * time. */
const etl_record *trimmer_take(trimmer *t, const etl_record *record);

void trimmer_free(trimmer *t);

#endif
