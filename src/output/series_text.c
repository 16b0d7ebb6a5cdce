/* Series for a terminal: a line for each, with a sparkline. */
#include "base/number.h"
#include "base/text.h"
#include "base/utf.h"
#include "output/text_grid.h"

#define MAGENTA "\x1b[35m"
#define CYAN "\x1b[36m"

enum {
    MIN_TREND = 10,
    GOOD_TREND = 24,
    USUAL_TREND = 50,
    MAX_TREND = 100,
    MAX_LABEL = 48,
    MIN_LABEL = 10,
    FIGURE_WIDTH = 8,
    GAP = 2
};

/* The series of one run, and how they are laid out. All its origins share the columns and the stretch of time. */
typedef struct {
    series *const *items;
    size_t count;
    const output_settings *settings;
    size_t max_owners; /* How many a section shows. */
    double start_s;
    double end_s;
    size_t section_width; /* 0 where there is no room: then each section has a line of its own. */
    size_t label_width;
    size_t unit_width;
    size_t trend_width; /* 0 for a single round. */
    bool with_notes;
    bool has_counts;
    bool has_scaled;
    buffer *out;
    buffer text;
} block;

/* Writes the text cut or padded to `width`, and then a gap. */
static void put_left(block *b, const char *text, size_t width, bool keeps_end) {
    if (!width)
        return;
    buffer safe = {0};
    text_append_printable(&safe, text);
    size_t used = text_append_cut(b->out, buffer_text(&safe), width, keeps_end);
    buffer_fill(b->out, ' ', width - used + GAP);
    buffer_free(&safe);
}

static void put_right(block *b, const char *text) {
    buffer_printf(b->out, " %*s", FIGURE_WIDTH, text);
}

static void set_style(block *b, const char *code) {
    if (b->settings->has_colour)
        buffer_append_text(b->out, code);
}

static void put_figure(block *b, double value, bool is_estimate, bool is_whole) {
    cell figure = cell_real(value);
    figure.is_rough = is_estimate && figure.kind != CELL_NULL;
    int decimals = is_whole || value == 0 ? 0 : -1;
    buffer_truncate(&b->text, 0);
    cell_append_readable(
        &b->text, figure,
        &(cell_style){.unit = "", .scale = 1, .decimals = decimals, .marks_rough = true, .is_compact = true});
    put_right(b, buffer_text(&b->text));
}

/* A count's rate, scaled if it was multiplexed, or a metric's value. NAN where nothing is known. */
static double level_at(const series *s, size_t bucket) {
    const series_point *point = series_track_at(&s->values, bucket);
    if (s->kind == SERIES_METRIC)
        return point ? point->value : NAN;
    if (!point)
        return s->axis->kind == AXIS_REGULAR ? 0 : NAN;
    const series_point *ticks_on = series_track_at(&s->ticks_on, bucket);
    if (ticks_on)
        point = ticks_on->value > 0 ? series_track_at(&s->scaled, bucket) : NULL;
    double measured_s = series_axis_bucket(s->axis, bucket).measured_s;
    return point && measured_s > 0 ? point->value / measured_s : NAN;
}

/* A walk along a series. Zero all but `series` to start. */
typedef struct {
    const series *series;
    size_t next_bucket;
    size_t next_point;
    series_bucket stretch;
    double level;
} level_walk;

/* Steps to the next bucket, or over all the empty ones that come next if the axis does not store them. */
static bool walk_on(level_walk *w) {
    const series *s = w->series;
    size_t first = w->next_bucket;
    if (first >= s->axis->buckets.count)
        return false;
    size_t filled =
        w->next_point < s->values.points.count ? s->values.points.items[w->next_point].bucket : s->axis->buckets.count;
    w->next_point += filled == first;
    w->next_bucket = s->axis->buckets.items ? first + 1 : MAX_OF(filled, first + 1);
    w->stretch = series_axis_stretch(s->axis, first, w->next_bucket);
    w->level = level_at(s, first);
    return true;
}

typedef struct {
    double least, mean, most;
} spread;

