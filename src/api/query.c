#include "api/query.h"

#include "analysis/registry.h"
#include "query/runner.h"

#include <stdio.h>

static const option_spec library_options[] = {
    {"stacks", 0, OPTION_FLAG, NULL, "Keep the call stacks"},
    {0},
};

const char *etwperf_analysis_name(size_t index) {
    return index < ANALYSIS_COUNT ? analyses[index]->name : NULL;
}

const char *etwperf_analysis_summary(size_t index) {
    return index < ANALYSIS_COUNT ? analyses[index]->summary : NULL;
}

const char *etwperf_format_name(size_t index) {
    const output_format *const *format = output_formats;
    for (; *format && index; index--)
        format++;
    return *format ? (*format)->name : NULL;
}

static void relay_report(void *context, const char *activity, uint64_t done, uint64_t total) {
    progress_relay *relay = context;
    relay->is_cancelled = relay->is_cancelled || relay->callback(relay->context, activity, done, total);
}

static bool relay_is_cancelled(void *context) {
    return ((const progress_relay *)context)->is_cancelled;
}

progress progress_of(progress_relay *relay) {
    if (!relay->callback)
        return (progress){0};
    return (progress){.report = relay_report, .context = relay, .is_cancelled = relay_is_cancelled};
}

etwperf_error *check_paths(const char *function, const char *const *paths, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (!paths || !paths[i])
            return error_new(ETWPERF_ERROR_USAGE, "%s was given NULL for a path", function);
    return NULL;
}

etwperf_error *open_output(const options *o, const output_format *default_format, destination *to, bool *has_output) {
    const char *path = options_text(o, "output", NULL);
    *has_output = path != NULL;
    etwperf_error *error = destination_choose(o, path, default_format, to);
    return error || !path ? error : destination_open(to, path);
}

etwperf_error *write_output(destination *to, const result *r, const progress *on_progress) {
    if (!progress_report(on_progress, "Writing", 0, 0))
        return error_cancelled();
    /* What the host has printed comes first. */
    if (!to->out.path)
        (void)fflush(stdout);
    return destination_write(to, r);
}

etwperf_error *etwperf_input_open(const char *const *paths, size_t path_count, etwperf_progress_callback *on_progress,
                                  void *context, etwperf_input **out) {
    if (!out)
        return error_new(ETWPERF_ERROR_USAGE, "etwperf_input_open needs a place for the input");
    *out = NULL;
    etwperf_error *error = check_paths(__func__, paths, path_count);
    if (error)
        return error;
    memory_run run = memory_run_begin();
    progress_relay relay = {on_progress, context, false};
    input_set *inputs = memory_zeroed(1, sizeof *inputs);
    if (inputs)
        error = inputs_open((text_list){(const char **)paths, path_count}, progress_of(&relay), inputs);
    error = memory_run_end(run, error);
    if (error)
        etwperf_input_close(inputs);
    else
        *out = inputs;
    return error;
}

void etwperf_input_close(etwperf_input *input) {
    if (input)
        inputs_close(input);
    free(input);
}

/* Slices are the same whichever analysis is asked for them, so its own options could have no effect. */
static etwperf_error *check_schedule_options(const options *o) {
    option_menu menu = schedule_analysis.menu;
    option_menu_add(&menu, &(option_menu){{output_options, symbol_options}});
    for (size_t i = 0; i < o->settings.count; i++) {
        const char *name = o->settings.items[i].spec->name;
        const option_spec *spec;
        error_free(option_menu_find(&menu, name, &spec));
        if (!spec)
            return error_new(ETWPERF_ERROR_USAGE,
                             "--%s does not apply to trace-event, which takes only what selects threads and time",
                             name);
    }
    return NULL;
}

static unsigned shapes_of(const output_format *format) {
    return (format->shows_tables ? WANT_TABLES : 0) | (format->shows_stacks ? WANT_STACKS : 0) |
           (format->shows_series ? WANT_SERIES : 0);
}

static etwperf_error *prepare(etwperf_query *q, const char *analysis, const char *const *assignments) {
    const analysis_kind *kind;
    etwperf_error *error = analysis_find(analysis, &kind);
    if (!kind)
        return error;
    option_menu menu = kind->menu;
    option_menu_add(&menu, &(option_menu){{output_options, library_options}});
    const output_format *usual;
    error = options_assign(&q->options, &menu, assignments);
    error = error ? error : output_format_choose(kind->default_format, NULL, &text_format, &usual);
    if (error)
        return error;

    /* A result that stays in memory may yet be written in any format. */
    unsigned wants = shapes_of(usual) | WANT_SERIES;
    if (options_have(&q->options, "output") || options_have(&q->options, "format")) {
        error = open_output(&q->options, usual, &q->to, &q->has_output);
        wants = error ? 0 : shapes_of(q->to.format);
    }
    if (!error && q->to.format == &trace_event_format) {
        kind = &schedule_analysis;
        error = check_schedule_options(&q->options);
    }
    if (!error && q->has_output && !kind->shapes)
        error = destination_stream(&q->to, kind->name);
    wants |= options_have(&q->options, "stacks") ? WANT_STACKS : 0;
    error = error ? error : query_parse(kind, &q->options, wants, &q->parsed);
    q->parsed.rows = q->to.rows.row ? &q->to.rows : NULL;
    return error;
}

etwperf_error *etwperf_query_create(const char *analysis, const char *const *assignments, etwperf_query **out) {
    if (out)
        *out = NULL;
    if (!analysis || !out)
        return error_new(ETWPERF_ERROR_USAGE, "etwperf_query_create needs an analysis and a place for the query");
    memory_run run = memory_run_begin();
    etwperf_query *q = memory_zeroed(1, sizeof *q);
    etwperf_error *error = memory_run_end(run, q ? prepare(q, analysis, assignments) : error_no_memory());
    if (error)
        etwperf_query_free(q);
    else
        *out = q;
    return error;
}

