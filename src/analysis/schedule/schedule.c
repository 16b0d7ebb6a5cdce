/* What ran where and when, streamed for a trace viewer. Names can come at a trace's very end, so a first pass learns
 * them and a second writes the slices. */
#include "analysis/schedule/tracks.h"

#include "base/number.h"
#include "query/analysis.h"
#include "query/selection.h"
#include "result/schedule_rows.h"

enum {
    DETAIL_VALUE = SCHEDULE_DETAILS,
    DETAIL_PID,
    DETAIL_TID,
    DETAIL_THREAD,
    DETAIL_WAKER,
    DETAIL_WAKER_TID,
    DETAIL_COUNTERS,
    MAX_COLUMNS = DETAIL_COUNTERS + ETL_MAX_COUNTERS,
};

static const char *const column_names[DETAIL_COUNTERS] = {
    "kind", "name", "cpu", "source_cpu", "start_ns", "end_ns", "value", "pid", "tid", "thread", "waker", "waker_tid",
};

typedef struct {
    bool is_named;
    bool has_ready; /* Of the thread that now runs. */
    model_ready ready;
} cpu_lane;

typedef struct {
    const analysis_request *request;
    etl_trace *trace;
    result *result;

    model *names; /* Of the first pass, which also finds the next three. */
    uint64_t switches;
    int64_t last_ticks;
    size_t counter_count;

    model *model;
    time_window window;
    selection selected;
    schedule_tracks tracks;
    cpu_lane *lanes;
    buffer label;
    uint64_t broken_slices; /* These two are of every process. */
    uint64_t uncounted_slices;
    bool is_stopped;
} exporter;

static void survey_switch(void *context, const model_switch *event) {
    exporter *e = context;
    e->last_ticks = e->switches++ ? MAX_OF(e->last_ticks, event->ticks) : event->ticks;
    e->counter_count = e->counter_count ? e->counter_count : event->counter_count;
}

/* Slices must not overlap, so both their ends are rounded the same way. */
static cell nanoseconds(const exporter *e, int64_t ticks) {
    double ns = round(etl_trace_seconds(e->trace, ticks) * 1e9);
    return cell_count((uint64_t)fmin(fmax(ns, 0), 0x1p63));
}

static void emit(exporter *e, schedule_row_kind kind, const char *name, cell *cells) {
    cells[SCHEDULE_KIND] = cell_count(kind);
    cells[SCHEDULE_NAME] = cell_text(name);
    const row_stream *rows = e->request->rows;
    e->is_stopped = e->is_stopped || !rows->row(rows->context, cells);
}

static cell lane_of(exporter *e, uint16_t cpu) {
    if (!e->lanes[cpu].is_named) {
        e->lanes[cpu].is_named = true;
        const char *class_name = model_cpu_class(e->names, cpu);
        buffer name = {0};
        buffer_printf(&name, "CPU %0*u", e->trace->header->cpus > 100 ? 3 : 2, (unsigned)cpu);
        if (class_name)
            text_join(&name, " ", class_name);
        emit(e, SCHEDULE_LANE, buffer_text(&name), (cell[MAX_COLUMNS]){[SCHEDULE_CPU] = cell_count(cpu)});
        buffer_free(&name);
    }
    return cell_count(cpu);
}

/* The first pass's instance of a thread, which has its names. */
static const thread *named(const exporter *e, const thread *t, int64_t ticks) {
    identities *ids = model_identities(e->names);
    if (t->tid == 0)
        return model_thread(e->names, t->index); /* The idle threads come first, in every pass. */
    const thread *found = t->tid == ETL_NO_ID ? NULL : identities_thread_at(ids, t->tid, ticks);
    return found ? found : ids->unknown_thread;
}

/* Valid until the next call. */
static const char *label_of(exporter *e, const char *prefix, const process *p) {
    buffer_truncate(&e->label, 0);
    buffer_append_text(&e->label, prefix);
    buffer_append_text(&e->label, p->name);
    if (p->pid != ETL_NO_ID) {
        buffer_append_text(&e->label, " (");
        number_append_u64(&e->label, p->pid);
        buffer_append_u8(&e->label, ')');
    }
    return buffer_text(&e->label);
}

