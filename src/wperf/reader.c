#include "wperf/reader.h"

#include "base/number.h"
#include "base/text.h"
#include "wperf/csv.h"
#include "wperf/json_field.h"
#include "wperf/json_split.h"

#include <inttypes.h>
#include <math.h>

typedef enum { AT_END, AT_SINGLE_COUNT, IN_TIMELINE, IN_CSV } reader_state;

struct wperf_reader {
    text_reader unread; /* A copy from which to read the text again. */
    text_reader text;
    json_splitter json;
    wperf_csv csv;
    reader_state state;
    json_object *members; /* The document's members, except "timeline". */
    json_object *single_count;
    uint64_t rounds;
    wperf_round round;
    wperf_samples samples; /* Its `program` is NULL unless the file has samples. */
    buffer scratch;
    dict strings;
    warnings *warnings;
};

typedef enum { FOUND_NOTHING, FOUND_JSON, FOUND_CSV } start_kind;

/* Steps over console text, to just inside the JSON or past the first line of the CSV. A wrapped command line can start
 * with a brace too, but then an event's name follows it, without quotes. */
static start_kind find_start(wperf_reader *r, text_position *first_brace) {
    for (int next; (next = json_split_peek(&r->json)) >= 0;) {
        if (next == '{') {
            error_free(json_split_enter(&r->json, '{'));
            next = json_split_peek(&r->json);
            if (next == '"')
                return FOUND_JSON;
            if (!first_brace->line && next != '}')
                *first_brace = r->text.position;
        }
        text_reader_line(&r->text, &r->scratch);
        r->csv.delimiter = wperf_csv_delimiter(buffer_text(&r->scratch));
        if (r->csv.delimiter)
            return FOUND_CSV;
    }
    return FOUND_NOTHING;
}

/* wperf sleeps in steps of half a second, and drops the rest. */
static void set_pause(wperf_reader *r, double interval_s) {
    r->round.pause_s = interval_s >= 0 && interval_s < 1e9 ? floor(2 * interval_s) / 2 : 0;
    if (isnan(interval_s))
        warnings_add(
            r->warnings, "times_estimated",
            "the count interval does not come before the rounds, so they are laid end to end without their pauses");
}

/* Reads members up to the end of the document, or to just inside "timeline". */
static etwperf_error *read_members(wperf_reader *r, bool *in_timeline) {
    *in_timeline = false;
    for (;;) {
        bool more = false;
        etwperf_error *error = json_split_next_key(&r->json, &r->scratch, &more);
        if (error || !more)
            return error;
        if (text_equal(buffer_text(&r->scratch), "timeline")) {
            *in_timeline = true;
            return json_split_enter(&r->json, '[');
        }
        json_object *value = NULL;
        error = json_split_value(&r->json, &value);
        if (error)
            return error;
        if (json_object_object_add(r->members, buffer_text(&r->scratch), value) != 0) {
            json_object_put(value);
            return error_no_memory();
        }
    }
}

static void warn_of_second_run(wperf_reader *r) {
    text_position brace = {0};
    if (find_start(r, &brace) != FOUND_NOTHING)
        warnings_add(r->warnings, "input_ignored",
                     "more output of wperf follows near line %" PRIu64
                     " and is not read; keep each run in its own file",
                     r->text.position.line);
}

/* A tool that reorders keys can put the pause after the rounds. Errors are left for the second reading to meet. */
static etwperf_error *look_past_timeline(wperf_reader *r) {
    etwperf_error *error = NULL;
    bool more = true;
    while (!error && more) {
        json_object *round = NULL;
        error = json_split_next(&r->json, ']', &more);
        if (!error && more)
            error = json_split_value(&r->json, &round);
        json_object_put(round);
    }
    error_free(error ? error : read_members(r, &more));
    text_reader_free(&r->text);
    r->text = r->unread;
    r->json.is_cut = false;
    text_position brace = {0};
    find_start(r, &brace);
    return read_members(r, &more);
}

static etwperf_error *no_measurements(json_object *members) {
    static const struct {
        const char *key, *command;
    } outputs[] = {{"Predefined_Events", "list"},
                   {"Test_Results", "test"},
                   {"Version", "--version"},
                   {"Manual_Results", "man"},
                   {"Devices", "detect"}};
    for (size_t i = 0; i < COUNT_OF(outputs); i++)
        if (field_of(members, outputs[i].key))
            return error_new(ETWPERF_ERROR_NO_DATA,
                             "this is the output of 'wperf %s', which holds no measurements; give a file from 'wperf "
                             "stat', 'wperf sample' or 'wperf record'",
                             outputs[i].command);
    if (field_of(members, "schema") && field_of(members, "tables"))
        return error_new(ETWPERF_ERROR_INPUT, "this is a result that etwperf saved, which only 'etwperf compare' "
                                              "reads; give the trace that it came from");
    return error_new(ETWPERF_ERROR_INPUT, "not an ETW trace: it is JSON, but without the measurements that WindowsPerf "
                                          "writes (\"core\", \"timeline\" or \"sampling\")");
}

