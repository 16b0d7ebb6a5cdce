#include "analysis/timeline/kernel_tally.h"
#include "query/selection.h"

#include "base/number.h"

enum { USUAL_BUCKETS = 100, STEPS_FOR_PEAKS = 16 };

static int64_t start_of_step(const kernel_timeline *k, uint64_t step) {
    double offset = (double)step * k->ticks_per_step;
    return k->origin_ticks + (int64_t)fmin(ceil(offset - offset * 1e-15), 4e18);
}

static NEVER_INLINE void find_step(kernel_timeline *k, int64_t ticks) {
    double guess = (double)(ticks - k->origin_ticks) / k->ticks_per_step;
    uint64_t step = guess <= 0 ? 0 : (uint64_t)fmin(guess, (double)k->final_step);
    while (step && ticks < start_of_step(k, step))
        step--;
    while (step < k->final_step && ticks >= start_of_step(k, step + 1))
        step++;
    k->step = step;
    k->step_from_ticks = step ? start_of_step(k, step) : INT64_MIN;
    k->step_to_ticks = step < k->final_step ? start_of_step(k, step + 1) : INT64_MAX;
}

static inline void go_to_step(kernel_timeline *k, int64_t ticks) {
    if (ticks < k->step_from_ticks || ticks >= k->step_to_ticks)
        find_step(k, ticks);
}

/* NULL when out of memory. */
static kernel_tally *tally_of(kernel_timeline *k, uint32_t thread_index, uint16_t cpu) {
    cpu = k->keeps_cpus_apart ? cpu : 0;
    uint64_t key = (uint64_t)thread_index << 16 | cpu;
    kernel_tally *tally = id_map_get(&k->tally_by_key, key);
    if (tally)
        return tally;
    tally = arena_alloc(&k->memory, sizeof *tally);
    if (!tally || !array_push(&k->tallies, tally) || !id_map_set(&k->tally_by_key, key, tally)) {
        k->memory.failed = true;
        return NULL;
    }
    tally->thread = thread_index;
    tally->cpu = cpu;
    return tally;
}

static void add_slice(kernel_timeline *k, const model_switch *event) {
    const time_window *window = &k->job->window;
    int64_t from = MAX_OF(event->slice_start_ticks, window->from_ticks);
    int64_t to = MIN_OF(event->ticks, window->to_ticks);
    kernel_tally *tally = from <= to ? tally_of(k, event->old_thread->index, event->cpu) : NULL;
    if (!tally)
        return;
    size_t counter_count = slice_status_among(event, k->counter_count) == SLICE_COUNTED ? k->counter_count : 0;
    do {
        go_to_step(k, from);
        slice_part part;
        if (!slice_cut(event, from, MIN_OF(k->step_to_ticks, window->to_ticks), &part))
            return;
        series_track_add(&tally->tracks[TRACK_TIME], &k->axis, k->step, (double)part.ticks);
        if (counter_count)
            series_track_add(&tally->tracks[TRACK_COUNTED_TIME], &k->axis, k->step, (double)part.ticks);
        for (size_t slot = 0; slot < counter_count; slot++)
            series_track_add(&tally->tracks[TRACK_COUNTERS + slot], &k->axis, k->step, (double)part.counters[slot]);
        from = k->step_to_ticks;
    } while (from < to);
}

static void enter_in_ledger(kernel_timeline *k, const model_switch *event) {
    const time_window *window = &k->job->window;
    slice_status status = slice_status_among(event, k->counter_count);
    slice_part part;
    if (window_holds(window, event->ticks) && event->slice_start_ticks >= window->from_ticks)
        slice_ledger_add(&k->ledger, status, (uint64_t)(event->ticks - event->slice_start_ticks));
    else if (slice_cut(event, window->from_ticks, window->to_ticks, &part))
        slice_ledger_add(&k->ledger, status, (uint64_t)part.ticks);
}

static bool is_wanted(const kernel_timeline *k, const thread *t) {
    return t && (t->tid || k->wants_idle);
}

static void on_switch(void *context, const model_switch *event) {
    kernel_timeline *k = context;
    k->has_switches = true;
    k->counter_count = k->counter_count ? k->counter_count : event->counter_count;
    if (event->status != SLICE_NONE)
        enter_in_ledger(k, event);
    if (k->view->cores.count && !view_wants_core(k->view, event->cpu))
        return;
    k->latest_ticks = MAX_OF(k->latest_ticks, MIN_OF(event->ticks, k->job->window.to_ticks));
    if (event->status < SLICE_BROKEN && is_wanted(k, event->old_thread))
        add_slice(k, event);
    if (!is_wanted(k, event->new_thread) || !window_holds(&k->job->window, event->ticks))
        return;
    kernel_tally *tally = tally_of(k, event->new_thread->index, event->cpu);
    if (!tally)
        return;
    go_to_step(k, event->ticks);
    series_track_add(&tally->tracks[TRACK_SWITCHES], &k->axis, k->step, 1);
    if (event->is_wakeup)
        series_track_add(&tally->tracks[TRACK_WAKEUPS], &k->axis, k->step, 1);
}

