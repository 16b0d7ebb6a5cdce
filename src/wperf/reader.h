/* A file that WindowsPerf wrote, JSON or CSV, told by content and read a round at a time. The caller adds the file's
 * name to errors and warnings. */
#ifndef WPERF_READER_H
#define WPERF_READER_H

#include "base/warnings.h"
#include "os/text_reader.h"
#include "wperf/round.h"
#include "wperf/samples.h"

typedef struct wperf_reader wperf_reader;

/* `text` must be unread, and no pipe. Text that is not WindowsPerf's gives ETWPERF_ERROR_INPUT, and its output without
 * measurements gives ETWPERF_ERROR_NO_DATA. `w` outlives the reader. Close it even after an error. */
etwperf_error *wperf_reader_open(text_reader text, warnings *w, wperf_reader **out);

/* Borrowed until the next call. NULL at the end. */
etwperf_error *wperf_reader_next(wperf_reader *reader, const wperf_round **out);

/* Borrowed. NULL unless the file is from `wperf sample` or `wperf record`. With SPE there is a round too. */
const wperf_samples *wperf_reader_samples(const wperf_reader *reader);

uint64_t wperf_reader_bytes_read(const wperf_reader *reader);

/* Accepts NULL. */
void wperf_reader_close(wperf_reader *reader);

#endif
