#include "analysis/each/each.h"

#include "os/folder.h"
#include "os/thread.h"

/* Room to go on while an earlier, longer file holds up the output. */
enum { RESULTS_PER_JOB = 4 };

typedef struct {
    result *result;
    etwperf_error *error;
    bool is_done;
} outcome;

typedef struct {
    const analysis_request *request;
    options options; /* For one file. */
    outcome *ring;
    size_t ring_size;

    os_mutex *mutex; /* Guards `is_done` and what follows. */
    os_condition *changed;
    size_t started;
    size_t received;
    bool is_stopping;
} pool;

static outcome analyse(const analysis_request *of_all, size_t index) {
    analysis_request request = *of_all;
    const char *path = of_all->paths.items[index];
    request.paths = (text_list){&path, 1};
    request.on_progress = (progress){0};
    outcome o = {.is_done = true};
    if (os_path_kind_of(path) == OS_PATH_FOLDER)
        o.error = error_new(ETWPERF_ERROR_NOT_FOUND, "no .etl, .etl.zip or .diagsession could be found in this folder");
    else
        o.error = analysis_run(&request, &o.result);
    if (o.error && !text_starts_with(o.error->message, path))
        o.error = error_wrap(o.error, "%s", path);
    return o;
}

static void outcome_free(outcome *o) {
    result_destroy(o->result);
    error_free(o->error);
    *o = (outcome){0};
}

static bool deliver(const analysis_request *request, size_t index, outcome *o, each_receiver *receive, void *context) {
    bool wants_more = receive(context, request->paths.items[index], o->result, o->error);
    outcome_free(o);
    progress_report(&request->on_progress, "Reading traces", index + 1, request->paths.count);
    return wants_more;
}

static void work(void *context) {
    pool *p = context;
    analysis_request request = *p->request;
    request.options = &p->options;
    os_mutex_lock(p->mutex);
    while (!p->is_stopping && p->started < request.paths.count) {
        if (p->started - p->received == p->ring_size) {
            os_condition_wait(p->changed, p->mutex);
            continue;
        }
        size_t index = p->started++;
        os_mutex_unlock(p->mutex);
        outcome done = analyse(&request, index);
        os_mutex_lock(p->mutex);
        p->ring[index % p->ring_size] = done;
        os_condition_wake_all(p->changed);
    }
    os_mutex_unlock(p->mutex);
}

static outcome take_next(pool *p) {
    os_mutex_lock(p->mutex);
    outcome *slot = &p->ring[p->received % p->ring_size];
    while (!slot->is_done)
        os_condition_wait(p->changed, p->mutex);
    outcome taken = *slot;
    *slot = (outcome){0};
    p->received++;
    os_condition_wake_all(p->changed);
    os_mutex_unlock(p->mutex);
    return taken;
}

/* Fewer threads than asked for will do. */
static etwperf_error *run_workers(pool *p, os_thread **workers, size_t jobs, each_receiver *receive, void *context) {
    etwperf_error *error = NULL;
    for (size_t i = 0; !error && i < jobs; i++)
        error = os_thread_start(work, p, &workers[i]);
    if (!workers[0])
        return error;
    error_free(error);
    for (size_t i = 0; i < p->request->paths.count; i++) {
        outcome next = take_next(p);
        if (!deliver(p->request, i, &next, receive, context))
            break;
    }
    os_mutex_lock(p->mutex);
    p->is_stopping = true;
    os_condition_wake_all(p->changed);
    os_mutex_unlock(p->mutex);
    for (size_t i = 0; i < jobs; i++)
        os_thread_join(workers[i]);
    return NULL;
}

static etwperf_error *run_in_parallel(const analysis_request *request, size_t jobs, each_receiver *receive,
                                      void *context) {
    pool p = {.request = request, .ring_size = jobs * RESULTS_PER_JOB};
    p.ring = memory_zeroed(p.ring_size, sizeof *p.ring);
    p.mutex = os_mutex_create();
    p.changed = os_condition_create();
    os_thread **workers = memory_zeroed(jobs, sizeof *workers);
    etwperf_error *error = options_copy(&p.options, request->options);
    if (!error)
        error = options_set_named(&p.options, &(option_menu){{reading_options}}, "jobs", "1");
    if (!error)
        error = p.ring && p.mutex && p.changed && workers ? run_workers(&p, workers, jobs, receive, context)
                                                          : error_no_memory();
    for (size_t i = 0; p.ring && i < p.ring_size; i++)
        outcome_free(&p.ring[i]);
    free(workers);
    free(p.ring);
    os_condition_destroy(p.changed);
    os_mutex_destroy(p.mutex);
    options_free(&p.options);
    return error;
}

etwperf_error *each_run(const analysis_request *request, each_receiver *receive, void *context) {
    uint64_t asked = options_count(request->options, "jobs", 0);
    size_t jobs = (size_t)MIN_OF(asked ? asked : os_core_count(), request->paths.count);
    if (jobs > 1 && !request->rows)
        return run_in_parallel(request, jobs, receive, context);
    for (size_t i = 0; i < request->paths.count; i++) {
        outcome next = analyse(request, i);
        if (!deliver(request, i, &next, receive, context))
            break;
    }
    return NULL;
}

/* A table of one row has many now, and the main table's title is about one trace. */
static table *table_for(result *all, const table *one) {
    table *found = result_find_table(all, one->name);
    if (found) {
        found->flags &= one->flags | ~(unsigned)TABLE_NOT_IN_TEXT;
        return found;
    }
    found = result_add_table(all, one->name, (one->flags & ~(unsigned)TABLE_AS_LIST) | TABLE_ALL_ROWS);
    found->title = one->title && all->tables.count > 1 ? arena_strdup(&all->memory, one->title) : NULL;
    table_add_column(found, "trace", COLUMN_KEY, 0);
    return found;
}

/* A share of all traces together would mislead. */
static size_t column_for(table *all, const column *one) {
    size_t found = table_find_column(all, one->name);
    if (found == NO_COLUMN)
        return table_add_column(all, one->name, one->flags & ~(unsigned)COLUMN_SHARE, one->drop_rank);
    all->columns.items[found].flags &= one->flags | ~(unsigned)COLUMN_NOT_IN_TEXT;
    return found;
}

static void gather_table(table *all, const table *one, const char *path, size_t row_limit) {
    size_t first_row = all->row_count, count = MIN_OF(one->row_count, row_limit);
    size_t *rows = table_pick_rows(one, count);
    all->memory.failed |= !rows;
    for (size_t i = 0; i < count; i++)
        table_add_row(all);
    for (size_t from = 0; rows && from < one->columns.count; from++) {
        size_t to = column_for(all, &one->columns.items[from]);
        for (size_t i = 0; i < count; i++)
            table_set(all, first_row + i, to, table_get(one, rows[i], from));
    }
    for (size_t i = 0; i < count; i++)
        table_set(all, first_row + i, 0, cell_text(path));
    all->rows_left_out += one->rows_left_out + one->row_count - count;
    free(rows);
}

void each_gather_rows(result *all, const result *one, const char *path, size_t row_limit) {
    for (size_t i = 0; i < one->tables.count; i++) {
        table *t = table_for(all, one->tables.items[i]);
        gather_table(t, one->tables.items[i], path, row_limit);
        if (one->tables.items[i] == result_series_totals(one))
            t->flags &= ~(unsigned)TABLE_NOT_IN_TEXT;
    }
}
