#include "query/slices.h"

#include "base/number.h"

#include <math.h>

/* How much of `rise` has come after `elapsed` of `length` ticks. */
static uint64_t risen(uint64_t rise, int64_t elapsed, int64_t length) {
    double part = floor((double)rise * ((double)elapsed / (double)length) + 0.5);
    return elapsed == length || part >= (double)rise ? rise : (uint64_t)part;
}

bool slice_cut(const model_switch *event, int64_t from_ticks, int64_t to_ticks, slice_part *part) {
    int64_t start = event->slice_start_ticks;
    int64_t end = event->ticks;
    if (start == end ? start < from_ticks || start >= to_ticks : end <= from_ticks || start >= to_ticks)
        return false;
    int64_t first = MAX_OF(start, from_ticks);
    int64_t last = MIN_OF(end, to_ticks);
    part->ticks = last - first;
    for (size_t slot = 0; slot < event->counter_count; slot++) {
        uint64_t rise = event->counters[slot];
        part->counters[slot] = part->ticks == end - start
                                   ? rise
                                   : risen(rise, last - start, end - start) - risen(rise, first - start, end - start);
    }
    return true;
}

static void warn_of_status(const slice_ledger *ledger, slice_status status, warnings *w, const char *what_happened) {
    if (!ledger->by_status[status].count)
        return;
    double all_ticks = 0;
    for (size_t i = 0; i < COUNT_OF(ledger->by_status); i++)
        all_ticks += (double)ledger->by_status[i].ticks;
    warnings_add(w, status == SLICE_BROKEN ? "broken_slices" : "uncounted_slices",
                 "%s (%s of all CPU time, idle included) %s",
                 number_of(ledger->by_status[status].count, "slice", NULL).text,
                 number_share((double)ledger->by_status[status].ticks, all_ticks).text, what_happened);
}

void slice_ledger_warn(const slice_ledger *ledger, const sample_sources *sources, size_t counter_count, warnings *w) {
    warn_of_status(ledger, SLICE_BROKEN, w,
                   "left out: a context switch is missing there, as when events are lost or filtered");
    if (!counter_count) {
        if (sources->named_counter_count)
            warnings_add(w, "uncounted_slices", "counters were set up, but no context switch carries their values");
        return;
    }
    warn_of_status(ledger, SLICE_NO_COUNTERS, w, "counted for time only: counters are missing there");
    warn_of_status(ledger, SLICE_COUNTER_FELL, w, "counted for time only: a counter fell there");
    if (sources->named_counter_count < counter_count)
        warnings_add(w, "unnamed_counters",
                     "the trace does not name all of its counters, so some are numbered in the order recorded");
    if (sources->counters_ever_changed)
        warnings_add(w, "uncounted_slices",
                     "other counters were chosen during the trace; only the first choice is counted");
    if (sources->corruption_reports)
        warnings_add(w, "counters_disturbed",
                     "Windows reports %s that something else changed the counters, so they may be wrong",
                     number_of(sources->corruption_reports, "time", NULL).text);
}
