#include "analysis/wakeups/tables.h"

#include "base/number.h"
#include "query/stack_views.h"

/* With so many rows the default view fits one screen. */
enum { SHOWN_PROCESSES = 10, SHOWN_WAKERS = 6, SHOWN_TIMERS = 6 };

/* A switch that is no wakeup has no C-state, and its stack is not kept. */
#define KEYS_WITHOUT_SWITCHES (KEY_BIT(KEY_CSTATE) | KEYS_OF_CODE)

/* The values of a stack view, so it holds nothing but uint64_t. */
typedef struct {
    wakeup_totals totals;
    uint64_t switches;
} row_sums;

#define SUM(member) VIEW_VALUE(VALUE_INDEX(row_sums, member))

typedef struct {
    analysis_task *task;
    const wakeup_tally *tally;
    wakeup_frames *frames;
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

static row_facts facts_of(const table_builder *b, uint32_t thread_index, uint32_t waker, uint32_t cpu) {
    return (row_facts){
        .thread = model_thread(b->task->model, thread_index),
        .cpu = cpu,
        .cstate = NO_CSTATE,
        .waker = wakeup_tally_waker(b->tally, waker),
        .waker_is_dpc = waker == WAKER_DPC,
    };
}

/* A wakeup counts for one frame, the one in which its thread was waiting. */
static void add_wakeups(const table_builder *b, stack_view *view, bool is_by_code) {
    for (tally_cursor at = {0}; wakeup_tally_next(b->tally, &b->tally->causes.entries, &at);) {
        const cause_key *key = at.key;
        row_facts facts = facts_of(b, key->woken.thread, key->waker, key->cpu);
        facts.cstate = key->cstate;
        uint32_t waiting = is_by_code ? wakeup_frames_waiting(b->frames, &key->woken) : NO_LOCATION;
        profile_stack stack = {.node =
                                   waiting == NO_LOCATION ? 0 : stack_profile_node(b->frames->profile, 0, &waiting, 1)};
        stack_view_add(view, &stack, &facts, &(row_sums){.totals = *(const wakeup_totals *)at.value});
    }
}

static void add_switch_count(const table_builder *b, stack_view *view, const switch_key *key, uint64_t count) {
    row_facts facts = facts_of(b, key->woken.thread, key->waker, key->cpu);
    stack_view_add(view, &(profile_stack){0}, &facts, &(row_sums){.switches = count});
}

static void add_switches(const table_builder *b, stack_view *view) {
    const wakeup_tally *t = b->tally;
    if (t->parts & (TALLY_CPUS | TALLY_SWITCH_WAKERS)) {
        for (tally_cursor at = {0}; wakeup_tally_next(t, &t->switches, &at);)
            add_switch_count(b, view, at.key, *(const uint64_t *)at.value);
        return;
    }
    for (uint32_t i = 0; i < t->threads.count; i++)
        if (t->threads.items[i].is_selected)
            add_switch_count(b, view, &(switch_key){.woken.thread = i, .waker = WAKER_NONE},
                             t->threads.items[i].switches);
}

#define MEAN_TIME(kind) .value = SUM(totals.kind.sum_ticks), .over = SUM(totals.kind.count), .per = ticks_per_s
#define MAXIMUM_TIME(kind) \
    .value = SUM(totals.kind.max_ticks), .basis = SUM(totals.kind.count), .needs_basis = true, .per = ticks_per_s

/* Without details, a table has only the count and the rate of wakeups. */
static table *add_table(const table_builder *b, const char *name, const key_list *keys, bool has_details) {
    bool has_switches = has_details && !(keys->bits & KEYS_WITHOUT_SWITCHES);
    stack_view *view = stack_view_create(&(stack_view_spec){.keys = *keys,
                                                            .model = b->task->model,
                                                            .profile = b->frames->profile,
                                                            .value_count = sizeof(row_sums) / sizeof(uint64_t),
                                                            .rules = WAKEUP_RULES});
    add_wakeups(b, view, keys->bits & KEYS_OF_CODE);
    if (has_switches)
        add_switches(b, view);

    unsigned of_switches = has_switches ? 0 : COLUMN_NOT_IN_TEXT;
    unsigned of_readies = COLUMN_METRIC | (b->tally->has_readies ? 0 : COLUMN_NOT_IN_TEXT);
    size_t wakeups = SUM(totals.wakeups);
    size_t dpc_wakeups = b->tally->has_readies ? SUM(totals.dpc_wakeups) : 0;
    double ticks_per_s = (double)b->task->trace->ticks_per_s;
    const view_column columns[] = {
        {{"wakeups", COLUMN_SHARE, COST_COUNT}, .value = wakeups},
        {{"wakeups_per_s", COST_RATE}, .value = wakeups, .per = fmax(0, window_seconds(&b->task->window))},
        {{"switches", of_switches, 4, COST_COUNT}, .value = has_switches ? SUM(switches) : 0},
        {{"wakeup_pct", COLUMN_METRIC | of_switches, 2, WEIGHTED_MEAN("%", "switches")},
         .value = wakeups,
         .times = 100,
         .over = SUM(switches),
         .per = 1},
        {{"dpc_wakeups", COLUMN_NOT_IN_TEXT, COST_COUNT}, .value = dpc_wakeups},
        {{"dpc_pct", of_readies, 1, WEIGHTED_MEAN("%", "wakeups")},
         .value = dpc_wakeups,
         .times = 100,
         .over = wakeups,
         .per = 1},
        {{"mean_wait_s", of_readies, 3, WEIGHTED_MEAN("s", "wakeups")}, MEAN_TIME(wait)},
        {{"max_wait_s", of_readies, 6, MAXIMUM_SECONDS}, MAXIMUM_TIME(wait)},
        {{"mean_ready_s", of_readies, 5, WEIGHTED_MEAN("s", "wakeups"), .better = BETTER_LOWER}, MEAN_TIME(ready)},
        {{"max_ready_s", of_readies, 7, MAXIMUM_SECONDS, .better = BETTER_LOWER}, MAXIMUM_TIME(ready)},
    };
    table *t = stack_view_add_table(view, b->task->result, name);
    stack_view_finish(view, t, columns, has_details ? COUNT_OF(columns) : 2, 0);
    return t;
}

/* A thread whose DPCs are few may keep time with them and yet wake the CPU for other reasons. */
static steady_period period_of(const thread_totals *totals) {
    steady_period of_wakeups = period_finder_verdict(&totals->rhythm->wakeups);
    steady_period of_dpcs = period_finder_verdict(&totals->rhythm->dpc_readies);
    return of_dpcs.steady_intervals >= of_wakeups.steady_intervals ? of_dpcs : of_wakeups;
}

static table *add_timer_table(const table_builder *b) {
    table *t = result_add_table(b->task->result, "timers", 0);
    grouping groups;
    grouping_init(&groups, b->task->model, &(key_list){{KEY_THREAD}, 1, .bits = KEY_BIT(KEY_THREAD)}, t);
    size_t first = TABLE_COLUMN(t, "period_s", FACT_SECONDS, .merge = MERGE_FORMULA);
    TABLE_COLUMN(t, "steady_pct", .drop_rank = 2, FACT_REAL, .unit = "%", .merge = MERGE_FORMULA);
    size_t wakeups = TABLE_COLUMN(t, "wakeups", .drop_rank = 1, COST_COUNT);
    TABLE_COLUMN(t, "wakeups_per_s", COST_RATE);
    for (uint32_t i = 0; i < b->tally->threads.count; i++) {
        const thread_totals *totals = &b->tally->threads.items[i];
        steady_period found = totals->is_selected && totals->rhythm ? period_of(totals) : (steady_period){0};
        if (!found.steady_intervals)
            continue;
        row_facts facts = facts_of(b, i, WAKER_NONE, 0);
        const cell cells[] = {
            cell_real(found.period_s), cell_real(100 * (double)found.steady_intervals / (double)found.intervals),
            cell_count(totals->wakeups), cell_real((double)totals->wakeups / window_seconds(&b->task->window))};
        table_set_cells(t, grouping_row(&groups, &facts), first, cells, COUNT_OF(cells));
    }
    grouping_free(&groups);
    table_sort(t, wakeups, true);
    return t;
}

static void show_in_text(const table_builder *b, table *t, const char *title, size_t rows, bool has_news) {
    t->title = title;
    if (!b->task->query.keys.is_default || !has_news)
        t->flags |= TABLE_NOT_IN_TEXT;
    else if (!b->task->query.table.has_top && !b->task->query.table.name)
        t->text_rows = rows;
}

static const char *headline(const analysis_task *task, const table *wakeups) {
    uint64_t total = (uint64_t)table_sum(wakeups, table_find_column(wakeups, "wakeups"));
    double seconds = window_seconds(&task->window);
    buffer text = {0};
    buffer_printf(&text, "%s in ", number_of(total, "idle wakeup", NULL).text);
    number_append_fixed(&text, seconds, 3);
    buffer_append_text(&text, " s");
    if (seconds > 0) {
        buffer_append_text(&text, ", ");
        number_append_fixed(&text, (double)total / seconds, 1);
        buffer_append_text(&text, " a second");
    }
    const char *line = arena_strdup(&task->result->memory, buffer_text(&text));
    buffer_free(&text);
    return line;
}

void wakeup_tables_fill(analysis_task *task, const wakeup_tally *tally, wakeup_frames *frames) {
    static const key_list by_waker = {{KEY_PROCESS, KEY_WAKER}, 2, .bits = KEY_BIT(KEY_PROCESS) | KEY_BIT(KEY_WAKER)};
    static const key_list by_cstate = {{KEY_CSTATE}, 1, .bits = KEY_BIT(KEY_CSTATE)};
    table_builder b = {task, tally, frames};
    key_list keys = grouping_keys(task, false);
    table *wakeups = add_table(&b, "wakeups", &keys, true);
    table *wakers = add_table(&b, "wakers", &by_waker, false);
    table *cstates = add_table(&b, "cstates", &by_cstate, false);
    table_sort(cstates, table_find_column(cstates, "cstate"), false);
    table *timers = add_timer_table(&b);

    wakeups->title = headline(task, wakeups);
    if (task->query.keys.is_default)
        show_in_text(&b, wakeups, wakeups->title, SHOWN_PROCESSES, true);
    show_in_text(&b, wakers, "Who wakes them", SHOWN_WAKERS, tally->has_readies && wakers->row_count);
    show_in_text(&b, cstates, "From which C-states (higher is deeper)", 0,
                 table_get(cstates, 0, table_find_column(cstates, "cstate")).kind != CELL_NULL);
    show_in_text(&b, timers, "Timers: threads that wake at a steady period. Fix these first", SHOWN_TIMERS,
                 timers->row_count > 0);
}
