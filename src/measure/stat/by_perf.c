/* stat's back end on Linux. Each event is opened on its own for each target: the command with all that it starts, a
 * thread of a running process, or a CPU. */
#include "measure/stat/stat.h"

#include "base/number.h"
#include "measure/perf_events.h"
#include "query/keys.h"
#include "record/plan/problems.h"
#include "result/table_merge.h"

#define USUAL_EVENTS "cycles,instructions,branches,branch-misses,page-faults"

enum { MAX_EVENTS = 64, CPU_TIME = 0, SWITCHES = 1 };

typedef struct {
    int handle;
    uint64_t span_start[OS_PERF_WORDS];
    uint64_t now[OS_PERF_WORDS];
} counter;

typedef struct {
    size_t row; /* In `keys`. */
    counter *counters;
} target;

typedef struct {
    const stat_request *request;
    workload *w;
    perf_access access;
    key_list by;
    perf_event events[MAX_EVENTS];
    bool is_supported[MAX_EVENTS];
    size_t event_count;
    ARRAY(target) targets;
    table keys;
    uint32_t pid; /* Of the process whose threads are being opened. */
    const char *process;
    table *intervals;
    double span_start_s;
    etwperf_error *error;
    arena memory;
} counting;

static bool is_of_machine(const stat_request *request) {
    const workload_request *work = &request->workload;
    return request->whole_machine || (!work->processes.count && !(work->command && work->command[0]));
}

static void add_event(counting *c, const perf_event *event, warnings *problems) {
    for (size_t i = 0; i < c->event_count; i++)
        if (c->events[i].type == event->type && c->events[i].config == event->config)
            return;
    if (c->event_count < MAX_EVENTS)
        c->events[c->event_count++] = *event;
    else
        warnings_add(problems, "too_many", "at most %d counters fit; measure them in several runs", MAX_EVENTS - 2);
}

static void choose_keys(counting *c, warnings *problems) {
    bool has_cpus = is_of_machine(c->request);
    unsigned allowed = has_cpus                               ? KEY_BIT(KEY_CPU)
                       : c->request->workload.processes.count ? KEYS_OF_THREAD
                                                              : KEY_BIT(KEY_PROCESS) | KEY_BIT(KEY_NAME);
    c->by = has_cpus && c->request->counts.keys.is_default ? keys_of(KEY_BIT(KEY_CPU)) : c->request->counts.keys;
    if (c->by.bits & ~allowed)
        warnings_add(problems, "bad_value",
                     "on Linux, --by takes process or name for a command, also thread with -p, and cpu with -a");
    if (c->request->counts.processes.threads.count)
        warnings_add(problems, "bad_value", "on Linux, --tid does not apply; -p with --by thread gives a row for each");
}

static void plan(counting *c, warnings *problems) {
    const stat_request *request = c->request;
    add_event(c, &perf_cpu_time, problems);
    add_event(c, &perf_switches, problems);
    text_list names = text_split(&c->memory, request->events ? request->events : USUAL_EVENTS, ',');
    for (size_t i = 0; i < names.count; i++) {
        perf_event event;
        if (perf_event_resolve(names.items[i], &event, problems))
            add_event(c, &event, problems);
    }
    choose_keys(c, problems);
    if (request->publishes)
        warnings_add(problems, "bad_value", "--etw needs Windows");
    etwperf_error *refusal = perf_access_probe(request->host->perf, &c->access);
    for (size_t i = 0; !refusal && i < c->event_count; i++)
        c->is_supported[i] = perf_event_is_supported(&c->access, &c->events[i]);
    problems_add_error(problems, "refused", refusal);
    /* A CPU's clock runs while it is idle too. */
    c->is_supported[CPU_TIME] &= !is_of_machine(request);
}

