/* Counts any event, adds up its fields, and groups it by a field or by its stack. */
#include "analysis/events/fields.h"
#include "base/choices.h"
#include "base/number.h"
#include "query/event_filter.h"
#include "query/tally_answer.h"

enum { MAX_FIELDS_LISTED = 30, MAX_TYPES = 1 + MAX_SUMS };

typedef struct {
    event_filter filter;
    text_list sums;
    view_choice view;
    tally_type types[MAX_TYPES];
    size_t sample_type;
    bool has_kernel_events; /* A report leaves them out, since its other parts show them. */
} event_settings;

/* Only as many `fields` are part of the key as there are to group by. */
typedef struct {
    model_stack stack;
    uint32_t owner; /* The event's thread. The stack's is the one that was running. */
    uint32_t kind;
    uint32_t cpu;
    uint32_t fields[MAX_FIELD_KEYS + 1]; /* The last makes the size a multiple of 8. */
} event_key;

typedef struct {
    event_name words;
    bool is_wanted;
} event_kind;

typedef struct {
    analysis_task *task;
    const event_settings *asked;
    event_catalog *catalog;
    dict kinds; /* From the pointers to a provider's and an event's name, and the provider's GUID, to an event_kind. */
    stack_tally tally; /* A count is followed by a field_sum for each --sum. */
    bool keeps_threads;
    field_values values[MAX_FIELD_KEYS];
    cell cells[MAX_FIELD_KEYS];
    dict field_names; /* Those of the first event of each wanted kind. */
    buffer scratch;
} events_state;

static size_t sum_value(size_t index) {
    return VIEW_VALUE(1 + index * VALUES_PER_SUM);
}

static etwperf_error *read_options(const options *o, query *q, void *settings) {
    event_settings *out = settings;
    *out = (event_settings){event_filter_read(o), options_list(o, "sum"), .has_kernel_events = true};
    if (out->sums.count > MAX_SUMS)
        return error_new(ETWPERF_ERROR_USAGE, "--sum takes at most %d fields", MAX_SUMS);
    out->types[0] = (tally_type){{"count", "count"}, VIEW_VALUE(0)};
    for (size_t i = 0; i < out->sums.count; i++) {
        for (size_t earlier = 0; earlier < i; earlier++)
            if (text_equal_nocase(out->sums.items[earlier], out->sums.items[i]))
                return error_new(ETWPERF_ERROR_USAGE, "--sum names '%s' twice", out->sums.items[i]);
        out->types[i + 1] = (tally_type){{out->sums.items[i], "count"}, sum_value(i)};
    }
    out->sample_type = out->sums.count != 0;
    etwperf_error *error = view_choice_read(o, q, &out->view);
    return error ? error : tally_type_read(o, q, out->types, out->sums.count + 1, &out->sample_type);
}

/* NULL when out of memory. */
static dict_entry *kind_of(events_state *s, const etl_record *record) {
    event_name words = event_name_of(s->catalog, record);
    const uint64_t key[] = {(uintptr_t)words.provider, (uintptr_t)words.name, etl_record_provider_start(record)};
    size_t known = dict_count(&s->kinds);
    dict_entry *entry = dict_put(&s->kinds, key, sizeof key);
    if (!entry || entry->index < known)
        return entry;
    bool is_wanted = event_filter_admits(&s->asked->filter, words, record);
    *(event_kind *)dict_value(entry) = (event_kind){words, is_wanted};
    if (is_wanted && (s->asked->sums.count || s->task->query.keys.field_count))
        field_names_gather(s->catalog, record, &s->field_names);
    return entry;
}

static bool peek(void *context, const etl_record *record) {
    events_state *s = context;
    dict_entry *kind = kind_of(s, record);
    return kind && ((const event_kind *)dict_value(kind))->is_wanted && window_holds(&s->task->window, record->ticks);
}

