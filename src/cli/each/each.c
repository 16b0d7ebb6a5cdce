#include "cli/each/each.h"

#include "base/number.h"
#include "cli/console.h"
#include "os/thread.h"
#include "query/runner.h"

enum { ROWS_SHOWN_OF_EACH = 10 };

static const char unreadable_code[] = "unreadable";

const option_spec each_options[] = {
    {"each", 0, OPTION_FLAG, NULL, "Analyse each file, and each trace in a folder, by itself; adds the column `trace`"},
    {0},
};

typedef struct {
    query query;
    destination *to;
    result *all;
    bool streams; /* Nothing of a file is kept once it is written. */
    size_t row_limit;
    size_t done_count;
    size_t failed_count;
    size_t usage_error_count;
    etwperf_error *error; /* An error of our own ends the work. */

    /* For an analysis that streams. */
    text_list paths;
    const row_stream *rows;
    table heading;
    ARRAY(cell) cells;
} gathering;

static void begin_rows(void *context, const table *heading) {
    gathering *g = context;
    if (g->heading.name)
        return;
    g->heading.name = arena_strdup(&g->heading.memory, heading->name);
    TABLE_COLUMN(&g->heading, "trace", KEY_TEXT);
    table_add_columns_of(&g->heading, heading);
    if (memory_failed() || !array_extend_to(&g->cells, g->heading.columns.count))
        g->error = error_no_memory();
    else
        g->rows->begin(g->rows->context, &g->heading);
}

static bool pass_row_on(void *context, const cell *cells) {
    gathering *g = context;
    if (g->error)
        return false;
    g->cells.items[0] = cell_text(g->paths.items[g->done_count]);
    memcpy(g->cells.items + 1, cells, (g->cells.count - 1) * sizeof *cells);
    return g->rows->row(g->rows->context, g->cells.items);
}

static etwperf_error *analyse(void *context, const char *path, result **out) {
    return run_query(&((const gathering *)context)->query, (text_list){&path, 1}, (progress){0}, out);
}

static bool receive(void *context, const char *path, const result *r, const etwperf_error *error) {
    gathering *g = context;
    g->done_count++;
    result *into = g->streams ? result_create(g->all->command) : g->all;
    if (!into) {
        g->error = error_no_memory();
        return false;
    }
    if (error) {
        g->failed_count++;
        g->usage_error_count += error->code == ETWPERF_ERROR_USAGE;
        warnings_add(&into->warnings, unreadable_code, "%s", error->message);
    } else {
        warnings_copy_about(&into->warnings, &r->warnings, path, NULL);
        each_gather_rows(into, r, path, g->row_limit);
    }
    g->error = g->error ? g->error : memory_check();
    if (g->streams) {
        if (!g->error && into->tables.count)
            g->error = output_write(g->to->format, into, &g->to->settings, &g->to->out);
        console_warnings(&into->warnings);
        result_destroy(into);
    }
    return sink_flush(&g->to->out) && !g->error;
}

static etwperf_error *conclude(gathering *g) {
    if (g->error || !g->failed_count)
        return g->error;
    if (g->failed_count < g->done_count) {
        warnings_add(&g->all->warnings, unreadable_code, "%s of %s could not be analysed",
                     number_grouped(g->failed_count).text, number_of(g->done_count, "file", NULL).text);
        return memory_check();
    }
    console_warnings(&g->all->warnings);
    return error_new(g->usage_error_count == g->failed_count ? ETWPERF_ERROR_USAGE : ETWPERF_ERROR_INPUT,
                     "no file could be analysed");
}

static etwperf_error *gather(gathering *g, text_list operands, progress on_progress) {
    if (!g->to->format->shows_tables)
        return error_new(ETWPERF_ERROR_USAGE, "--each gives tables, which %s cannot hold", g->to->format->name);
    etwperf_error *error = each_find_files(&g->all->memory, operands, &g->paths);
    error = error ? error : destination_check_inputs(g->to, g->paths);
    for (size_t i = 0; !error && i < g->paths.count; i++)
        error = destination_check_inputs(g->to, inputs_read_with(&g->all->memory, g->paths.items[i]));
    if (error)
        return error;
    row_stream with_trace = {begin_rows, pass_row_on, g};
    query *q = &g->query;
    /* Streamed rows must come from one file at a time. */
    size_t jobs = q->rows ? 1 : MIN_OF(q->threads ? q->threads : os_core_count(), g->paths.count);
    q->threads = jobs > 1 ? 1 : q->threads;
    q->wants = WANT_TABLES;
    q->is_only_text = false;
    q->rows = q->rows ? &with_trace : NULL;
    error = each_run(&(each_work){g->paths, jobs, analyse, receive, g, on_progress});
    return error ? error : conclude(g);
}

etwperf_error *each_analyse(etwperf_query *q, text_list operands, progress on_progress, result **out) {
    destination *to = &q->to;
    bool is_for_people = to->format == &text_format || to->format == &markdown_format;
    gathering g = {
        .query = q->parsed,
        .to = to,
        .all = result_create(q->parsed.kind->name),
        .streams = to->format == &jsonl_format,
        .row_limit = is_for_people && !to->settings.rows_were_asked ? ROWS_SHOWN_OF_EACH : SIZE_MAX,
        .rows = q->parsed.rows,
    };
    etwperf_error *error = g.all ? gather(&g, operands, on_progress) : error_no_memory();
    if (g.streams)
        to->settings.table_name = NULL;
    if (!error) {
        origin_add_files(&g.all->origin, &g.all->memory, "", operands);
        origin_set_selection(&g.all->origin, &g.all->memory, &q->options);
        console_clear_progress();
        error = destination_write(to, g.all);
    }
    table_free(&g.heading);
    array_free(&g.cells);
    if (error)
        result_destroy(g.all);
    *out = error ? NULL : g.all;
    return error;
}

bool each_left_files_out(const result *r) {
    return warnings_have(&r->warnings, unreadable_code);
}