static void emit_arrow(exporter *e, const model_switch *event, const thread *woken, const model_ready *ready) {
    const thread *waker = ready->is_dpc ? NULL : named(e, model_thread(e->model, ready->thread), ready->ticks);
    cell cells[MAX_COLUMNS] = {
        [SCHEDULE_CPU] = cell_count(event->cpu),
        [SCHEDULE_SOURCE_CPU] = lane_of(e, ready->cpu),
        [SCHEDULE_START] = nanoseconds(e, ready->ticks),
        [SCHEDULE_END] = nanoseconds(e, event->slice_start_ticks),
        [DETAIL_TID] = cell_id(woken->tid),
        [DETAIL_WAKER] = cell_text(waker ? waker->process->name : "[DPC]"),
        [DETAIL_WAKER_TID] = waker ? cell_id(waker->tid) : cell_null(),
    };
    emit(e, SCHEDULE_ARROW, label_of(e, "readies ", woken->process), cells);
}

static void emit_slice(exporter *e, const model_switch *event) {
    slice_part part;
    if (!slice_cut(event, e->window.from_ticks, e->window.to_ticks, &part))
        return;
    const thread *t = named(e, event->old_thread, event->slice_start_ticks);
    if (!selection_admits(&e->selected, t->process, (double)part.ticks))
        return;
    int64_t start_ticks = MAX_OF(event->slice_start_ticks, e->window.from_ticks);
    cell cells[MAX_COLUMNS] = {
        [SCHEDULE_CPU] = lane_of(e, event->cpu),
        [SCHEDULE_START] = nanoseconds(e, start_ticks),
        [SCHEDULE_END] = nanoseconds(e, start_ticks + part.ticks),
        [DETAIL_PID] = cell_id(t->process->pid),
        [DETAIL_TID] = cell_id(t->tid),
        [DETAIL_THREAD] = cell_text_if_any(t->name),
    };
    for (size_t slot = 0; slot < event->counter_count; slot++)
        cells[DETAIL_COUNTERS + slot] = cell_count(part.counters[slot]);
    emit(e, SCHEDULE_SLICE, label_of(e, "", t->process), cells);
    if (!thread_is_idle(t))
        schedule_tracks_add_slice(&e->tracks, event);
    const cpu_lane *lane = &e->lanes[event->cpu];
    if (lane->has_ready && window_holds(&e->window, lane->ready.ticks) && lane->ready.ticks <= start_ticks)
        emit_arrow(e, event, t, &lane->ready);
}

static void export_switch(void *context, const model_switch *event) {
    exporter *e = context;
    if (e->is_stopped)
        return;
    model_switch without_counters;
    if (slice_status_among(event, e->counter_count) != event->status) {
        without_counters = *event;
        without_counters.status = SLICE_NO_COUNTERS;
        without_counters.counter_count = 0;
        event = &without_counters;
    }
    if (window_holds(&e->window, event->ticks)) {
        e->broken_slices += event->status == SLICE_BROKEN;
        e->uncounted_slices += event->status == SLICE_NO_COUNTERS || event->status == SLICE_COUNTER_FELL;
    }
    if (event->status != SLICE_BROKEN && event->status != SLICE_NONE)
        emit_slice(e, event);
    if (event->is_wakeup && window_holds(&e->window, event->ticks) &&
        selection_admits(&e->selected, named(e, event->new_thread, event->ticks)->process, 0))
        schedule_tracks_add_wakeup(&e->tracks, event->ticks);
    e->lanes[event->cpu].has_ready = event->ready != NULL;
    if (event->ready)
        e->lanes[event->cpu].ready = *event->ready;
}

/* A level holds until the next, so one that repeats is left out, and a rate ends with a zero. */
static void emit_track(exporter *e, const table *steps, size_t column_index) {
    const column *track = &steps->columns.items[column_index];
    bool is_ratio = column_index > 0 && track->flags & COLUMN_METRIC;
    buffer_truncate(&e->label, 0);
    buffer_printf(&e->label, "%s%s", track->name, track->flags & COLUMN_METRIC ? "" : "/s");
    double last = NAN;
    for (size_t step = 0; step < steps->row_count + !is_ratio; step++) {
        double value = step < steps->row_count ? cell_number(table_get(steps, step, column_index)) : 0;
        if (isnan(value) || value == last)
            continue;
        cell cells[MAX_COLUMNS] = {
            [SCHEDULE_START] = nanoseconds(e, schedule_tracks_start(&e->tracks, step)),
            [DETAIL_VALUE] = cell_real(last = value),
        };
        emit(e, SCHEDULE_LEVEL, buffer_text(&e->label), cells);
    }
}

