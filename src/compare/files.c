/* From paths to results of one kind: saved ones are read, and the rest are analysed to match them. */
#include "analysis/registry.h"
#include "compare/compare.h"
#include "query/grouping.h"
#include "query/runner.h"
#include "result/saved.h"

typedef struct {
    ARRAY(compare_input) inputs;
    size_t saved_count;
    options *options;
    progress on_progress;
} loader;

/* Leaves `out` NULL if it is something else. What comes through a pipe can be read only once, so it must be saved. */
static etwperf_error *read_if_saved(const char *path, result **out) {
    os_file *file = text_equal(path, "-") ? os_file_standard(OS_STDIN) : NULL;
    etwperf_error *error = file ? NULL : os_file_open(path, &file);
    if (error)
        return error;
    bool is_pipe = !os_file_is_seekable(file);
    text_reader text = text_reader_of_file(file);
    if (is_pipe || saved_result_is_in(&text)) {
        text_reader_free(&text);
        text = text_reader_of_file(file);
        error = saved_result_read(&text, out);
    }
    text_reader_free(&text);
    os_file_close(file);
    return is_pipe ? error_wrap(error, "a pipe must hold saved JSON") : error;
}

static etwperf_error *add_inputs(loader *l, side s, text_list paths) {
    for (size_t i = 0; i < paths.count; i++) {
        compare_input *input = array_add(&l->inputs);
        if (!input)
            return error_no_memory();
        *input = (compare_input){.name = paths.items[i], .side = s};
        etwperf_error *error = read_if_saved(input->name, &input->result);
        if (error)
            return error_wrap(error, "%s", input->name);
        input->is_saved = input->result != NULL;
        l->saved_count += input->is_saved;
    }
    return NULL;
}

