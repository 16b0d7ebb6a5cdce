#include "query/series/providers.h"

#include "base/number.h"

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
        own_rounds_add(&p->own, &of_own);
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
        .sink = round_tally_sink(&p->of_driver), .strings = &p->strings, .trace_lacks_events = lacks_events};
    p->app = (app_rounds){.sink = round_tally_sink(&p->of_app),
                          .strings = &p->strings,
                          .driver = &p->driver,
                          .length_s = task->query.series.round_s};
    p->own = (own_rounds){
        .sink = round_tally_sink(&p->of_own), .strings = &p->strings, .trace_start_time = trace->start_time};
    if (error || task->query.series.is_kernel_only)
        return error;
    return model_listen(task->model, &(model_listener){.context = p, .peek = peek, .on_record = on_record});
}

etwperf_error *provider_timeline_finish(provider_timeline *p) {
    warnings *w = p->view.warnings;
    app_rounds_finish(&p->app, w);
    driver_rounds_finish(&p->driver, w);
    own_rounds_finish(&p->own);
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
    own_rounds_free(&p->own);
    round_tally_free(&p->of_app);
    round_tally_free(&p->of_driver);
    round_tally_free(&p->of_own);
    dict_free(&p->strings);
}
