/* Reading back what `--format json` wrote. Every later release must read schema 1. */
#ifndef RESULT_SAVED_H
#define RESULT_SAVED_H

#include "os/text_reader.h"
#include "result/result.h"

enum { SAVED_SCHEMA = 1 };

/* Whether the text is meant to be a saved result, however broken. Reads it without holding it. */
bool saved_result_is_in(text_reader *text);

/* Other text may stand around the JSON, as when the workload of `stat` shared its output. The columns get their saved
 * meanings. The caller adds the file's name to an error. */
etwperf_error *saved_result_read(text_reader *text, result **out);

#endif
