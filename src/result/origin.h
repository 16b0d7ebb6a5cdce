/* What a result was made from. */
#ifndef RESULT_ORIGIN_H
#define RESULT_ORIGIN_H

#include "base/options.h"

/* All of it may be zero. */
typedef struct {
    text_list paths;       /* They are absolute, and the result is never written over one of them. */
    const char *subject;   /* A page is shared, so this names the files but not their folders. */
    const char *selection; /* It repeats the options that leave some of the input out. */
} result_origin;

/* Adds these files. In the subject, `separator` comes before the first of them. */
void origin_add_files(result_origin *origin, arena *memory, const char *separator, text_list paths);

void origin_set_selection(result_origin *origin, arena *memory, const options *o);

#endif