static cell streamed_cell(const void *cells, size_t row, size_t column_index) {
    return ((const cell *)cells)[row + column_index];
}

/* The copy shares the heading's columns, and is never freed. */
static void begin_rows(void *context, const table *heading) {
    ((etwperf_query *)context)->row = *heading;
}

static bool pass_row_on(void *context, const cell *cells) {
    etwperf_query *q = context;
    table_compute_cells(&q->row, 1, streamed_cell, cells);
    return !q->on_row(q->row_context, &q->row);
}

etwperf_error *etwperf_query_stream(etwperf_query *q, etwperf_row_callback *on_row, void *context) {
    if (!q || !on_row)
        return error_new(ETWPERF_ERROR_USAGE, "etwperf_query_stream needs a query and a callback");
    if (q->parsed.kind->shapes || q->has_output)
        return error_new(ETWPERF_ERROR_USAGE, "the rows of this query go to its %s",
                         q->has_output ? "output" : "result");
    q->on_row = on_row;
    q->row_context = context;
    q->rows = (row_stream){begin_rows, pass_row_on, q};
    q->parsed.rows = &q->rows;
    return NULL;
}

static void forget_answer(etwperf_query *q) {
    result_destroy(q->result);
    error_free(q->error);
    q->result = NULL;
    q->error = NULL;
}

static etwperf_error *check_queries(const input_set *inputs, etwperf_query *const *queries, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (!queries || !queries[i])
            return error_new(ETWPERF_ERROR_USAGE, "etwperf_run was given NULL for a query");
        if (queries[i]->is_spent)
            return error_new(ETWPERF_ERROR_USAGE, "a query that has an output can be run only once");
        for (size_t earlier = 0; earlier < i; earlier++)
            if (queries[earlier] == queries[i])
                return error_new(ETWPERF_ERROR_USAGE, "etwperf_run was given the same query twice");
        etwperf_error *error = destination_check_inputs(&queries[i]->to, inputs->origin.paths);
        if (error)
            return error;
    }
    return NULL;
}

static void deliver(etwperf_query *q, const input_set *inputs, analysis_task *task) {
    q->result = task->result;
    q->error = task->error;
    if (!q->result)
        return;
    origin_add_files(&q->result->origin, &q->result->memory, "", inputs->origin.paths);
    q->result->origin.subject = arena_strdup(&q->result->memory, inputs->origin.subject);
    origin_set_selection(&q->result->origin, &q->result->memory, &q->options);
    q->error = q->has_output ? write_output(&q->to, q->result, &inputs->on_progress) : NULL;
}

etwperf_error *etwperf_run(etwperf_input *input, etwperf_query *const *queries, size_t query_count,
                           etwperf_progress_callback *on_progress, void *context) {
    etwperf_error *error = input ? check_queries(input, queries, query_count)
                                 : error_new(ETWPERF_ERROR_USAGE, "etwperf_run needs an input");
    if (error || !input)
        return error;
    memory_run run = memory_run_begin();
    progress_relay relay = {on_progress, context, false};
    input->on_progress = progress_of(&relay);
    analysis_task *tasks = memory_zeroed(query_count, sizeof *tasks);
    for (size_t i = 0; tasks && i < query_count; i++) {
        forget_answer(queries[i]);
        queries[i]->is_spent = queries[i]->has_output;
        tasks[i].query = queries[i]->parsed;
    }
    error = tasks ? run_tasks(input, tasks, query_count) : error_no_memory();
    for (size_t i = 0; !error && i < query_count; i++)
        deliver(queries[i], input, &tasks[i]);
    free(tasks);
    error = memory_run_end(run, error || !relay.is_cancelled ? error : error_cancelled());
    for (size_t i = 0; error && i < query_count; i++)
        forget_answer(queries[i]);
    return error;
}

etwperf_error *etwperf_query_take_result(etwperf_query *q, etwperf_result **out) {
    if (out)
        *out = NULL;
    if (!q || !out)
        return error_new(ETWPERF_ERROR_USAGE, "etwperf_query_take_result needs a query and a place for the result");
    if (!q->result && !q->error)
        return error_new(ETWPERF_ERROR_USAGE, "the query has no result: it was not run, or its result was taken");
    etwperf_error *error = error_take(&q->error);
    if (!error) {
        *out = q->result;
        q->result = NULL;
    }
    forget_answer(q);
    return error;
}

void etwperf_query_free(etwperf_query *q) {
    if (!q)
        return;
    forget_answer(q);
    destination_close(&q->to);
    options_free(&q->options);
    free(q);
}

etwperf_error *etwperf_analyze(const char *analysis, const char *const *paths, size_t path_count,
                               const char *const *assignments, etwperf_result **out) {
    if (out)
        *out = NULL;
    if (!analysis || !out || (path_count && !paths))
        return error_new(ETWPERF_ERROR_USAGE, "etwperf_analyze needs an analysis, paths and a place for the result");
    etwperf_query *q = NULL;
    etwperf_input *input = NULL;
    etwperf_error *error = etwperf_query_create(analysis, assignments, &q);
    if (!q)
        return error;
    error = etwperf_input_open(paths, path_count, NULL, NULL, &input);
    error = error ? error : etwperf_run(input, &q, 1, NULL, NULL);
    error = error ? error : etwperf_query_take_result(q, out);
    etwperf_input_close(input);
    etwperf_query_free(q);
    return error;
}