/* Beside a trace these are taken to repeat what the saved side was made with. */
static etwperf_error *refuse_options_for_traces(const loader *l) {
    static const char *const names[] = {"from", "to", "during", "tid", "children", "inline", "provider", "name", "sum"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (options_have(l->options, names[i]))
            return error_new(ETWPERF_ERROR_USAGE, "--%s needs a trace; give it when you save the results", names[i]);
    for (size_t i = 0; options_have(l->options, "process") && i < l->inputs.count; i++) {
        const table *t = compare_main_table(l->inputs.items[i].result);
        if (t && t->row_count && table_find_column(t, "process") == NO_COLUMN)
            return error_new(ETWPERF_ERROR_USAGE, "%s: its rows name no process; give -p when you save it",
                             l->inputs.items[i].name);
    }
    return NULL;
}

/* Returns the first of the options for events that was given and that this analysis lacks, or NULL. */
static const char *find_foreign_option(const loader *l, const analysis_kind *kind) {
    const option_menu *of_events = &(option_menu){{EVENT_OPTIONS}};
    for (const option_spec *spec = NULL; (spec = option_menu_next(of_events, spec)) != NULL;) {
        const option_spec *own;
        error_free(option_menu_find(&kind->menu, spec->name, &own));
        if (!own && options_have(l->options, spec->name))
            return spec->name;
    }
    return NULL;
}

/* Unless --by says otherwise, the rows are made like those of `saved`, which may be NULL. */
static etwperf_error *analyse_all(loader *l, const analysis_kind *kind, const table *saved) {
    const char *foreign = find_foreign_option(l, kind);
    if (foreign)
        return error_new(ETWPERF_ERROR_USAGE, "--%s does not apply to %s; it is for --analysis events", foreign,
                         kind->name);
    query q;
    etwperf_error *error = query_parse(kind, l->options, WANT_TABLES, &q);
    q.table = (table_request){0};
    unsigned saved_keys = saved ? grouping_keys_of_table(saved) & kind->allowed_keys : 0;
    if (saved_keys && !options_have(l->options, "by"))
        q.keys = keys_of(saved_keys);
    for (size_t i = 0; !error && i < l->inputs.count; i++) {
        compare_input *input = &l->inputs.items[i];
        if (input->is_saved)
            continue;
        result_destroy(input->result);
        error = run_query(&q, (text_list){&input->name, 1}, l->on_progress, &input->result);
    }
    return error;
}

static etwperf_error *analyse_with_first_allowed(loader *l) {
    key_list keys;
    etwperf_error *error = keys_parse(options_list(l->options, "by"), KEY_BIT(KEY_COUNT) - 1, &keys);
    if (error)
        return error;
    buffer reasons = {0};
    for (size_t i = 0; i < ANALYSIS_COUNT; i++) {
        if (!analyses[i]->is_comparable || keys.bits & ~analyses[i]->allowed_keys ||
            (analyses[i]->is_never_assumed && !(keys.bits & ~(KEYS_OF_THREAD | KEYS_OF_CPU | KEYS_OF_CODE))))
            continue;
        error = analyse_all(l, analyses[i], NULL);
        /* A WindowsPerf file that suits no earlier analysis is foreign to the last. */
        bool is_foreign = error && error->code == ETWPERF_ERROR_INPUT && reasons.size;
        if (!error || (error->code != ETWPERF_ERROR_NO_DATA && !is_foreign)) {
            buffer_free(&reasons);
            return error;
        }
        if (!is_foreign && !strstr(buffer_text(&reasons), error->message))
            buffer_printf(&reasons, " For %s: %s.", analyses[i]->name, error->message);
        error_free(error);
    }
    error = reasons.size ? error_new(ETWPERF_ERROR_NO_DATA, "no analysis suits all files.%s", buffer_text(&reasons))
                         : error_new(ETWPERF_ERROR_USAGE, "no analysis has all the keys of this --by");
    buffer_free(&reasons);
    return error;
}

/* NULL unless an analysis of this name can be compared. */
static const analysis_kind *find_comparable(const char *name) {
    for (size_t i = 0; i < ANALYSIS_COUNT; i++)
        if (analyses[i]->is_comparable && text_equal(analyses[i]->name, name))
            return analyses[i];
    return NULL;
}

void compare_append_analyses(buffer *out) {
    for (size_t i = 0; i < ANALYSIS_COUNT; i++)
        if (analyses[i]->is_comparable)
            text_join(out, ", ", analyses[i]->name);
}

static etwperf_error *check_analysis_name(const char *name) {
    if (!name || find_comparable(name))
        return NULL;
    buffer names = {0};
    compare_append_analyses(&names);
    etwperf_error *error =
        error_new(ETWPERF_ERROR_USAGE, "--analysis takes one of %s, not '%s'", buffer_text(&names), name);
    buffer_free(&names);
    return error;
}

static etwperf_error *analyse_the_rest(loader *l, const char *asked) {
    const compare_input *saved = NULL;
    for (size_t i = 0; !saved && i < l->inputs.count; i++)
        saved = l->inputs.items[i].is_saved ? &l->inputs.items[i] : NULL;
    const table *example = saved ? compare_main_table(saved->result) : NULL;
    if (example && asked && !text_equal(asked, example->name))
        return error_new(ETWPERF_ERROR_NO_DATA, "%s holds %s, not %s", saved->name, example->name, asked);
    if (l->saved_count == l->inputs.count)
        return refuse_options_for_traces(l);
    if (saved && (!example || !find_comparable(example->name)))
        return error_new(ETWPERF_ERROR_NO_DATA, "%s: a result of '%s' cannot be compared with a trace", saved->name,
                         saved->result->command);
    return example || asked ? analyse_all(l, find_comparable(example ? example->name : asked), example)
                            : analyse_with_first_allowed(l);
}

etwperf_error *compare_files(const text_list paths[SIDE_COUNT], options *o, progress on_progress, result **out,
                             gate_outcome *outcome) {
    *out = NULL;
    loader l = {.options = o, .on_progress = on_progress};
    const char *asked = options_text(o, "analysis", NULL);
    etwperf_error *error = compare_check_options(o);
    error = error ? error : check_analysis_name(asked);
    for (side s = SIDE_OLD; !error && s < SIDE_COUNT; s++)
        error = add_inputs(&l, s, paths[s]);
    error = error ? error : analyse_the_rest(&l, asked);
    error = error ? error : compare_results(l.inputs.items, l.inputs.count, o, out, outcome);
    for (size_t i = 0; i < l.inputs.count; i++)
        result_destroy(l.inputs.items[i].result);
    array_free(&l.inputs);
    return error;
}
