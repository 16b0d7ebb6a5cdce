/* `profile` for what `wperf sample` and `wperf record` write. A sample there is a stack of one frame. */
#include "analysis/profile/samples.h"
#include "base/number.h"
#include "result/metric.h"

#define PROFILE_KEYS (KEY_BIT(KEY_PROCESS) | KEY_BIT(KEY_NAME) | KEYS_OF_MODULE)

static etwperf_error *check_query(wperf_profile *p, const query *q, const input_file *file) {
    p->set.settings = q->settings;
    const view_choice *view = &p->set.settings->view;
    static const char *const view_names[] = {
        [VIEW_CALLERS] = "callers", [VIEW_CALLEES] = "callees", [VIEW_TREE] = "tree"};
    const char *impossible = q->from_s > 0         ? "from"
                             : q->to_s > 0         ? "to"
                             : view->shows_inlines ? "inline"
                                                   : view_names[view->kind];
    if (impossible)
        return error_new(ETWPERF_ERROR_NO_DATA, "%s: WindowsPerf's samples have no times or stacks for --%s",
                         file->name, impossible);
    p->set.keys = q->keys.is_default ? keys_of(KEY_BIT(KEY_FUNCTION)) : q->keys;
    return keys_check(&p->set.keys, PROFILE_KEYS);
}

/* Finds or adds the source. It returns 0 when out of memory. */
static uint32_t source_named(sample_set *set, const char *name) {
    uint32_t i = 0;
    while (i < set->sources.count && !text_equal(set->sources.items[i].name, name))
        i++;
    return i < set->sources.count || array_push(&set->sources, ((shown_source){.name = name})) ? i : 0;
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
    if (p->set.keys.bits & KEY_BIT(KEY_LINE) && !has_lines)
        warnings_add(w, "symbols_missing", "the file has no lines; record with wperf's --annotate");
}

etwperf_error *wperf_profile_read(wperf_profile *p, analysis_task *task, input_file *source) {
    sampled_run *run = array_add(&p->runs);
    if (!run)
        return error_no_memory();
    warnings w = {0};
    run->source = source;
    etwperf_error *error = check_query(p, &task->query, source);
    error = error ? error : input_open_wperf(source, &w, &run->reader);
    const wperf_samples *samples = run->samples = error ? NULL : wperf_reader_samples(run->reader);
    if (!error && !(samples && samples->places.count))
        error = error_new(ETWPERF_ERROR_NO_DATA,
                          samples ? "%s: wperf took no samples in this run"
                                  : "%s: this is the output of 'wperf stat', which holds counts and no samples; "
                                    "'etwperf counters' and 'etwperf timeline' read it",
                          source->name);
    if (samples && !error) {
        warn_of_gaps(p, samples, &w);
        run->is_selected =
            selection_matches(&(process){.name = samples->program, .pid = ETL_NO_ID}, task->query.processes.patterns);
        if (!run->is_selected)
            warnings_add(&w, "no_match", "no process matches; the samples are of %s", samples->program);
        for (size_t i = 0; i < samples->events.count; i++)
            source_named(&p->set, samples->events.items[i].name);
    }
    warnings_copy_about(&task->result->warnings, &w, source->name, NULL);
    warnings_free(&w);
    return error;
}

static const profile_module *module_named(stack_profile *stacks, const char *name) {
    const char *own = stack_profile_intern(stacks, name ? name : unknown_name);
    for (size_t i = 0; i < stacks->modules.count; i++)
        if (stacks->modules.items[i]->name == own)
            return stacks->modules.items[i];
    return stack_profile_add_module(stacks, own, name != NULL);
}

static uint32_t node_of(stack_profile *stacks, const wperf_place *place) {
    profile_location location = {module_named(stacks, place->module), .is_named = place->function != NULL};
    const profile_line *line =
        stack_profile_line(stacks, place->function ? place->function : unknown_name, place->file, place->line);
    return prefix_tree_child(&stacks->calls, 0, stack_profile_add_location(stacks, location, line));
}

