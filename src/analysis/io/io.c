/* Disk reads and writes, and hard faults. */
#include "base/number.h"
#include "query/tally_answer.h"

#define HOW_TO_RECORD "etwperf record --preset io"

typedef struct {
    model_stack stack;
    uint32_t file;
    uint32_t disk_plus_one; /* It is 0 for a hard fault. */
} io_key;

typedef struct {
    uint64_t count; /* Of reads, writes and hard faults together. */
    uint64_t reads;
    uint64_t writes;
    uint64_t read_bytes;
    uint64_t write_bytes;
    uint64_t ticks;
    uint64_t longest_ticks;
    uint64_t timed; /* So many reads and writes have a response time, and so many lack one. */
    uint64_t untimed;
    uint64_t hard_faults;
    uint64_t fault_ticks;
} io_sums;

#define SUM(member) VIEW_VALUE(VALUE_INDEX(io_sums, member))

static const tally_type types[] = {
    {{"io_time", "nanoseconds"}, SUM(ticks)},
    {{"reads", "count"}, SUM(reads)},
    {{"writes", "count"}, SUM(writes)},
    {{"read_bytes", "bytes"}, SUM(read_bytes)},
    {{"write_bytes", "bytes"}, SUM(write_bytes)},
    {{"hard_faults", "count"}, SUM(hard_faults)},
    {{"fault_time", "nanoseconds"}, SUM(fault_ticks)},
};

typedef struct {
    view_choice view;
    size_t sample_type;
} io_settings;

typedef struct {
    analysis_task *task;
    stack_tally tally;
    bool keeps_stacks;
    bool has_transfers; /* These two are about the whole trace. */
    bool has_faults;
} io_state;

static etwperf_error *read_options(const options *o, query *q, void *settings) {
    io_settings *out = settings;
    /* A tree for each file would bury the calls that do the most. */
    if (q->keys.is_default && options_have(o, "tree"))
        q->keys = keys_of(KEY_BIT(KEY_PROCESS));
    etwperf_error *error = view_choice_read(o, q, &out->view);
    return error ? error : tally_type_read(o, q, types, COUNT_OF(types), &out->sample_type);
}

static void on_io(void *context, const model_io *event) {
    io_state *s = context;
    bool is_fault = event->kind == IO_HARD_FAULT;
    *(is_fault ? &s->has_faults : &s->has_transfers) = true;
    io_key key = {s->keeps_stacks ? event->stack : (model_stack){.thread = event->stack.thread},
                  s->task->query.keys.bits & KEY_BIT(KEY_PATH) ? event->file : 0, is_fault ? 0 : event->disk + 1};
    io_sums *sums = window_holds(&s->task->window, event->ticks) ? row_map_put_value(&s->tally.entries, &key) : NULL;
    if (!sums)
        return;
    uint64_t ticks = (uint64_t)MAX_OF(event->response_ticks, 0);
    sums->count++;
    if (is_fault) {
        sums->hard_faults++;
        sums->fault_ticks = saturating_add(sums->fault_ticks, ticks);
        return;
    }
    ++*(event->kind == IO_READ ? &sums->reads : &sums->writes);
    *(event->kind == IO_READ ? &sums->read_bytes : &sums->write_bytes) += event->bytes;
    ++*(event->response_ticks < 0 ? &sums->untimed : &sums->timed);
    sums->ticks = saturating_add(sums->ticks, ticks);
    sums->longest_ticks = MAX_OF(sums->longest_ticks, ticks);
}

static etwperf_error *start(analysis_task *task) {
    io_state *s = task->state;
    *s = (io_state){.task = task,
                    .tally = stack_tally_of(sizeof(io_key), sizeof(io_sums),
                                            (value_rules){.maxima = VALUE_BIT(io_sums, longest_ticks)}),
                    .keeps_stacks = query_needs_code(&task->query)};
    unsigned needs = s->keeps_stacks ? query_code_needs(&task->query) | NEED_IO_STACKS : 0;
    etwperf_error *error = model_listen(task->model, &(model_listener){.context = s, .needs = needs, .on_io = on_io});
    return error ? error : model_add_tally(task->model, &s->tally);
}

static bool describe(void *context, const void *key, const uint64_t *values, tally_item *item) {
    io_state *s = context;
    const io_key *io = key;
    item->facts.path = model_file_path(s->task->model, io->file);
    item->facts.has_disk = io->disk_plus_one;
    item->facts.disk = io->disk_plus_one - 1;
    return selection_admits_thread(&s->task->selection, item->facts.thread, (double)values[0]);
}

static void warn_of_gaps(io_state *s) {
    uint64_t all = 0;
    uint64_t unnamed = 0;
    uint64_t untimed = 0;
    for (size_t i = 0; i < s->tally.entries.count; i++) {
        const io_key *key = row_map_key(&s->tally.entries, i);
        const io_sums *sums = row_map_value(&s->tally.entries, i);
        if (!selection_admits_thread(&s->task->selection, model_thread(s->task->model, key->stack.thread), 0))
            continue;
        all += sums->count;
        untimed += sums->untimed;
        unnamed += model_file_path(s->task->model, key->file) == unknown_name ? sums->count : 0;
    }
    warnings *w = &s->task->result->warnings;
    if (s->task->query.keys.bits & KEY_BIT(KEY_PATH) && unnamed && unnamed >= all / 20)
        warnings_add(w, "unnamed_files",
                     "the trace does not name the file of %s of the I/O. Files are listed when a session stops, so it "
                     "may be cut short or lack their names: " HOW_TO_RECORD,
                     number_share((double)unnamed, (double)all).text);
    if (untimed)
        warnings_add(w, "not_measured", "%s no response time, so the times of their rows are unknown",
                     number_of(untimed, "read or write has", "reads and writes have").text);
    if (!s->has_transfers)
        warnings_add(w, "not_measured",
                     "the trace has hard faults, but no disk events. Record both with: " HOW_TO_RECORD);
    selection_warn(&s->task->selection, w);
}