static etwperf_error *emit_tracks(exporter *e) {
    table steps = {0};
    schedule_tracks_fill(&e->tracks, e->trace, e->names, e->counter_count, &steps);
    for (size_t i = 0; i < steps.columns.count; i++)
        emit_track(e, &steps, i);
    bool failed = steps.memory.failed || e->label.failed;
    table_free(&steps);
    return failed ? error_no_memory() : NULL;
}

static etwperf_error *run_pass(exporter *e, model **m, const model_listener *listener, bool *must_restart) {
    model_destroy(*m);
    etwperf_error *error = model_create(e->trace, m);
    if (!error)
        error = model_listen(*m, listener);
    return error ? error : model_run(*m, &e->result->warnings, must_restart);
}

static etwperf_error *survey(exporter *e) {
    etwperf_error *error = NULL;
    for (bool must_restart = true; must_restart && !error;) {
        e->switches = 0;
        error = run_pass(e, &e->names, &(model_listener){.context = e, .on_switch = survey_switch}, &must_restart);
    }
    if (!error && !e->switches)
        error = error_new(ETWPERF_ERROR_NO_DATA,
                          "%s: the trace has no context switches, so there are no slices to export. Record them "
                          "with: etwperf record --count cycles,instructions",
                          e->trace->name);
    return error;
}

static void warn_of_gaps(const exporter *e) {
    if (e->broken_slices)
        warnings_add(&e->result->warnings, "broken_slices", "%s left out: a context switch is missing there",
                     number_of(e->broken_slices, "slice", NULL).text);
    if (e->counter_count && e->uncounted_slices)
        warnings_add(&e->result->warnings, "uncounted_slices",
                     "%s without counter differences: counters are missing or fell there, so their tracks are low",
                     number_of(e->uncounted_slices, "slice", NULL).text);
}

static etwperf_error *export_slices(exporter *e) {
    table *heading = result_add_table(e->result, "schedule", 0);
    for (size_t i = 0; i < DETAIL_COUNTERS + e->counter_count; i++)
        table_add_column(
            heading, i < DETAIL_COUNTERS ? column_names[i] : model_counter_name(e->names, i - DETAIL_COUNTERS), 0, 0);
    e->window = window_of(e->trace, e->request->options, &e->result->warnings);
    e->lanes = arena_alloc_array(&e->result->memory, ETL_MAX_CPUS, sizeof *e->lanes);
    if (!e->lanes || heading->memory.failed ||
        !schedule_tracks_init(&e->tracks, e->trace, MAX_OF(e->window.from_ticks, e->trace->start_ticks),
                              MIN_OF(e->window.to_ticks, e->last_ticks)))
        return error_no_memory();
    etwperf_error *error = selection_init(&e->selected, model_identities(e->names), e->request->options);
    if (error)
        return error;

    e->request->rows->begin(e->request->rows->context, heading);
    bool must_restart;
    const model_listener listener = {.context = e, .needs = NEED_WAKERS, .on_switch = export_switch};
    error = run_pass(e, &e->model, &listener, &must_restart);
    selection_finish(&e->selected, &e->result->warnings);
    warn_of_gaps(e);
    return error ? error : emit_tracks(e);
}

static etwperf_error *run(const analysis_request *request, result **out) {
    exporter e = {.request = request, .result = result_create(request->kind->name)};
    etwperf_error *error = e.result ? analysis_open_trace(request, &e.trace) : error_no_memory();
    if (!error) {
        warnings_copy(&e.result->warnings, &e.trace->warnings);
        error = survey(&e);
    }
    if (!error)
        error = export_slices(&e);
    if (!error)
        error = result_check(e.result);

    array_free(&e.tracks.steps);
    buffer_free(&e.label);
    model_destroy(e.model);
    model_destroy(e.names);
    etl_trace_close(e.trace);
    if (error)
        result_destroy(e.result);
    *out = error ? NULL : e.result;
    return error;
}

const analysis_kind schedule_analysis = {
    .name = "schedule",
    .menu = {{selection_options, window_options, reading_options}},
    .run = run,
};
