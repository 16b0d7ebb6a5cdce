/* What ran where and when, streamed for a trace viewer. Names can come at a trace's very end, so a first pass learns
 * them and a second writes the slices. */
#include "base/number.h"
#include "query/analysis.h"
#include "query/slice_tally.h"
#include "result/metric.h"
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

/* The tracks of load, wakeups and counters have at most this many steps. */
enum { MAX_STEPS = 2000, MAX_STEPS_PER_S = 1000 };

static const column_spec columns[DETAIL_COUNTERS] = {
    {"kind", FACT_COUNT},
    {"name", FACT_TEXT},
    {"cpu", FACT_COUNT},
    {"source_cpu", FACT_COUNT},
    {"start_ns", FACT_COUNT, .unit = "ns"},
    {"end_ns", FACT_COUNT, .unit = "ns"},
    {"value", FACT_REAL},
    {"pid", FACT_COUNT},
    {"tid", FACT_COUNT},
    {"thread", FACT_TEXT},
    {"waker", FACT_TEXT},
    {"waker_tid", FACT_COUNT},
};

typedef struct {
    bool is_named;
    bool has_ready; /* `ready` says who readied the thread that now runs. */
    model_ready ready;
} cpu_lane;

typedef struct {
    analysis_task *task; /* Its model is that of the first pass, which also finds the next two. */
    bool has_switches;
    int64_t last_ticks;

    model *model;
    slice_tally selected;
    table steps;
    cpu_lane lanes[ETL_MAX_CPUS];
    buffer label;
    uint64_t broken_slices; /* These two cover every process. */
    uint64_t uncounted_slices;
    bool is_stopped;
} exporter;

static void survey_switch(void *context, const model_switch *event) {
    exporter *e = context;
    e->last_ticks = e->has_switches ? MAX_OF(e->last_ticks, event->ticks) : event->ticks;
    e->has_switches = true;
    e->selected.counter_count = e->selected.counter_count ? e->selected.counter_count : event->counter_count;
}

/* Slices must not overlap, so both their ends are rounded the same way. */
static cell nanoseconds(const exporter *e, int64_t ticks) {
    double ns = round(etl_trace_seconds(e->task->trace, ticks) * 1e9);
    return cell_count((uint64_t)fmin(fmax(ns, 0), 0x1p63));
}

static void emit(exporter *e, schedule_row_kind kind, const char *name, cell *cells) {
    cells[SCHEDULE_KIND] = cell_count(kind);
    cells[SCHEDULE_NAME] = cell_text(name);
    const row_stream *rows = e->task->query.rows;
    e->is_stopped = e->is_stopped || !rows->row(rows->context, cells);
}

static cell lane_of(exporter *e, uint16_t cpu) {
    if (!e->lanes[cpu].is_named) {
        e->lanes[cpu].is_named = true;
        const char *class_name = model_cpu_class(e->task->model, cpu);
        buffer name = {0};
        buffer_printf(&name, "CPU %0*u", e->task->trace->header->cpus > 100 ? 3 : 2, (unsigned)cpu);
        if (class_name)
            text_join(&name, " ", class_name);
        emit(e, SCHEDULE_LANE, buffer_text(&name), (cell[MAX_COLUMNS]){[SCHEDULE_CPU] = cell_count(cpu)});
        buffer_free(&name);
    }
    return cell_count(cpu);
}

