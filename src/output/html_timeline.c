/* Series as the page reads them: dense tracks, each written once however many series and formulas use it. */
#include "base/number.h"
#include "output/html_data.h"

typedef ARRAY(double) dense_track; /* NAN where nothing was measured. */

typedef struct {
    const series_set *set;
    size_t join; /* How many buckets make one span. */
    dict tracks; /* The JSON of each distinct track. */
    size_t numbers;
    buffer text;
} timeline_writer;

static bool has_label(const series_owner *owner, const char *name) {
    for (size_t i = 0; i < owner->label_count; i++)
        if (text_equal(owner->labels[i].column, name))
            return true;
    return false;
}

static const char *owner_kind(const series_owner *owner) {
    return has_label(owner, "tid") ? "thread" : owner->label_count ? owner->labels[0].column : "all";
}

static size_t span_count(const timeline_writer *w, const series_axis *axis) {
    return (axis->buckets.count + w->join - 1) / w->join;
}

static series_bucket span_of(const timeline_writer *w, const series_axis *axis, size_t span) {
    return series_axis_stretch(axis, span * w->join, MIN_OF((span + 1) * w->join, axis->buckets.count));
}

static dense_track dense_track_of(timeline_writer *w, const series_axis *axis, double blank) {
    dense_track dense = {0};
    (void)array_extend_to(&dense, span_count(w, axis));
    for (size_t i = 0; i < dense.count; i++)
        dense.items[i] = blank;
    return dense;
}

static dense_track no_counts(timeline_writer *w, const series_axis *axis) {
    return dense_track_of(w, axis, axis->kind == AXIS_REGULAR ? 0 : NAN);
}

static void add_points(const timeline_writer *w, dense_track *sums, dense_track *peaks, const series_track *track) {
    for (size_t i = 0; i < track->points.count; i++) {
        const series_point *point = &track->points.items[i];
        size_t span = point->bucket / w->join;
        if (sums && span < sums->count)
            sums->items[span] = (isnan(sums->items[span]) ? 0 : sums->items[span]) + point->value;
        if (peaks && span < peaks->count)
            peaks->items[span] = fmax(peaks->items[span], point->peak);
    }
}

static double to_digits(double value, int digits) {
    if (!isnormal(value))
        return value;
    int decimals = digits - 1 - (int)floor(log10(fabs(value)));
    double scale = pow(10, abs(decimals));
    return decimals >= 0 ? round(value * scale) / scale : round(value / scale) * scale;
}

enum { ALL_DIGITS = 0, DRAWN_DIGITS = 4, SUMMED_DIGITS = 12 };

/* Frees the track, and returns its index on the page. Whole numbers are never rounded unless they are only drawn. */
static size_t store_track(timeline_writer *w, dense_track *dense, int digits) {
    buffer_truncate(&w->text, 0);
    buffer_append_u8(&w->text, '[');
    for (size_t i = 0; i < dense->count; i++) {
        double value = dense->items[i];
        bool is_kept = digits == ALL_DIGITS || (digits == SUMMED_DIGITS && value == floor(value));
        html_separate(&w->text);
        json_append_real(&w->text, is_kept ? value : to_digits(value, digits));
    }
    buffer_append_u8(&w->text, ']');
    size_t known = dict_count(&w->tracks);
    const dict_entry *entry = dict_put(&w->tracks, buffer_text(&w->text), w->text.size);
    w->numbers += dict_count(&w->tracks) > known ? dense->count : 0;
    array_free(dense);
    return entry ? entry->index : 0;
}

static bool is_joined(const timeline_writer *w, const series_axis *axis) {
    bool has_joined_rounds = false;
    for (size_t i = 0; axis->kind != AXIS_REGULAR && i < axis->buckets.count && !has_joined_rounds; i++)
        has_joined_rounds = axis->buckets.items[i].rounds > 1;
    return w->join > 1 || axis->doublings || has_joined_rounds;
}

static void append_values(timeline_writer *w, const series_axis *axis, dense_track *values, dense_track *peaks,
                          int digits, buffer *out) {
    buffer_printf(out, ",\"values\":%zu", store_track(w, values, digits));
    if (is_joined(w, axis))
        buffer_printf(out, ",\"peaks\":%zu", store_track(w, peaks, DRAWN_DIGITS));
    array_free(peaks);
}

static void append_count(timeline_writer *w, const series *s, buffer *out) {
    dense_track sums = no_counts(w, s->axis);
    dense_track peaks = no_counts(w, s->axis);
    add_points(w, &sums, &peaks, s->ticks.points.count ? &s->scaled : &s->values);
    if (s->ticks.points.count) {
        buffer_append_text(out, ",\"coverage\":");
        json_append_real(out, series_track_sum(&s->ticks_on) / series_track_sum(&s->ticks));
    }
    append_values(w, s->axis, &sums, &peaks, SUMMED_DIGITS, out);
}

static dense_track operand_sums(timeline_writer *w, const series *s, const char *name) {
    dense_track sums = no_counts(w, s->axis);
    for (size_t i = 0; i < s->operand_count; i++)
        if (text_equal(s->operands[i].name, name))
            add_points(w, &sums, NULL, &s->operands[i].track);
    return sums;
}