static etwperf_error *open_whole_document(wperf_reader *r) {
    json_object *sampling = field_of(r->members, "sampling");
    bool is_count = field_of(r->members, "core") || field_of(r->members, "dsu") || field_of(r->members, "dmc");
    r->single_count = is_count ? r->members : field_of(r->members, "counting");
    if (!sampling && !r->single_count)
        return no_measurements(r->members);
    r->state = r->single_count ? AT_SINGLE_COUNT : AT_END;
    warn_of_second_run(r);
    if (!sampling)
        return NULL;
    json_object *nested = field_of(sampling, "sampling");
    return wperf_read_samples(nested ? nested : sampling, &r->strings, &r->samples);
}

static etwperf_error *open_json(wperf_reader *r) {
    r->members = json_object_new_object();
    bool in_timeline = false;
    etwperf_error *error = r->members ? read_members(r, &in_timeline) : error_no_memory();
    if (error || !in_timeline)
        return error ? error : open_whole_document(r);
    if (!field_of(r->members, "count_interval"))
        error = look_past_timeline(r);
    set_pause(r, field_real(r->members, "count_interval"));
    r->state = IN_TIMELINE;
    return error;
}

static etwperf_error *open_any(wperf_reader *r) {
    text_position brace = {0};
    start_kind kind = find_start(r, &brace);
    etwperf_error *error = NULL;
    if (kind == FOUND_CSV) {
        r->state = IN_CSV;
        error = wperf_csv_read_head(&r->csv);
        set_pause(r, r->csv.interval_s);
        return error;
    }
    if (kind == FOUND_JSON) {
        error = open_json(r);
        /* What looked like the start may have been the inside of a document whose real start is broken. */
        bool is_foreign = error && error->code == ETWPERF_ERROR_INPUT && r->state == AT_END && !r->samples.program;
        if (!is_foreign || brace.line > 2 || !brace.line)
            return error;
        error_free(error);
    }
    if (brace.line)
        return error_new(ETWPERF_ERROR_INPUT,
                         "broken JSON at line %" PRIu64 ", column %" PRIu64 ": expected a name in double quotes",
                         brace.line, brace.column);
    error = text_reader_take_error(&r->text);
    return error
               ? error
               : error_new(ETWPERF_ERROR_INPUT, "not an ETW trace: it looks like text, but holds neither the JSON nor "
                                                "the timeline CSV of WindowsPerf (wperf writes JSON with --json)");
}

etwperf_error *wperf_reader_open(text_reader text, warnings *w, wperf_reader **out) {
    wperf_reader *r = *out = memory_zeroed(1, sizeof *r);
    if (!r)
        return error_no_memory();
    r->unread = r->text = text;
    r->json.text = r->csv.text = &r->text;
    r->csv.strings = &r->strings;
    r->warnings = r->csv.warnings = w;
    etwperf_error *error = open_any(r);
    text_reader_warn(&r->text, w);
    return error;
}

static etwperf_error *next_in_timeline(wperf_reader *r, bool *more) {
    json_object *count = NULL;
    etwperf_error *error = json_split_next(&r->json, ']', more);
    if (!error && !*more) {
        bool again = false;
        error = read_members(r, &again);
        if (!error)
            warn_of_second_run(r);
        if (!error && again)
            error = error_new(ETWPERF_ERROR_INPUT, "line %" PRIu64 ": a second \"timeline\"", r->text.position.line);
    } else if (!error) {
        json_split_peek(&r->json);
        uint64_t line = r->text.position.line;
        error = json_split_value(&r->json, &count);
        if (!error)
            error = error_wrap(wperf_read_count(count, &r->strings, &r->round), "round %" PRIu64 " at line %" PRIu64,
                               r->rounds + 1, line);
        json_object_put(count);
    }
    if (!error || !r->json.is_cut || !r->rounds)
        return error;
    warnings_add(r->warnings, "truncated", "%s; read the %s before that", error->message,
                 number_of(r->rounds, "round", NULL).text);
    error_free(error);
    *more = false;
    return NULL;
}

etwperf_error *wperf_reader_next(wperf_reader *r, const wperf_round **out) {
    r->round.counts.count = r->round.metrics.count = 0;
    r->round.length_s = NAN;
    bool more = r->state != AT_END;
    etwperf_error *error = NULL;
    if (r->state == IN_TIMELINE)
        error = next_in_timeline(r, &more);
    else if (r->state == IN_CSV)
        error = wperf_csv_read_round(&r->csv, &r->round, &more);
    else if (r->state == AT_SINGLE_COUNT)
        error = wperf_read_count(r->single_count, &r->strings, &r->round);
    /* With SPE, wperf does not time its count and writes 0. */
    if (r->state == AT_SINGLE_COUNT && r->round.length_s == 0)
        r->round.length_s = NAN;
    if (error || !more || r->state == AT_SINGLE_COUNT) {
        r->state = AT_END;
        text_reader_warn(&r->text, r->warnings);
    }
    r->rounds += more;
    *out = more && !error ? &r->round : NULL;
    return error;
}

const wperf_samples *wperf_reader_samples(const wperf_reader *r) {
    return r->samples.program ? &r->samples : NULL;
}

uint64_t wperf_reader_bytes_read(const wperf_reader *r) {
    return r->text.bytes_read;
}

void wperf_reader_close(wperf_reader *r) {
    if (!r)
        return;
    text_reader_free(&r->text);
    json_split_free(&r->json);
    wperf_csv_free(&r->csv);
    json_object_put(r->members);
    array_free(&r->round.counts);
    array_free(&r->round.metrics);
    wperf_samples_free(&r->samples);
    buffer_free(&r->scratch);
    dict_free(&r->strings);
    free(r);
}
