/* A table as aligned text, fitted to the terminal. */
#include "output/text_grid.h"
#include "base/number.h"

enum { GAP = 2, SHARE_WIDTH = 7, ROOMY_TEXT = 36, NARROW_TEXT = 20, SHORTEST_TEXT = 8, DEEPEST_INDENT = 40 };
enum { MAX_DROPPED_NAMED = 2 };

typedef struct {
    const column *source;
    size_t index;
    cell_style style;
    const char *upper; /* A long heading takes two lines. */
    const char *lower;
    const char **cells;
    size_t width;
    bool is_dropped;
} grid_column;

typedef struct {
    const table *t;
    const output_settings *settings;
    size_t *rows;
    size_t row_count;
    grid_column *columns;
    size_t column_count;
    size_t indented; /* The column that shows a tree's depth. */
    buffer text;
    arena memory;
} grid;

static const char *keep(grid *g) {
    const char *copy = arena_strdup(&g->memory, buffer_text(&g->text));
    buffer_truncate(&g->text, 0);
    return copy ? copy : "";
}

/* A heading breaks at a dot or, to save room, where the two lines come out most alike. */
static size_t find_break(const char *heading, size_t room) {
    size_t size = strlen(heading);
    const char *dot = strrchr(heading, '.');
    size_t best = dot ? (size_t)(dot - heading) : 0;
    for (size_t at = 1; !dot && size > room && at < size; at++) {
        bool starts_word =
            heading[at - 1] == '_' || (heading[at] >= 'A' && heading[at] <= 'Z' && heading[at + 1] >= 'a');
        if (starts_word && (!best || MAX_OF(at, size - at) < MAX_OF(best, size - best)))
            best = at;
    }
    return best;
}

static void format_column(grid *g, grid_column *c) {
    c->width = 0;
    for (size_t i = 0; i < g->row_count; i++) {
        if (c->index == g->indented) {
            uint64_t depth = table_get_named(g->t, g->rows[i], "depth").count;
            buffer_fill(&g->text, ' ', MIN_OF(depth, DEEPEST_INDENT));
            if (depth > DEEPEST_INDENT)
                buffer_printf(&g->text, "(%llu) ", (unsigned long long)depth);
        }
        cell_append_readable(&g->text, table_get(g->t, g->rows[i], c->index), &c->style);
        c->cells[i] = keep(g);
        c->width = MAX_OF(c->width, text_width(c->cells[i]));
    }
    column_append_heading(&g->text, c->source);
    const char *heading = keep(g);
    size_t at = find_break(heading, c->style.is_compact ? c->width + (c->style.whole > 0 ? SHARE_WIDTH : 0) : SIZE_MAX);
    buffer_append(&g->text, heading, at);
    c->upper = keep(g);
    c->lower = heading + at + (at && heading[at] == '.');
    c->width =
        MAX_OF(c->width + (c->style.whole > 0 ? SHARE_WIDTH : 0), MAX_OF(text_width(c->upper), text_width(c->lower)));
}

static void add_columns(grid *g) {
    for (size_t index = 0; index < g->t->columns.count; index++) {
        grid_column *c = &g->columns[g->column_count];
        *c = (grid_column){.source = &g->t->columns.items[index], .index = index, .style = cell_style_of(g->t, index)};
        c->cells = (const char **)arena_alloc_array(&g->memory, g->row_count + 1, sizeof *c->cells);
        if (!c->cells || !c->style.is_shown)
            continue;
        format_column(g, c);
        g->column_count++;
    }
}

static size_t excess_width(const grid *g) {
    size_t width = 0;
    for (size_t i = 0; i < g->column_count; i++)
        width += g->columns[i].is_dropped ? 0 : g->columns[i].width + (width ? GAP : 0);
    /* Some terminals break a line that fills the last column. */
    return g->settings->columns && width >= g->settings->columns ? width - g->settings->columns + 1 : 0;
}

/* The widest text gives way first. A tree's names keep more, since their indent is part of them. */
static void shorten_text(grid *g, size_t floor_width) {
    for (size_t excess = excess_width(g); excess; excess--) {
        grid_column *widest = NULL;
        for (grid_column *c = g->columns; c < g->columns + g->column_count; c++)
            if (c->style.is_text && !c->is_dropped && c->width > floor_width * (c->index == g->indented ? 2 : 1) &&
                (!widest || c->width > widest->width))
                widest = c;
        if (!widest)
            return;
        size_t leap = widest->width > g->settings->columns ? MIN_OF(excess, widest->width - g->settings->columns) : 1;
        widest->width -= leap;
        excess -= leap - 1;
    }
}

static bool drop_column(grid *g, unsigned lowest_rank) {
    grid_column *least = NULL;
    for (grid_column *c = g->columns; c < g->columns + g->column_count; c++)
        if (!c->is_dropped && c->source->drop_rank >= lowest_rank &&
            (!least || c->source->drop_rank >= least->source->drop_rank))
            least = c;
    if (least)
        least->is_dropped = true;
    return least != NULL;
}

static void measure_again(grid *g) {
    for (size_t i = 0; i < g->column_count; i++)
        format_column(g, &g->columns[i]);
}

static void fit(grid *g) {
    shorten_text(g, ROOMY_TEXT);
    if (!excess_width(g))
        return;
    for (size_t i = 0; i < g->column_count; i++)
        g->columns[i].style.is_compact = true;
    measure_again(g);
    for (shorten_text(g, ROOMY_TEXT); excess_width(g) && drop_column(g, 3);)
        continue;
    for (shorten_text(g, NARROW_TEXT); excess_width(g) && drop_column(g, 1);)
        continue;
    /* Text takes back what the dropped columns have left. */
    measure_again(g);
    shorten_text(g, SHORTEST_TEXT);
}

