/* The values over time of a result of `timeline` or `report`.
 *
 * A count can be added up over buckets and over owners. A metric, such as "ipc", cannot: add up each of its operands
 * and apply its formula. All of it is borrowed until the result is freed. Given NULL, or an index past the end, each
 * call gives NULL, 0 or NaN. */
#ifndef ETWPERF_SERIES_H
#define ETWPERF_SERIES_H

#include "etwperf/result.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct etwperf_series etwperf_series;

ETWPERF_API size_t etwperf_result_series_count(const etwperf_result *result);
ETWPERF_API const etwperf_series *etwperf_result_series_at(const etwperf_result *result, size_t index);

/* This names what was measured for people, as in "chrome.exe (1200)" or "core 3". */
ETWPERF_API const char *etwperf_series_owner(const etwperf_series *series);

/* These give what the series has in a column of the table `totals`: "name", "kind" ("count" or "metric"), "unit",
 * "origin", "trace", "note", or a key such as "process", "pid" or "core". Series of two origins may report the same
 * counts, so never add those. */
ETWPERF_API const char *etwperf_series_text(const etwperf_series *series, const char *column);
ETWPERF_API double etwperf_series_number(const etwperf_series *series, const char *column);

/* Times count from the start of the run, and are NaN where WindowsPerf did not save them. Buckets may have gaps between
 * them. */
ETWPERF_API size_t etwperf_series_bucket_count(const etwperf_series *series);
ETWPERF_API double etwperf_series_start_s(const etwperf_series *series, size_t bucket);
ETWPERF_API double etwperf_series_end_s(const etwperf_series *series, size_t bucket);

/* NaN where nothing was measured. If events took turns on the counters, this is as counted, and the scaled value is an
 * estimate for the whole bucket; otherwise that is NaN. */
ETWPERF_API double etwperf_series_value(const etwperf_series *series, size_t bucket);
ETWPERF_API double etwperf_series_scaled_value(const etwperf_series *series, size_t bucket);

/* The formula has the syntax of --metric. It is NULL for a count, and for a metric that cannot be recomputed. */
ETWPERF_API const char *etwperf_series_formula(const etwperf_series *series);
ETWPERF_API size_t etwperf_series_operand_count(const etwperf_series *series);
ETWPERF_API const char *etwperf_series_operand_name(const etwperf_series *series, size_t operand);
ETWPERF_API double etwperf_series_operand_value(const etwperf_series *series, size_t operand, size_t bucket);

#ifdef __cplusplus
}
#endif

#endif
