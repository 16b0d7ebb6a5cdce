/* Gives the locations in .NET methods their files and lines. It is a part of the frame resolver. */
#ifndef QUERY_MANAGED_LINES_H
#define QUERY_MANAGED_LINES_H

#include "query/analysis.h"

/* Zero it to start. */
typedef struct {
    ARRAY(struct managed_place) places; /* They ascend by location until the lines are looked up. */
} managed_lines;

/* Call it for each new location in a method, in order. `il_offset` may be NO_IL_OFFSET. */
void managed_lines_add(managed_lines *m, uint32_t location, const code_method *method, uint32_t il_offset);

/* Counts `weight` against the location, if it was added. */
void managed_lines_weigh(managed_lines *m, uint32_t location, uint64_t weight);

/* A line that a location has by then stays. If the rows are by line, it warns of what has none, by its share of the
 * `all_weight` of the `what`. */
etwperf_error *managed_lines_resolve(managed_lines *m, analysis_task *task, symbolizer *s, stack_profile *profile,
                                     const char *what, double all_weight);

void managed_lines_free(managed_lines *m);

#endif