static etwperf_error *finish(analysis_task *task) {
    io_state *s = task->state;
    const io_settings *asked = task->query.settings;
    if (!s->has_transfers && !s->has_faults)
        return error_new(ETWPERF_ERROR_NO_DATA, "%s has no disk I/O or hard faults. Record them with: " HOW_TO_RECORD,
                         task->trace->name);
    double ticks_per_s = (double)task->trace->ticks_per_s;
    view_column columns[] = {
        {{"reads", 0, 3, COST_COUNT}, .value = SUM(reads)},
        {{"writes", 0, 3, COST_COUNT}, .value = SUM(writes)},
        {{"read_bytes", 0, 2, COST_BYTES}, .value = SUM(read_bytes)},
        {{"write_bytes", 0, 2, COST_BYTES}, .value = SUM(write_bytes)},
        {{"io_time_s", COLUMN_SHARE, COST_SECONDS}, .value = SUM(ticks), .per = ticks_per_s, .gaps = SUM(untimed)},
        {{"longest_s", 0, 1, MAXIMUM_SECONDS, .better = BETTER_LOWER},
         .value = SUM(longest_ticks),
         .per = ticks_per_s,
         .basis = SUM(timed),
         .needs_basis = true},
        {{"hard_faults", 0, 4, COST_COUNT}, .value = SUM(hard_faults)},
        {{"fault_time_s", 0, 5, COST_SECONDS}, .value = SUM(fault_ticks), .per = ticks_per_s},
    };
    enum { TIME_COLUMN = 4, FIRST_FAULT_COLUMN = 6 };
    /* A trace without a single one of either kind most likely did not record that kind. */
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        if (!(i < FIRST_FAULT_COLUMN ? s->has_transfers : s->has_faults))
            columns[i] = (view_column){.spec = columns[i].spec};
    table *t;
    etwperf_error *error =
        tally_answer_fill(task,
                          &(tally_answer){.name = "io",
                                          .things = "reads, writes and hard faults",
                                          .view = asked->view,
                                          .keys = grouping_keys(task, false),
                                          .tally = &s->tally,
                                          .describe = describe,
                                          .context = s,
                                          .is_by_caller = true,
                                          .columns = columns,
                                          .column_count = COUNT_OF(columns),
                                          .order = s->has_transfers ? TIME_COLUMN : FIRST_FAULT_COLUMN,
                                          .types = types,
                                          .type_count = COUNT_OF(types),
                                          .default_type = asked->sample_type,
                                          .how_to_record_stacks = HOW_TO_RECORD},
                          &t);
    if (t && asked->view.kind != VIEW_TREE)
        table_hide_null_columns(t);
    warn_of_gaps(s);
    return error;
}

static void destroy(analysis_task *task) {
    row_map_free(&((io_state *)task->state)->tally.entries);
}

static const analysis_ability abilities[] = {
    {"disk I/O", HOW_TO_RECORD, {{HOOK_DISK_READ, HOOK_DISK_WRITE, HOOK_HARD_FAULT}}},
    {0},
};

static const report_part report_parts[] = {
    {INPUT_TRACE, WANT_TABLES, .tables = {{"io", "io", "Disk I/O by file"}}},
    {INPUT_TRACE, WANT_TABLES, KEY_BIT(KEY_PROCESS), .is_second_view = true,
     .tables = {{"io", "io_by_process", "Disk I/O by process"}}},
    {0},
};

const analysis_kind io_analysis = {
    .name = "io",
    .summary = "Disk reads, writes and hard faults, by file or process",
    .description = "Adds up the reads and writes that reached a disk, with their response times, and the hard faults. "
                   "What the file cache served is not among them, and the System process writes most cached data out. "
                   "The key `function` is the code that asked the system for the I/O.",
    .examples = {{"io t.etl", "Which files take most of the disk's time?"},
                 {"io t.etl --by process,disk", "Who uses each disk"},
                 {"io t.etl -p app --sort hard_faults", "The files that app.exe had to page in"},
                 {"io t.etl -p app --tree", "The calls that led to its I/O"}},
    .menu = {{COMMON_OPTIONS, view_options, sample_type_options}},
    .shapes = WANT_TABLES | WANT_STACKS,
    .allowed_keys = KEYS_OF_THREAD | KEYS_OF_CODE | KEY_BIT(KEY_PATH) | KEY_BIT(KEY_DISK),
    .default_keys = KEY_BIT(KEY_PATH),
    .is_comparable = true,
    .abilities = abilities,
    .report_parts = report_parts,
    .settings_size = sizeof(io_settings),
    .read_options = read_options,
    .state_size = sizeof(io_state),
    .start = start,
    .finish = finish,
    .destroy = destroy,
};
