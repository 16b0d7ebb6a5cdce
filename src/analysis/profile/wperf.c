/* `profile` for what `wperf sample` and `wperf record` write. A sample there is a stack of one frame. */
#include "analysis/profile/wperf.h"

#include "analysis/profile/samples.h"
#include "base/number.h"
#include "query/grouping.h"
#include "query/inputs.h"
#include "query/selection.h"
#include "result/metric.h"

#define PROFILE_KEYS (KEY_BIT(KEY_PROCESS) | KEY_BIT(KEY_NAME) | KEYS_OF_CODE)

typedef struct {
    const input *source;
    wperf_reader *reader;
    const wperf_samples *samples;
    bool is_selected;
} sampled_run;

typedef struct {
    const analysis_request *request;
    result *result;
    key_list keys;
    ARRAY(sampled_run) runs;
    dict events; /* Their names, in the order of their columns. */
    size_t main_event;
} wperf_profile;

static etwperf_error *check_options(wperf_profile *p, const input *first) {
    static const char *const impossible[] = {"from", "to", "tree", "callers", "callees", "inline"};
    const options *o = p->request->options;
    for (size_t i = 0; i < COUNT_OF(impossible); i++)
        if (options_have(o, impossible[i]))
            return error_new(ETWPERF_ERROR_NO_DATA, "%s: WindowsPerf's samples have no times or stacks for --%s",
                             first->name, impossible[i]);
    return keys_parse(options_list(o, "by"), "function", PROFILE_KEYS, &p->keys);
}

static void warn_of_gaps(const wperf_profile *p, const wperf_samples *samples, warnings *w) {
    double listed = 0;
    bool has_lines = false;
    for (size_t i = 0; i < samples->places.count; i++) {
        listed += (double)samples->places.items[i].samples;
        has_lines |= samples->places.items[i].file != NULL;
    }
    if (samples->dropped)
        warnings_add(w, "events_lost", "wperf dropped %s of %s", number_grouped(samples->dropped).text,
                     number_of(samples->generated, "sample", NULL).text);
    if (samples->generated > samples->dropped && listed < (double)(samples->generated - samples->dropped))
        warnings_add(
            w, "not_measured",
            "%s not in the file: wperf lists only the busiest symbols, up to its --sample-display-row",
            number_of(samples->generated - samples->dropped - (uint64_t)listed, "sample is", "samples are").text);
    if (p->keys.bits & KEY_BIT(KEY_LINE) && !has_lines)
        warnings_add(w, "symbols_missing", "the file has no lines; record with wperf's --annotate");
}

static etwperf_error *read_run(wperf_profile *p, input *source) {
    sampled_run *run = array_add(&p->runs);
    if (!run)
        return error_no_memory();
    warnings w = {0};
    run->source = source;
    etwperf_error *error =
        source->is_text ? input_open_wperf(source, &w, &run->reader)
                        : error_new(ETWPERF_ERROR_USAGE,
                                    "%s is a trace, and cannot share a profile with WindowsPerf's files", source->name);
    const wperf_samples *samples = run->samples = error ? NULL : wperf_reader_samples(run->reader);
    if (!error && !(samples && samples->places.count))
        error = error_new(ETWPERF_ERROR_NO_DATA,
                          samples ? "%s: wperf took no samples in this run"
                                  : "%s: this is the output of 'wperf stat', which holds counts and no samples; "
                                    "'etwperf counters' and 'etwperf timeline' read it",
                          source->name);
    if (samples && !error) {
        warn_of_gaps(p, samples, &w);
        run->is_selected = selection_matches(&(process){.name = samples->program, .pid = ETL_NO_ID},
                                             options_list(p->request->options, "process"));
        if (!run->is_selected)
            warnings_add(&w, "no_match", "no process matches; the samples are of %s", samples->program);
        for (size_t i = 0; i < samples->events.count; i++)
            dict_intern(&p->events, samples->events.items[i].name);
    }
    input_pass_on_warnings(source, &w, &p->result->warnings);
    return error || !p->events.failed ? error : error_no_memory();
}

static size_t event_number(const wperf_profile *p, const char *name) {
    return dict_find(&p->events, name, strlen(name))->index;
}

static const char *event_name(const wperf_profile *p, size_t number) {
    return dict_key(dict_at(&p->events, number));
}

static etwperf_error *choose_main_event(wperf_profile *p) {
    size_t count = dict_count(&p->events);
    const char **names = (const char **)arena_alloc_array(&p->result->memory, count, sizeof *names);
    if (!names)
        return error_no_memory();
    for (size_t i = 0; i < count; i++)
        names[i] = event_name(p, i);
    return error_wrap(
        profile_choose_source(p->request->options, (text_list){names, count}, "there are", &p->main_event), "%s",
        p->runs.items[0].source->name);
}

