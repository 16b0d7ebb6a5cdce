/* Why threads were not running. */
#include "analysis/waits/chain.h"
#include "analysis/waits/longest.h"
#include "analysis/waits/troubles.h"
#include "base/number.h"

enum { SHOWN_THREADS = 8 };

/* CPU time belongs to no reason, waker or stack. */
#define KEYS_WITH_CPU_TIME (KEYS_OF_THREAD | KEYS_OF_CPU)

static const option_spec wait_options[] = {
    {"longest", 0, OPTION_COUNT, "N", "List the N longest single waits"},
    {"chain", 0, OPTION_FLAG, NULL, "With --tid: follow the wakers, and say what that thread's time was spent on"},
    {0},
};

typedef struct {
    model_stack stack;
    uint32_t waker;
    uint16_t reason;
    uint16_t cpu;
} wait_key;

typedef struct {
    uint64_t waits;
    uint64_t ticks;
    uint64_t blocked_ticks;
    uint64_t ready_ticks;
    uint64_t longest_ticks;
    uint64_t open_ticks;
    uint64_t cpu_ticks;
} wait_sums;

#define SUM(member) VIEW_VALUE(VALUE_INDEX(wait_sums, member))

enum { TYPE_OF_WHOLE_WAIT = 3 };

static const tally_type types[] = {
    {{"waits", "count"}, SUM(waits)},
    {{"blocked", "nanoseconds"}, SUM(blocked_ticks)},
    {{"ready", "nanoseconds"}, SUM(ready_ticks)},
    {{"wait", "nanoseconds"}, SUM(ticks)},
};

/* What cannot be known of one thread's waits in the window. */
typedef struct {
    uint64_t lost;
    uint64_t unexplained;
} wait_gaps;

typedef struct {
    analysis_task *task;
    wait_namer namer;
    stack_tally tally;
    slice_tally slices;
    longest_waits longest;
    troubles troubles;
    wait_chain chain;
    ARRAY(wait_gaps) gaps; /* By thread. */
    unsigned key_bits;
    bool has_wakers;
} waits_state;

static etwperf_error *read_options(const options *o, query *q, void *settings) {
    wait_settings *out = settings;
    uint64_t longest = options_count(o, "longest", 0);
    *out = (wait_settings){
        .sample_type = TYPE_OF_WHOLE_WAIT, .longest = (size_t)longest, .is_chain = options_have(o, "chain")};
    etwperf_error *error = view_choice_read(o, q, &out->view);
    if (error)
        return error;
    if (options_have(o, "longest") && (!longest || longest > MAX_LONGEST))
        return error_new(ETWPERF_ERROR_USAGE, "--longest takes a number from 1 to %s",
                         number_grouped(MAX_LONGEST).text);
    if (longest && (out->is_chain || options_have(o, "by") || out->view.kind != VIEW_FLAT || !(q->wants & WANT_TABLES)))
        return error_new(
            ETWPERF_ERROR_USAGE,
            "--longest is a table of single waits, so it does not go with --chain, --by or a view of stacks");
    if (out->is_chain && !q->processes.threads.count)
        return error_new(ETWPERF_ERROR_USAGE, "--chain needs --tid, for the thread whose time it explains");
    if (out->is_chain && options_have(o, "sample-type"))
        return error_new(ETWPERF_ERROR_USAGE, "the stacks of a chain are its samples, so --sample-type does not apply");
    error = out->is_chain ? keys_check(&q->keys, KEYS_OF_THREAD | KEYS_OF_CODE) : NULL;
    return error ? error : tally_type_read(o, q, types, COUNT_OF(types), &out->sample_type);
}

static bool is_whole_table(const wait_settings *asked) {
    return !asked->longest && !asked->is_chain;
}

static bool has_troubles(const query *q) {
    const wait_settings *asked = q->settings;
    return is_whole_table(asked) && q->wants & WANT_TABLES && q->keys.is_default && asked->view.kind == VIEW_FLAT;
}

static void note_gaps(void *context, const model_wait *wait) {
    waits_state *s = context;
    s->has_wakers |= wait->has_waker;
    if ((wait->status != WAIT_LOST && wait->reason != REASON_UNKNOWN) ||
        !window_overlap(&s->task->window, wait->start_ticks, wait->end_ticks) ||
        !array_extend_to(&s->gaps, (size_t)wait->stack.thread + 1))
        return;
    wait_gaps *gaps = &s->gaps.items[wait->stack.thread];
    ++*(wait->status == WAIT_LOST ? &gaps->lost : &gaps->unexplained);
}

