#include "wperf/json_split.h"

#include <inttypes.h>

static etwperf_error *broken(json_splitter *s, const char *why) {
    text_position at = s->text->position;
    s->is_cut = !text_reader_peek(s->text).size;
    etwperf_error *error = text_reader_take_error(s->text);
    if (error) {
        s->is_cut = false;
        return error;
    }
    return error_new(ETWPERF_ERROR_INPUT, "broken JSON at line %" PRIu64 ", column %" PRIu64 ": %s", at.line, at.column,
                     s->is_cut ? "the file ends too early" : why);
}

int json_split_peek(json_splitter *s) {
    for (byte_span text; (text = text_reader_peek(s->text)).size != 0;) {
        size_t blanks = strspn((const char *)text.data, " \t\r\n");
        text_reader_skip(s->text, blanks);
        if (blanks < text.size)
            return text.data[blanks];
    }
    return -1;
}

static bool take(json_splitter *s, char c) {
    bool found = json_split_peek(s) == c;
    if (found)
        text_reader_skip(s->text, 1);
    return found;
}

etwperf_error *json_split_enter(json_splitter *s, char bracket) {
    s->after_value = false;
    return take(s, bracket) ? NULL : broken(s, bracket == '{' ? "expected '{'" : "expected '['");
}

/* Like json-c, this lets a comma before the closing bracket pass. */
etwperf_error *json_split_next(json_splitter *s, char closer, bool *more) {
    bool separated = !s->after_value || take(s, ',');
    *more = !take(s, closer);
    s->after_value = !*more;
    if (*more && !separated)
        return broken(s, closer == '}' ? "expected ',' or '}'" : "expected ',' or ']'");
    return NULL;
}

etwperf_error *json_split_next_key(json_splitter *s, buffer *key, bool *more) {
    etwperf_error *error = json_split_next(s, '}', more);
    if (error || !*more)
        return error;
    if (json_split_peek(s) != '"')
        return broken(s, "expected a name in double quotes");
    json_object *name = NULL;
    error = json_split_value(s, &name);
    if (error)
        return error;
    buffer_truncate(key, 0);
    buffer_append_text(key, json_object_get_string(name));
    json_object_put(name);
    return take(s, ':') ? NULL : broken(s, "expected ':'");
}

/* The tokener is not made strict: older releases of wperf write raw tabs inside strings. */
etwperf_error *json_split_value(json_splitter *s, json_object **out) {
    *out = NULL;
    if (!s->tokener)
        s->tokener = json_tokener_new();
    if (!s->tokener)
        return error_no_memory();
    json_tokener_reset(s->tokener);
    for (byte_span text; (text = text_reader_peek(s->text)).size != 0;) {
        *out = json_tokener_parse_ex(s->tokener, (const char *)text.data, (int)text.size);
        enum json_tokener_error status = json_tokener_get_error(s->tokener);
        size_t used = status == json_tokener_continue ? text.size : json_tokener_get_parse_end(s->tokener);
        text_reader_skip(s->text, MIN_OF(used, text.size));
        s->after_value = true;
        if (status == json_tokener_success)
            return NULL;
        if (status != json_tokener_continue)
            return broken(s, json_tokener_error_desc(status));
    }
    return broken(s, "");
}

void json_split_free(json_splitter *s) {
    if (s->tokener)
        json_tokener_free(s->tokener);
}
