#include "wperf/csv.h"

#include "base/number.h"
#include "base/text.h"
#include "events/arm_events.h"
#include "wperf/figure.h"

#include <inttypes.h>
#include <math.h>

char wperf_csv_delimiter(const char *line) {
    static const char first_setting[] = "Multiplexing";
    const char *at = line + strspn(line, " \t,;\"");
    if (!text_starts_with_nocase(at, first_setting))
        return 0;
    at += sizeof first_setting - 1;
    at += strspn(at, " \"");
    return (char)(*at && strchr(",;\t|", *at) ? *at : 0);
}

/* Cuts one cell out in place, without its quotes and padding. Returns where the next starts, or NULL after the last. */
static char *cut_cell(char *at, char delimiter, const char **cell) {
    char *to = at;
    *cell = at;
    for (bool quoted = false; *at && (quoted || *at != delimiter); at++) {
        if (*at == '"' && !(quoted && at[1] == '"'))
            quoted = !quoted;
        else if (to > *cell || (*at != ' ' && *at != '\t'))
            *to++ = *(at += *at == '"');
    }
    char *next = *at ? at + 1 : NULL;
    while (to > *cell && (to[-1] == ' ' || to[-1] == '\t'))
        to--;
    *to = 0;
    return next;
}

/* Reads up to a line that has something in it. At the end there are no cells. */
static etwperf_error *next_cells(wperf_csv *csv) {
    csv->cells.count = 0;
    for (uint64_t first_line = csv->text->position.line; !csv->cells.count;) {
        csv->blank_lines = csv->text->position.line - first_line;
        csv->line_number = csv->text->position.line;
        if (!text_reader_line(csv->text, &csv->line))
            return text_reader_take_error(csv->text);
        if (strlen(buffer_text(&csv->line)) != csv->line.size)
            return error_new(ETWPERF_ERROR_INPUT, "it holds a zero byte, so the file is damaged");
        for (char *at = (char *)csv->line.data; at;) {
            const char *cell;
            at = cut_cell(at, csv->delimiter, &cell);
            if (!array_push(&csv->cells, cell))
                return error_no_memory();
        }
        csv->line_ends_in_delimiter = false;
        for (; csv->cells.count && !*csv->cells.items[csv->cells.count - 1]; csv->cells.count--)
            csv->line_ends_in_delimiter = true;
    }
    return NULL;
}

static const char *cell_at(const wperf_csv *csv, size_t index) {
    return index < csv->cells.count ? csv->cells.items[index] : "";
}

static size_t first_filled(const wperf_csv *csv) {
    size_t first = 0;
    while (first < csv->cells.count && !*csv->cells.items[first])
        first++;
    return first;
}

static bool parse_owner(wperf_csv *csv, const char *text, wperf_owner *out) {
    static const char *const classes[] = {"core", "dsu", "dmc_clk", "dmc_clkdiv2"};
    for (size_t i = 0; i < COUNT_OF(classes); i++) {
        size_t size = strlen(classes[i]);
        uint64_t number = 0;
        if (text_starts_with_nocase(text, classes[i]) && text[size] == ' ' &&
            number_parse_u64(text + size + 1, &number) && number < UINT32_MAX) {
            *out = (wperf_owner){dict_intern(csv->strings, classes[i]), (uint32_t)number};
            return true;
        }
    }
    return false;
}

static etwperf_error *read_interval(wperf_csv *csv, size_t at) {
    while (at + 1 < csv->cells.count && !*cell_at(csv, at))
        at++;
    const char *text = cell_at(csv, at);
    if (csv->cells.count > at + 1)
        return error_new(ETWPERF_ERROR_INPUT, "the count interval is in two cells: commas serve both as decimal marks "
                                              "and between cells. Save the file with semicolons or decimal points");
    if (!figure_parse_real(text, 0, &csv->interval_s) || csv->interval_s < 0)
        return error_new(ETWPERF_ERROR_INPUT, "the count interval '%.40s' is not a number of seconds", text);
    const char *mark = strpbrk(text, ".,");
    if (mark)
        csv->decimal_mark = *mark;
    return NULL;
}

/* Leaves the line of owners in the cells. */
static etwperf_error *read_settings(wperf_csv *csv) {
    csv->interval_s = NAN;
    for (;;) {
        etwperf_error *error = next_cells(csv);
        size_t first = first_filled(csv);
        wperf_owner owner;
        if (error || !csv->cells.count || parse_owner(csv, cell_at(csv, first), &owner))
            return error;
        if (is_digit(*cell_at(csv, first)))
            return error_new(ETWPERF_ERROR_INPUT, "counts come before the line that names their cores ('core 0,...')");
        if (text_equal_nocase(cell_at(csv, first), "Count interval"))
            error = read_interval(csv, first + 1);
        if (error)
            return error;
    }
}

