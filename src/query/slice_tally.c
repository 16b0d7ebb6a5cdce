#include "query/slice_tally.h"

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

int64_t time_grid_start(const time_grid *grid, uint64_t bucket) {
    double offset = (double)bucket * grid->ticks_per_bucket;
    return grid->origin_ticks + (int64_t)fmin(ceil(offset - offset * 1e-15), 4e18);
}

NEVER_INLINE void time_grid_find(time_grid *grid, int64_t ticks) {
    double guess = grid->last_bucket ? (double)(ticks - grid->origin_ticks) / grid->ticks_per_bucket : 0;
    uint64_t bucket = guess <= 0 ? 0 : (uint64_t)fmin(guess, (double)grid->last_bucket);
    while (bucket && ticks < time_grid_start(grid, bucket))
        bucket--;
    while (bucket < grid->last_bucket && ticks >= time_grid_start(grid, bucket + 1))
        bucket++;
    grid->bucket = bucket;
    grid->from_ticks = bucket ? time_grid_start(grid, bucket) : INT64_MIN;
    grid->to_ticks = bucket < grid->last_bucket ? time_grid_start(grid, bucket + 1) : INT64_MAX;
}

/* `earlier` is NULL, or holds the same thread's sums for another bucket. */
static NEVER_INLINE slice_sums *open_sums(slice_tally *tally, uint64_t place, slice_sums *earlier) {
    slice_sums *sums = earlier;
    if (earlier && tally->on_sums)
        tally->on_sums(tally->context, earlier);
    else if ((sums = arena_alloc_raw(&tally->memory, sizeof *sums)) == NULL || !array_push(&tally->sums, sums))
        return &tally->spare;
    *sums = (slice_sums){.thread = (uint32_t)place, .cpu = (uint16_t)(place >> 32), .bucket = tally->grid.bucket};
    if (sums != earlier)
        (void)id_map_set(&tally->by_place, place, sums);
    return sums;
}

/* The sums are those of the bucket that the grid last sought. */
static inline slice_sums *sums_of(slice_tally *tally, const thread *t, uint16_t cpu) {
    uint64_t place = (uint64_t)(tally->keeps_cpus_apart ? cpu : 0) << 32 | slice_tally_pool(tally, t)->index;
    slice_sums *sums = id_map_get(&tally->by_place, place);
    return sums && sums->bucket == tally->grid.bucket ? sums : open_sums(tally, place, sums);
}

static ALWAYS_INLINE void add_part(slice_tally *tally, const model_switch *event, slice_status status, uint64_t ticks,
                                   const uint64_t *counters) {
    slice_sums *sums = tally->running[event->cpu];
    if (!sums || sums->thread != event->old_thread->index || sums->bucket != tally->grid.bucket)
        sums = sums_of(tally, event->old_thread, event->cpu);
    sums->has_time = true;
    sums->ticks += ticks;
    if (status != SLICE_COUNTED)
        return;
    sums->has_counters = true;
    sums->counted_ticks += ticks;
    for (size_t slot = 0; slot < event->counter_count; slot++)
        sums->counters[slot] += counters[slot];
}

/* Counts time under its slice's status, and says whether it also counts for the thread. */
static inline bool admit(slice_tally *tally, const model_switch *event, slice_status status, int64_t ticks) {
    tally->by_status[status].ticks += (uint64_t)ticks;
    return status != SLICE_BROKEN && (!tally->skips_idle || event->old_thread->tid);
}

/* Returns false if none of the slice lies within the span. */
static bool add_within(slice_tally *tally, const model_switch *event, slice_status status, time_span within) {
    slice_part part;
    if (!slice_cut(event, within.from_ticks, within.to_ticks, &part))
        return false;
    if (!admit(tally, event, status, part.ticks))
        return true;
    int64_t from = MAX_OF(event->slice_start_ticks, within.from_ticks);
    int64_t to = from + part.ticks;
    do {
        time_grid_seek(&tally->grid, from);
        if (slice_cut(event, from, MIN_OF(tally->grid.to_ticks, within.to_ticks), &part))
            add_part(tally, event, status, (uint64_t)part.ticks, part.counters);
        from = tally->grid.to_ticks;
    } while (from < to);
    return true;
}