static void counting_free(counting *c) {
    for (size_t t = 0; t < c->targets.count; t++)
        for (size_t i = 0; i < c->event_count; i++)
            if (c->targets.items[t].counters[i].handle != OS_PERF_NO_EVENT)
                c->access.calls->close(c->targets.items[t].counters[i].handle);
    array_free(&c->targets);
    table_free(&c->keys);
    arena_free(&c->memory);
}

static etwperf_error *check(const stat_request *request, warnings *problems) {
    counting c = {.request = request};
    plan(&c, problems);
    counting_free(&c);
    return NULL;
}

static size_t column_like(table *t, const column_spec *spec) {
    size_t at = table_find_column(t, spec->name);
    return at == NO_COLUMN ? table_declare_column(t, spec) : at;
}

#define COLUMN_LIKE(t, ...) column_like(t, &(column_spec){.name = __VA_ARGS__})

static size_t row_of_thread(counting *c, uint32_t tid, const char *name) {
    bool has_tid = c->by.bits & KEY_BIT(KEY_THREAD);
    bool has_pid = has_tid || c->by.bits & KEY_BIT(KEY_PROCESS);
    for (size_t row = 0; !has_tid && row < c->keys.row_count; row++) {
        cell process = table_get(&c->keys, row, 0);
        if (has_pid ? table_get(&c->keys, row, 1).count == c->pid
                    : process.kind == CELL_TEXT && text_equal(process.text, c->process))
            return row;
    }
    size_t row = table_add_row(&c->keys);
    table_set(&c->keys, row, COLUMN_LIKE(&c->keys, "process", KEY_FILE_NAME), cell_text(c->process));
    if (has_pid)
        table_set(&c->keys, row, COLUMN_LIKE(&c->keys, "pid", KEY_ID), cell_count(c->pid));
    if (has_tid) {
        table_set(&c->keys, row, COLUMN_LIKE(&c->keys, "tid", KEY_ID), cell_count(tid));
        table_set(&c->keys, row, COLUMN_LIKE(&c->keys, "thread", KEY_TEXT), cell_text(name));
    }
    return row;
}

static void open_target(counting *c, size_t row, int tid, int cpu) {
    counter *counters = arena_alloc_array(&c->memory, c->event_count, sizeof *counters);
    if (!counters || !array_push(&c->targets, ((target){row, counters})))
        return;
    for (size_t i = 0; i < c->event_count; i++) {
        os_perf_request request = perf_request_for(&c->access, &c->events[i]);
        request.tid = tid;
        request.cpu = cpu;
        request.follows_children = tid != OS_PERF_ANY;
        request.starts_at_exec = c->w->has_child && tid == (int)c->w->child.pid;
        os_perf_status status = c->is_supported[i] && !c->error ? c->access.calls->open(&request, &counters[i].handle)
                                                                : OS_PERF_NOT_SUPPORTED;
        if (status != OS_PERF_OK)
            counters[i].handle = OS_PERF_NO_EVENT;
        /* A thread may just have exited, and a CPU may be offline. */
        if (status != OS_PERF_OK && status != OS_PERF_GONE && status != OS_PERF_NOT_SUPPORTED)
            c->error = perf_error(c->access.calls, status, tid == OS_PERF_ANY ? "the whole machine" : c->process);
    }
}

static void open_thread(void *context, uint32_t tid, const char *name) {
    open_target(context, row_of_thread(context, tid, name), (int)tid, OS_PERF_ANY);
}

static void open_if_watched(void *context, uint32_t pid, const char *name) {
    counting *c = context;
    for (size_t i = 0; i < c->w->processes.count; i++) {
        if (c->w->processes.items[i].pid == pid) {
            c->pid = pid;
            c->process = name;
            c->access.calls->list_threads(pid, open_thread, c);
        }
    }
}

