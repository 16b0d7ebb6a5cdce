/* Running an analysis on WindowsPerf's files, and looking rows up in what it gives. */
#ifndef TESTS_SUPPORT_TIMELINE_CASE_H
#define TESTS_SUPPORT_TIMELINE_CASE_H

#include "analysis/registry.h"
#include "support/fixture.h"

/* The parts of WindowsPerf's JSON, with ' for ". */
#define EVENT(name, note, value) "{'counter_value':" #value ",'event_name':'" name "','event_note':'" note "'}"
#define SHARED_EVENT(name, note, value, share, scaled) \
    "{'counter_value':" #value ",'event_name':'" name "','event_note':'" note "','multiplexed':'" share \
    "','scaled_value':" #scaled "}"
#define CORE(number, events) "{'core_number':" #number ",'Performance_counter':[" events "]}"
#define METRIC_OF(product, core, name, value, unit) \
    "{'core':'" #core "','product_name':'" product "','metric_name':'" name "','value':'" value "','unit':'" unit "'}"
#define METRIC(core, name, value, unit) METRIC_OF("neoverse-n1", core, name, value, unit)
#define ROUND(seconds, cores, metrics) \
    "{'core':{'cores':[" cores "],'overall':{},'ts_metric':{'Telemetry_Solution_Metrics':[" metrics \
    "]}},'dsu':{'l3metric':{},'overall':{}},'dmc':{'pmu':{},'ddr':{}},'Time_elapsed':" #seconds "}"
#define TIMELINE(interval, rounds) "{'count_duration':1.00,'count_interval':" #interval ",\n'timeline':[\n" rounds "]}"

/* A fixture without a trace. */
fixture *case_create(void);

/* Writes `text` with " for ', and returns the file's path. */
const char *case_file(fixture *f, const char *name, const char *text);

/* `paths` has | between its items, and `settings` spaces, as in "by=note wide". */
etwperf_error *case_try(const analysis_kind *kind, const char *paths, const char *settings, result **out);
result *case_run(const analysis_kind *kind, const char *paths, const char *settings);

/* The timeline of one file with this text. */
result *case_timeline(const char *text, const char *settings);
etwperf_error *case_timeline_error(const char *text, const char *settings);

/* `where` is a list such as "core=1 name=cycle". */
size_t case_rows(const result *r, const char *table_name, const char *where);

/* Of the one row that matches. */
cell case_cell(const result *r, const char *table_name, const char *where, const char *column_name);
double case_number(const result *r, const char *table_name, const char *where, const char *column_name);

#define assert_total(r, where, wanted) assert_near(case_number(r, "totals", where, "value"), wanted)
#define assert_value(r, where, wanted) assert_near(case_number(r, "timeline", where, "value"), wanted)
#define assert_null_cell(r, table_name, where, column_name) \
    assert_int_equal(case_cell(r, table_name, where, column_name).kind, CELL_NULL)
#define assert_warns(r, code) assert_true(warnings_have(&(r)->warnings, code))

/* The result in a format. Free the buffer. */
buffer case_output(const result *r, const char *format_name, unsigned columns);

#endif
