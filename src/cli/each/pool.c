#include "cli/each/each.h"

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
    const each_work *work;
    outcome *ring;
    size_t ring_size;

    os_mutex *mutex; /* Guards `is_done` and what follows. */
    os_condition *changed;
    size_t started;
    size_t received;
    bool is_stopping;
} pool;

static outcome analyse(const pool *p, size_t index) {
    const char *path = p->work->paths.items[index];
    memory_run run = memory_run_begin();
    outcome o = {.is_done = true};
    if (os_path_kind_of(path) == OS_PATH_FOLDER)
        o.error = error_new(ETWPERF_ERROR_NOT_FOUND, "no .etl, .etl.zip or .diagsession could be found in this folder");
    else
        o.error = p->work->analyse(p->work->context, path, &o.result);
    o.error = memory_run_end(run, o.error);
    if (o.error && !text_starts_with(o.error->message, path))
        o.error = error_wrap(o.error, "%s", path);
    return o;
}

static void outcome_free(outcome *o) {
    result_destroy(o->result);
    error_free(o->error);
    *o = (outcome){0};
}

static bool deliver(const pool *p, size_t index, outcome *o) {
    bool wants_more = p->work->receive(p->work->context, p->work->paths.items[index], o->result, o->error);
    outcome_free(o);
    progress_report(&p->work->on_progress, "Reading traces", index + 1, p->work->paths.count);
    return wants_more;
}

static void run_worker(void *context) {
    pool *p = context;
    os_mutex_lock(p->mutex);
    while (!p->is_stopping && p->started < p->work->paths.count) {
        if (p->started - p->received == p->ring_size) {
            os_condition_wait(p->changed, p->mutex);
            continue;
        }
        size_t index = p->started++;
        os_mutex_unlock(p->mutex);
        outcome done = analyse(p, index);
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
static etwperf_error *run_workers(pool *p, os_thread **workers, size_t jobs) {
    etwperf_error *error = NULL;
    for (size_t i = 0; !error && i < jobs; i++)
        error = os_thread_start(run_worker, p, &workers[i]);
    if (!workers[0])
        return error;
    error_free(error);
    for (size_t i = 0; i < p->work->paths.count; i++) {
        outcome next = take_next(p);
        if (!deliver(p, i, &next))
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

static etwperf_error *run_in_parallel(pool *p, size_t jobs) {
    p->ring_size = jobs * RESULTS_PER_JOB;
    p->ring = memory_zeroed(p->ring_size, sizeof *p->ring);
    p->mutex = os_mutex_create();
    p->changed = os_condition_create();
    os_thread **workers = memory_zeroed(jobs, sizeof *workers);
    etwperf_error *error =
        p->ring && p->mutex && p->changed && workers ? run_workers(p, workers, jobs) : error_no_memory();
    for (size_t i = 0; p->ring && i < p->ring_size; i++)
        outcome_free(&p->ring[i]);
    free(workers);
    free(p->ring);
    os_condition_destroy(p->changed);
    os_mutex_destroy(p->mutex);
    return error;
}

etwperf_error *each_run(const each_work *work) {
    pool p = {.work = work};
    if (work->jobs > 1)
        return run_in_parallel(&p, work->jobs);
    for (size_t i = 0; i < work->paths.count; i++) {
        outcome next = analyse(&p, i);
        if (!deliver(&p, i, &next))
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
    TABLE_COLUMN(found, "trace", KEY_TEXT);
    return found;
}

/* A share of all traces together would mislead. */
static size_t column_for(table *all, const column *one) {
    size_t found = table_find_column(all, one->name);
    found = found == NO_COLUMN ? table_declare_column(all, one) : found;
    if (found != NO_COLUMN)
        all->columns.items[found].flags &= (one->flags | ~(unsigned)COLUMN_NOT_IN_TEXT) & ~(unsigned)COLUMN_SHARE;
    return found;
}

static void gather_table(table *all, const table *one, const char *path, size_t row_limit) {
    size_t first_row = all->row_count, count = MIN_OF(one->row_count, row_limit);
    size_t *rows = table_pick_rows(one, count);
    for (size_t i = 0; i < count; i++)
        table_add_row(all);
    for (size_t from = 0; rows && from < one->columns.count; from++) {
        size_t to = column_for(all, &one->columns.items[from]);
        for (size_t i = 0; i < count; i++)
            table_set(all, first_row + i, to, table_get(one, rows[i], from));
    }
    for (size_t i = 0; i < count; i++)
        table_set(all, first_row + i, 0, cell_text(path));
    all->lacks_uncounted_rows |= one->lacks_uncounted_rows;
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
