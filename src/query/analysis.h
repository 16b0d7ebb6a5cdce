/* An analysis listens to the model and fills a result. Its descriptor says all that the commands, `info`, `report`,
 * `compare`, the completions and the library need to know about it. docs/design.md shows how to add one. */
#ifndef QUERY_ANALYSIS_H
#define QUERY_ANALYSIS_H

#include "model/model.h"
#include "query/inputs.h"
#include "query/query.h"
#include "query/selection.h"
#include "query/survey.h"

/* One query being answered. The caller sets `query` and zeroes the rest. */
typedef struct analysis_task {
    query query; /* The analysis may change this copy. */

    /* The runner leaves one of these two set, and the caller frees it. */
    result *result;
    etwperf_error *error;

    const input_set *inputs;
    void *state; /* It has `state_size` bytes, which are zeroed at first and after each `destroy`. */
    ARRAY(struct analysis_task) parts; /* See `add_parts`. */

    /* These are set for the pass over a trace, and `selection` once the pass has ended. */
    etl_trace *trace;
    trace_survey *survey;
    model *model;
    time_window window;
    selection selection;
    bool is_last_to_finish; /* No other task will use the model after this one. */

    /* These are the runner's own. */
    result *earlier; /* It holds what the runs before this one gave. */
    void *default_settings;
    const named_spans *spans; /* Those of --during, or NULL. */
} analysis_task;

typedef struct {
    const char *line; /* What follows "etwperf ". */
    const char *meaning;
} help_example;

enum { MAX_HELP_EXAMPLES = 5 };

/* What a trace may hold, besides the kernel's records, which go by their hook ids. */
enum { CONTENT_COUNTERS = 0x10000, CONTENT_PDB_IDENTITIES, CONTENT_READINGS, CONTENT_END };

#define CONTENT_SWITCHES HOOK_SWITCH, HOOK_SWITCH_BATCH
#define CONTENT_SAMPLES HOOK_TIMER_SAMPLE, HOOK_COUNTER_SAMPLE
#define CONTENT_STACKS HOOK_STACK, HOOK_STACK_KERNEL_KEY, HOOK_STACK_USER_KEY

/* Something that an analysis gives if it was recorded. `info` and `report` list these. */
typedef struct {
    const char *gives;
    const char *how_to_record;
    uint32_t needs[2][6]; /* The trace must hold something from each list that is not empty. */
} analysis_ability;

/* A query that `report` makes, and the tables that it takes from the answer. It also takes all stacks and series. */
typedef struct {
    unsigned inputs; /* It is made for these kinds of input. */
    unsigned wants;
    unsigned key_bits;
    bool is_second_view;         /* An earlier part shows the same data, and its warnings are enough. */
    const char *ignored_warning; /* This code would be noise in a report. */
    struct {
        const char *name;
        const char *new_name;
        const char *title; /* NULL keeps the table's own. */
    } tables[5];
} report_part;

/* The lists in it end with a zeroed entry, and any list or function may be NULL. */
struct analysis_kind {
    const char *name;
    const char *summary; /* One line, without a full stop. */
    const char *description;
    help_example examples[MAX_HELP_EXAMPLES];
    option_menu menu;
    const char *default_format; /* NULL means text. */
    unsigned shapes;            /* It can give these WANT_...; one that streams rows has none. */
    unsigned inputs;            /* It accepts these INPUT_..., besides one trace. */
    unsigned allowed_keys;      /* Both of these are sets of KEY_BIT(). */
    unsigned default_keys;
    bool is_comparable;    /* `compare` can take its main table, which has the analysis's name. */
    bool is_never_assumed; /* It suits nearly any trace, so `compare` takes it only by its name or by a key of its own.
                            */
    bool gives_per_operation; /* With --during and a benchmark's spans, that table gets each cost per operation. */
    const analysis_ability *abilities;
    const report_part *report_parts;

    /* Reads the options that are its own into `settings_size` zeroed bytes, and may adjust the query. */
    size_t settings_size;
    etwperf_error *(*read_options)(const options *o, query *q, void *settings);

    size_t state_size;
    /* Adds the tasks whose results it is made of. They share its pass, and are complete before its `conclude`. */
    void (*add_parts)(analysis_task *task);
    /* Listens to the model before the pass over a trace. With compact switches the pass starts again, once. */
    etwperf_error *(*start)(analysis_task *task);
    /* Fills the result after the pass, in its default order. The trace's warnings are there already. */
    etwperf_error *(*finish)(analysis_task *task);
    /* Takes the place of `start` and `finish` for a file of WindowsPerf. */
    etwperf_error *(*read_wperf)(analysis_task *task, input_file *file);
    /* Completes the result after the last input. Of several traces, only the series and warnings are left in it. */
    etwperf_error *(*conclude)(analysis_task *task);
    /* Frees what the state points to, after each pass and at the end, whether or not there was an error. */
    void (*destroy)(analysis_task *task);
};

#endif
