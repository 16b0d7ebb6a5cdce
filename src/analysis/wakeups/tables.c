#include "analysis/wakeups/tables.h"

#include "base/number.h"
#include "query/grouping.h"

/* So that the default view fits one screen. */
enum { VIEW_PROCESSES = 10, VIEW_WAKERS = 6, VIEW_TIMERS = 6 };

/* A switch that is no wakeup has no C-state, and its stack is not kept. */
#define KEYS_WITHOUT_SWITCHES (KEY_BIT(KEY_CSTATE) | KEYS_OF_CODE)

typedef struct {
    wakeup_totals totals;
    uint64_t switches;
} row_sums;

typedef struct {
    analysis_job *job;
    const wakeup_tally *tally;
    wakeup_frames *frames;
    table *table;
    unsigned key_bits;
    grouping groups;
    ARRAY(row_sums) rows;
    row_sums spare; /* For a row that there was no memory for. */
} table_builder;

unsigned wakeup_tables_needs(const key_list *keys) {
    unsigned parts = TALLY_CAUSES | TALLY_RHYTHMS;
    if (keys->bits & KEYS_OF_CPU)
        parts |= TALLY_CPUS;
    if (keys->bits & KEYS_OF_CODE)
        parts |= TALLY_WAIT_STACKS;
    if (keys->bits & KEY_BIT(KEY_WAKER) && !(keys->bits & KEYS_WITHOUT_SWITCHES))
        parts |= TALLY_SWITCH_WAKERS;
    return parts;
}

static cell mean_time(const time_totals *times, const etl_trace *trace) {
    return times->count ? cell_real((double)times->sum_ticks / (double)times->count / (double)trace->ticks_per_s)
                        : cell_null();
}

static cell max_time(const time_totals *times, const etl_trace *trace) {
    return times->count ? cell_real((double)times->max_ticks / (double)trace->ticks_per_s) : cell_null();
}

static cell percent(uint64_t part, uint64_t whole) {
    return whole ? cell_real(100 * (double)part / (double)whole) : cell_null();
}

static cell rate(const table_builder *b, uint64_t count) {
    double seconds = window_seconds(&b->job->window);
    return seconds > 0 ? cell_real((double)count / seconds) : cell_null();
}

static void begin_table(table_builder *b, const char *name, const key_list *keys) {
    b->table = result_add_table(b->job->result, name, 0);
    b->key_bits = keys->bits;
    b->rows.count = 0;
    grouping_init(&b->groups, b->job->model, keys, b->table);
}

static row_facts facts_of(const table_builder *b, uint32_t thread_index, uint32_t waker, uint32_t cpu) {
    return (row_facts){
        .thread = model_thread(b->job->model, thread_index),
        .cpu = cpu,
        .cstate = NO_CSTATE,
        .waker = wakeup_tally_waker(b->tally, waker),
        .waker_is_dpc = waker == WAKER_DPC,
    };
}

static row_sums *sums_of(table_builder *b, const row_facts *facts) {
    size_t row = grouping_row(&b->groups, facts);
    if (row < b->table->row_count && array_extend_to(&b->rows, row + 1))
        return &b->rows.items[row];
    b->table->memory.failed = true;
    return &b->spare;
}

static void find_code(table_builder *b, const model_stack *woken, row_facts *facts) {
    const profile_location *waiting = wakeup_frames_waiting(b->frames, woken);
    if (!waiting) {
        facts->module = facts->function = stack_profile_intern(b->frames->profile, "[no stack]");
        return;
    }
    const profile_line *line = &waiting->lines[waiting->line_count - 1];
    facts->module = waiting->module->name;
    facts->function = line->function;
    facts->file = line->file;
    facts->line = line->line;
}

static void add_wakeups(table_builder *b) {
    const dict *causes = &b->tally->causes.entries;
    for (size_t i = 0; i < dict_count(causes); i++) {
        const cause_key *key = dict_key(dict_at(causes, i));
        if (!wakeup_tally_selects(b->tally, key->woken.thread))
            continue;
        row_facts facts = facts_of(b, key->woken.thread, key->waker, key->cpu);
        facts.cstate = key->cstate;
        if (b->key_bits & KEYS_OF_CODE)
            find_code(b, &key->woken, &facts);
        wakeup_totals_add(&sums_of(b, &facts)->totals, dict_value(dict_at(causes, i)));
    }
}