/* A kernel record whose header names no thread belongs to the one that it is about, or else to the one that ran. */
static uint32_t owner_of(events_state *s, const etl_record *record, const model_stack *stack) {
    model *m = s->task->model;
    record_ids ids = {etl_record_pid(record), etl_record_tid(record)};
    if (ids.pid == ETL_NO_ID && ids.tid == ETL_NO_ID)
        ids = event_subject_of(s->catalog, record);
    if (ids.pid != ETL_NO_ID || ids.tid != ETL_NO_ID)
        return model_named_thread(m, ids.pid, ids.tid, record->cpu, record->ticks)->index;
    return stack ? stack->thread : model_running_thread(m, record)->index;
}

static void on_record_with_stack(void *context, const etl_record *record, const model_stack *stack) {
    events_state *s = context;
    const key_list *keys = &s->task->query.keys;
    const dict_entry *kind = kind_of(s, record);
    event_key key = {.stack = stack && (stack->kernel || stack->user) ? *stack : (model_stack){0},
                     .owner = s->keeps_threads ? owner_of(s, record, stack) : 0,
                     .kind = kind ? kind->index : 0,
                     .cpu = keys->bits & KEYS_OF_CPU ? record->cpu : 0};
    for (size_t i = 0; i < keys->field_count; i++)
        key.fields[i] = field_values_add(&s->values[i], s->catalog, record, keys->fields[i].name, &s->scratch);
    uint64_t *values = row_map_put_value(&s->tally.entries, &key);
    if (!values)
        return;
    values[0]++;
    if (s->asked->sums.count)
        field_sums_add(s->catalog, record, s->asked->sums, (field_sum *)(values + 1));
}

static void on_record(void *context, const etl_record *record) {
    on_record_with_stack(context, record, NULL);
}

static etwperf_error *start(analysis_task *task) {
    events_state *s = task->state;
    const query *q = &task->query;
    const event_settings *asked = q->settings;
    bool keeps_stacks = query_needs_code(q);
    size_t key_size = (offsetof(event_key, fields) + q->keys.field_count * sizeof(uint32_t) + 7) & ~(size_t)7;
    *s = (events_state){
        .task = task,
        .asked = asked,
        .kinds.value_size = sizeof(event_kind),
        .tally = stack_tally_of(key_size, sizeof(uint64_t) + asked->sums.count * sizeof(field_sum), (value_rules){0}),

        .keeps_threads =
            q->keys.bits & KEYS_OF_THREAD || q->wants & WANT_STACKS || selection_is_narrowed(&q->processes)};
    for (size_t i = 0; i < asked->sums.count; i++)
        s->tally.rules.reals |= VALUE_BIT(field_sum, real) << (sum_value(i) - 1);
    /* The counts are those of `info` and `dump`, which leave out no process. */
    task->query.processes.with_idle |= !selection_is_narrowed(&q->processes);
    model_listener listener = {.context = s,
                               .needs = query_code_needs(q),
                               .peek = peek,
                               .on_record = keeps_stacks ? NULL : on_record,
                               .on_record_with_stack = keeps_stacks ? on_record_with_stack : NULL};
    if (asked->has_kernel_events)
        listener.needs |= NEED_KERNEL_PEEKS | (s->keeps_threads ? NEED_RUNNING_THREADS : 0);
    etwperf_error *error = survey_catalog(task->survey, &s->catalog);
    error = error ? error : model_listen(task->model, &listener);
    return error ? error : model_add_tally(task->model, &s->tally);
}

static bool describe(void *context, const void *key, const uint64_t *values, tally_item *item) {
    events_state *s = context;
    const event_key *event = key;
    const event_kind *kind = dict_value(dict_at(&s->kinds, event->kind));
    for (size_t i = 0; i < s->task->query.keys.field_count; i++)
        s->cells[i] = s->values[i].cells.items[event->fields[i]];
    item->facts = (row_facts){model_thread(s->task->model, event->owner), event->cpu, .provider = kind->words.provider,
                              .event_name = kind->words.name, .fields = s->cells};
    return selection_admits_thread(&s->task->selection, item->facts.thread, (double)values[0]);
}