static void on_sample(void *context, const model_sample *event) {
    kernel_timeline *k = context;
    k->has_samples = true;
    if (!window_holds(&k->job->window, event->ticks) || (k->view->cores.count && !view_wants_core(k->view, event->cpu)))
        return;
    kernel_tally *tally = tally_of(k, event->stack.thread, event->cpu);
    if (!tally || !array_extend_to(&tally->samples, (size_t)event->period + 1)) {
        k->memory.failed = true;
        return;
    }
    k->latest_ticks = MAX_OF(k->latest_ticks, event->ticks);
    go_to_step(k, event->ticks);
    series_track_add(&tally->samples.items[event->period], &k->axis, k->step, 1);
}

/* 1, 2 or 5 times a power of ten, from 10 us up. */
static double round_interval(double at_least_s) {
    for (int exponent = -5;; exponent++) {
        double scale = pow(10, abs(exponent));
        for (int digit = 1; digit <= 5; digit = digit == 1 ? 2 : digit + 3) {
            double interval_s = exponent < 0 ? digit / scale : digit * scale;
            if (interval_s >= at_least_s)
                return interval_s;
        }
    }
}

/* A caller that bounds the buckets gets finer steps inside them, so that their peaks mean something. */
static etwperf_error *plan_axis(kernel_timeline *k) {
    const timeline_view *view = k->view;
    const etl_trace *trace = k->job->trace;
    double length_s = fmax(window_seconds(&k->job->window), 0);
    bool is_bounded = options_have(view->options, "max-buckets");
    double step_s = view->interval_s;
    if (step_s <= 0)
        step_s = round_interval(length_s / (is_bounded ? STEPS_FOR_PEAKS * (double)view->max_buckets : USUAL_BUCKETS));
    else if (length_s / step_s > (is_bounded ? 1e9 : (double)view->max_buckets))
        return error_new(ETWPERF_ERROR_USAGE,
                         "--interval %s cuts %s into more than %s buckets; use a longer one, or --from and --to",
                         options_text(view->options, "interval", ""), trace->name,
                         number_grouped(view->max_buckets).text);
    k->axis =
        (series_axis){.origin = "kernel", .kind = AXIS_REGULAR, .step_s = step_s, .max_buckets = view->max_buckets};
    k->latest_ticks = k->origin_ticks = MAX_OF(k->job->window.from_ticks, trace->start_ticks);
    k->ticks_per_step = step_s * (double)trace->ticks_per_s;
    k->final_step = (uint64_t)(2 * length_s / step_s) + USUAL_BUCKETS;
    if (length_s > 0)
        series_axis_reach(&k->axis, (uint64_t)fmax(ceil(length_s / step_s - 1e-9) - 1, 0));
    find_step(k, k->origin_ticks);
    return NULL;
}

etwperf_error *kernel_timeline_start(analysis_job *job, timeline_view *view, kernel_timeline **out) {
    kernel_timeline *k = *out = memory_zeroed(1, sizeof *k);
    if (!k)
        return error_no_memory();
    k->job = job;
    k->view = view;
    k->keeps_cpus_apart = job->keys.bits & (KEYS_OF_CPU | KEY_BIT(KEY_CORE));
    k->wants_idle = selection_wants_idle(job->options);
    model_listener listener = {
        .context = k, .needs = k->wants_idle ? NEED_IDLE_SAMPLES : 0, .on_switch = on_switch, .on_sample = on_sample};
    etwperf_error *error = plan_axis(k);
    return error ? error : model_listen(job->model, &listener);
}

bool kernel_timeline_has_events(const kernel_timeline *k) {
    return k->has_switches || k->has_samples;
}

void kernel_timeline_close(kernel_timeline *k) {
    for (size_t i = 0; i < k->tallies.count; i++) {
        kernel_tally *tally = k->tallies.items[i];
        for (size_t t = 0; t < COUNT_OF(tally->tracks); t++)
            series_track_close_step(&tally->tracks[t], &k->axis);
        for (size_t t = 0; t < tally->samples.count; t++)
            series_track_close_step(&tally->samples.items[t], &k->axis);
    }
    const time_window *window = &k->job->window;
    series_axis_finish_regular(&k->axis, window->from_s,
                               fmax(window->to_s, etl_trace_seconds(k->job->trace, k->latest_ticks)));
}

void kernel_timeline_destroy(kernel_timeline *k) {
    if (!k)
        return;
    for (size_t i = 0; i < k->tallies.count; i++) {
        kernel_tally *tally = k->tallies.items[i];
        for (size_t t = 0; t < COUNT_OF(tally->tracks); t++)
            array_free(&tally->tracks[t].points);
        for (size_t t = 0; t < tally->samples.count; t++)
            array_free(&tally->samples.items[t].points);
        array_free(&tally->samples);
    }
    array_free(&k->tallies);
    array_free(&k->axis.buckets);
    id_map_free(&k->tally_by_key);
    arena_free(&k->memory);
    free(k);
}
