/* The JSON that the report's page reads; web/src/report.ts describes it.
 *
 * A page must stay small whatever the trace, so each part is thinned until it fits a limit, and says what it lost. */
#ifndef OUTPUT_HTML_DATA_H
#define OUTPUT_HTML_DATA_H

#include "base/json.h"
#include "output/format.h"
#include "result/metric.h"

void html_append_table(buffer *out, const table *t, size_t max_cells);

/* Rare stacks lose their middle frames, so totals and self values stay exact. */
void html_append_stacks(buffer *out, const stack_profile *p, size_t max_numbers);

/* Neighbouring buckets are joined, so sums and peaks stay exact. */
void html_append_timeline(buffer *out, const series_set *set, size_t max_numbers);

/* Appends the member "formula". `operands` has the page's index for each of expression_names(). */
void html_append_formula(buffer *out, const expression *e, const size_t *operands);

/* Puts a comma before an item or a member, unless it is the first. */
static inline void html_separate(buffer *out) {
    if (out->size && out->data[out->size - 1] != '[' && out->data[out->size - 1] != '{')
        buffer_append_u8(out, ',');
}

/* Begins an array or an object. */
void html_open(buffer *out, char bracket);

/* Appends a member whose value is text. NULL is written as "". */
void html_append_member(buffer *out, const char *name, const char *text);

#endif