static etwperf_error *explain_no_field(const events_state *s, const char *option, const char *name, const char *what) {
    choice_list known = {.nearest.typed = name};
    for (size_t i = 0; i < dict_count(&s->field_names) && i < MAX_FIELDS_LISTED; i++)
        choices_offer(&known, dict_key(dict_at(&s->field_names, i)));
    /* The field may be there, and be no number. */
    if (known.nearest.best && text_equal_nocase(known.nearest.best, name))
        known.nearest.best = NULL;
    return choices_explain(&known, dict_count(&s->field_names) > MAX_FIELDS_LISTED ? "first of their fields" : "fields",
                           error_new(ETWPERF_ERROR_NO_DATA, "%s%s: none of these events has %s", option, name, what));
}

/* Gives each field's column its type, and a name that none of our own columns has. */
static etwperf_error *settle_fields(events_state *s, key_list *keys) {
    for (size_t i = 0; i < keys->field_count; i++) {
        field_key *field = &keys->fields[i];
        if (!dict_count(&s->values[i].texts) && s->tally.entries.count)
            return explain_no_field(s, "--by field:", field->name, "such a field");
        field->type = field_values_finish(&s->values[i]);
        if (grouping_gives_column(keys->bits, field->name) || text_equal(field->name, "count") ||
            text_equal(field->name, "total") || text_equal(field->name, "depth") || text_equal(field->name, "trace"))
            field->name = arena_printf(&s->values[i].memory, FIELD_PREFIX "%s", field->name);
    }
    return memory_check();
}

typedef struct {
    view_column items[2 * MAX_TYPES];
    size_t count;
} column_list;

/* In a flat view of code, an amount is followed by its total over all stacks that hold the row. */
static void add_column(const events_state *s, column_list *columns, view_column c, const char *total_name) {
    columns->items[columns->count++] = c;
    c.spec.name = total_name;
    c.is_total = true;
    if (s->task->query.keys.bits & KEYS_OF_CODE && s->asked->view.kind == VIEW_FLAT)
        columns->items[columns->count++] = c;
}

static etwperf_error *add_sum_column(events_state *s, size_t index, column_list *columns) {
    const char *name = s->asked->sums.items[index];
    field_sum all = {0};
    for (size_t i = 0; i < s->tally.entries.count; i++)
        values_merge((value_rules){.reals = VALUE_BIT(field_sum, real)}, VALUES_PER_SUM, (uint64_t *)&all,
                     (const uint64_t *)row_map_value(&s->tally.entries, i) + sum_value(index) - 1);
    if (!all.numbers && s->tally.entries.count)
        return explain_no_field(s, "--sum ", name, "a number of that name");
    if ((all.negative || all.fractions) && s->task->query.wants & WANT_STACKS)
        warnings_add(&s->task->result->warnings, "not_measured",
                     "stacks take only whole weights from 0 up, so there the values of %s are rounded and the negative "
                     "ones left out",
                     name);
    bool is_count = !all.negative && !all.fractions && all.positive != UINT64_MAX;
    arena *memory = &s->task->result->memory;
    view_column c = {{arena_printf(memory, "%s.sum", name), .type = is_count ? CELL_COUNT : CELL_REAL,
                      .merge = MERGE_SUM, .better = BETTER_LOWER},
                     .value = sum_value(index),
                     .cell_of = field_sum_cell};
    add_column(s, columns, c, arena_printf(memory, "%s.total", name));
    return memory_check();
}

static size_t count_wanted_kinds(const events_state *s) {
    size_t count = 0;
    for (size_t i = 0; i < dict_count(&s->kinds); i++)
        count += ((const event_kind *)dict_value(dict_at(&s->kinds, i)))->is_wanted;
    return count;
}

/* In a narrow terminal, the names of functions and the amount that ranks them matter most. */
static void make_room_for_code(table *t, const char *ranking_name, bool is_of_one_kind) {
    for (size_t i = 0; i < t->columns.count; i++) {
        column *c = &t->columns.items[i];
        if (text_equal(c->name, "provider") || (is_of_one_kind && text_equal(c->name, "name")))
            c->drop_rank = 5;
        else if (c->merge == MERGE_SUM && !text_equal(c->name, ranking_name))
            c->drop_rank = 4;
    }
}