static void open_targets(counting *c, const os_machine *machine) {
    if (is_of_machine(c->request)) {
        for (uint32_t cpu = 0; cpu < machine->cpu_count; cpu++) {
            table_set(&c->keys, table_add_row(&c->keys), COLUMN_LIKE(&c->keys, "cpu", KEY_NUMBER), cell_count(cpu));
            open_target(c, cpu, OS_PERF_ANY, (int)cpu);
        }
    } else if (c->w->processes.count) {
        c->request->host->list_processes(open_if_watched, c);
    } else {
        c->pid = c->w->child.pid;
        c->process = text_file_name(c->w->program);
        open_thread(c, c->pid, "");
        return; /* Its exec starts the counters. */
    }
    for (size_t t = 0; t < c->targets.count; t++) {
        for (size_t i = 0; !c->error && i < c->event_count; i++) {
            int handle = c->targets.items[t].counters[i].handle;
            if (handle != OS_PERF_NO_EVENT && !c->access.calls->start(handle))
                c->error = perf_error(c->access.calls, OS_PERF_FAILED, c->events[i].name);
        }
    }
}

static void read_all(counting *c) {
    for (size_t t = 0; t < c->targets.count; t++) {
        for (size_t i = 0; !c->error && i < c->event_count; i++) {
            counter *one = &c->targets.items[t].counters[i];
            memcpy(one->span_start, one->now, sizeof one->now);
            if (one->handle != OS_PERF_NO_EVENT && !c->access.calls->read(one->handle, one->now, OS_PERF_WORDS))
                c->error = error_new(ETWPERF_ERROR_SYSTEM, "cannot read the counter %s", c->events[i].name);
        }
    }
}

/* Adds the counter's rise to `sum`. A thread that never ran counts 0; a counter that never got a turn is unknown. */
static cell add_rise(cell sum, const counter *one, bool is_of_span, bool is_time) {
    uint64_t rise[OS_PERF_WORDS];
    for (size_t i = 0; i < OS_PERF_WORDS; i++)
        rise[i] = one->now[i] - (is_of_span ? one->span_start[i] : 0);
    uint64_t enabled_ns = rise[OS_PERF_ENABLED_NS_AT];
    uint64_t running_ns = rise[OS_PERF_RUNNING_NS_AT];
    cell value = cell_null();
    if (one->handle != OS_PERF_NO_EVENT && (running_ns || !enabled_ns))
        value = cell_count(perf_scale(rise[OS_PERF_VALUE_AT], enabled_ns, running_ns));
    cell total = cell_sum(sum, is_time ? cell_real(cell_number(value) / 1e9) : value);
    total.is_rough = sum.is_rough || running_ns < enabled_ns;
    return total;
}

static void add_rows(const counting *c, table *t, bool is_of_span) {
    size_t first = t->row_count;
    for (size_t from = 0; from < c->keys.row_count; from++) {
        size_t row = table_add_row(t);
        if (is_of_span) {
            table_set(t, row, COLUMN_LIKE(t, "start_s", FACT_SECONDS, .merge = MERGE_KEY), cell_real(c->span_start_s));
            table_set(t, row, COLUMN_LIKE(t, "end_s", FACT_SECONDS, .merge = MERGE_KEY, .drop_rank = 1),
                      cell_real(c->w->elapsed_s));
        }
        for (size_t i = 0; i < c->keys.columns.count; i++)
            table_set(t, row, column_like(t, &c->keys.columns.items[i]), table_get(&c->keys, from, i));
    }
    for (size_t i = 0; i < c->event_count; i++) {
        size_t at = i == CPU_TIME ? COLUMN_LIKE(t, "cpu_time_s", COST_SECONDS, .flags = is_of_span ? 0 : COLUMN_SHARE)
                                  : COLUMN_LIKE(t, c->events[i].name, COST_COUNT, .drop_rank = i == SWITCHES ? 3 : 2);
        for (size_t k = 0; k < c->targets.count; k++) {
            const target *one = &c->targets.items[k];
            cell sum = table_get(t, first + one->row, at);
            table_set(t, first + one->row, at, add_rise(sum, &one->counters[i], is_of_span, i == CPU_TIME));
        }
    }
}