static void append_aligned(buffer *out, const grid_column *c, const char *text, size_t width) {
    size_t used = text_width(text);
    if (!c->style.is_text && used < width)
        buffer_fill(out, ' ', width - used);
    bool is_path = text_equal(c->source->name, "file") || text_equal(c->source->name, "path") ||
                   text_equal(c->source->name, "trace");
    used = text_append_cut(out, text, c->style.is_text ? width : SIZE_MAX, is_path);
    if (c->style.is_text && used < width)
        buffer_fill(out, ' ', width - used);
}

static void end_line(buffer *out, const char *after) {
    while (out->size && out->data[out->size - 1] == ' ')
        buffer_truncate(out, out->size - 1);
    buffer_printf(out, "%s\n", after);
}

static void write_heading(const grid *g, bool is_upper, buffer *out) {
    bool has_text = false;
    for (size_t i = 0; i < g->column_count; i++)
        has_text |= !g->columns[i].is_dropped && (!is_upper || *g->columns[i].upper);
    if (!has_text)
        return;
    buffer_append_text(out, g->settings->has_colour ? TEXT_BOLD : "");
    for (const grid_column *c = g->columns; c < g->columns + g->column_count; c++) {
        if (c->is_dropped)
            continue;
        append_aligned(out, c, is_upper ? c->upper : c->lower, c->width);
        buffer_fill(out, ' ', GAP);
    }
    end_line(out, g->settings->has_colour ? TEXT_PLAIN : "");
}

static void write_row(const grid *g, size_t i, buffer *out) {
    bool has_colour = g->settings->has_colour;
    for (const grid_column *c = g->columns; c < g->columns + g->column_count; c++) {
        if (c->is_dropped)
            continue;
        append_aligned(out, c, c->cells[i], c->width - (c->style.whole > 0 ? SHARE_WIDTH : 0));
        double number = cell_number(table_get(g->t, g->rows[i], c->index));
        if (c->style.whole > 0)
            buffer_printf(out, "%s%*s%s", has_colour ? TEXT_DIM : "", SHARE_WIDTH,
                          isnan(number) ? "" : number_share(number, c->style.whole).text, has_colour ? TEXT_PLAIN : "");
        buffer_fill(out, ' ', GAP);
    }
    end_line(out, "");
}

static void write_footer(grid *g, buffer *out) {
    size_t left_out = g->t->row_count - g->row_count + g->t->rows_left_out;
    if (left_out)
        buffer_printf(&g->text, "%s%s left out; --top 0 shows all.", g->t->lacks_uncounted_rows ? "At least " : "",
                      number_of(left_out, g->indented == NO_COLUMN ? "more row" : "lighter call", NULL).text);
    else if (!g->row_count)
        buffer_append_text(&g->text, "No rows.");
    buffer dropped = {0};
    size_t dropped_count = 0;
    for (size_t i = 0; i < g->column_count; i++)
        if (g->columns[i].is_dropped && dropped_count++ < MAX_DROPPED_NAMED)
            text_join(&dropped, ", ", g->columns[i].source->name);
    if (dropped_count > MAX_DROPPED_NAMED)
        buffer_printf(&dropped, " and %s", number_of(dropped_count - MAX_DROPPED_NAMED, "more column", NULL).text);
    if (dropped.size)
        buffer_printf(&g->text, "%sNo room for %s; widen the window, or pipe the output.", g->text.size ? " " : "",
                      buffer_text(&dropped));
    buffer_free(&dropped);
    if (g->text.size)
        text_write_paragraph(buffer_text(&g->text), TEXT_DIM, g->settings, out);
}

void text_write_grid(const table *t, const output_settings *settings, sink *out) {
    grid g = {.t = t, .settings = settings, .indented = table_indented_column(t)};
    g.row_count = text_row_count(t, settings);
    g.rows = table_pick_rows(t, g.row_count);
    g.columns = arena_alloc_array(&g.memory, t->columns.count + 1, sizeof *g.columns);
    if (g.rows && g.columns) {
        add_columns(&g);
        fit(&g);
        write_heading(&g, true, &out->pending);
        write_heading(&g, false, &out->pending);
        for (size_t i = 0; i < g.row_count && sink_drain(out); i++)
            write_row(&g, i, &out->pending);
        write_footer(&g, &out->pending);
    }
    free(g.rows);
    buffer_free(&g.text);
    arena_free(&g.memory);
}

void text_write_paragraph(const char *text, const char *style, const output_settings *settings, buffer *out) {
    buffer printable = {0};
    text_append_printable(&printable, text);
    bool has_style = settings->has_colour && *style;
    buffer_append_text(out, has_style ? style : "");
    size_t used = 0;
    for (const char *word = buffer_text(&printable); *word;) {
        size_t spaces = strspn(word, " ");
        size_t size = strcspn(word + spaces, " ");
        bool breaks = settings->columns && used && used + spaces + size >= settings->columns;
        buffer_append(out, "\n", breaks);
        buffer_append(out, word + (breaks ? spaces : 0), size + (breaks ? 0 : spaces));
        used = breaks ? size : used + spaces + size;
        word += spaces + size;
    }
    buffer_printf(out, "%s\n", has_style ? TEXT_PLAIN : "");
    buffer_free(&printable);
}
