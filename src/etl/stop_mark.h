/* Where the recording tool began to stop its session. Windows then logs an inventory of the machine, which can take
 * 25 s, and lists what still runs, while samples and switches go on. Nobody asked for that part of a trace. */
#ifndef ETL_STOP_MARK_H
#define ETL_STOP_MARK_H

#include "etl/record.h"
#include "etl/trace.h"

/* Zero one to start. */
typedef struct {
    int64_t first_ticks; /* This is 0 while no stop is under way. */
    int64_t last_ticks;
    uint32_t inventory_tid; /* This is 0 if the stop began with no inventory. */
} etl_stop_mark;

static inline bool etl_stop_mark_wants(uint16_t hook) {
    return hook == HOOK_PROCESS_DC_START || hook == HOOK_PROCESS_DC_END || hook == HOOK_THREAD_DC_START ||
           hook == HOOK_THREAD_DC_END || hook == HOOK_IMAGE_DC_END || hook >> 8 == GROUP_CONFIG;
}

/* Give it those records in time order. Of the closing rundown of images, which is long, one record is enough. */
void etl_stop_mark_see(etl_stop_mark *mark, const etl_trace *trace, const etl_record *record);

/* Gives the seconds into the trace at which the stop began. Returns false if none shows before the trace's end. */
bool etl_stop_mark_seconds(const etl_stop_mark *mark, const etl_trace *trace, double *out);

#endif
