#include "wperf/samples.h"

#include "base/text.h"
#include "wperf/json_field.h"

typedef struct {
    dict *strings;
    wperf_samples *samples;
    dict annotations; /* For the current event, it maps a symbol to its array of lines. */
} sample_reader;

/* A symbol is "function:module.dll", or a bare function of the program itself. C++ names hold pairs of colons. */
static void name_place(sample_reader *r, const char *symbol, wperf_place *place) {
    if (text_equal(symbol, "unknown"))
        return;
    const char *colon = strrchr(symbol, ':');
    bool has_module = colon && colon > symbol && colon[-1] != ':' && strchr(colon, '.');
    dict_entry *function = dict_put(r->strings, symbol, has_module ? (size_t)(colon - symbol) : strlen(symbol));
    place->module = has_module ? dict_intern(r->strings, colon + 1) : r->samples->program;
    place->function = function ? dict_key(function) : NULL;
}

static void add_place(sample_reader *r, wperf_place place) {
    if (place.samples)
        (void)array_push(&r->samples->places, place);
}

/* Takes the lines' samples out of `function`. */
static etwperf_error *read_lines(sample_reader *r, json_object *lines, wperf_place *function) {
    etwperf_error *error = NULL;
    for (size_t i = 0; i < field_length(lines) && !error; i++) {
        json_object *row = json_object_array_get_idx(lines, i);
        const char *file = field_text(row, "filename");
        uint64_t hits = 0;
        uint64_t line = 0;
        error = field_count(row, "hits", &hits);
        if (!error)
            error = field_count(row, "line_number", &line);
        if (error || !file || line > UINT32_MAX)
            continue;
        wperf_place place = *function;
        place.file = dict_intern(r->strings, file);
        place.line = (uint32_t)line;
        place.samples = MIN_OF(hits, function->samples);
        function->samples -= place.samples;
        add_place(r, place);
    }
    return error;
}

static etwperf_error *read_symbol(sample_reader *r, json_object *row) {
    wperf_place place = {.event = r->samples->events.count - 1};
    const char *symbol = field_text(row, "symbol");
    if (!symbol)
        return error_new(ETWPERF_ERROR_INPUT, "a sample has no \"symbol\"");
    name_place(r, symbol, &place);
    etwperf_error *error = field_count(row, "count", &place.samples);
    dict_entry *annotation = dict_find(&r->annotations, symbol, strlen(symbol));
    if (!error && annotation)
        error = read_lines(r, *(json_object **)dict_value(annotation), &place);
    add_place(r, place);
    return error_wrap(error, "%s", symbol);
}

static void index_annotations(sample_reader *r, json_object *rows) {
    dict_free(&r->annotations);
    for (size_t i = 0; i < field_length(rows); i++) {
        json_object *row = json_object_array_get_idx(rows, i);
        const char *symbol = field_text(row, "function_name");
        json_object **lines = symbol ? (json_object **)dict_put_value(&r->annotations, symbol, strlen(symbol)) : NULL;
        if (lines)
            *lines = field_of(row, "source_code");
    }
}

static etwperf_error *read_event(sample_reader *r, json_object *row) {
    const char *name = field_text(row, "type");
    if (!name)
        return error_new(ETWPERF_ERROR_INPUT, "a sampled event has no \"type\"");
    wperf_sampled_event event = {.name = dict_intern(r->strings, name)};
    etwperf_error *error = field_of(row, "interval") ? field_count(row, "interval", &event.interval) : NULL;
    (void)array_push(&r->samples->events, event);
    index_annotations(r, field_of(row, "annotate"));
    json_object *symbols = field_of(row, "samples");
    for (size_t i = 0; i < field_length(symbols) && !error; i++)
        error = read_symbol(r, json_object_array_get_idx(symbols, i));
    return error_wrap(error, "%s", name);
}

/* Before 2.4.4 the totals were spelled without the plural. */
static etwperf_error *read_total(json_object *sampling, const char *key, const char *old_key, uint64_t *out) {
    const char *present = field_of(sampling, key) ? key : old_key;
    return field_of(sampling, present) ? field_count(sampling, present, out) : NULL;
}

etwperf_error *wperf_read_samples(json_object *sampling, dict *strings, wperf_samples *samples) {
    sample_reader r = {strings, samples, {.value_size = sizeof(json_object *)}};
    const char *program = field_text(sampling, "pe_file");
    samples->program = dict_intern(strings, program && *program ? text_file_name(program) : "[program]");
    etwperf_error *error = read_total(sampling, "samples_generated", "sample_generated", &samples->generated);
    if (!error)
        error = read_total(sampling, "samples_dropped", "sample_dropped", &samples->dropped);
    json_object *events = field_of(sampling, "events");
    for (size_t i = 0; i < field_length(events) && !error; i++)
        error = read_event(&r, json_object_array_get_idx(events, i));
    dict_free(&r.annotations);
    return error ? error : memory_check();
}

void wperf_samples_free(wperf_samples *samples) {
    array_free(&samples->events);
    array_free(&samples->places);
}
