/* Cuts a JSON document at its outer levels and has json-c parse one part at a time, so that the whole is never in
 * memory. Errors give the line and column. */
#ifndef WPERF_JSON_SPLIT_H
#define WPERF_JSON_SPLIT_H

#include "os/text_reader.h"

#include <json.h>

typedef struct {
    text_reader *text; /* Borrowed. */
    json_tokener *tokener;
    bool after_value; /* A comma or a closing bracket is due. */
    bool is_cut;      /* The last error was that the text ended. */
} json_splitter;

/* Steps over white space. Returns the next byte without taking it, or -1 at the end. */
int json_split_peek(json_splitter *s);

/* Steps into the object or array that starts here with `bracket`. */
etwperf_error *json_split_enter(json_splitter *s, char bracket);

/* Reads a member up to its value. At the end of the object it steps out, and `*more` is false. */
etwperf_error *json_split_next_key(json_splitter *s, buffer *key, bool *more);

/* Moves to the next item or member. At `closer` it steps out, and `*more` is false. */
etwperf_error *json_split_next(json_splitter *s, char closer, bool *more);

/* Parses the value that starts here. The caller releases it with json_object_put(). JSON's null gives NULL. */
etwperf_error *json_split_value(json_splitter *s, json_object **out);

void json_split_free(json_splitter *s);

#endif
