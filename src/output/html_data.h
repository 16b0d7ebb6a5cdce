/* The JSON that the report's page reads; web/src/report.ts describes it. Running out of memory sticks in `out`.
 *
 * A page must stay small whatever the trace, so each part is thinned until it fits a limit, and says what it lost. */
#ifndef OUTPUT_HTML_DATA_H
#define OUTPUT_HTML_DATA_H

#include "result/metric.h"
#include "result/series.h"
#include "result/stack_profile.h"

void html_append_table(buffer *out, const table *t, size_t max_cells);

/* Rare stacks lose their middle frames, so totals and self values stay exact. */
void html_append_stacks(buffer *out, const stack_profile *p, size_t max_numbers);

/* Neighbouring buckets are joined, so sums and peaks stay exact. */
void html_append_timeline(buffer *out, const series_set *set, size_t max_numbers);

/* `operands` has the page's index for each of expression_names(). */
void html_append_formula(buffer *out, const expression *e, const size_t *operands);

/* Call it before each item of a JSON array. */
static inline void html_separate(buffer *out) {
    if (out->size && out->data[out->size - 1] != '[')
        buffer_append_u8(out, ',');
}

#endif