/* The first pass's instance of a thread, which has its names. */
static const thread *named(const exporter *e, const thread *t, int64_t ticks) {
    identities *ids = model_identities(e->task->model);
    if (t->tid == 0)
        return model_thread(e->task->model, t->index); /* The idle threads come first, in every pass. */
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

static void emit_slice(exporter *e, const model_switch *event, time_span within) {
    slice_part part;
    if (!slice_cut(event, within.from_ticks, within.to_ticks, &part))
        return;
    const thread *t = named(e, event->old_thread, event->slice_start_ticks);
    if (!selection_admits_thread(&e->task->selection, t, (double)part.ticks))
        return;
    int64_t start_ticks = MAX_OF(event->slice_start_ticks, within.from_ticks);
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
        slice_tally_add_slice(&e->selected, event, within);
    const cpu_lane *lane = &e->lanes[event->cpu];
    if (lane->has_ready && lane->ready.ticks >= within.from_ticks && lane->ready.ticks <= start_ticks)
        emit_arrow(e, event, t, &lane->ready);
}

static void export_switch(void *context, const model_switch *event) {
    exporter *e = context;
    if (e->is_stopped)
        return;
    model_switch without_counters;
    if (slice_tally_status(&e->selected, event) != event->status) {
        without_counters = *event;
        without_counters.status = SLICE_NO_COUNTERS;
        without_counters.counter_count = 0;
        event = &without_counters;
    }
    if (window_holds(&e->task->window, event->ticks)) {
        e->broken_slices += event->status == SLICE_BROKEN;
        e->uncounted_slices += event->status == SLICE_NO_COUNTERS || event->status == SLICE_COUNTER_FELL;
    }
    if (event->status != SLICE_BROKEN && event->status != SLICE_NONE)
        FOR_EACH_WINDOW_PART (part, &e->selected.window, event->slice_start_ticks, event->ticks)
            emit_slice(e, event, part);
    if (event->is_wakeup && window_holds(&e->task->window, event->ticks) &&
        selection_admits_thread(&e->task->selection, named(e, event->new_thread, event->ticks), 0))
        slice_tally_add_arrival(&e->selected, event);
    e->lanes[event->cpu].has_ready = event->ready != NULL;
    if (event->ready)
        e->lanes[event->cpu].ready = *event->ready;
}

enum { STEP_BUSY, STEP_WAKEUPS, STEP_COUNTERS };

static void on_sums(void *context, const slice_sums *sums) {
    exporter *e = context;
    table_add_count(&e->steps, (size_t)sums->bucket, STEP_BUSY, sums->ticks);
    table_add_count(&e->steps, (size_t)sums->bucket, STEP_WAKEUPS, sums->wakeups);
    for (size_t slot = 0; slot < e->selected.counter_count; slot++)
        table_add_count(&e->steps, (size_t)sums->bucket, STEP_COUNTERS + slot, sums->counters[slot]);
}

/* For the step after the last, this is where the last one ends. */
static int64_t start_of_step(const exporter *e, size_t step) {
    int64_t end_ticks = MAX_OF(MIN_OF(e->task->window.to_ticks, e->last_ticks), e->selected.grid.origin_ticks);
    return MIN_OF(time_grid_start(&e->selected.grid, step), end_ticks);
}

static void plan_steps(exporter *e) {
    const analysis_task *task = e->task;
    int64_t origin = MAX_OF(task->window.from_ticks, task->trace->start_ticks);
    int64_t length = MAX_OF(MIN_OF(task->window.to_ticks, e->last_ticks) - origin, 0);
    int64_t shortest = MAX_OF(1, task->trace->ticks_per_s / MAX_STEPS_PER_S);
    int64_t step_ticks = (length / shortest / MAX_STEPS + 1) * shortest;
    e->steps.row_count = (size_t)((length + step_ticks - 1) / step_ticks);
    e->selected.grid = (time_grid){.origin_ticks = origin,
                                   .ticks_per_bucket = (double)step_ticks,
                                   .last_bucket = MAX_OF(e->steps.row_count, 1) - 1};
    e->selected.window = task->window;
    e->selected.on_sums = on_sums;
    e->selected.context = e;
    TABLE_COLUMN(&e->steps, "CPUs busy", FACT_REAL, .flags = COLUMN_METRIC);
    TABLE_COLUMN(&e->steps, "Idle wakeups", COST_RATE);
    for (size_t slot = 0; slot < e->selected.counter_count; slot++)
        TABLE_COLUMN(&e->steps, model_counter_name(task->model, slot), COST_RATE);
}

static void turn_steps_into_rates(exporter *e) {
    for (size_t step = 0; step < e->steps.row_count; step++) {
        double ticks = (double)(start_of_step(e, step + 1) - start_of_step(e, step));
        double per_s = (double)e->task->trace->ticks_per_s / ticks;
        for (size_t i = 0; i < e->steps.columns.count; i++) {
            double sum = (double)table_get(&e->steps, step, i).count;
            table_set(&e->steps, step, i, cell_real(i == STEP_BUSY ? sum / ticks : sum * per_s));
        }
    }
    metric_add_standard_columns(&e->steps);
}

/* A level holds until the next, so one that repeats is left out, and a rate ends with a zero. */
static void emit_track(exporter *e, size_t column_index) {
    const table *steps = &e->steps;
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
            [SCHEDULE_START] = nanoseconds(e, start_of_step(e, step)),
            [DETAIL_VALUE] = cell_real(last = value),
        };
        emit(e, SCHEDULE_LEVEL, buffer_text(&e->label), cells);
    }
}

static void warn_of_gaps(const exporter *e) {
    if (e->broken_slices)
        warnings_add(&e->task->result->warnings, "broken_slices", "%s left out: a context switch is missing there",
                     number_of(e->broken_slices, "slice", NULL).text);
    if (e->selected.counter_count && e->uncounted_slices)
        warnings_add(&e->task->result->warnings, "uncounted_slices",
                     "%s without counter differences: counters are missing or fell there, so their tracks are low",
                     number_of(e->uncounted_slices, "slice", NULL).text);
}

static etwperf_error *start(analysis_task *task) {
    exporter *e = task->state;
    e->task = task;
    return model_listen(task->model, &(model_listener){.context = e, .on_switch = survey_switch});
}

static etwperf_error *finish(analysis_task *task) {
    exporter *e = task->state;
    if (!e->has_switches)
        return error_new(ETWPERF_ERROR_NO_DATA,
                         "%s: the trace has no context switches, so there are no slices to export. Record them "
                         "with: etwperf record --count cycles,instructions",
                         task->trace->name);
    table *heading = result_add_table(task->result, "schedule", 0);
    table_add_columns(heading, columns, COUNT_OF(columns));
    for (size_t slot = 0; slot < e->selected.counter_count; slot++)
        TABLE_COLUMN(heading, model_counter_name(task->model, slot), COST_COUNT);
    plan_steps(e);
    const model_listener listener = {.context = e, .needs = NEED_WAKERS, .on_switch = export_switch};
    etwperf_error *error = memory_failed() ? error_no_memory() : model_create(task->trace, &e->model);
    error = error ? error : model_listen(e->model, &listener);
    if (error)
        return error;

    task->query.rows->begin(task->query.rows->context, heading);
    bool must_restart;
    error = model_run(e->model, &task->result->warnings, &must_restart);
    selection_warn(&task->selection, &task->result->warnings);
    warn_of_gaps(e);
    slice_tally_finish(&e->selected);
    turn_steps_into_rates(e);
    for (size_t i = 0; !error && i < e->steps.columns.count; i++)
        emit_track(e, i);
    return error;
}

static void destroy(analysis_task *task) {
    exporter *e = task->state;
    slice_tally_free(&e->selected);
    table_free(&e->steps);
    buffer_free(&e->label);
    model_destroy(e->model);
}

const analysis_kind schedule_analysis = {
    .name = "schedule",
    .menu = {{selection_options, window_options, reading_options}},
    .state_size = sizeof(exporter),
    .start = start,
    .finish = finish,
    .destroy = destroy,
};