static void add_to_longest(void *context, const model_wait *wait) {
    waits_state *s = context;
    note_gaps(s, wait);
    single_wait cut = single_wait_of(wait, &s->task->window);
    if (cut.ticks && wait->status == WAIT_ENDED)
        longest_waits_add(&s->longest, &cut);
    else if (cut.ticks && wait->status == WAIT_OPEN)
        (void)array_push(&s->longest.open, cut);
}

static void add_to_tally(void *context, const model_wait *wait) {
    waits_state *s = context;
    note_gaps(s, wait);
    const time_window *window = &s->task->window;
    uint64_t ticks = (uint64_t)window_overlap(window, wait->start_ticks, wait->end_ticks);
    wait_key key = {wait->stack, s->key_bits & KEY_BIT(KEY_WAKER) ? waker_of(wait) : WAKER_NONE,
                    s->key_bits & KEY_BIT(KEY_REASON) ? wait->reason : 0, s->key_bits & KEYS_OF_CPU ? wait->cpu : 0};
    wait_sums *sums = ticks && wait->status != WAIT_LOST ? row_map_put_value(&s->tally.entries, &key) : NULL;
    if (sums && wait->status == WAIT_OPEN)
        sums->open_ticks += ticks;
    if (!sums || wait->status == WAIT_OPEN)
        return;
    uint64_t ready_ticks = (uint64_t)window_overlap(window, wait->ready_ticks, wait->end_ticks);
    sums->waits++;
    sums->ticks += ticks;
    sums->blocked_ticks += ticks - ready_ticks;
    sums->ready_ticks += ready_ticks;
    sums->longest_ticks = MAX_OF(sums->longest_ticks, ticks);
}

static etwperf_error *start(analysis_task *task) {
    waits_state *s = task->state;
    const query *q = &task->query;
    const wait_settings *asked = q->settings;
    s->task = s->namer.task = s->troubles.task = s->chain.task = task;
    s->key_bits = q->keys.bits;
    s->tally = stack_tally_of(sizeof(wait_key), sizeof(wait_sums),
                              (value_rules){.maxima = VALUE_BIT(wait_sums, longest_ticks)});
    s->longest = (longest_waits){.limit = asked->longest, .is_by_thread = selection_is_narrowed(&q->processes)};
    s->slices.window = task->window;
    s->slices.keeps_cpus_apart = q->keys.bits & KEYS_OF_CPU;
    s->slices.skips_idle = !selection_wants_idle(&q->processes);
    model_listener listener = {.context = s,
                               .on_wait = asked->is_chain  ? note_gaps
                                          : asked->longest ? add_to_longest
                                                           : add_to_tally};
    if (is_whole_table(asked) && query_needs_code(q))
        listener = (model_listener){.context = s, .needs = query_code_needs(q), .on_wait_with_stack = add_to_tally};
    etwperf_error *error = model_listen(task->model, &listener);
    error = error ? error : model_add_tally(task->model, &s->tally);
    error = error ? error : slice_tally_listen(&s->slices, task->model);
    if (!error && asked->is_chain)
        error = wait_chain_listen(&s->chain);
    return error || !has_troubles(q) ? error : troubles_listen(&s->troubles);
}

/* A chain goes through threads that are not selected, so the gaps of any thread matter to it. */
static void warn_of_gaps(waits_state *s) {
    analysis_task *task = s->task;
    warnings *w = &task->result->warnings;
    bool is_chain = ((const wait_settings *)task->query.settings)->is_chain;
    wait_gaps all = {0};
    for (uint32_t i = 0; i < s->gaps.count; i++) {
        if (!is_chain && !selection_admits_thread(&task->selection, model_thread(task->model, i), 0))
            continue;
        all.lost += s->gaps.items[i].lost;
        all.unexplained += s->gaps.items[i].unexplained;
    }
    if (!s->has_wakers)
        warnings_add(w, "no_wakers",
                     "the trace has no ReadyThread events, so %s. Record them with: " HOW_TO_RECORD_WAITS,
                     is_chain ? "the chain cannot go on to the threads that were waited for"
                              : "wakers are unknown, and a wait counts as blocked until the thread runs again");
    if (all.unexplained)
        warnings_add(w, "unknown_reasons",
                     "compact switches do not tell the reason of %s on this build of Windows. Most of those were "
                     "preempted, but count as blocked unless a ReadyThread says otherwise",
                     number_of(all.unexplained, "wait", NULL).text);
    if (all.lost)
        warnings_add(w, "lost_waits", "%s left out, since the switch that gave the thread a CPU again is missing",
                     number_of(all.lost, "wait was", "waits were").text);
    if (s->slices.by_status[SLICE_BROKEN].count)
        warnings_add(w, "broken_slices",
                     "a context switch is missing in %s, as when events are lost or filtered. That time is left out of "
                     "CPU time, and a thread may have run inside what looks like one long wait",
                     number_of(s->slices.by_status[SLICE_BROKEN].count, "slice", NULL).text);
}