static void add_switch_count(table_builder *b, const switch_key *key, uint64_t count) {
    if (!wakeup_tally_selects(b->tally, key->thread))
        return;
    row_facts facts = facts_of(b, key->thread, key->waker, key->cpu);
    sums_of(b, &facts)->switches += count;
}

static void add_switches(table_builder *b) {
    const wakeup_tally *t = b->tally;
    if (t->parts & (TALLY_CPUS | TALLY_SWITCH_WAKERS)) {
        for (size_t i = 0; i < dict_count(&t->switches); i++) {
            dict_entry *entry = dict_at(&t->switches, i);
            add_switch_count(b, dict_key(entry), *(const uint64_t *)dict_value(entry));
        }
        return;
    }
    for (uint32_t i = 0; i < t->threads.count; i++)
        add_switch_count(b, &(switch_key){.thread = i, .waker = WAKER_NONE}, t->threads.items[i].switches);
}

/* Every table has these two. Returns the first, which it is sorted by. */
static size_t add_count_columns(table_builder *b) {
    size_t first = table_add_column(b->table, "wakeups", COLUMN_SHARE, 0);
    size_t rates = table_add_column(b->table, "wakeups_per_s", 0, 0);
    for (size_t row = 0; row < b->rows.count; row++) {
        uint64_t wakeups = b->rows.items[row].totals.wakeups;
        table_set(b->table, row, first, cell_count(wakeups));
        table_set(b->table, row, rates, rate(b, wakeups));
    }
    return first;
}

static void add_detail_columns(table_builder *b, bool has_switches) {
    table *t = b->table;
    bool has_readies = b->tally->has_readies;
    unsigned of_switches = has_switches ? 0 : COLUMN_NOT_IN_TEXT;
    unsigned of_readies = COLUMN_METRIC | (has_readies ? 0 : COLUMN_NOT_IN_TEXT);
    size_t first = table_add_column(t, "switches", of_switches, 4);
    table_add_column(t, "wakeup_pct", COLUMN_METRIC | of_switches, 2);
    table_add_column(t, "dpc_wakeups", COLUMN_NOT_IN_TEXT, 0);
    table_add_column(t, "dpc_pct", of_readies, 1);
    table_add_column(t, "mean_wait_s", of_readies, 3);
    table_add_column(t, "max_wait_s", of_readies, 6);
    table_add_column(t, "mean_ready_s", of_readies, 5);
    table_add_column(t, "max_ready_s", of_readies, 7);
    for (size_t row = 0; row < b->rows.count; row++) {
        const wakeup_totals *totals = &b->rows.items[row].totals;
        uint64_t switches = b->rows.items[row].switches;
        const cell cells[] = {
            has_switches ? cell_count(switches) : cell_null(),
            percent(totals->wakeups, switches),
            has_readies ? cell_count(totals->dpc_wakeups) : cell_null(),
            has_readies ? percent(totals->dpc_wakeups, totals->wakeups) : cell_null(),
            mean_time(&totals->wait, b->job->trace),
            max_time(&totals->wait, b->job->trace),
            mean_time(&totals->ready, b->job->trace),
            max_time(&totals->ready, b->job->trace),
        };
        table_set_cells(t, row, first, cells, COUNT_OF(cells));
    }
}

static table *add_main_table(table_builder *b) {
    key_list keys = grouping_keys(b->job, false);
    bool has_switches = !(keys.bits & KEYS_WITHOUT_SWITCHES);
    begin_table(b, "wakeups", &keys);
    add_wakeups(b);
    if (has_switches)
        add_switches(b);
    size_t wakeups = add_count_columns(b);
    add_detail_columns(b, has_switches);
    grouping_finish(&b->groups);
    table_sort(b->table, wakeups, true);
    return b->table;
}

static table *add_count_table(table_builder *b, const char *name, const row_key *keys, size_t key_count) {
    key_list list = {0};
    for (size_t i = 0; i < key_count; i++)
        keys_add(&list, keys[i]);
    begin_table(b, name, &list);
    add_wakeups(b);
    size_t wakeups = add_count_columns(b);
    grouping_finish(&b->groups);
    table_sort(b->table, wakeups, true);
    return b->table;
}

