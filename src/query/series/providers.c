#include "query/series/providers.h"

#include "base/filetime.h"
#include "base/number.h"
#include "base/utf.h"

static const char *intern_bytes(provider_timeline *p, byte_span bytes) {
    buffer_truncate(&p->text, 0);
    utf8_append_bytes(&p->text, bytes);
    return dict_intern(&p->strings, buffer_text(&p->text));
}

static void hold_own_count(provider_timeline *p, const own_reading *logged) {
    own_count added = {logged->start_time, logged->end_time, p->own_counts.count,
                       .count = {.index = WPERF_NO_INDEX, .value = logged->count}};
    added.count.owner = (wperf_owner){intern_bytes(p, logged->process), logged->pid};
    added.count.name = intern_bytes(p, logged->name);
    added.count.note = dict_intern(&p->strings, "");
    (void)array_push(&p->own_counts, added);
}

static int compare_spans(const own_count *x, const own_count *y) {
    return x->start_time != y->start_time ? ORDER_OF(x->start_time, y->start_time) : ORDER_OF(x->end_time, y->end_time);
}

static int by_span_and_process(const void *a, const void *b) {
    const own_count *x = a;
    const own_count *y = b;
    int order = compare_spans(x, y);
    if (!order)
        order = ORDER_OF(x->count.owner.number, y->count.owner.number);
    if (!order)
        order = strcmp(x->count.owner.pmu, y->count.owner.pmu);
    return order ? order : ORDER_OF(x->arrival, y->arrival);
}

static double seconds_between(uint64_t from, uint64_t to) {
    return (to >= from ? (double)(to - from) : -(double)(from - to)) / FILETIME_PER_SECOND;
}

static void make_own_rounds(provider_timeline *p) {
    array_sort(&p->own_counts, by_span_and_process);
    wperf_round round = {0};
    for (size_t i = 0; i < p->own_counts.count; i++) {
        const own_count *item = &p->own_counts.items[i];
        (void)array_push(&round.counts, item->count);
        if (i + 1 < p->own_counts.count && compare_spans(item, item + 1) == 0)
            continue;
        round.length_s = seconds_between(item->start_time, item->end_time);
        round_tally_add(&p->of_own, &round, seconds_between((uint64_t)p->trace->start_time, item->start_time));
        round.counts.count = 0;
    }
    array_free(&round.counts);
}

static bool peek(void *context, const etl_record *record) {
    (void)context;
    return is_driver_reading(record) || is_app_reading(record) || is_own_reading(record);
}

static void on_record(void *context, const etl_record *record) {
    provider_timeline *p = context;
    if (!peek(p, record))
        return;
    double time_s = etl_trace_seconds(p->trace, record->ticks);
    driver_reading of_driver;
    app_reading of_app;
    own_reading of_own;
    p->events++;
    if (is_driver_reading(record) && decode_driver_reading(record, &of_driver))
        driver_rounds_add(&p->driver, time_s, &of_driver);
    else if (is_app_reading(record) && decode_app_reading(record, &of_app))
        app_rounds_add(&p->app, time_s, &of_app);
    else if (is_own_reading(record) && decode_own_reading(record, &of_own))
        hold_own_count(p, &of_own);
    else
        p->malformed++;
}

etwperf_error *provider_timeline_start(provider_timeline *p, analysis_task *task) {
    timeline_view *view = &p->view;
    etwperf_error *error =
        view_open(view, &task->result->series, &task->result->warnings, &task->query, &task->query.keys);
    const etl_trace *trace = p->trace = task->trace;
    p->of_app = (round_tally){.view = view, .origin = "app"};
    p->of_driver = (round_tally){.view = view, .origin = "driver"};
    p->of_own = (round_tally){.view = view, .origin = "etwperf", .owners_are_processes = true};
    bool lacks_events =
        trace->events_lost || trace->buffers_lost || trace->header->mode & (ETL_MODE_CIRCULAR | ETL_MODE_IN_MEMORY);
    p->driver = (driver_rounds){
        .sink = {round_tally_add, &p->of_driver}, .strings = &p->strings, .trace_lacks_events = lacks_events};
    p->app = (app_rounds){.sink = {round_tally_add, &p->of_app},
                          .strings = &p->strings,
                          .driver = &p->driver,
                          .length_s = task->query.series.round_s};
    /* A round's counts cannot be divided among threads or spans. */
    if (error || task->query.series.is_kernel_only || task->query.processes.threads.count || task->query.during)
        return error;
    return model_listen(task->model, &(model_listener){.context = p, .peek = peek, .on_record = on_record});
}

etwperf_error *provider_timeline_finish(provider_timeline *p) {
    warnings *w = p->view.warnings;
    app_rounds_finish(&p->app, w);
    driver_rounds_finish(&p->driver, w);
    make_own_rounds(p);
    /* The driver is silent while events are multiplexed. */
    p->of_app.may_hide_multiplexing = p->app.rounds_with_driver < p->app.rounds;
    round_tally_finish(&p->of_app);
    round_tally_finish(&p->of_driver);
    round_tally_finish(&p->of_own);
    if (p->malformed)
        warnings_add(w, "damaged", "%s: %s with counts could not be decoded", p->trace->name,
                     number_of(p->malformed, "event", NULL).text);
    bool has_filter = p->view.query->processes.patterns.count;
    if (has_filter && (p->of_app.axis || p->of_driver.axis))
        warnings_add(w, "no_match", "-p does not apply to WindowsPerf's counts, which are of whole cores");
    else if (has_filter && !p->view.set->list.count && !warnings_have(w, "no_match"))
        warnings_add(w, "no_match", "no process matches -p");
    return view_finish(&p->view);
}

void provider_timeline_free(provider_timeline *p) {
    view_free(&p->view);
    app_rounds_free(&p->app);
    driver_rounds_free(&p->driver);
    array_free(&p->own_counts);
    buffer_free(&p->text);
    round_tally_free(&p->of_app);
    round_tally_free(&p->of_driver);
    round_tally_free(&p->of_own);
    dict_free(&p->strings);
}