static void end_span(void *context) {
    counting *c = context;
    read_all(c);
    if (c->intervals)
        add_rows(c, c->intervals, true);
    c->span_start_s = c->w->elapsed_s;
}

static void warn_of_turns(const counting *c, size_t event, warnings *w) {
    double enabled_ns = 0;
    double running_ns = 0;
    for (size_t t = 0; t < c->targets.count; t++) {
        enabled_ns += (double)c->targets.items[t].counters[event].now[OS_PERF_ENABLED_NS_AT];
        running_ns += (double)c->targets.items[t].counters[event].now[OS_PERF_RUNNING_NS_AT];
    }
    if (enabled_ns > 0 && running_ns == 0)
        warnings_add(w, "counter_busy", "no counter was free for %s, so it is not counted", c->events[event].name);
    else if (running_ns < enabled_ns)
        warnings_add(w, "multiplexed",
                     "%s was counted for %s of the time, and is scaled up; ask for fewer counters for exact counts",
                     c->events[event].name, number_share(running_ns, enabled_ns).text);
}

static void describe_run(const counting *c, const os_machine *machine, result *out) {
    buffer missing = {0};
    for (size_t i = 0; i < c->event_count; i++) {
        warn_of_turns(c, i, &out->warnings);
        if (!c->is_supported[i] && i > SWITCHES && !perf_event_is_hidden(&c->access, &c->events[i]))
            text_join(&missing, ", ", c->events[i].name);
    }
    perf_warn_not_supported(&c->access, buffer_text(&missing), &out->warnings);
    buffer_free(&missing);
    perf_warn_user_only(&c->access, &out->warnings);
    if (c->w->processes.count && c->request->counts.processes.with_children)
        warnings_add(&out->warnings, "option_ignored",
                     "on Linux, --children does not add the processes that were running already; name them with -p");
    table *t = result_add_table(out, "run", TABLE_AS_LIST | TABLE_NOT_IN_TEXT);
    table_add_columns(t, run_columns, RUN_DURATION + 1);
    table_declare_column(t, &run_columns[RUN_KERNEL_MODE]);
    TABLE_APPEND(t, cell_text_if_any(machine->processor), cell_count(machine->cpu_count), cell_real(c->w->elapsed_s),
                 cell_boolean(!c->access.is_user_only));
}

static etwperf_error *count_one_run(counting *c, result *out) {
    os_machine machine;
    c->request->host->describe_machine(&machine);
    etwperf_error *error = workload_launch(c->w);
    if (error || c->request->host->interruption())
        return error;
    open_targets(c, &machine);
    if (c->error)
        return NULL;
    if (c->request->interval_s > 0)
        c->intervals = result_add_table(out, "intervals", 0);
    error = workload_run(c->w, &(workload_watcher){c, c->request->interval_s, c->intervals ? end_span : NULL, NULL});
    if (error || !c->w->has_run)
        return error;
    end_span(c);
    table *counters = result_add_table(out, "counters", 0);
    add_rows(c, counters, false);
    if (!is_of_machine(c->request))
        table_sort(counters, table_find_column(counters, "cpu_time_s"), true);
    describe_run(c, &machine, out);
    return memory_check();
}

static etwperf_error *measure(const stat_request *request, workload *w, result **out) {
    result *counts = result_create("stat");
    if (!counts)
        return error_no_memory();
    counting c = {.request = request, .w = w};
    warnings problems = {0};
    plan(&c, &problems);
    etwperf_error *error = problems_to_error(&problems);
    warnings_free(&problems);
    if (!error)
        error = count_one_run(&c, counts);
    workload_finish(w, &counts->warnings);
    error_keep_first(&error, c.error);
    counting_free(&c);
    if (!error && w->has_run)
        *out = counts;
    else
        result_destroy(counts);
    return error;
}

const stat_backend perf_stat_backend = {check, measure};