static spread spread_of(const series *s) {
    const series_axis *axis = s->axis;
    spread range = {NAN, NAN, NAN};
    double sum = 0;
    double seconds = 0;
    double sliver_s = series_axis_bucket(axis, 0).measured_s / 4;
    for (level_walk walk = {.series = s}; walk_on(&walk);) {
        double level = walk.level;
        double measured_s = walk.stretch.measured_s;
        sum += isnan(level) ? 0 : level * measured_s;
        seconds += isnan(level) ? 0 : measured_s;
        /* The sliver that ends a trace is too short for its rate to mean much. */
        if (axis->kind == AXIS_REGULAR && measured_s < sliver_s)
            continue;
        range.least = fmin(range.least, level);
        range.most = fmax(range.most, level);
    }
    range.mean = s->kind == SERIES_METRIC ? cell_number(s->total) : seconds > 0 ? sum / seconds : NAN;
    return range;
}

static double end_of(const series_axis *axis) {
    return series_axis_bucket(axis, axis->buckets.count - 1).end_s;
}

/* Each character is an equal stretch of time and shows the mean there, from 0 up to the line's highest. It is blank
 * where little or nothing was measured. */
static void put_trend(block *b, const series *s, spread range) {
    double sums[MAX_TREND] = {0};
    double seconds[MAX_TREND] = {0};
    double start_s = b->start_s;
    double cell_s = (b->end_s - start_s) / (double)b->trend_width;
    for (level_walk walk = {.series = s}; cell_s > 0 && walk_on(&walk);) {
        double level = walk.level;
        double from = fmax((walk.stretch.start_s - start_s) / cell_s, 0);
        double to = fmin((walk.stretch.end_s - start_s) / cell_s, (double)b->trend_width);
        for (size_t c = (size_t)fmin(from, MAX_TREND); !isnan(level) && (double)c < to - 1e-6; c++) {
            double share = fmin(to, (double)c + 1) - fmax(from, (double)c);
            sums[c] += share > 1e-6 ? level * share : 0;
            seconds[c] += share > 1e-6 ? share : 0;
        }
    }
    double floor_level = fmin(range.least, 0);
    set_style(b, s->kind == SERIES_METRIC ? MAGENTA : CYAN);
    for (size_t c = 0; c < b->trend_width; c++) {
        double height =
            range.most > floor_level ? (sums[c] / seconds[c] - floor_level) / (range.most - floor_level) : 0;
        utf8_append(b->out, seconds[c] > 0 ? 0x2581 + (uint32_t)fmin(fmax(round(height * 7), 0), 7) : ' ');
    }
    set_style(b, TEXT_PLAIN);
}

static const char *label_of(block *b, const series *s) {
    buffer_truncate(&b->text, 0);
    if (b->with_notes && s->note && s->section != s->note)
        text_join(&b->text, " ", s->note);
    if (s->section != s->name)
        text_join(&b->text, " ", s->name);
    if (s->section != s->owner->title && s->owner->label_count)
        text_join(&b->text, " ", s->owner->title);
    return buffer_text(&b->text);
}

/* A unit that a heading gives needs no place on the lines. */
static const char *unit_on_line(const block *b, const series *s) {
    bool is_in_heading = s->section == s->unit || (s->section == s->name && !b->section_width);
    return s->kind == SERIES_METRIC && s->unit && !is_in_heading ? s->unit : "";
}

static void put_section(block *b, const series *s, const char *section) {
    set_style(b, TEXT_BOLD);
    if (b->section_width)
        put_left(b, section, b->section_width, false);
    else
        text_append_printable(b->out, section);
    set_style(b, TEXT_PLAIN);
    if (b->section_width)
        return;
    if (*section && s->section == s->name && s->kind == SERIES_METRIC && s->unit) {
        buffer_append_text(b->out, ", ");
        text_append_printable(b->out, s->unit);
    }
    buffer_append_text(b->out, *section ? "\n  " : "  ");
}

static void put_line(block *b, const series *s, const char *section) {
    put_section(b, s, section);
    /* What tells a process's threads apart comes last. */
    put_left(b, label_of(b, s), b->label_width, series_owner_label(s->owner, "tid").kind != CELL_NULL);
    spread range = spread_of(s);
    double ticks = series_track_sum(&s->ticks);
    bool is_estimate = series_track_sum(&s->ticks_on) < ticks;
    if (b->trend_width) {
        put_trend(b, s, range);
        put_figure(b, range.least, is_estimate, false);
    }
    put_figure(b, range.mean, is_estimate, false);
    if (b->trend_width)
        put_figure(b, range.most, is_estimate, false);
    if (s->kind == SERIES_COUNT)
        put_figure(b, cell_number(ticks > 0 ? s->scaled_total : s->total), is_estimate, s->total.kind == CELL_COUNT);
    if (s->kind == SERIES_COUNT && ticks > 0) {
        put_figure(b, cell_number(s->total), false, true);
        put_figure(b, round(100 * series_track_sum(&s->ticks_on) / ticks), false, true);
        buffer_append_u8(b->out, '%');
    }
    if (*unit_on_line(b, s)) {
        buffer_truncate(&b->text, 0);
        text_append_printable(&b->text, s->unit);
        buffer_fill(b->out, ' ', GAP);
        text_append_cut(b->out, buffer_text(&b->text), b->unit_width, false);
    }
    buffer_append_u8(b->out, '\n');
}

