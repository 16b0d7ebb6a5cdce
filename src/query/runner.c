/* One pass over a trace for any number of analyses. */
#include "query/analysis.h"

static etwperf_error *start_job(analysis_job *job, etl_trace *trace, model *m) {
    const analysis_kind *kind = job->kind;
    job->trace = trace;
    job->model = m;
    job->result = result_create(kind->name);
    job->state = memory_zeroed(1, kind->state_size + 1);
    if (!job->result || !job->state)
        return error_no_memory();
    warnings_copy(&job->result->warnings, &trace->warnings);
    job->window = window_of(trace, job->options, &job->result->warnings);
    etwperf_error *error =
        keys_parse(options_list(job->options, "by"), kind->default_keys, kind->allowed_keys, &job->keys);
    return error ? error : kind->start(job);
}

/* What a saved result needs in order to be compared with another. */
static void describe_run(analysis_job *job) {
    table *t = result_add_table(job->result, "run", TABLE_AS_LIST | TABLE_NOT_IN_TEXT);
    static const char *const names[] = {"processor", "cpus", "duration_s", "events_lost", "buffers_lost"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        table_add_column(t, names[i], 0, 0);
    TABLE_APPEND(t, cell_text(model_machine(job->model)->processor), cell_count(job->trace->header->cpus),
                 cell_real(window_seconds(&job->window)), cell_count(job->trace->events_lost),
                 cell_count(job->trace->buffers_lost));
}

static etwperf_error *finish_job(analysis_job *job, const warnings *of_pass) {
    warnings_copy(&job->result->warnings, of_pass);
    job->result->start_time = job->trace->start_time;
    job->result->duration_s = window_seconds(&job->window);
    etwperf_error *error = job->kind->finish(job);
    if (!error && !job->kind->applies_table_options)
        error = analysis_apply_table_options(job->result, job->options);
    if (!error && job->kind->allowed_keys && job->result->tables.count)
        describe_run(job);
    return error ? error : result_check(job->result);
}

static void end_job(analysis_job *job, bool keeps_result) {
    if (job->state && job->kind->destroy)
        job->kind->destroy(job);
    free(job->state);
    job->state = NULL;
    job->model = NULL;
    if (!keeps_result) {
        result_destroy(job->result);
        job->result = NULL;
    }
}

static etwperf_error *run_pass(etl_trace *trace, analysis_job *jobs, size_t job_count, bool *must_restart) {
    model *m;
    warnings of_pass = {0};
    etwperf_error *error = model_create(trace, &m);
    bool has_work = false;
    for (size_t i = 0; !error && i < job_count; i++) {
        jobs[i].error = jobs[i].error ? jobs[i].error : start_job(&jobs[i], trace, m);
        has_work |= !jobs[i].error;
    }
    if (!error && has_work)
        error = model_run(m, &of_pass, must_restart);
    bool is_read = !error && !*must_restart;
    for (size_t i = 0; i < job_count; i++) {
        if (is_read && !jobs[i].error)
            jobs[i].error = finish_job(&jobs[i], &of_pass);
        end_job(&jobs[i], is_read && !jobs[i].error);
    }
    warnings_free(&of_pass);
    model_destroy(m);
    return error;
}

etwperf_error *analysis_run_jobs(etl_trace *trace, analysis_job *jobs, size_t job_count) {
    etwperf_error *error = NULL;
    for (bool must_restart = true; !error && must_restart;) {
        must_restart = false;
        error = run_pass(trace, jobs, job_count, &must_restart);
    }
    for (size_t i = 0; error && i < job_count; i++) {
        error_free(jobs[i].error);
        jobs[i].error = NULL;
    }
    return error;
}
