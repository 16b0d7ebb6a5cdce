#include "analysis/timeline/kernel.h"

#include "base/number.h"

enum { USUAL_BUCKETS = 100, STEPS_FOR_PEAKS = 16 };

/* NULL if --core leaves the CPU out, or when out of memory. */
static thread_tracks *tracks_of(kernel_timeline *k, uint32_t thread_index, uint16_t cpu) {
    if (k->view->cores.count && !view_wants_core(k->view, cpu))
        return NULL;
    cpu = k->keeps_cpus_apart ? cpu : 0;
    uint64_t place = (uint64_t)thread_index << 16 | cpu;
    thread_tracks *found = id_map_get(&k->threads_by_place, place);
    if (found)
        return found;
    found = arena_alloc(&k->memory, sizeof *found);
    if (!found || !array_push(&k->threads, found) || !id_map_set(&k->threads_by_place, place, found))
        return NULL;
    found->thread = thread_index;
    found->cpu = cpu;
    return found;
}

static void on_sums(void *context, const slice_sums *sums) {
    kernel_timeline *k = context;
    thread_tracks *of_thread = tracks_of(k, sums->thread, sums->cpu);
    const uint64_t amounts[TRACK_COUNTERS] = {sums->ticks, sums->counted_ticks, sums->switches, sums->wakeups};
    for (size_t i = 0; of_thread && i < TRACK_COUNTERS + k->slices.counter_count; i++)
        series_track_add(&of_thread->tracks[i], &k->axis, sums->bucket,
                         (double)(i < TRACK_COUNTERS ? amounts[i] : sums->counters[i - TRACK_COUNTERS]));
}

static void on_sample(void *context, const model_sample *event) {
    kernel_timeline *k = context;
    k->has_samples = true;
    thread_tracks *of_thread =
        window_holds(&k->slices.window, event->ticks) ? tracks_of(k, event->stack.thread, event->cpu) : NULL;
    if (!of_thread || !array_extend_to(&of_thread->samples, (size_t)event->period + 1))
        return;
    k->latest_sample_ticks = MAX_OF(k->latest_sample_ticks, event->ticks);
    series_track_add(&of_thread->samples.items[event->period], &k->axis, time_grid_seek(&k->sample_grid, event->ticks),
                     1);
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
    const etl_trace *trace = k->task->trace;
    double length_s = fmax(window_seconds(&k->task->window), 0);
    bool is_bounded = view->query->series.max_buckets;
    double step_s = view->query->series.interval_s;
    if (step_s <= 0)
        step_s = round_interval(length_s / (is_bounded ? STEPS_FOR_PEAKS * (double)view->max_buckets : USUAL_BUCKETS));
    else if (length_s / step_s > (is_bounded ? 1e9 : (double)view->max_buckets))
        return error_new(ETWPERF_ERROR_USAGE,
                         "--interval %g cuts %s into more than %s buckets; use a longer one, or --from and --to",
                         step_s, trace->name, number_grouped(view->max_buckets).text);
    k->axis =
        (series_axis){.origin = "kernel", .kind = AXIS_REGULAR, .step_s = step_s, .max_buckets = view->max_buckets};
    k->sample_grid = k->slices.grid =
        (time_grid){.origin_ticks = MAX_OF(k->task->window.from_ticks, trace->start_ticks),
                    .ticks_per_bucket = step_s * (double)trace->ticks_per_s,
                    .last_bucket = (uint64_t)(2 * length_s / step_s) + USUAL_BUCKETS};
    if (length_s > 0)
        series_axis_reach(&k->axis, (uint64_t)fmax(ceil(length_s / step_s - 1e-9) - 1, 0));
    return NULL;
}

etwperf_error *kernel_timeline_start(kernel_timeline *k, analysis_task *task, timeline_view *view) {
    k->task = task;
    k->view = view;
    k->keeps_cpus_apart = task->query.keys.bits & (KEYS_OF_CPU | KEY_BIT(KEY_CORE));
    k->slices.window = task->window;
    k->slices.keeps_cpus_apart = k->keeps_cpus_apart || view->cores.count;
    k->slices.skips_idle = !selection_wants_idle(&task->query.processes);
    k->slices.on_sums = on_sums;
    k->slices.context = k;
    model_listener listener = {
        .context = k, .needs = k->slices.skips_idle ? 0 : NEED_IDLE_SAMPLES, .on_sample = on_sample};
    etwperf_error *error = plan_axis(k);
    error = error ? error : slice_tally_listen(&k->slices, task->model);
    return error ? error : model_listen(task->model, &listener);
}

void kernel_timeline_close(kernel_timeline *k) {
    slice_tally_finish(&k->slices);
    for (size_t i = 0; i < k->threads.count; i++) {
        thread_tracks *of_thread = k->threads.items[i];
        for (size_t t = 0; t < COUNT_OF(of_thread->tracks); t++)
            series_track_close_step(&of_thread->tracks[t], &k->axis);
        for (size_t t = 0; t < of_thread->samples.count; t++)
            series_track_close_step(&of_thread->samples.items[t], &k->axis);
    }
    const time_window *window = &k->task->window;
    int64_t latest_ticks = MAX_OF(k->latest_sample_ticks, MIN_OF(k->slices.latest_ticks, window->to_ticks));
    series_axis_finish_regular(&k->axis, window->from_s,
                               fmax(window->to_s, etl_trace_seconds(k->task->trace, latest_ticks)));
}

void kernel_timeline_free(kernel_timeline *k) {
    slice_tally_free(&k->slices);
    for (size_t i = 0; i < k->threads.count; i++) {
        thread_tracks *of_thread = k->threads.items[i];
        for (size_t t = 0; t < COUNT_OF(of_thread->tracks); t++)
            array_free(&of_thread->tracks[t].points);
        for (size_t t = 0; t < of_thread->samples.count; t++)
            array_free(&of_thread->samples.items[t].points);
        array_free(&of_thread->samples);
    }
    array_free(&k->threads);
    array_free(&k->axis.buckets);
    id_map_free(&k->threads_by_place);
    arena_free(&k->memory);
}