static void read_owners(wperf_csv *csv) {
    if (!array_extend_to(&csv->columns, csv->cells.count))
        return;
    for (size_t i = 0; i < csv->cells.count; i++) {
        csv_column *column = &csv->columns.items[i];
        if (parse_owner(csv, cell_at(csv, i), &column->owner)) {
            csv->needed_cells = i + 1;
        } else if (*cell_at(csv, i)) {
            column->role = CSV_FOREIGN;
            warnings_add(csv->warnings, "input_ignored",
                         "column %zu is left out: its heading '%.40s' is not a core, as in 'core 0'", i + 1,
                         cell_at(csv, i));
        }
    }
}

static etwperf_error *name_column(wperf_csv *csv, size_t index, size_t position_in_owner) {
    csv_column *column = &csv->columns.items[index];
    const char *name = cell_at(csv, index);
    if (column->role == CSV_FOREIGN)
        return NULL;
    if (!column->owner.pmu != !*name)
        return error_new(ETWPERF_ERROR_INPUT, "column %zu needs both a core and a name", index + 1);
    if (!*name)
        return NULL;
    if (is_digit(*name))
        return error_new(ETWPERF_ERROR_INPUT, "expected the events' names, but column %zu holds '%.40s'", index + 1,
                         name);
    column->role = text_starts_with_nocase(name, "M@")      ? CSV_METRIC
                   : text_equal_nocase(name, "sched_times") ? CSV_TICKS
                                                            : CSV_COUNT;
    if (column->role == CSV_TICKS && (!index || column[-1].role != CSV_COUNT))
        return error_new(ETWPERF_ERROR_INPUT, "column %zu: sched_times follows no count", index + 1);
    buffer text = {0};
    text_append_lower(&text, column->role == CSV_METRIC ? name + 2 : name);
    /* The CSV keeps no index that would tell these apart. */
    if (text_equal_nocase(name, ARM_UNKNOWN_EVENT))
        buffer_printf(&text, " %zu", position_in_owner);
    column->name = dict_intern(csv->strings, buffer_text(&text));
    buffer_free(&text);
    return NULL;
}

static etwperf_error *read_names(wperf_csv *csv) {
    etwperf_error *error = next_cells(csv);
    if (!error && !csv->cells.count)
        error = error_new(ETWPERF_ERROR_INPUT, "the file ends before the events' names");
    if (!error && (memory_failed() || !array_extend_to(&csv->columns, csv->cells.count)))
        error = error_no_memory();
    for (size_t i = 0, position = 0; i < csv->columns.count && !error; i++) {
        if (i && !wperf_owner_equal(csv->columns.items[i].owner, csv->columns.items[i - 1].owner))
            position = 0;
        error = name_column(csv, i, position);
        position += csv->columns.items[i].role == CSV_COUNT;
    }
    return error;
}

etwperf_error *wperf_csv_read_head(wperf_csv *csv) {
    if (csv->delimiter == ',')
        csv->decimal_mark = '.';
    etwperf_error *error = read_settings(csv);
    if (!error && csv->cells.count) {
        read_owners(csv);
        error = read_names(csv);
        csv->rows_end_in_delimiter = csv->line_ends_in_delimiter && csv->needed_cells == csv->columns.count;
    }
    return error_wrap(error, "line %" PRIu64, csv->line_number);
}

/* The owner's first count, its cycle counter, is never off: its ticks are all the ticks. */
static etwperf_error *read_ticks(wperf_csv *csv, const char *text, wperf_round *round) {
    uint64_t ticks_on = 0;
    etwperf_error *error = figure_parse_count(text, csv->decimal_mark, &ticks_on);
    if (error)
        return error;
    wperf_count *count = &round->counts.items[round->counts.count - 1];
    bool is_first = round->counts.count == 1 || !wperf_owner_equal(count[-1].owner, count->owner);
    if (is_first && !text_equal(count->name, "cycle"))
        return error_new(ETWPERF_ERROR_INPUT, "scaling needs 'cycle' as each core's first column");
    count->ticks_on = (uint32_t)MIN_OF(ticks_on, UINT32_MAX);
    count->ticks = is_first ? count->ticks_on : count[-1].ticks;
    if (count->ticks_on && count->ticks) {
        double scaled = (double)count->value / ((double)count->ticks_on / count->ticks);
        count->scaled = scaled < 1.8e19 ? (uint64_t)scaled : UINT64_MAX;
    }
    return NULL;
}