static void append_seconds(buffer *out, double seconds) {
    bool is_short = seconds < 1 && seconds > 0;
    number_append_fixed(out, is_short ? seconds * 1e3 : seconds, 3);
    for (size_t zeros = 0; zeros < 4 && !out->failed && strchr("0.", out->data[out->size - 1]); zeros++)
        buffer_truncate(out, out->size - 1);
    buffer_append_text(out, is_short ? " ms" : " s");
}

static void put_title(block *b, const series_axis *axis) {
    series_bucket whole = series_axis_stretch(axis, 0, axis->buckets.count);
    set_style(b, TEXT_BOLD);
    if (axis->trace) {
        text_append_printable(b->out, axis->trace);
        buffer_append_text(b->out, ", ");
    }
    buffer_append_text(b->out, axis->origin);
    set_style(b, TEXT_PLAIN);
    const char *step = axis->kind == AXIS_REGULAR ? "bucket" : text_equal(axis->origin, "driver") ? "tick" : "round";
    buffer_printf(b->out, ": %s", number_of(whole.rounds, step, NULL).text);
    if (axis->kind == AXIS_UNTIMED) {
        buffer_append_text(b->out, " of unknown length. Rates are per round.\n");
        return;
    }
    if (axis->kind == AXIS_REGULAR) {
        buffer_append_text(b->out, " of ");
        append_seconds(b->out, ldexp(axis->step_s, (int)axis->doublings));
    }
    buffer_append_text(b->out, " from ");
    append_seconds(b->out, whole.start_s);
    buffer_append_text(b->out, " to ");
    append_seconds(b->out, whole.end_s);
    if (whole.end_s - whole.start_s - whole.measured_s > 1e-3) {
        buffer_append_text(b->out, ", measured for ");
        append_seconds(b->out, whole.measured_s);
    }
    buffer_append_text(b->out, ". Rates are per second.\n");
}

static void put_heading(block *b) {
    set_style(b, TEXT_DIM);
    buffer_fill(b->out, ' ', b->section_width + GAP);
    put_left(b, "", b->label_width, false);
    buffer_fill(b->out, ' ', b->trend_width);
    const char *const headings[] = {b->trend_width ? "min" : NULL,    "mean",
                                    b->trend_width ? "max" : NULL,    b->has_counts ? "total" : NULL,
                                    b->has_scaled ? "counted" : NULL, b->has_scaled ? " coverage" : NULL};
    for (size_t i = 0; i < COUNT_OF(headings); i++)
        if (headings[i])
            put_right(b, headings[i]);
    set_style(b, TEXT_PLAIN);
    buffer_append_u8(b->out, '\n');
}

/* Calls `visit` for each series that is shown. Returns how many are not. */
static size_t for_shown(block *b, void (*visit)(block *, const series *, const char *section)) {
    size_t left_out = 0;
    size_t owners = 0;
    for (size_t i = 0; i < b->count; i++) {
        const series *s = b->items[i];
        bool starts_axis = !i || s->axis != b->items[i - 1]->axis;
        bool starts_section = starts_axis || !text_equal(s->section, b->items[i - 1]->section);
        if (starts_axis || (starts_section && s->section != s->owner->title))
            owners = 1;
        else
            owners += s->owner != b->items[i - 1]->owner;
        if (owners <= b->max_owners)
            visit(b, s, starts_section ? s->section : "");
        else
            left_out++;
    }
    return left_out;
}

static void measure_line(block *b, const series *s, const char *section) {
    b->section_width = MIN_OF(MAX_OF(b->section_width, text_width(section)), MAX_LABEL);
    b->label_width = MIN_OF(MAX_OF(b->label_width, text_width(label_of(b, s))), MAX_LABEL);
    b->has_scaled |= s->ticks.points.count > 0;
    b->has_counts |= s->kind == SERIES_COUNT;
    b->start_s = fmin(b->start_s, series_axis_bucket(s->axis, 0).start_s);
    b->end_s = fmax(b->end_s, end_of(s->axis));
}

