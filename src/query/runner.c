#include "query/runner.h"

#include "query/per_operation.h"

typedef ARRAY(analysis_task *) task_list;

static void clear_state(analysis_task *task) {
    const analysis_kind *kind = task->query.kind;
    if (task->state && kind->destroy)
        kind->destroy(task);
    if (task->state)
        memset(task->state, 0, kind->state_size);
}

static etwperf_error *begin(analysis_task *task) {
    const analysis_kind *kind = task->query.kind;
    if (!kind->shapes && !task->query.rows)
        return error_new(ETWPERF_ERROR_USAGE, "%s streams its rows, so it needs an output or a receiver for them",
                         kind->name);
    task->result = result_create(kind->name);
    task->state = memory_zeroed(1, kind->state_size);
    if (!task->query.settings)
        task->query.settings = task->default_settings = memory_zeroed(1, kind->settings_size);
    return memory_failed() ? error_no_memory() : inputs_check_kind(task->inputs, kind->inputs);
}

/* A task is listed after its parts, so that they are concluded first. */
static void enlist(analysis_task *task, const input_set *inputs, task_list *list) {
    task->inputs = inputs;
    task->error = begin(task);
    if (!task->error && task->query.kind->add_parts)
        task->query.kind->add_parts(task);
    for (size_t i = 0; i < task->parts.count; i++)
        enlist(&task->parts.items[i], inputs, list);
    (void)array_push(list, task);
}

static etwperf_error *choose_window(analysis_task *task) {
    const query *q = &task->query;
    warnings *w = &task->result->warnings;
    task->window = window_of(task->trace, q->from_s, q->to_s, w);
    etwperf_error *error = q->during ? survey_spans(task->survey, q->during, &task->spans) : NULL;
    if (error || !q->during)
        return error;
    warnings_copy(w, &task->spans->warnings);
    window_keep_spans(&task->window, task->trace, task->spans->times.items, task->spans->times.count,
                      &task->survey->memory);
    if (!task->window.spans)
        warnings_add(w, "no_match", "no time of a span '%s' lies between --from and --to", q->during);
    return NULL;
}

/* The pass fills a result of its own, which can be thrown away if the pass has to start again. */
static etwperf_error *start_pass(analysis_task *task, trace_survey *survey, model *m) {
    result *of_pass = result_create(task->query.kind->name);
    if (!of_pass)
        return error_no_memory();
    task->earlier = task->result;
    task->result = of_pass;
    task->trace = survey->trace;
    task->survey = survey;
    task->model = m;
    warnings_copy(&of_pass->warnings, &survey->trace->warnings);
    etwperf_error *error = choose_window(task);
    return error ? error : task->query.kind->start(task);
}

/* A saved result needs this table in order to be compared with another. */
static void describe_run(analysis_task *task) {
    table *t = result_add_table(task->result, "run", TABLE_AS_LIST | TABLE_NOT_IN_TEXT);
    table_add_columns(t, run_columns, RUN_BUFFERS_LOST + 1);
    TABLE_APPEND(t, cell_text(model_machine(task->model)->processor), cell_count(task->trace->header->cpus),
                 cell_real(window_seconds(&task->window)), cell_count(task->trace->events_lost),
                 cell_count(task->trace->buffers_lost));
}

static etwperf_error *finish_pass(analysis_task *task, const warnings *of_model) {
    result *r = task->result;
    warnings_copy(&r->warnings, of_model);
    r->start_time = task->trace->start_time;
    r->duration_s = window_seconds(&task->window);
    etwperf_error *error = selection_init(&task->selection, model_identities(task->model), &task->query.processes);
    error = error ? error : task->query.kind->finish(task);
    if (!error && task->query.kind->gives_per_operation && task->query.during)
        per_operation_add_columns(task, task->spans);
    if (!error && task->query.kind->is_comparable && r->tables.count)
        describe_run(task);
    selection_free(&task->selection);
    return error;
}

static void end_pass(analysis_task *task, bool is_complete) {
    clear_state(task);
    result *of_pass = task->result;
    task->result = task->earlier;
    task->earlier = NULL;
    task->model = NULL;
    if (is_complete && task->inputs->kind == INPUT_TRACE) {
        result_destroy(task->result);
        task->result = of_pass;
        return;
    }
    if (is_complete) {
        series_set_take(&task->result->series, &of_pass->series);
        warnings_copy(&task->result->warnings, &of_pass->warnings);
    }
    result_destroy(of_pass);
}

