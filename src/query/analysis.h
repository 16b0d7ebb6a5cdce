/* An analysis listens to the model and fills a result. One pass over a trace serves any number of them. */
#ifndef QUERY_ANALYSIS_H
#define QUERY_ANALYSIS_H

#include "base/options.h"
#include "model/model.h"
#include "query/keys.h"
#include "query/slices.h"
#include "query/window.h"
#include "result/result.h"
#include "result/row_stream.h"

typedef struct analysis_kind analysis_kind;

enum { WANT_TABLES = 1, WANT_STACKS = 2, WANT_SERIES = 4 /* With the operands of metrics. */ };

/* A count of samples below this is rough: chance alone moves it by a tenth. */
enum { FEW_SAMPLES = 100 };

typedef struct {
    const analysis_kind *kind;
    const options *options;
    unsigned wants;         /* WANT_... */
    const row_stream *rows; /* For an analysis that streams. */
    text_list paths;
    progress on_progress;
} analysis_request;

typedef struct {
    /* The caller sets these four, and zeroes the rest. */
    const analysis_kind *kind;
    const options *options;
    unsigned wants;
    const row_stream *rows;

    /* One of these two is set afterwards, and is the caller's to free. */
    result *result;
    etwperf_error *error;

    /* For the analysis. */
    etl_trace *trace;
    model *model;
    key_list keys;
    time_window window;
    void *state; /* `state_size` zeroed bytes. */
} analysis_job;

struct analysis_kind {
    const char *name;
    option_menu menu;
    unsigned shapes;       /* The WANT_... that it can give; 0 if it streams rows. */
    unsigned allowed_keys; /* KEY_BIT()s */
    const char *default_keys;
    bool applies_table_options; /* --metric, --sort and --top mean something of its own. */

    size_t state_size;
    /* Checks the options and listens to the model. With compact switches it runs again, after `destroy`. */
    etwperf_error *(*start)(analysis_job *job);
    /* Fills the result, in its default order. The trace's warnings are there already. */
    etwperf_error *(*finish)(analysis_job *job);
    /* Frees what the state points to, also after an error. May be NULL. */
    void (*destroy)(analysis_job *job);

    /* NULL, or what to do in place of one job on one trace: for other inputs, or more than one pass. */
    etwperf_error *(*run)(const analysis_request *request, result **out);
};

/* Options that analyses share. */
extern const option_spec key_options[];       /* by */
extern const option_spec selection_options[]; /* process, children, idle */
extern const option_spec window_options[];    /* from, to */
extern const option_spec table_options[];     /* sort, top, metric */
extern const option_spec symbol_options[];    /* symbols, no-symbols */
extern const option_spec reading_options[];   /* jobs */

/* What nearly every analysis takes. */
#define COMMON_OPTIONS key_options, selection_options, window_options, table_options, symbol_options, reading_options

extern const analysis_kind info_analysis;
extern const analysis_kind dump_analysis;
extern const analysis_kind counters_analysis;
extern const analysis_kind profile_analysis;
extern const analysis_kind wakeups_analysis;
extern const analysis_kind symbols_analysis;
/* With WANT_SERIES alone it builds no tables; the options "max-buckets" and "merge-after" then bound its size. */
extern const analysis_kind timeline_analysis;
extern const analysis_kind report_analysis;
/* Streams result/schedule_rows.h. It takes the place of any other for the format trace-event. */
extern const analysis_kind schedule_analysis;

/* The error lists the analyses. */
etwperf_error *analysis_find(const char *name, const analysis_kind **out);

/* What can be told without the input, so that a slip does not cost a long pass. */
etwperf_error *analysis_check_request(const analysis_request *request);

/* From paths to a finished result. */
etwperf_error *analysis_run(const analysis_request *request, result **out);

/* What --jobs allows, for an etl_trace's `threads`. */
unsigned analysis_reading_threads(const analysis_request *request);

/* Opens the request's paths as one trace. */
etwperf_error *analysis_open_trace(const analysis_request *request, etl_trace **out);

/* Runs the request as the only job of a pass. */
etwperf_error *analysis_run_on_trace(const analysis_request *request, etl_trace *trace, result **out);

/* One pass for all the jobs. An error here means that the trace could not be read, and no job has a result. */
etwperf_error *analysis_run_jobs(etl_trace *trace, analysis_job *jobs, size_t job_count);

/* Applies --metric, --sort and --top to the main table, or the one that --table names. Jobs get this by themselves. */
etwperf_error *analysis_apply_table_options(result *r, const options *o);

#endif
