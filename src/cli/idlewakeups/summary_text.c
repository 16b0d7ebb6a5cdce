/* The summary in the original's layout, which scripts read by title and column. */
#include "cli/idlewakeups/summary.h"

#include "base/number.h"

typedef struct {
    const char *heading;
    int width; /* A cell is padded to this width. A negative one aligns it left. */
} grid_column;

/* Writes rows a cell at a time. */
typedef struct {
    buffer *out;
    const grid_column *columns;
    size_t column_count;
    const char *separator;
    bool is_tabbed;
    size_t at;
    buffer cell; /* Append to it, then call end_cell(). */
} grid;

static void use_columns(grid *g, const grid_column *columns, size_t count, const char *separator) {
    g->columns = columns;
    g->column_count = count;
    g->separator = g->is_tabbed ? "\t" : separator;
}

/* Returns the size in bytes of at most `limit` characters, and sets `*count` to their number. */
static size_t measure(const buffer *text, size_t limit, size_t *count) {
    size_t size = 0;
    for (*count = 0; size < text->size; size++) {
        bool starts_character = (text->data[size] & 0xC0) != 0x80;
        if (starts_character && *count == limit)
            break;
        *count += starts_character;
    }
    return size;
}

static void end_cell(grid *g) {
    int width = g->columns[g->at].width;
    size_t length;
    measure(&g->cell, SIZE_MAX, &length);
    size_t padding = (size_t)abs(width) - MIN_OF((size_t)abs(width), length);
    buffer_fill(g->out, ' ', width > 0 ? padding : 0);
    buffer_append_text(g->out, buffer_text(&g->cell));
    buffer_fill(g->out, ' ', width < 0 ? padding : 0);
    g->at = (g->at + 1) % g->column_count;
    buffer_append_text(g->out, g->at ? g->separator : "\n");
    buffer_truncate(&g->cell, 0);
}

static void put_text(grid *g, const char *text) {
    text_append_printable(&g->cell, text);
    end_cell(g);
}

static void put_blanks(grid *g, size_t count) {
    while (count--)
        end_cell(g);
}

static void put_count(grid *g, uint64_t count) {
    number_append_u64(&g->cell, count);
    end_cell(g);
}

static void put_count_unless_zero(grid *g, uint64_t count) {
    if (count)
        number_append_u64(&g->cell, count);
    end_cell(g);
}

void summary_append_decimal(buffer *out, double value, int decimals) {
    double scale = pow(10, decimals);
    /* The nudge is for halves such as 1.005, which a double holds just below. */
    number_append_fixed(out, round(value * scale * (1 + 1e-14)) / scale, decimals);
}

static void put_percent(grid *g, uint64_t part, uint64_t whole) {
    summary_append_decimal(&g->cell, whole ? 100 * (double)part / (double)whole : 0, 2);
    end_cell(g);
}

static void put_time(grid *g, double value) {
    summary_append_decimal(&g->cell, value, 1);
    if (text_starts_with(buffer_text(&g->cell), "0.")) {
        memmove(g->cell.data, g->cell.data + 1, g->cell.size - 1);
        buffer_truncate(&g->cell, g->cell.size - 1);
    }
    end_cell(g);
}

static void put_mean_and_max(grid *g, const summary *s, const time_totals *times, double units_per_s) {
    if (!times->count) {
        put_blanks(g, 2);
        return;
    }
    double units_per_tick = units_per_s / (double)s->trace->ticks_per_s;
    put_time(g, (double)times->sum_ticks / (double)times->count * units_per_tick);
    put_time(g, (double)times->max_ticks * units_per_tick);
}

static void put_rule(grid *g) {
    if (g->is_tabbed)
        return;
    for (size_t i = 0; i < g->column_count; i++)
        buffer_fill(g->out, '-', (size_t)abs(g->columns[i].width) + 1);
    buffer_append_text(g->out, "\n");
}