static void add_cpu_time(waits_state *s) {
    for (size_t i = 0; i < s->slices.sums.count; i++) {
        const slice_sums *slice = s->slices.sums.items[i];
        wait_key key = {{.thread = slice->thread}, WAKER_NONE, .cpu = slice->cpu};
        wait_sums *sums = slice->ticks ? row_map_put_value(&s->tally.entries, &key) : NULL;
        if (sums)
            sums->cpu_ticks += slice->ticks;
    }
}

static bool describe(void *context, const void *key, const uint64_t *values, tally_item *item) {
    waits_state *s = context;
    const wait_key *wait = key;
    item->facts = wait_facts(&s->namer, wait->stack.thread, wait->reason, wait->waker);
    item->facts.cpu = wait->cpu;
    /* An open wait has no stack, since that is logged when the thread runs again. */
    return (values[0] || ((const wait_settings *)s->task->query.settings)->view.kind == VIEW_FLAT) &&
           selection_admits_thread(&s->task->selection, item->facts.thread, (double)values[0]);
}

static void arrange_overview(waits_state *s, table *main) {
    const table_request *asked = &s->task->query.table;
    bool is_overview = !asked->name && !asked->sort && !asked->has_top && !asked->metrics.count;
    bool has_any = troubles_add_tables(&s->troubles, &s->namer, &s->slices, s->has_wakers, is_overview);
    if (!is_overview)
        return;
    main->title = "The busiest threads";
    main->text_rows = has_any ? SHOWN_THREADS : 0;
    main->flags |= TABLE_LAST_IN_TEXT;
    if (!has_any && main->row_count)
        result_note(s->task->result,
                    "These threads show no UI delay, no long time ready without a CPU, and no stall of a busy thread. "
                    "UI delays need Win32k's events, which `" HOW_TO_RECORD_WAITS "` keeps. --longest 10 lists the "
                    "longest single waits.");
}

static etwperf_error *add_answer(waits_state *s) {
    analysis_task *task = s->task;
    const wait_settings *asked = task->query.settings;
    bool has_cpu_time = !(s->key_bits & ~KEYS_WITH_CPU_TIME);
    bool is_flat = asked->view.kind == VIEW_FLAT;
    if (has_cpu_time)
        add_cpu_time(s);
    double ticks_per_s = (double)task->trace->ticks_per_s;
    const view_column columns[] = {
        {{"waits", 0, 3, COST_COUNT}, .value = SUM(waits)},
        {{"wait_s", has_cpu_time ? COLUMN_NOT_IN_TEXT : COLUMN_SHARE, COST_SECONDS},
         .value = SUM(ticks),
         .per = ticks_per_s},
        {{"blocked_s", 0, has_cpu_time ? 0 : 4, COST_SECONDS}, .value = SUM(blocked_ticks), .per = ticks_per_s},
        {{"ready_s", 0, has_cpu_time ? 0 : 2, COST_SECONDS}, .value = SUM(ready_ticks), .per = ticks_per_s},
        {{"longest_s", 0, 2, MAXIMUM_SECONDS, .better = BETTER_LOWER},
         .value = SUM(longest_ticks),
         .per = ticks_per_s,
         .basis = SUM(waits),
         .needs_basis = true},
        {{"open_s", 0, 5, .type = CELL_REAL, .unit = "s", .merge = MERGE_SUM},
         .value = SUM(open_ticks),
         .per = ticks_per_s},
        {{"cpu_time_s", COST_SECONDS}, .value = SUM(cpu_ticks), .per = ticks_per_s},
    };
    enum { WAIT_COLUMN = 1, CPU_COLUMN = 6 };
    table *t;
    etwperf_error *error =
        tally_answer_fill(task,
                          &(tally_answer){.name = "waits",
                                          .things = "waits",
                                          .view = asked->view,
                                          .keys = grouping_keys(task, false),
                                          .tally = &s->tally,
                                          .describe = describe,
                                          .context = s,
                                          .is_by_caller = true,
                                          .columns = columns,
                                          .column_count = COUNT_OF(columns) - !has_cpu_time - !is_flat,
                                          .order = has_cpu_time ? CPU_COLUMN : WAIT_COLUMN,
                                          .types = types,
                                          .type_count = COUNT_OF(types),
                                          .default_type = asked->sample_type,
                                          .how_to_record_stacks = HOW_TO_RECORD_WAITS},
                          &t);
    if (t && has_troubles(&task->query))
        arrange_overview(s, t);
    return error;
}

