/* The files of a request, told apart by content: traces, and the text that WindowsPerf writes. */
#ifndef QUERY_INPUTS_H
#define QUERY_INPUTS_H

#include "etl/file_kind.h"
#include "query/analysis.h"
#include "wperf/reader.h"

typedef struct {
    const char *path;
    const char *name;  /* For messages. */
    const char *label; /* For the `trace` column: the file's name, or its path if another has that name too. */
    bool is_text;
    unsigned reading_threads;
    os_file *file; /* Of text, the file. Of a trace, a copy if it came through a pipe; else NULL. */
    uint8_t start[ETL_FILE_START_SIZE];
    size_t start_size;
} input;

typedef struct {
    ARRAY(input) list;
    size_t text_count;
} input_list;

/* An error names the file. Close the list even after one. */
etwperf_error *inputs_open(const analysis_request *request, input_list *out);
void inputs_close(input_list *inputs);

/* Opens inputs that are no text as one trace. One that came through a pipe can be opened only once. */
etwperf_error *inputs_open_trace(input *first, size_t count, const progress *on_progress, etl_trace **out);

/* Runs the request's job on the inputs as one trace. The caller closes `*trace`, which may be set after an error too.
 */
etwperf_error *inputs_run_job(const analysis_request *request, input_list *inputs, etl_trace **trace, result **out);

/* `w` gets warnings without the file's name: see input_pass_on_warnings(). */
etwperf_error *input_open_wperf(input *text, warnings *w, wperf_reader **out);

/* Adds the input's name to each, and frees `from`. */
void input_pass_on_warnings(const input *source, warnings *from, warnings *to);

#endif
