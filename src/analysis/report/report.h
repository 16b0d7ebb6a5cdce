/* What the files of the report share. */
#ifndef ANALYSIS_REPORT_REPORT_H
#define ANALYSIS_REPORT_REPORT_H

#include "query/analysis.h"

/* Fills `r` from one recording, in one pass. */
etwperf_error *report_on_trace(const analysis_request *request, etl_trace *trace, result *r);

/* The options of one of the report's analyses: the request's, then `assignments` as for options_assign(). Free them
 * even after an error. */
etwperf_error *report_options_for(const analysis_request *request, const analysis_kind *kind,
                                  const char *const *assignments, options *out);

/* A bucket for each pixel or two of a chart, and as many processes as anyone will switch between. */
#define REPORT_TIMELINE_BOUNDS "max-buckets=1000", "merge-after=40"

/* Moves a table of another result into `r`, under a new name. Does nothing if there is no such table. */
void report_take_table(result *r, result *from, const char *name, const char *new_name, const char *title);

/* A row in the table `missing`. */
void report_add_missing(result *r, const char *part, const char *how_to_record);

#endif
