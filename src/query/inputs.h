/* The files that queries are about, told apart by content: traces, and the text that WindowsPerf writes. */
#ifndef QUERY_INPUTS_H
#define QUERY_INPUTS_H

#include "etl/file_kind.h"
#include "etl/trace.h"
#include "result/origin.h"
#include "wperf/reader.h"

typedef struct {
    const char *path;
    const char *name;  /* Messages call it this. */
    const char *label; /* The `trace` column has the file's name, or its path if another has that name too. */
    bool is_text;
    os_file *file; /* What came through a pipe is a copy, since it may be read again. Other traces have none. */
    uint8_t start[ETL_FILE_START_SIZE];
    size_t start_size;
} input_file;

typedef enum {
    INPUT_TRACE = 1,  /* The files are the sessions of one recording. */
    INPUT_TRACES = 2, /* They are traces, but not of one recording. */
    INPUT_WPERF = 4,  /* They are all WindowsPerf's. */
    INPUT_MIXED = 8,  /* Some are WindowsPerf's, and some are traces. */
} input_kind;

#define INPUT_ANY (INPUT_TRACE | INPUT_TRACES | INPUT_WPERF | INPUT_MIXED)

typedef struct etwperf_input {
    ARRAY(input_file) files;
    input_kind kind;
    etl_trace *trace;       /* It is open if the kind is INPUT_TRACE. */
    etwperf_error *refusal; /* For INPUT_TRACES, this says why they are not one recording. */
    result_origin origin;
    progress on_progress;
    arena memory;
} input_set;

/* An error names the file. Close the set even after one. */
etwperf_error *inputs_open(text_list paths, progress on_progress, input_set *out);
void inputs_close(input_set *inputs);

/* Gives the files that are read with this trace without being named, such as X.kernel.etl with X.etl. */
text_list inputs_read_with(arena *memory, const char *path);

/* Says what is wrong with the inputs, unless they are one trace or of one of the `accepted` kinds. */
etwperf_error *inputs_check_kind(const input_set *inputs, unsigned accepted);

/* What one measurement left: a recording in one or more files, or one file of WindowsPerf. */
typedef struct {
    input_file *first;
    size_t file_count;
    etl_trace *trace; /* It is NULL for WindowsPerf's file. */
} input_run;

/* Opens the run that starts with this file. Even after an error, the caller closes its trace unless that is the set's
 * own. */
etwperf_error *inputs_open_run(input_set *inputs, size_t first_file, input_run *out);

/* The warnings that `w` gets lack the file's name, which warnings_copy_about() adds. */
etwperf_error *input_open_wperf(input_file *text, warnings *w, wperf_reader **out);

#endif