static etwperf_error *finish(analysis_task *task) {
    waits_state *s = task->state;
    const wait_settings *asked = task->query.settings;
    if (!s->slices.has_switches)
        return error_new(ETWPERF_ERROR_NO_DATA,
                         "%s has no context switches, so it shows no waits. Record them with: " HOW_TO_RECORD_WAITS,
                         task->trace->name);
    warn_of_gaps(s);
    if (asked->is_chain && !s->has_wakers)
        result_note(
            task->result,
            "Without wakers, `etwperf counters --by thread` with the same window shows which threads ran meanwhile.");
    if (asked->is_chain)
        return wait_chain_finish(&s->chain, &s->namer);
    etwperf_error *error = NULL;
    if (asked->longest)
        longest_waits_add_table(&s->longest, &s->namer, s->has_wakers);
    else
        error = add_answer(s);
    selection_warn(&task->selection, &task->result->warnings);
    return error;
}

static void destroy(analysis_task *task) {
    waits_state *s = task->state;
    row_map_free(&s->tally.entries);
    slice_tally_free(&s->slices);
    longest_waits_free(&s->longest);
    troubles_free(&s->troubles);
    wait_chain_free(&s->chain);
    array_free(&s->gaps);
    arena_free(&s->namer.memory);
}

static const analysis_ability abilities[] = {
    {"waits", HOW_TO_RECORD_WAITS, {{CONTENT_SWITCHES}}},
    {"chains of waits", HOW_TO_RECORD_WAITS, {{CONTENT_SWITCHES}, {HOOK_READY_THREAD}}},
    {0},
};

/* The parts for counters and wakeups tell what the switches lack. */
static const report_part report_parts[] = {
    {INPUT_TRACE, WANT_TABLES, .is_second_view = true,
     .tables = {{"delays", "waits_delays", NULL},
                {"starved", "waits_starved", NULL},
                {"stalls", "waits_stalls", NULL},
                {"waits", "waits", "Waits by thread"}}},
    {0},
};

const analysis_kind waits_analysis = {
    .name = "waits",
    .summary = "Why threads were not running: blocked, or ready without a CPU",
    .description = "Adds up the time from each switch that takes a thread off a CPU to the one that gives it a CPU "
                   "again. Without --by it leads with what hurts: UI delays, threads that were ready but got no CPU, "
                   "and long waits of threads that are otherwise busy. The key `function` is the code that waited.",
    .examples = {{"waits t.etl", "What hung, and when?"},
                 {"waits t.etl --tid 5984 --chain --from 3.1 --to 4.4", "What that thread was really waiting for"},
                 {"waits t.etl -p app --by thread,reason,waker", "Why each thread waits, and who ends the wait"},
                 {"waits t.etl --tid 5984 --longest 10", "Its longest waits, one by one"},
                 {"waits t.etl --tid 5984 -o waits.folded", "Where it waited, for a flame graph"}},
    .menu = {{wait_options, COMMON_OPTIONS, view_options, sample_type_options}},
    .shapes = WANT_TABLES | WANT_STACKS,
    .allowed_keys = KEYS_OF_THREAD | KEYS_OF_CPU | KEYS_OF_CODE | KEY_BIT(KEY_WAKER) | KEY_BIT(KEY_REASON),
    .default_keys = KEY_BIT(KEY_THREAD),
    .is_comparable = true,
    .abilities = abilities,
    .report_parts = report_parts,
    .settings_size = sizeof(wait_settings),
    .read_options = read_options,
    .state_size = sizeof(waits_state),
    .start = start,
    .finish = finish,
    .destroy = destroy,
};