static void measure_unit(block *b, const series *s, const char *section) {
    (void)section;
    b->unit_width = MAX_OF(b->unit_width, text_width(unit_on_line(b, s)));
}

/* The width of the total and what follows it. A metric's unit goes there too. */
static size_t tail_width(const block *b) {
    return b->has_scaled ? 3 * (FIGURE_WIDTH + 1) + 1 : FIGURE_WIDTH + 1;
}

/* The width of all but the sparkline. */
static size_t width_used(block *b, bool has_trend) {
    b->unit_width = 0;
    for_shown(b, measure_unit);
    return b->section_width + GAP + b->label_width + GAP + (size_t)(has_trend ? 3 : 1) * (FIGURE_WIDTH + 1) +
           MAX_OF(tail_width(b), b->unit_width + GAP);
}

/* A narrow terminal first moves the sections to lines of their own, then shortens units, and then labels. */
static void choose_widths(block *b) {
    for_shown(b, measure_line);
    const series_axis *axis = b->items[0]->axis;
    bool is_one_axis = axis == b->items[b->count - 1]->axis;
    bool has_trend = !is_one_axis || axis->buckets.count > 1;
    size_t columns = b->settings->columns ? b->settings->columns : SIZE_MAX;
    if (width_used(b, has_trend) + (has_trend ? GOOD_TREND : 0) > columns && (has_trend || b->label_width))
        b->section_width = 0;
    size_t used = width_used(b, has_trend);
    size_t least = has_trend ? MIN_TREND : 0;
    for (; used + least > columns && b->unit_width + GAP > tail_width(b); used--)
        b->unit_width--;
    for (; used + least > columns && b->label_width > MIN_LABEL; used--)
        b->label_width--;
    size_t room = !b->settings->columns    ? USUAL_TREND
                  : used + least < columns ? MIN_OF(columns - used, MAX_TREND)
                                           : least;
    /* Few buckets get a whole number of characters each. */
    size_t buckets = axis->buckets.count;
    if (is_one_axis && axis->kind != AXIS_ROUNDS && buckets && buckets <= room)
        room = buckets * MIN_OF(room / buckets, 4);
    b->trend_width = has_trend ? room : 0;
}

/* Returns how many lines it left out. */
static size_t put_run(block *run) {
    size_t left_out = 0;
    choose_widths(run);
    series *const *end = run->items + run->count;
    for (; run->items < end; run->items += run->count) {
        const series_axis *axis = run->items[0]->axis;
        for (run->count = 1; run->items + run->count < end && run->items[run->count]->axis == axis;)
            run->count++;
        put_title(run, axis);
        put_heading(run);
        left_out += for_shown(run, put_line);
        buffer_append(run->out, "\n", run->items + run->count < end);
    }
    return left_out;
}

static bool is_same_run(const series_axis *a, const series_axis *b) {
    return a->trace && b->trace ? text_equal(a->trace, b->trace) : a->trace == b->trace;
}

void series_write_text(const series_set *set, const output_settings *settings, sink *out) {
    size_t left_out = set->series_left_out;
    for (size_t first = 0, end = 0; first < set->list.count; first = end) {
        while (end < set->list.count && is_same_run(set->list.items[end]->axis, set->list.items[first]->axis))
            end++;
        block b = {.items = set->list.items + first,
                   .count = end - first,
                   .settings = settings,
                   .max_owners = settings->rows_were_asked ? SIZE_MAX : SERIES_OWNERS_IN_TEXT,
                   .start_s = INFINITY,
                   .end_s = -INFINITY,
                   .with_notes = set->keeps_notes_apart,
                   .out = &out->pending};
        buffer_append(b.out, "\n", first > 0);
        left_out += put_run(&b);
        buffer_free(&b.text);
        sink_drain(out);
    }
    if (!set->list.count)
        buffer_append_text(&out->pending, "No series.\n");
    else if (left_out)
        buffer_printf(&out->pending, "... and %s. --top 0 shows all.\n", number_of(left_out, "more line", NULL).text);
    else if (set->owners_left_out)
        buffer_printf(&out->pending, "... and %s more, left out by --top.\n",
                      number_grouped(set->owners_left_out).text);
}