/* Writes the formula with its operands, and works it out for each span. */
static void append_formula(timeline_writer *w, const series *s, const expression *formula, dense_track *values,
                           arena *scratch, buffer *out) {
    text_list names = expression_names(formula);
    dense_track *operands = arena_alloc_array(scratch, names.count + 1, sizeof *operands);
    double *of_span = arena_alloc_array(scratch, names.count + 1, sizeof *of_span);
    size_t *indexes = arena_alloc_array(scratch, names.count + 1, sizeof *indexes);
    if (!operands || !of_span || !indexes)
        return;
    for (size_t k = 0; k < names.count; k++)
        operands[k] = operand_sums(w, s, names.items[k]);
    for (size_t span = 0; span < values->count && !memory_failed(); span++) {
        for (size_t k = 0; k < names.count; k++)
            of_span[k] = operands[k].items[span];
        values->items[span] = expression_evaluate(formula, of_span);
    }
    for (size_t k = 0; k < names.count; k++)
        indexes[k] = store_track(w, &operands[k], SUMMED_DIGITS);
    html_append_formula(out, formula, indexes);
}

/* A metric is never added up or averaged: without a formula, joined spans keep only their peak. */
static void append_metric(timeline_writer *w, const series *s, buffer *out) {
    dense_track values = dense_track_of(w, s->axis, NAN);
    dense_track peaks = dense_track_of(w, s->axis, NAN);
    add_points(w, w->join == 1 ? &values : NULL, &peaks, &s->values);
    arena scratch = {0};
    const expression *formula = expression_if_valid(&scratch, s->formula);
    if (formula)
        append_formula(w, s, formula, &values, &scratch, out);
    append_values(w, s->axis, &values, &peaks, formula ? DRAWN_DIGITS : ALL_DIGITS, out);
    arena_free(&scratch);
}

static void append_series(timeline_writer *w, size_t index, buffer *out) {
    const series_set *set = w->set;
    bool is_repeat = index >= set->list.count;
    const series *s = is_repeat ? set->repeats.items[index - set->list.count] : set->list.items[index];
    html_open(out, '{');
    buffer_printf(out, "\"spans\":%zu%s", series_set_axis_index(set, s->axis), is_repeat ? ",\"repeat\":true" : "");
    html_append_member(out, "trace", s->axis->trace);
    html_append_member(out, "origin", s->axis->origin);
    html_append_member(out, "by", owner_kind(s->owner));
    html_append_member(out, "owner", s->owner->title);
    html_append_member(out, "name", s->name);
    html_append_member(out, "note", s->note);
    html_append_member(out, "unit", s->unit);
    html_append_member(out, "kind", s->kind == SERIES_METRIC ? "metric" : "count");
    if (s->kind == SERIES_METRIC)
        append_metric(w, s, out);
    else
        append_count(w, s, out);
    buffer_append_u8(out, '}');
}

static void append_spans(const timeline_writer *w, const series_axis *axis, buffer *out) {
    static const char *const fields[] = {"start", "end", "measured"};
    html_open(out, '{');
    buffer_printf(out, "\"timed\":%s", axis->kind == AXIS_UNTIMED ? "false" : "true");
    for (size_t field = 0; field < COUNT_OF(fields); field++) {
        buffer_printf(out, ",\"%s\":[", fields[field]);
        for (size_t i = 0; i < span_count(w, axis); i++) {
            series_bucket span = span_of(w, axis, i);
            html_separate(out);
            json_append_real(out, (const double[]){span.start_s, span.end_s, span.measured_s}[field]);
        }
        buffer_append_u8(out, ']');
    }
    buffer_append_u8(out, '}');
}

/* Tries ever wider spans until the tracks fit. */
static void append_all_series(timeline_writer *w, size_t max_numbers, buffer *out) {
    size_t longest = 1;
    for (size_t i = 0; i < w->set->axes.count; i++)
        longest = MAX_OF(longest, w->set->axes.items[i]->buckets.count);
    size_t start = out->size;
    for (w->join = 1;; w->join *= 2) {
        bool is_last_try = w->join >= longest;
        size_t done = 0;
        while (done < w->set->list.count + w->set->repeats.count && (w->numbers <= max_numbers || is_last_try))
            append_series(w, done++, out);
        if (w->numbers <= max_numbers || is_last_try)
            return;
        buffer_truncate(out, start);
        dict_free(&w->tracks);
        w->numbers = 0;
    }
}

void html_append_timeline(buffer *out, const series_set *set, size_t max_numbers) {
    timeline_writer w = {.set = set};
    buffer_append_text(out, "{\"series\":[");
    append_all_series(&w, max_numbers, out);
    buffer_append_text(out, "],\"tracks\":[");
    for (size_t i = 0; i < dict_count(&w.tracks); i++) {
        html_separate(out);
        buffer_append_text(out, dict_key(dict_at(&w.tracks, i)));
    }
    buffer_append_text(out, "],\"spans\":[");
    for (size_t i = 0; i < set->axes.count; i++)
        append_spans(&w, set->axes.items[i], out);
    buffer_printf(out, "],\"ownersLeftOut\":%zu}", set->owners_left_out);
    dict_free(&w.tracks);
    buffer_free(&w.text);
}