static etwperf_error *read_metric(wperf_csv *csv, const csv_column *column, const char *text, wperf_round *round) {
    const char *none = dict_intern(csv->strings, "");
    wperf_metric metric = {column->owner, column->name, none, none, NAN, 0.0005};
    const char *word = text + (*text == '-');
    bool is_no_number = !*text || text_starts_with_nocase(word, "nan") || text_starts_with_nocase(word, "inf");
    /* wperf prints three decimals, so a lone mark is the decimal one even where the rest of the file has the other. */
    if (!is_no_number && !figure_parse_real(text, 0, &metric.value))
        return error_new(ETWPERF_ERROR_INPUT, "'%.40s' is not a number", text);
    return array_push(&round->metrics, metric) ? NULL : error_no_memory();
}

static etwperf_error *read_cell(wperf_csv *csv, csv_column *column, const char *text, wperf_round *round) {
    if (column->role == CSV_FOREIGN)
        return NULL;
    if (column->role == CSV_EMPTY)
        return *text ? error_new(ETWPERF_ERROR_INPUT, "'%.40s' is under no name", text) : NULL;
    if (column->role == CSV_TICKS)
        return read_ticks(csv, text, round);
    if (column->role == CSV_METRIC)
        return read_metric(csv, column, text, round);
    wperf_count count = {column->owner, column->name, dict_intern(csv->strings, ""), .index = WPERF_NO_INDEX};
    etwperf_error *error = figure_parse_count(text, csv->decimal_mark, &count.value);
    column->sum += count.value;
    return error || array_push(&round->counts, count) ? error : error_no_memory();
}

/* A row is a total if every count is the sum of those above it. Small or round sums could be chance or a made-up file,
 * so one of them must be large and irregular. */
static bool is_row_of_totals(const wperf_csv *csv) {
    bool is_telling = false;
    for (size_t i = 0; csv->round_count >= 2 && i < csv->columns.count; i++) {
        const csv_column *column = &csv->columns.items[i];
        uint64_t value = 0;
        if (column->role != CSV_COUNT || !*cell_at(csv, i))
            continue;
        etwperf_error *error = figure_parse_count(cell_at(csv, i), csv->decimal_mark, &value);
        bool is_sum = !error && value == column->sum;
        etwperf_error_free(error);
        if (!is_sum)
            return false;
        is_telling |= value > 10000 && value % 1000 != 0;
    }
    return is_telling;
}

/* In a spreadsheet, people add totals, means and notes below a gap. Rows that still end in wperf's own delimiter have
 * not been through one. */
static bool rounds_have_ended(wperf_csv *csv) {
    if (!csv->round_count)
        csv->row_spacing = csv->blank_lines;
    bool is_as_written = csv->rows_end_in_delimiter && csv->line_ends_in_delimiter;
    const char *cause = csv->blank_lines > csv->row_spacing && !is_as_written ? "follows a blank row"
                        : is_row_of_totals(csv)                               ? "holds the sums of the rows above"
                                                                              : NULL;
    if (cause)
        warnings_add(csv->warnings, "input_ignored",
                     "line %" PRIu64 " %s, so it is no round; it and the rest of the file are left out",
                     csv->line_number, cause);
    return cause != NULL;
}

etwperf_error *wperf_csv_read_round(wperf_csv *csv, wperf_round *round, bool *more) {
    etwperf_error *error = next_cells(csv);
    *more = csv->cells.count > 0 && !error && !rounds_have_ended(csv);
    if (error || !*more)
        return error_wrap(error, "line %" PRIu64, csv->line_number);
    bool is_short = csv->cells.count < csv->needed_cells;
    bool may_be_cut = !csv->text->line_was_ended && !csv->line_ends_in_delimiter;
    if ((is_short && !text_reader_peek(csv->text).size) || (may_be_cut && csv->rows_end_in_delimiter)) {
        warnings_add(csv->warnings, "truncated", "the file ends within line %" PRIu64 ", so that round is left out",
                     csv->line_number);
        *more = false;
        return NULL;
    }
    if (may_be_cut && csv->cells.count == csv->needed_cells)
        warnings_add(csv->warnings, "truncated",
                     "line %" PRIu64 " has no line end, so its last number may be cut short", csv->line_number);
    csv->rows_end_in_delimiter = csv->line_ends_in_delimiter && csv->needed_cells == csv->columns.count;
    csv->round_count++;
    if (is_short || csv->cells.count > csv->columns.count)
        return error_new(ETWPERF_ERROR_INPUT, "line %" PRIu64 " has %zu cells for %zu columns%s", csv->line_number,
                         csv->cells.count, csv->columns.count,
                         !is_short && csv->delimiter == ',' ? "; a number with a comma in it needs quotes" : "");
    for (size_t i = 0; i < csv->columns.count; i++) {
        error = read_cell(csv, &csv->columns.items[i], cell_at(csv, i), round);
        if (error)
            return error_wrap(error, "line %" PRIu64 ", column %zu", csv->line_number, i + 1);
    }
    return NULL;
}

void wperf_csv_free(wperf_csv *csv) {
    buffer_free(&csv->line);
    array_free(&csv->cells);
    array_free(&csv->columns);
}