static uint64_t events_of(const wperf_samples *samples, const wperf_place *place) {
    uint64_t interval = samples->events.items[place->event].interval;
    return interval && place->samples > UINT64_MAX / interval ? UINT64_MAX : place->samples * interval;
}

/* Each event has three columns in a row. */
enum { SAMPLES, TOTAL, EVENTS, COLUMNS_PER_EVENT };

static void add_columns(const wperf_profile *p, table *t, const table *keys) {
    if (p->runs.count > 1)
        table_add_column(t, "trace", COLUMN_KEY, 0);
    table_add_columns_of(t, keys);
    static const char *const endings[] = {"samples", "total", "events"};
    for (size_t e = 0; e < dict_count(&p->events); e++) {
        const unsigned flags[] = {COLUMN_SHARE, COLUMN_NOT_IN_TEXT, 0};
        const unsigned drop_ranks[] = {e == p->main_event ? 0 : 3, 5, 6};
        for (size_t part = 0; part < COLUMNS_PER_EVENT; part++) {
            const char *name = arena_printf(&t->memory, "%s.%s", event_name(p, e), endings[part]);
            table_add_column(t, name ? name : "", COLUMN_SAMPLED | flags[part], drop_ranks[part]);
        }
    }
}

static size_t column_of(const wperf_profile *p, const table *t, const char *event) {
    return t->columns.count - COLUMNS_PER_EVENT * (dict_count(&p->events) - event_number(p, event));
}

static void start_row(const wperf_profile *p, const sampled_run *run, table *t, const table *keys) {
    size_t row = table_add_row(t);
    bool has_trace = p->runs.count > 1;
    table_set(t, row, has_trace ? 0 : NO_COLUMN, cell_text(run->source->label));
    for (size_t c = 0; c < keys->columns.count; c++)
        table_set(t, row, has_trace + c, table_get(keys, keys->row_count - 1, c));
    for (size_t e = 0; e < run->samples->events.count; e++) {
        const wperf_sampled_event *event = &run->samples->events.items[e];
        for (size_t part = 0; part < (event->interval ? COLUMNS_PER_EVENT : EVENTS); part++)
            table_set(t, row, column_of(p, t, event->name) + part, cell_count(0));
    }
}

static void add_rows(const wperf_profile *p, const sampled_run *run, table *t) {
    const wperf_samples *samples = run->samples;
    process program = {.name = samples->program, .pid = ETL_NO_ID};
    thread only_thread = {.process = &program};
    table keys = {0};
    grouping rows;
    grouping_init(&rows, NULL, &p->keys, &keys);
    if (!t->columns.count)
        add_columns(p, t, &keys);
    size_t first_row = t->row_count;
    for (size_t i = 0; run->is_selected && i < samples->places.count && !t->memory.failed; i++) {
        const wperf_place *place = &samples->places.items[i];
        row_facts facts = {.thread = &only_thread,
                           .module = place->module ? place->module : unknown_name,
                           .function = place->function ? place->function : unknown_name,
                           .file = place->file,
                           .line = place->line};
        size_t row = first_row + grouping_row(&rows, &facts);
        if (row == t->row_count)
            start_row(p, run, t, &keys);
        const wperf_sampled_event *event = &samples->events.items[place->event];
        size_t first_column = column_of(p, t, event->name);
        table_add_count(t, row, first_column + SAMPLES, place->samples);
        table_add_count(t, row, first_column + TOTAL, place->samples);
        table_add_count(t, row, event->interval ? first_column + EVENTS : NO_COLUMN, events_of(samples, place));
    }
    grouping_finish(&rows);
    t->memory.failed |= keys.memory.failed;
    table_free(&keys);
}

static void mark_few_samples(const wperf_profile *p, table *t) {
    for (size_t e = 0; e < dict_count(&p->events); e++) {
        size_t first = column_of(p, t, event_name(p, e));
        for (size_t row = 0; row < t->row_count; row++) {
            for (size_t part = 0; part < COLUMNS_PER_EVENT; part++) {
                cell value = table_get(t, row, first + part);
                value.is_rough = value.kind != CELL_NULL && table_get(t, row, first).count < FEW_SAMPLES;
                table_set(t, row, first + part, value);
            }
        }
    }
}

