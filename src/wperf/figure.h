/* Numbers as WindowsPerf or a spreadsheet wrote them. `decimal_mark` is '.' or ',', or 0 where nothing has shown it. */
#ifndef WPERF_FIGURE_H
#define WPERF_FIGURE_H

#include "base/error.h"

#include <stdbool.h>
#include <stdint.h>

/* Reads a whole number, perhaps grouped in thousands. One that was rounded or has two readings is an error. */
etwperf_error *figure_parse_count(const char *text, char decimal_mark, uint64_t *out);

/* The number may have a sign, and "%" or "MB" after it. An unknown decimal mark is the last point or comma. */
bool figure_parse_real(const char *text, char decimal_mark, double *out);

#endif