static void put_headings(grid *g) {
    for (size_t i = 0; i < g->column_count; i++)
        put_text(g, g->columns[i].heading);
    put_rule(g);
}

static void put_title(grid *g, const char *start, const char *filter, const char *end) {
    buffer_printf(g->out, "%s (Idle -> ", start);
    text_append_printable(g->out, filter);
    buffer_printf(g->out, ")%s:\n\n", end);
}

static void put_overview(grid *g, const summary *s) {
    static const grid_column columns[] = {{"", -25}, {"", 0}};
    use_columns(g, columns, COUNT_OF(columns), " : ");
    buffer_append_text(g->out, "High level summary:\n\n");
    if (s->duration_s > 0) {
        put_text(g, "Duration (msec)");
        summary_append_decimal(&g->cell, s->duration_s * 1000, 2);
        end_cell(g);
    }
    put_text(g, "Process filter");
    put_text(g, s->filter);
    put_text(g, "Context switches (On-CPU)");
    put_count(g, s->switches);
    put_text(g, "Idle wakeups");
    put_count(g, s->wakeups);
    put_text(g, "Idle wakeups/sec");
    put_count(g, summary_rate(s, s->wakeups));
    put_text(g, "Idle wakeups (%)");
    put_percent(g, s->wakeups, s->switches);
}

static void put_wakers(grid *g, const named_counts *wakers, uint64_t total) {
    static const grid_column columns[] = {{"", -25}, {"", 6}};
    use_columns(g, columns, COUNT_OF(columns), " : ");
    for (size_t i = 0; i < wakers->count; i++) {
        size_t length;
        text_append_printable(&g->cell, wakers->items[i].name);
        buffer_truncate(&g->cell, measure(&g->cell, 25, &length));
        end_cell(g);
        put_count(g, wakers->items[i].count);
    }
    put_blanks(g, 1);
    put_count(g, total);
}

static void put_cstates(grid *g, const summary *s) {
    static const grid_column columns[] = {{"C-State", 7}, {"Count", 7}, {"Count (%)", 9}};
    use_columns(g, columns, COUNT_OF(columns), " ");
    put_title(g, "Previous C-State", s->filter, " distribution with C-states as keys");
    put_headings(g);
    uint64_t total = 0;
    for (size_t cstate = 0; cstate < CSTATE_COUNT; cstate++) {
        if (!s->cstates[cstate])
            continue;
        put_count(g, cstate);
        put_count(g, s->cstates[cstate]);
        put_percent(g, s->cstates[cstate], s->wakeups);
        total += s->cstates[cstate];
    }
    put_rule(g);
    put_blanks(g, 1);
    put_count(g, total);
    put_blanks(g, 1);
}

static void put_legend(grid *g) {
    static const grid_column columns[] = {{"", -18}, {"", 0}};
    static const char *const cells[] = {
        "  TID",
        "The woken thread's id",
        "  PID",
        "Its process's id",
        "  Count",
        "Times that it woke an idle CPU",
        "  DPC",
        "Those of them in which a DPC made it ready",
        "  Woken Stacks",
        "Distinct stacks in which it had been waiting",
        "  Waker Stacks",
        "Distinct stacks that made it ready",
        "  Avg Wait (msec)",
        "Mean time from its switch-out until it was made ready",
        "  Max Wait",
        "The longest such time, in milliseconds",
        "  Avg Ready (usec)",
        "Mean time from being made ready until it ran",
        "  Max Ready",
        "The longest such time, in microseconds",
    };
    use_columns(g, columns, COUNT_OF(columns), ": ");
    buffer_append_text(g->out, "Count includes the wakeups that a deferred procedure call (DPC) caused.\n\n");
    for (size_t i = 0; i < COUNT_OF(cells); i++)
        put_text(g, cells[i]);
    buffer_append_text(g->out, "\n");
}