static void add_table(const wperf_profile *p) {
    table *t = result_add_table(p->result, "profile", 0);
    for (size_t i = 0; i < p->runs.count; i++)
        add_rows(p, &p->runs.items[i], t);
    mark_few_samples(p, t);
    table_sort(t, column_of(p, t, event_name(p, p->main_event)), true);
    metric_add_standard_columns(t);
}

static const profile_module *module_named(stack_profile *stacks, const char *name) {
    const char *own = stack_profile_intern(stacks, name ? name : unknown_name);
    for (size_t i = 0; i < stacks->modules.count; i++)
        if (stacks->modules.items[i]->name == own)
            return stacks->modules.items[i];
    profile_module *module = arena_alloc(&stacks->memory, sizeof *module);
    if (!module || !array_push(&stacks->modules, module))
        return NULL;
    *module = (profile_module){.name = own,
                               .path = own,
                               .build_id = "",
                               .index = (uint32_t)stacks->modules.count - 1,
                               .is_file = name != NULL};
    return module;
}

static bool add_location(stack_profile *stacks, const wperf_place *place) {
    profile_line *line = arena_alloc(&stacks->memory, sizeof *line);
    profile_location location = {.module = module_named(stacks, place->module),
                                 .lines = line,
                                 .line_count = 1,
                                 .kind = LOCATION_CODE,
                                 .is_named = place->function != NULL};
    if (!line || !location.module)
        return false;
    *line = (profile_line){stack_profile_intern(stacks, place->function ? place->function : unknown_name),
                           place->file ? stack_profile_intern(stacks, place->file) : NULL, place->line};
    return array_push(&stacks->locations, location);
}

static void add_stacks(const wperf_profile *p) {
    stack_profile *stacks = result_add_profile(p->result, "samples");
    for (size_t e = 0; e < dict_count(&p->events); e++) {
        const char *name = arena_printf(&stacks->memory, "%s.samples", event_name(p, e));
        stack_profile_add_type(stacks, name ? name : "", "count");
    }
    stacks->default_type = p->main_event;
    for (const sampled_run *run = p->runs.items; run < p->runs.items + p->runs.count; run++) {
        const char *program = run->samples->program;
        const char *root =
            p->runs.count > 1 ? arena_printf(&stacks->memory, "%s (%s)", program, run->source->label) : program;
        for (size_t i = 0; root && run->is_selected && i < run->samples->places.count; i++) {
            const wperf_place *place = &run->samples->places.items[i];
            uint32_t frames[2] = {(uint32_t)stacks->locations.count};
            stacks->memory.failed |= !add_location(stacks, place);
            frames[1] = stack_profile_label(stacks, LOCATION_PROCESS, program, root);
            uint64_t *values = stack_profile_values(
                stacks, (profile_stack){stack_profile_node(stacks, 0, frames, 1), frames[1], NO_LOCATION, 0});
            if (values)
                values[event_number(p, run->samples->events.items[place->event].name)] += place->samples;
        }
        stack_profile_comment(stacks, "Made by etwperf from %s", run->source->label);
    }
}

static etwperf_error *build(wperf_profile *p, input_list *inputs) {
    etwperf_error *error = NULL;
    for (size_t i = 0; i < inputs->list.count && !error; i++)
        error = read_run(p, &inputs->list.items[i]);
    if (error || !dict_count(&p->events))
        return error;
    error = choose_main_event(p);
    if (error)
        return error;
    if (p->request->wants & WANT_TABLES)
        add_table(p);
    if (p->request->wants & WANT_STACKS)
        add_stacks(p);
    return analysis_apply_table_options(p->result, p->request->options);
}

static etwperf_error *profile_of_wperf(const analysis_request *request, input_list *inputs, result **out) {
    wperf_profile p = {.request = request, .result = result_create("profile")};
    etwperf_error *error = p.result ? check_options(&p, inputs->list.items) : error_no_memory();
    if (!error)
        error = build(&p, inputs);
    for (size_t i = 0; i < p.runs.count; i++)
        wperf_reader_close(p.runs.items[i].reader);
    array_free(&p.runs);
    dict_free(&p.events);
    if (error)
        result_destroy(p.result);
    *out = error ? NULL : p.result;
    return error;
}

etwperf_error *profile_run(const analysis_request *request, result **out) {
    input_list inputs;
    etl_trace *trace = NULL;
    etwperf_error *error = inputs_open(request, &inputs);
    if (!error)
        error =
            inputs.text_count ? profile_of_wperf(request, &inputs, out) : inputs_run_job(request, &inputs, &trace, out);
    etl_trace_close(trace);
    inputs_close(&inputs);
    return error;
}
