#include "etl/stop_mark.h"

/* The slowest real stop took 25 s in all, and real sessions have ended up to 1.8 s after their last record. */
static const double longest_pause_s = 30;
static const double longest_silence_at_end_s = 5;

void etl_stop_mark_see(etl_stop_mark *mark, const etl_trace *trace, const etl_record *record) {
    uint16_t hook = record->hook;
    /* A tool that turns flags on gets an opening rundown, so it was not stopping. */
    if (hook == HOOK_PROCESS_DC_START || hook == HOOK_THREAD_DC_START)
        *mark = (etl_stop_mark){0};
    /* The stopping thread logs the inventory. The kernel's own records of that group name no thread. */
    uint32_t tid = hook >> 8 == GROUP_CONFIG ? etl_record_tid(record) : ETL_NO_ID;
    bool is_inventory = tid != ETL_NO_ID;
    if (!is_inventory && hook != HOOK_PROCESS_DC_END && hook != HOOK_THREAD_DC_END && hook != HOOK_IMAGE_DC_END)
        return;
    bool is_another = is_inventory && mark->inventory_tid && mark->inventory_tid != tid;
    bool is_much_later = (double)(record->ticks - mark->last_ticks) > longest_pause_s * (double)trace->ticks_per_s;
    if (!mark->first_ticks || is_another || is_much_later)
        *mark = (etl_stop_mark){.first_ticks = record->ticks, .inventory_tid = is_inventory ? tid : 0};
    mark->last_ticks = record->ticks;
}

bool etl_stop_mark_seconds(const etl_stop_mark *mark, const etl_trace *trace, double *out) {
    *out = etl_trace_seconds(trace, mark->first_ticks);
    return mark->first_ticks && *out > 0 && *out < trace->duration_s &&
           etl_trace_seconds(trace, mark->last_ticks) + longest_silence_at_end_s >= trace->duration_s;
}