/* Replaces the set's groups by those of this run. */
static void fill_set(wperf_profile *p, const sampled_run *run, const thread *only_thread) {
    sample_set *set = &p->set;
    const wperf_samples *samples = run->samples;
    for (size_t i = 0; i < set->sources.count; i++)
        set->sources.items[i].is_unmeasured = true;
    for (size_t i = 0; i < samples->events.count; i++) {
        uint32_t source = source_named(set, samples->events.items[i].name);
        set->sources.items[source].is_unmeasured = false;
        set->sources.items[source].lacks_interval = !samples->events.items[i].interval;
    }
    const char *root =
        p->runs.count > 1 ? arena_printf(&set->profile->memory, "%s (%s)", samples->program, run->source->label) : NULL;
    uint32_t label =
        stack_profile_label(set->profile, LOCATION_PROCESS, samples->program, root ? root : samples->program);
    set->groups.count = set->kinds.count = set->owners.count = 0;
    (void)array_push(&set->owners, ((sample_owner){only_thread, label, NO_LOCATION}));
    for (size_t i = 0; i < samples->events.count; i++) {
        const wperf_sampled_event *event = &samples->events.items[i];
        (void)array_push(&set->kinds, ((sample_kind){event->interval, 1, .source = source_named(set, event->name)}));
    }
    for (size_t i = 0; run->is_selected && !memory_failed() && i < samples->places.count; i++) {
        const wperf_place *place = &samples->places.items[i];
        sample_group group = {node_of(set->profile, place), .kind = (uint32_t)place->event};
        (void)array_push(&set->groups, samples_with_count(set, group, place->samples));
    }
}

/* Several runs share one table, in which a first column tells them apart. Returns the column that ranks the rows. */
static size_t add_rows(const wperf_profile *p, const sampled_run *run, table *t) {
    if (p->runs.count == 1)
        return samples_fill_table(&p->set, samples_view(&p->set), t);
    table own = {0};
    size_t order = samples_fill_table(&p->set, samples_view(&p->set), &own);
    if (!t->columns.count) {
        TABLE_COLUMN(t, "trace", KEY_TEXT);
        table_add_columns_of(t, &own);
    }
    for (size_t row = 0; row < own.row_count; row++) {
        TABLE_APPEND(t, cell_text(run->source->label));
        for (size_t i = 0; i < own.columns.count; i++)
            table_set(t, t->row_count - 1, i + 1, table_get(&own, row, i));
    }
    table_free(&own);
    return order + 1;
}

etwperf_error *wperf_profile_show(wperf_profile *p, analysis_task *task) {
    etwperf_error *error = samples_choose_source(&p->set, "there are");
    if (error)
        return error_wrap(error, "%s", p->runs.items[0].source->name);
    unsigned wants = task->query.wants;
    samples_init(&p->set, task->result, wants);
    table *t = wants & WANT_TABLES ? result_add_table(task->result, "profile", 0) : NULL;
    size_t order = 0;
    for (const sampled_run *run = p->runs.items; run < p->runs.items + p->runs.count; run++) {
        process program = {.name = run->samples->program, .pid = ETL_NO_ID};
        thread only_thread = {.process = &program};
        fill_set(p, run, &only_thread);
        if (t)
            order = add_rows(p, run, t);
        if (wants & WANT_STACKS)
            samples_add_stacks(&p->set, run->source->label);
    }
    if (t && !memory_failed()) {
        table_sort(t, order, true);
        metric_add_standard_columns(t);
    }
    return NULL;
}

void wperf_profile_free(wperf_profile *p) {
    for (size_t i = 0; i < p->runs.count; i++)
        wperf_reader_close(p->runs.items[i].reader);
    array_free(&p->runs);
    samples_free(&p->set);
}