static NEVER_INLINE void add_cut_slice(slice_tally *tally, const model_switch *event, slice_status status) {
    bool is_in_window = false;
    FOR_EACH_WINDOW_PART (within, &tally->window, event->slice_start_ticks, event->ticks)
        is_in_window |= add_within(tally, event, status, within);
    tally->by_status[status].count += is_in_window;
}

static ALWAYS_INLINE void add_slice(slice_tally *tally, const model_switch *event) {
    if (event->status == SLICE_NONE)
        return;
    slice_status status = slice_tally_status(tally, event);
    int64_t ticks = event->ticks - event->slice_start_ticks;
    if (event->slice_start_ticks < MAX_OF(tally->window.from_ticks, tally->grid.from_ticks) ||
        event->ticks >= MIN_OF(tally->window.to_ticks, tally->grid.to_ticks) || tally->window.spans) {
        add_cut_slice(tally, event, status);
        return;
    }
    tally->by_status[status].count++;
    if (admit(tally, event, status, ticks))
        add_part(tally, event, status, (uint64_t)ticks, event->counters);
}

static ALWAYS_INLINE void add_arrival(slice_tally *tally, const model_switch *event) {
    const thread *t = event->new_thread;
    if (!t || (tally->skips_idle && !t->tid) || !window_holds(&tally->window, event->ticks))
        return;
    time_grid_seek(&tally->grid, event->ticks);
    slice_sums *sums = tally->running[event->cpu] = sums_of(tally, t, event->cpu);
    sums->switches++;
    sums->wakeups += event->is_wakeup;
}

void slice_tally_add_slice(slice_tally *tally, const model_switch *event, time_span within) {
    slice_status status = slice_tally_status(tally, event);
    tally->by_status[status].count += add_within(tally, event, status, within);
}

void slice_tally_add_arrival(slice_tally *tally, const model_switch *event) {
    add_arrival(tally, event);
}

static void on_switch(void *context, const model_switch *event) {
    slice_tally *tally = context;
    tally->has_switches = true;
    tally->latest_ticks = MAX_OF(tally->latest_ticks, event->ticks);
    tally->counter_count = tally->counter_count ? tally->counter_count : event->counter_count;
    add_slice(tally, event);
    add_arrival(tally, event);
}

etwperf_error *slice_tally_listen(slice_tally *tally, model *m) {
    return model_listen(m, &(model_listener){.context = tally, .on_switch = on_switch});
}

void slice_tally_finish(slice_tally *tally) {
    for (size_t i = 0; tally->on_sums && i < tally->sums.count; i++)
        tally->on_sums(tally->context, tally->sums.items[i]);
    id_map_free(&tally->by_place);
}

void slice_tally_free(slice_tally *tally) {
    id_map_free(&tally->by_place);
    array_free(&tally->sums);
    arena_free(&tally->memory);
}

static void warn_of_status(const slice_tally *tally, slice_status status, warnings *w, const char *what_happened) {
    if (!tally->by_status[status].count)
        return;
    double all_ticks = 0;
    for (size_t i = 0; i < COUNT_OF(tally->by_status); i++)
        all_ticks += (double)tally->by_status[i].ticks;
    warnings_add(w, status == SLICE_BROKEN ? "broken_slices" : "uncounted_slices",
                 "%s (%s of all CPU time, idle included) %s",
                 number_of(tally->by_status[status].count, "slice", NULL).text,
                 number_share((double)tally->by_status[status].ticks, all_ticks).text, what_happened);
}

void slice_tally_warn(const slice_tally *tally, const sample_sources *sources, warnings *w) {
    warn_of_status(tally, SLICE_BROKEN, w,
                   "left out: a context switch is missing there, as when events are lost or filtered");
    if (!tally->counter_count) {
        if (sources->named_counter_count)
            warnings_add(w, "uncounted_slices", "counters were set up, but no context switch carries their values");
        return;
    }
    warn_of_status(tally, SLICE_NO_COUNTERS, w, "counted for time only: counters are missing there");
    warn_of_status(tally, SLICE_COUNTER_FELL, w, "counted for time only: a counter fell there");
    if (sources->named_counter_count < tally->counter_count)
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