static etwperf_error *run_pass(trace_survey *survey, const task_list *tasks, bool *must_restart) {
    model *m;
    etwperf_error *error = model_create(survey->trace, &m);
    bool has_listeners = false;
    for (size_t i = 0; !error && i < tasks->count; i++) {
        analysis_task *task = tasks->items[i];
        if (!task->error && task->query.kind->start) {
            task->error = start_pass(task, survey, m);
            has_listeners |= !task->error;
        }
    }
    warnings of_model = {0};
    error = error ? error : memory_check();
    if (!error && has_listeners)
        error = model_run(m, &of_model, must_restart);
    for (size_t i = 0; i < tasks->count; i++) {
        analysis_task *task = tasks->items[i];
        error = error ? error : memory_check();
        bool is_read = !error && !*must_restart;
        task->is_last_to_finish = true;
        for (size_t later = i + 1; later < tasks->count; later++)
            task->is_last_to_finish &= !tasks->items[later]->model;
        if (task->model && is_read && !task->error)
            task->error = finish_pass(task, &of_model);
        if (task->model)
            end_pass(task, is_read && !task->error);
    }
    warnings_free(&of_model);
    model_destroy(m);
    return error;
}

static etwperf_error *read_wperf(analysis_task *task, input_file *file) {
    if (task->query.during || task->query.processes.threads.count)
        return error_new(ETWPERF_ERROR_USAGE, "%s: --%s needs a trace, and this is a file of WindowsPerf", file->label,
                         task->query.during ? "during" : "tid");
    return task->query.kind->read_wperf(task, file);
}

static etwperf_error *read_run(const input_run *run, const task_list *tasks) {
    etwperf_error *error = NULL;
    trace_survey survey = {.trace = run->trace};
    for (bool must_restart = run->trace != NULL; !error && must_restart;) {
        must_restart = false;
        error = run_pass(&survey, tasks, &must_restart);
    }
    survey_free(&survey);
    for (size_t i = 0; !error && i < tasks->count; i++) {
        analysis_task *task = tasks->items[i];
        if (!run->trace && !task->error && task->query.kind->read_wperf)
            task->error = read_wperf(task, run->first);
        if (!task->error && run->file_count < task->inputs->files.count)
            series_set_name_run(&task->result->series, run->first->label);
        error = memory_check();
    }
    return error;
}

static bool has_work(const task_list *tasks) {
    for (size_t i = 0; i < tasks->count; i++)
        if (!tasks->items[i]->error && !tasks->items[i]->parts.count)
            return true;
    return false;
}

static etwperf_error *read_inputs(input_set *inputs, const task_list *tasks) {
    unsigned threads = 0;
    for (size_t i = 0; i < tasks->count; i++)
        threads = MAX_OF(threads, tasks->items[i]->query.threads);
    etwperf_error *error = memory_check();
    input_run run = {0};
    for (size_t at = 0; !error && at < inputs->files.count && has_work(tasks); at += run.file_count) {
        error = inputs_open_run(inputs, at, &run);
        if (run.trace)
            run.trace->threads = threads;
        error = error ? error : read_run(&run, tasks);
        if (run.trace != inputs->trace)
            etl_trace_close(run.trace);
    }
    return error;
}

static etwperf_error *conclude(analysis_task *task) {
    etwperf_error *error = task->query.kind->conclude ? task->query.kind->conclude(task) : NULL;
    error = error ? error : memory_check();
    return error ? error : table_request_apply(&task->query.table, task->result);
}

/* Frees all but the result or the error, and with `drops_all` those too. */
static void end_task(analysis_task *task, bool drops_all) {
    clear_state(task);
    free(task->state);
    free(task->default_settings);
    task->state = task->default_settings = NULL;
    for (size_t i = 0; i < task->parts.count; i++)
        end_task(&task->parts.items[i], true);
    array_free(&task->parts);
    if (drops_all || task->error) {
        result_destroy(task->result);
        task->result = NULL;
    }
    if (drops_all) {
        error_free(task->error);
        task->error = NULL;
    }
}

etwperf_error *run_tasks(input_set *inputs, analysis_task *tasks, size_t count) {
    memory_run run = memory_run_begin();
    task_list list = {0};
    for (size_t i = 0; i < count; i++)
        enlist(&tasks[i], inputs, &list);
    etwperf_error *error = read_inputs(inputs, &list);
    for (size_t i = 0; !error && !memory_failed() && i < list.count; i++)
        if (!list.items[i]->error)
            list.items[i]->error = conclude(list.items[i]);
    error = memory_run_end(run, error);
    for (size_t i = 0; i < count; i++)
        end_task(&tasks[i], error != NULL);
    array_free(&list);
    return error;
}

etwperf_error *run_query(const query *q, text_list paths, progress on_progress, result **out) {
    input_set inputs;
    analysis_task task = {.query = *q};
    etwperf_error *error = inputs_open(paths, on_progress, &inputs);
    error = error ? error : run_tasks(&inputs, &task, 1);
    inputs_close(&inputs);
    *out = task.result;
    return error ? error : task.error;
}