static etwperf_error *finish(analysis_task *task) {
    events_state *s = task->state;
    const event_settings *asked = s->asked;
    size_t kinds = count_wanted_kinds(s);
    if (!kinds)
        return error_new(ETWPERF_ERROR_NO_DATA,
                         "%s has no such events; `etwperf events` without --provider and --name lists what it has. "
                         "Record more with `etwperf record --provider PROVIDER` or `--kernel FLAGS`",
                         task->trace->name);
    key_list keys = grouping_keys(task, false);
    column_list columns = {0};
    add_column(s, &columns, (view_column){{"count", COLUMN_SHARE, COST_COUNT}, .value = VIEW_VALUE(0)}, "total");
    size_t per_amount = columns.count;
    etwperf_error *error = settle_fields(s, &keys);
    for (size_t i = 0; !error && i < asked->sums.count; i++)
        error = add_sum_column(s, i, &columns);
    if (error)
        return error;
    /* The innermost frame is mostly the system's own, so code is ranked by its total. */
    size_t order = (asked->sums.count ? per_amount : 0) + per_amount - 1;
    table *t;
    error = tally_answer_fill(
        task,
        &(tally_answer){
            .name = "events",
            .things = "events",
            .view = asked->view,
            .keys = keys,
            .tally = &s->tally,
            .describe = describe,
            .context = s,
            .columns = columns.items,
            .column_count = columns.count,
            .order = order,
            .types = asked->types,
            .type_count = asked->sums.count + 1,
            .default_type = asked->sample_type,
            .how_to_record_stacks =
                "etwperf record --provider PROVIDER:LEVEL:KEYWORDS:stack, or with --stackwalk for the kernel's"},
        &t);
    if (t && keys.bits & KEYS_OF_CODE)
        make_room_for_code(t, columns.items[order].spec.name, kinds == 1);
    selection_warn(&task->selection, &task->result->warnings);
    if (!s->tally.entries.count)
        warnings_add(&task->result->warnings, "no_match", "none of these events lies in that time");
    return error;
}

static void destroy(analysis_task *task) {
    events_state *s = task->state;
    dict_free(&s->kinds);
    row_map_free(&s->tally.entries);
    dict_free(&s->field_names);
    buffer_free(&s->scratch);
    for (size_t i = 0; i < MAX_FIELD_KEYS; i++)
        field_values_free(&s->values[i]);
}

static const report_part report_parts[] = {
    {INPUT_TRACE, WANT_TABLES, KEY_BIT(KEY_NAME) | KEY_BIT(KEY_EVENT),
     .tables = {{"events", "events_by_process", "Providers' events by program"}}},
    {0},
};

const analysis_kind events_analysis = {
    .name = "events",
    .summary = "Count any event, and add up or group by its fields",
    .description =
        "Counts the records of any provider, the kernel's too. `etwperf dump` shows their fields. With a key "
        "of code, `count` and FIELD.sum are those of the innermost frame, and `total` and FIELD.total those "
        "of every stack that holds the row.",
    .examples = {{"events t.etl", "Which events are there, and how many?"},
                 {"events t.etl --name \"*AllocationTick\" --by field:TypeName --sum AllocationAmount64",
                  "What .NET allocates, by type"},
                 {"events t.etl --name \"Exception/Start\" --by field:ExceptionType",
                  "The exceptions that were thrown"},
                 {"events t.etl --provider MyApp --tree", "Who logs a provider's events"}},
    .menu = {{EVENT_OPTIONS, COMMON_OPTIONS, view_options, sample_type_options}},
    .shapes = WANT_TABLES | WANT_STACKS,
    .allowed_keys = KEYS_OF_THREAD | KEYS_OF_CPU | KEYS_OF_CODE | KEY_BIT(KEY_EVENT) | KEY_BIT(KEY_FIELD),
    .default_keys = KEY_BIT(KEY_EVENT),
    .is_comparable = true,
    .is_never_assumed = true,
    .report_parts = report_parts,
    .settings_size = sizeof(event_settings),
    .read_options = read_options,
    .state_size = sizeof(events_state),
    .start = start,
    .finish = finish,
    .destroy = destroy,
};
