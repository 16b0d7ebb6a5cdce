/* What is asked of an analysis. Options are parsed into a query once. Code that needs an analysis for its own ends,
 * such as `report` or `stat`, fills in the fields directly. In every field, zero means the default. */
#ifndef QUERY_QUERY_H
#define QUERY_QUERY_H

#include "base/options.h"
#include "query/keys.h"
#include "result/result.h"
#include "result/row_stream.h"

typedef struct analysis_kind analysis_kind;

/* The shapes that an answer can take. A series that is wanted keeps the operands of its metrics. */
enum { WANT_TABLES = 1, WANT_STACKS = 2, WANT_SERIES = 4 };

/* A count of samples below this is rough: chance alone moves it by a tenth. */
enum { FEW_SAMPLES = 100 };

/* -p, --children, --idle and --tid */
typedef struct {
    text_list patterns;
    bool with_children;
    bool with_idle;
    text_list threads;
} process_filter;

/* --table, --sort, --top and --metric */
typedef struct {
    const char *name;
    const char *sort;
    size_t top;
    bool has_top; /* --top 0 keeps all rows too, but also asks text to show them. */
    text_list metrics;
} table_request;

/* --event, --core, --round, --interval, --max-buckets and --merge-after */
typedef struct {
    text_list events;
    text_list cores;
    double round_s;
    double interval_s;
    size_t max_buckets;
    bool merges_the_rest; /* All but the `kept_owners` busiest processes or threads become one. */
    uint64_t kept_owners;
    bool is_kernel_only; /* The counts that WindowsPerf or `stat --etw` logged in a trace are passed over. */
} series_request;

/* It borrows its texts and settings, and can be copied. */
typedef struct {
    const analysis_kind *kind;
    unsigned wants;         /* WANT_... */
    bool is_only_text;      /* The result is written as text and then dropped, so it may lack what text leaves out. */
    const row_stream *rows; /* An analysis that streams sends its rows here. */
    key_list keys;
    process_filter processes;
    double from_s;
    double to_s;
    const char *during;
    table_request table;
    series_request series;
    const char *symbol_path;
    bool skips_symbols;
    unsigned threads;
    const void *settings; /* These are the analysis's own options, as its `read_options` stored them. */
} query;

/* The tables of the options that a query holds. */
extern const option_spec key_options[];       /* by */
extern const option_spec selection_options[]; /* process, children, idle, tid */
extern const option_spec window_options[];    /* from, to, during */
extern const option_spec table_options[];     /* sort, top, metric */
extern const option_spec round_options[];     /* event, core, round */
extern const option_spec symbol_options[];    /* symbols, no-symbols */
extern const option_spec reading_options[];   /* jobs */

/* Nearly every analysis takes these. */
#define COMMON_OPTIONS key_options, selection_options, window_options, table_options, symbol_options, reading_options

/* Checks all that can be told without the input, so that a slip does not cost a long pass. The query borrows from
 * `o`. */
etwperf_error *query_parse(const analysis_kind *kind, options *o, unsigned wants, query *out);

/* This part of it reads what shapes the rows: the keys, the processes and the table options. It lists every mistake. */
void query_parse_rows(const options *o, query *q, warnings *mistakes);

/* This part checks --from and --to. */
etwperf_error *query_check_times(const options *o);

/* A query for another analysis about the same processes and time as `from`, which may be NULL. It has no table options
 * and no settings. With `key_bits` 0 it has the analysis's default keys. */
query query_derive(const query *from, const analysis_kind *kind, unsigned wants, unsigned key_bits);

/* Applies --metric, --sort and --top to the main table, or to the one that --table names. */
etwperf_error *table_request_apply(const table_request *request, result *r);

#endif