/* A utility process's role is its subtype, where it has one. */
static void put_chrome_type(grid *g, const process *p) {
    const char *role = p->role ? p->role : "";
    bool is_subtype =
        *role && !text_equal(role, "utility") && p->command_line && strstr(p->command_line, "--type=utility") != NULL;
    put_text(g, is_subtype ? "utility" : role);
    put_text(g, is_subtype ? role : "");
}

static void put_thread(grid *g, const summary *s, const thread_summary *row) {
    const process *p = row->thread->process;
    const wakeup_totals *totals = &row->totals;
    put_count(g, row->thread->tid);
    put_count(g, p->pid == ETL_NO_ID ? 0 : p->pid);
    put_text(g, p->name);
    put_chrome_type(g, p);
    put_text(g, row->thread->name);
    put_count(g, totals->wakeups);
    put_count(g, summary_rate(s, totals->wakeups));
    put_count_unless_zero(g, totals->dpc_wakeups);
    if (totals->dpc_wakeups)
        put_percent(g, totals->dpc_wakeups, totals->wakeups);
    else
        put_blanks(g, 1);
    put_count_unless_zero(g, summary_rate(s, totals->dpc_wakeups));
    put_count(g, row->woken_stacks);
    put_count(g, row->waker_stacks);
    put_mean_and_max(g, s, &totals->wait, 1e3);
    put_mean_and_max(g, s, &totals->ready, 1e6);
}

static void put_threads(grid *g, const summary *s) {
    static const grid_column columns[] = {
        {"TID", 6},
        {"PID", 6},
        {"Process", -12},
        {"Chrome Type", -12},
        {"Chrome Subtype", -20},
        {"Thread Name", -55},
        {"Count", 6},
        {"Count/sec", 9},
        {"DPC", 6},
        {"DPC (%)", 7},
        {"DPC/sec", 7},
        {"Woken Stacks", 12},
        {"Waker Stacks", 12},
        {"Avg Wait (msec)", 15},
        {"Max Wait", 9},
        {"Avg Ready (usec)", 16},
        {"Max Ready", 9},
    };
    put_title(g, "Idle-wakeup", s->filter, " distribution with thread IDs (TIDs) as keys");
    put_legend(g);
    use_columns(g, columns, COUNT_OF(columns), " ");
    put_headings(g);
    thread_summary sum = {0};
    for (size_t i = 0; i < s->threads.count; i++) {
        const thread_summary *row = &s->threads.items[i];
        put_thread(g, s, row);
        wakeup_totals_add(&sum.totals, &row->totals);
        sum.woken_stacks += row->woken_stacks;
        sum.waker_stacks += row->waker_stacks;
    }
    put_rule(g);
    put_blanks(g, 6);
    put_count(g, sum.totals.wakeups);
    put_count(g, summary_rate(s, sum.totals.wakeups));
    put_count(g, sum.totals.dpc_wakeups);
    put_blanks(g, 1);
    put_count(g, summary_rate(s, sum.totals.dpc_wakeups));
    put_count(g, sum.woken_stacks);
    put_count(g, sum.waker_stacks);
    put_blanks(g, 4);
}

void summary_append_tables(buffer *out, const summary *s, bool is_tabbed) {
    grid g = {.out = out, .is_tabbed = is_tabbed};
    buffer_append_text(out, "\n\n");
    put_overview(&g, s);
    buffer_append_text(out, "\nWaker processes:\n\n");
    put_wakers(&g, &s->wakers, s->switches);
    buffer_append_text(out, "\n");
    put_cstates(&g, s);
    buffer_append_text(out, "\n");
    put_threads(&g, s);
    buffer_free(&g.cell);
}

void summary_append_idle_wakers(buffer *out, const summary *s, bool is_tabbed) {
    grid g = {.out = out, .is_tabbed = is_tabbed};
    buffer_append_text(out, "\n");
    put_title(&g, "Wakers of idle wakeups", s->filter, "");
    put_wakers(&g, &s->idle_wakers, s->wakeups);
    buffer_free(&g.cell);
}
