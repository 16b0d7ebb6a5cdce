/* Writes a trace again with its buffers in Xpress: bench_compress IN.etl OUT.etl */
#include "simulate/compress/compress.h"
#include "etl/reader.h"

#include <stdio.h>

static etwperf_error *copy_records(const etl_trace *trace, etl_writer *writer) {
    etl_filter *filter = etl_filter_create();
    if (!filter)
        return error_no_memory();
    etl_filter_set_all(filter, ETL_TAKE);
    etl_reader *reader = NULL;
    warnings ignored = {0};
    etwperf_error *error = etl_reader_create(trace, filter, &reader);
    if (!error) {
        for (const etl_record *record = etl_reader_next(reader); record; record = etl_reader_next(reader))
            if (record->hook != HOOK_LOGFILE_HEADER)
                etl_writer_copy(writer, record);
        error = etl_reader_finish(reader, &ignored);
    }
    warnings_free(&ignored);
    etl_reader_destroy(reader);
    free(filter);
    return error;
}

static etwperf_error *write_compressed(const etl_trace *trace, os_file *file) {
    const etl_logfile *header = trace->header;
    etl_writer_options options = {
        .compressor = compressor_for(ETL_XPRESS),
        .cpus = header->cpus,
        .buffer_size = header->buffer_size,
        .pointer_size = (uint8_t)header->pointer_size,
        .clock = (etl_clock)header->clock,
        .qpc_frequency = header->ticks_per_s,
        .cpu_mhz = header->cpu_mhz,
        .start_filetime = header->start_time,
        .start_ticks = header->start_ticks,
    };
    etl_writer *writer = NULL;
    etwperf_error *error = etl_writer_create(file, &options, &writer);
    if (!error)
        error = copy_records(trace, writer);
    if (!error)
        error = etl_writer_finish(writer, etl_trace_ticks(trace, trace->duration_s) - trace->start_ticks);
    etl_writer_destroy(writer);
    return error;
}

int main(int argc, char **argv) {
    etl_trace *trace = NULL;
    os_file *file = NULL;
    etwperf_error *error = argc == 3 ? etl_trace_open((const char *const *)argv + 1, 1, &(progress){0}, &trace)
                                     : error_new(ETWPERF_ERROR_USAGE, "usage: bench_compress IN.etl OUT.etl");
    if (trace)
        error = os_file_create_replacement(argv[2], &file);
    if (trace && !error)
        error = write_compressed(trace, file);
    if (!error)
        error = os_file_commit(file);
    os_file_close(file);
    etl_trace_close(trace);
    if (!error)
        return 0;
    fprintf(stderr, "%s\n", error->message);
    error_free(error);
    return 1;
}
