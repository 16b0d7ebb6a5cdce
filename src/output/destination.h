/* Where a result goes and in which format, as --output, --format, --table and --top say. */
#ifndef OUTPUT_DESTINATION_H
#define OUTPUT_DESTINATION_H

#include "output/format.h"
#include "result/row_stream.h"

typedef struct {
    const output_format *format;
    output_settings settings;
    sink out;

    /* These are for an analysis that streams. */
    row_stream rows;
    row_writer writer;
} destination;

/* Chooses the format without opening anything. `path` may be NULL. */
etwperf_error *destination_choose(const options *o, const char *path, const output_format *default_format,
                                  destination *d);

/* NULL or "-" is standard output. Opening before the work shows a bad path early; a file is replaced only once it is
 * complete. Close the destination even after an error. */
etwperf_error *destination_open(destination *d, const char *path);

/* Refuses to replace one of these files, or anything that is named as a trace. */
etwperf_error *destination_check_inputs(const destination *d, text_list inputs);

/* Makes `d->rows` write to the destination, which must then stay where it is. */
etwperf_error *destination_stream(destination *d, const char *command);

/* Writes the result, or what follows the streamed rows, and commits the file. */
etwperf_error *destination_write(destination *d, const result *r);

void destination_close(destination *d);

#endif
