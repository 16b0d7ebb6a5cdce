/* The members of WindowsPerf's JSON objects. Over its releases numbers have come both bare and as strings. Every call
 * accepts NULL, or a value of another type, for the object. */
#ifndef WPERF_JSON_FIELD_H
#define WPERF_JSON_FIELD_H

#include "wperf/round.h"
#include "wperf/samples.h"

#include <json.h>

/* Borrowed from the object. NULL if absent. */
json_object *field_of(json_object *object, const char *key);

/* NULL unless it is a string. */
const char *field_text(json_object *object, const char *key);

/* 0 unless it is an array. */
size_t field_length(json_object *array);

/* An error names the key and what it holds instead. */
etwperf_error *field_count(json_object *object, const char *key, uint64_t *out);

/* NAN unless it is a finite number. A string may end in a unit, as "5.67%" does. */
double field_real(json_object *object, const char *key);

/* These two read whole objects, and intern their text in `strings`. The first adds one count to `round`. The second
 * fills a zeroed `samples` from the object that holds "events". */
etwperf_error *wperf_read_count(json_object *count, dict *strings, wperf_round *round);
etwperf_error *wperf_read_samples(json_object *sampling, dict *strings, wperf_samples *samples);

#endif
