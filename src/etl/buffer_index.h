/* Where a file's buffers are, by CPU and in the order that they were written. */
#ifndef ETL_BUFFER_INDEX_H
#define ETL_BUFFER_INDEX_H

#include "base/array.h"
#include "base/progress.h"
#include "etl/logfile.h"

typedef struct {
    uint64_t offset;
    uint64_t sequence;
    uint32_t stored_size;        /* The bytes in the file after the buffer's header. */
    uint32_t records_size : 25;  /* Their size once expanded. */
    uint32_t compression : 3;    /* etl_compression */
    uint32_t is_cut : 1;         /* The file ends within `stored_size`, which counts what is there. */
    uint32_t follows_damage : 1; /* A buffer of this CPU may be missing before it. */
} etl_buffer_entry;

typedef ARRAY(etl_buffer_entry) etl_buffer_list;

typedef struct {
    ARRAY(etl_buffer_list) by_cpu;
    uint64_t file_size;
    uint64_t stored_bytes; /* The sum of `stored_size`. */
    uint64_t buffer_count;
    uint64_t damaged_bytes; /* Between buffers, in `damaged_stretches` places. */
    uint64_t damaged_stretches;
    uint64_t first_damage_offset;
    uint64_t flagged_events_lost; /* These two count the buffers that are flagged with a loss. */
    uint64_t flagged_buffers_lost;
    uint64_t digest;  /* Of the buffers' headers. */
    bool is_cut;      /* The file ends within a buffer. */
    bool has_wrapped; /* Newer buffers have overwritten the oldest. */
    bool is_compressed;
} etl_buffer_index;

/* Zero `index` first, and free it even after an error. */
etwperf_error *etl_buffer_index_build(const os_file *file, const etl_logfile *header, const progress *on_progress,
                                      etl_buffer_index *index);
void etl_buffer_index_free(etl_buffer_index *index);

/* Reads the buffers' headers again, and tells whether they are still those that were indexed. */
etwperf_error *etl_buffer_index_verify(const os_file *file, const etl_buffer_index *index, bool *is_same);

#endif
