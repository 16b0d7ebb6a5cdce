/* Opens a trace once, and asks three questions in one pass: who was busy, who woke the CPU, and when.
 *
 *     one_pass TRACE */
#include <etwperf/etwperf.h>

#include <stdio.h>

enum { COUNTERS, WAKEUPS, TIMELINE, QUERY_COUNT };

/* Returning anything but 0 would cancel the work. */
static int show_progress(void *context, const char *activity, uint64_t done, uint64_t total) {
    (void)context;
    if (total)
        fprintf(stderr, "%s %3.0f%%\r", activity, 100.0 * (double)done / (double)total);
    return 0;
}

/* Nothing here knows the analysis: the columns say what they mean. */
static void print_first_row(const etwperf_table *table) {
    for (size_t column = 0; column < etwperf_table_column_count(table); column++) {
        const char *name = etwperf_table_column_name(table, column);
        const char *unit = etwperf_column_property(table, column, "unit");
        if (etwperf_cell_type_at(table, 0, column) == ETWPERF_CELL_NULL)
            continue;
        if (etwperf_column_type(table, column) == ETWPERF_CELL_TEXT)
            printf("%s: %s\n", name, etwperf_cell_text_at(table, 0, column));
        else if (etwperf_column_merge_rule(table, column) == ETWPERF_MERGE_SUM)
            printf("  %s: %g %s\n", name, etwperf_cell_number_at(table, 0, column), unit ? unit : "");
    }
}

static void print_peak(const etwperf_series *series) {
    size_t peak = 0;
    for (size_t bucket = 1; bucket < etwperf_series_bucket_count(series); bucket++)
        if (etwperf_series_value(series, bucket) > etwperf_series_value(series, peak))
            peak = bucket;
    if (series)
        printf("%s was busiest from %.3f s\n", etwperf_series_owner(series), etwperf_series_start_s(series, peak));
}

static int fail(etwperf_error *error) {
    if (!error)
        return 0;
    fprintf(stderr, "%s\n", etwperf_error_message(error));
    etwperf_error_free(error);
    return 1;
}

int main(int argc, char **argv) {
    if (argc != 2) {
        fputs("usage: one_pass TRACE\n", stderr);
        return 2;
    }
    etwperf_query *queries[QUERY_COUNT] = {0};
    etwperf_input *input = NULL;
    int failed =
        fail(etwperf_query_create("counters", NULL, &queries[COUNTERS])) ||
        fail(etwperf_query_create("wakeups", (const char *[]){"by=thread", NULL}, &queries[WAKEUPS])) ||
        fail(etwperf_query_create("timeline", (const char *[]){"event=cpu_time_s", NULL}, &queries[TIMELINE])) ||
        fail(etwperf_input_open((const char *const *)argv + 1, 1, show_progress, NULL, &input)) ||
        fail(etwperf_run(input, queries, QUERY_COUNT, show_progress, NULL));
    etwperf_input_close(input);
    for (int i = 0; i < QUERY_COUNT; i++) {
        etwperf_result *result = NULL;
        /* A trace may allow one analysis and not another. */
        if (!failed && !fail(etwperf_query_take_result(queries[i], &result))) {
            for (size_t w = 0; w < etwperf_result_warning_count(result); w++)
                fprintf(stderr, "warning: %s\n", etwperf_result_warning_message(result, w));
            if (i == TIMELINE)
                print_peak(etwperf_result_series_at(result, 0));
            else
                print_first_row(etwperf_result_table_at(result, 0));
        }
        etwperf_result_free(result);
        etwperf_query_free(queries[i]);
    }
    return failed;
}
