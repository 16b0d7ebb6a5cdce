/* What one core or process counted over time, before it is put into a view. An event that several groups hold is there
 * once for each, since a metric must divide counts of one group. */
#ifndef QUERY_SERIES_READINGS_H
#define QUERY_SERIES_READINGS_H

#include "base/dict.h"
#include "base/warnings.h"
#include "result/metric.h"
#include "result/series.h"

typedef struct {
    const char *name;
    const char *note; /* "" if there is none. */
    const char *unit;
    uint32_t event_index;
    bool is_repeat; /* An earlier reading has the same event. */
    bool is_repeat_in_note;
    bool is_operand_only;
    uint64_t total; /* It counts events, and is not kept for seconds. */
    uint64_t scaled_total;
    series_track values;
    series_track scaled;
    series_track ticks_on;
    series_track ticks;
} reading;

enum { MAX_OPERANDS = 32 };

/* A formula, and the reading behind each of its names. */
typedef struct {
    const char *formula;
    const expression *expression;
    uint32_t operands[MAX_OPERANDS];
    bool uses_scaled; /* They were not counted together, so only their estimates compare. */
} metric_binding;

typedef struct {
    const char *name;
    const char *unit;
    /* Where a file stores the values, the ways to compute it that have agreed with them so far. The first is used. */
    ARRAY(metric_binding) bindings;
    series_track stored;
    bool is_certain; /* The processor and the group are known, so no stored value can unseat the binding. */
    bool has_formula;
} reading_metric;

/* Zero it to start. Strings are borrowed. */
typedef struct {
    ARRAY(reading) readings;
    ARRAY(reading_metric) metrics;
    bool is_multiplexed; /* Not all of it was counted at the same time. */
} reading_set;

void reading_set_free(reading_set *set);

/* One --metric. */
typedef struct {
    const char *name;
    const char *formula;
    const expression *expression;
    const char *missing; /* A name that some set lacked. */
    bool was_bound;
    bool names_a_count;
} user_metric;

/* The formulas of one analysis, each parsed once. Zero it to start. */
typedef struct {
    dict parsed;
    ARRAY(user_metric) user;
    dict ungrouped; /* The names of metrics that were left out because their events were in different groups. */
    bool used_scaled;
    arena memory;
} formula_book;

/* Takes the definitions of --metric, whose syntax the query has checked. */
void formula_book_open(formula_book *book, text_list definitions);

/* The error is a --metric that no reading set could serve; `known_names` go into its message. */
etwperf_error *formula_book_finish(formula_book *book, const char *known_names, warnings *w);
void formula_book_free(formula_book *book);

/* Finds the ways in which a file may have computed one of its metrics. */
void readings_bind_stored(reading_set *set, formula_book *book, const char *pmu, const char *product,
                          reading_metric *metric);

/* Each adds the metrics that the set's events allow: Arm's, those of `counters`, or the user's. */
void readings_add_telemetry(reading_set *set, formula_book *book, const char *pmu);
void readings_add_standard(reading_set *set, formula_book *book);
void readings_add_user_metrics(reading_set *set, formula_book *book);

#endif
