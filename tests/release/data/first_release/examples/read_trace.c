/* Both ways to read a trace: a finished table, and the raw records.
 *
 *     cc read_trace.c $(pkg-config --cflags --libs etwperf) -o read_trace
 *     ./read_trace trace.etl */
#include <etwperf/etwperf.h>

#include <stdio.h>

static etwperf_error *print_busiest_threads(const char *path) {
    const char *options[] = {"by=thread", "top=5", NULL};
    etwperf_result *result;
    etwperf_error *error = etwperf_analyze("counters", &path, 1, options, &result);
    if (error)
        return error;
    for (size_t i = 0; i < etwperf_result_warning_count(result); i++)
        (void)fprintf(stderr, "warning: %s\n", etwperf_result_warning_message(result, i));
    const etwperf_table *table = etwperf_result_table(result, "counters");
    for (size_t row = 0; row < etwperf_table_row_count(table); row++) {
        printf("thread %llu of process %llu: %.3f s", (unsigned long long)etwperf_cell_count(table, row, "tid"),
               (unsigned long long)etwperf_cell_count(table, row, "pid"),
               etwperf_cell_number(table, row, "cpu_time_s"));
        if (etwperf_cell_get_type(table, row, "ipc") != ETWPERF_CELL_NULL)
            printf(", IPC %.2f", etwperf_cell_number(table, row, "ipc"));
        printf("\n");
    }
    etwperf_result_free(result);
    return NULL;
}

static etwperf_error *print_first_switch(const char *path) {
    enum { CONTEXT_SWITCH = 0x0524 };
    etwperf_trace *trace;
    const etwperf_record *record = NULL;
    etwperf_error *error = etwperf_trace_open(&path, 1, &trace);
    while (!error && !(error = etwperf_trace_next(trace, &record)) && record && record->hook != CONTEXT_SWITCH)
        continue;
    const char *name;
    const char *fields;
    if (record && !(error = etwperf_trace_describe(trace, NULL, &name, &fields)))
        printf("first %s at %.6f s on CPU %u: %s\n", name, record->time_s, (unsigned)record->cpu, fields);
    etwperf_trace_close(trace);
    return error;
}

int main(int argc, char **argv) {
    if (argc != 2) {
        (void)fprintf(stderr, "usage: read_trace TRACE\n");
        return 2;
    }
    etwperf_error *error = print_busiest_threads(argv[1]);
    if (!error)
        error = print_first_switch(argv[1]);
    if (!error)
        return 0;
    (void)fprintf(stderr, "%s\n", etwperf_error_message(error));
    etwperf_error_free(error);
    return 1;
}
