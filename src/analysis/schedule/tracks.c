#include "analysis/schedule/tracks.h"

#include "result/metric.h"

enum { MAX_STEPS = 2000, MAX_STEPS_PER_S = 1000 };

bool schedule_tracks_init(schedule_tracks *t, const etl_trace *trace, int64_t from_ticks, int64_t to_ticks) {
    *t = (schedule_tracks){.from_ticks = from_ticks, .to_ticks = MAX_OF(from_ticks, to_ticks)};
    int64_t length = t->to_ticks - t->from_ticks;
    int64_t shortest = MAX_OF(1, trace->ticks_per_s / MAX_STEPS_PER_S);
    t->step_ticks = (length / shortest / MAX_STEPS + 1) * shortest;
    return array_extend_to(&t->steps, (size_t)(length / t->step_ticks + (length % t->step_ticks != 0)));
}

int64_t schedule_tracks_start(const schedule_tracks *t, size_t step) {
    return step < t->steps.count ? t->from_ticks + (int64_t)step * t->step_ticks : t->to_ticks;
}

static size_t step_at(const schedule_tracks *t, int64_t ticks) {
    size_t step = (size_t)((MAX_OF(ticks, t->from_ticks) - t->from_ticks) / t->step_ticks);
    return MIN_OF(step, t->steps.count - 1);
}

void schedule_tracks_add_slice(schedule_tracks *t, const model_switch *event) {
    if (!t->steps.count)
        return;
    for (size_t step = step_at(t, event->slice_start_ticks), last = step_at(t, event->ticks); step <= last; step++) {
        slice_part part;
        if (!slice_cut(event, schedule_tracks_start(t, step), schedule_tracks_start(t, step + 1), &part))
            continue;
        t->steps.items[step].busy_ticks += part.ticks;
        for (size_t slot = 0; slot < event->counter_count; slot++)
            t->steps.items[step].counters[slot] += part.counters[slot];
    }
}

void schedule_tracks_add_wakeup(schedule_tracks *t, int64_t ticks) {
    if (t->steps.count)
        t->steps.items[step_at(t, ticks)].wakeups++;
}

void schedule_tracks_fill(const schedule_tracks *t, const etl_trace *trace, const model *m, size_t counter_count,
                          table *out) {
    size_t busy = table_add_column(out, "CPUs busy", COLUMN_METRIC, 0);
    size_t wakeups = table_add_column(out, "Idle wakeups", 0, 0);
    for (size_t slot = 0; slot < counter_count; slot++)
        table_add_column(out, model_counter_name(m, slot), 0, 0);
    for (size_t i = 0; i < t->steps.count; i++) {
        const schedule_step *step = &t->steps.items[i];
        double ticks = (double)(schedule_tracks_start(t, i + 1) - schedule_tracks_start(t, i));
        double per_s = (double)trace->ticks_per_s / ticks;
        size_t row = table_add_row(out);
        table_set(out, row, busy, cell_real((double)step->busy_ticks / ticks));
        table_set(out, row, wakeups, cell_real((double)step->wakeups * per_s));
        for (size_t slot = 0; slot < counter_count; slot++)
            table_set(out, row, wakeups + 1 + slot, cell_real((double)step->counters[slot] * per_s));
    }
    metric_add_standard_columns(out);
}