/* A thread whose DPCs are few may keep time with them and yet wake the CPU for other reasons. */
static steady_period period_of(const thread_totals *totals) {
    steady_period of_wakeups = period_finder_verdict(&totals->rhythm->wakeups);
    steady_period of_dpcs = period_finder_verdict(&totals->rhythm->dpc_readies);
    return of_dpcs.steady_intervals >= of_wakeups.steady_intervals ? of_dpcs : of_wakeups;
}

static table *add_timer_table(table_builder *b) {
    key_list keys = {0};
    keys_add(&keys, KEY_THREAD);
    begin_table(b, "timers", &keys);
    size_t first = table_add_column(b->table, "period_s", COLUMN_METRIC, 0);
    table_add_column(b->table, "steady_pct", COLUMN_METRIC, 2);
    size_t wakeups = table_add_column(b->table, "wakeups", 0, 1);
    table_add_column(b->table, "wakeups_per_s", 0, 0);
    for (uint32_t i = 0; i < b->tally->threads.count; i++) {
        const thread_totals *totals = &b->tally->threads.items[i];
        steady_period found = totals->is_selected && totals->rhythm ? period_of(totals) : (steady_period){0};
        if (!found.steady_intervals)
            continue;
        row_facts facts = facts_of(b, i, WAKER_NONE, 0);
        const cell cells[] = {cell_real(found.period_s), percent(found.steady_intervals, found.intervals),
                              cell_count(totals->wakeups), rate(b, totals->wakeups)};
        table_set_cells(b->table, grouping_row(&b->groups, &facts), first, cells, COUNT_OF(cells));
    }
    grouping_finish(&b->groups);
    table_sort(b->table, wakeups, true);
    return b->table;
}

static void show_in_view(const analysis_job *job, table *t, const char *title, size_t rows, bool has_news) {
    t->title = title;
    if (!job->keys.is_default || !has_news)
        t->flags |= TABLE_NOT_IN_TEXT;
    else if (!options_have(job->options, "top") && !options_have(job->options, "table"))
        t->text_rows = rows;
}

static const char *headline(const analysis_job *job, const table *wakeups) {
    uint64_t total = (uint64_t)table_sum(wakeups, table_find_column(wakeups, "wakeups"));
    double seconds = window_seconds(&job->window);
    buffer text = {0};
    buffer_printf(&text, "%s in ", number_of(total, "idle wakeup", NULL).text);
    number_append_fixed(&text, seconds, 3);
    buffer_append_text(&text, " s");
    if (seconds > 0) {
        buffer_append_text(&text, ", ");
        number_append_fixed(&text, (double)total / seconds, 1);
        buffer_append_text(&text, " a second");
    }
    const char *line = arena_strdup(&job->result->memory, buffer_text(&text));
    job->result->memory.failed |= text.failed;
    buffer_free(&text);
    return line;
}

void wakeup_tables_fill(analysis_job *job, const wakeup_tally *tally, wakeup_frames *frames) {
    table_builder b = {.job = job, .tally = tally, .frames = frames};
    table *wakeups = add_main_table(&b);
    table *wakers = add_count_table(&b, "wakers", (const row_key[]){KEY_PROCESS, KEY_WAKER}, 2);
    table *cstates = add_count_table(&b, "cstates", (const row_key[]){KEY_CSTATE}, 1);
    table_sort(cstates, table_find_column(cstates, "cstate"), false);
    table *timers = add_timer_table(&b);
    array_free(&b.rows);

    wakeups->title = headline(job, wakeups);
    if (job->keys.is_default)
        show_in_view(job, wakeups, wakeups->title, VIEW_PROCESSES, true);
    show_in_view(job, wakers, "Who wakes them", VIEW_WAKERS, tally->has_readies && wakers->row_count);
    show_in_view(job, cstates, "From which C-states (higher is deeper)", 0,
                 table_get(cstates, 0, table_find_column(cstates, "cstate")).kind != CELL_NULL);
    show_in_view(job, timers, "Timers: threads that wake at a steady period. Fix these first", VIEW_TIMERS,
                 timers->row_count > 0);
}
