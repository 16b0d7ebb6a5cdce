/* From paths to results of one kind: saved ones are read, and the rest are analysed to match them. */
#include "compare/compare.h"
#include "query/analysis.h"
#include "result/saved.h"

/* In the order tried. */
static const char *const analysis_names[] = {"counters", "profile", "wakeups"};

typedef struct {
    ARRAY(compare_input) inputs;
    size_t saved_count;
    options options; /* For the analysis. */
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
static etwperf_error *refuse_options_for_traces(const loader *l, const options *o) {
    static const char *const names[] = {"from", "to", "children", "inline"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (options_have(o, names[i]))
            return error_new(ETWPERF_ERROR_USAGE, "--%s needs a trace; give it when you save the results", names[i]);
    for (size_t i = 0; options_have(o, "process") && i < l->inputs.count; i++) {
        const table *t = compare_main_table(l->inputs.items[i].result);
        if (t && t->row_count && table_find_column(t, "process") == NO_COLUMN)
            return error_new(ETWPERF_ERROR_USAGE, "%s: its rows name no process; give -p when you save it",
                             l->inputs.items[i].name);
    }
    return NULL;
}

/* The --by that gives rows like the saved ones. */
static etwperf_error *adopt_keys(options *o, const table *saved) {
    static const struct {
        const char *key, *column, *unless;
    } clues[] = {
        {"thread", "thread", ""},
        {"process", "pid", "thread"},
        {"name", "process", "pid"},
        {"waker", "waker_process", ""},
        {"class", "class", ""},
        {"cpu", "cpu", ""},
        {"core", "core", ""},
        {"cstate", "cstate", ""},
        {"line", "line", ""},
        {"function", "function", "line"},
        {"module", "module", "function"},
    };
    const option_menu menu = {{key_options}};
    etwperf_error *error = NULL;
    for (size_t i = 0; !error && i < COUNT_OF(clues); i++)
        if (table_find_column(saved, clues[i].column) != NO_COLUMN &&
            table_find_column(saved, clues[i].unless) == NO_COLUMN)
            error = options_set_named(o, &menu, "by", clues[i].key);
    return error;
}

static etwperf_error *analyse_all(loader *l, const char *analysis_name) {
    analysis_request request = {.options = &l->options, .wants = WANT_TABLES, .on_progress = l->on_progress};
    etwperf_error *error = analysis_find(analysis_name, &request.kind);
    for (size_t i = 0; !error && i < l->inputs.count; i++) {
        compare_input *input = &l->inputs.items[i];
        if (input->is_saved)
            continue;
        result_destroy(input->result);
        input->result = NULL;
        request.paths = (text_list){&input->name, 1};
        error = analysis_run(&request, &input->result);
    }
    return error;
}

static bool allows_keys(const char *analysis_name, unsigned key_bits) {
    const analysis_kind *kind = NULL;
    error_free(analysis_find(analysis_name, &kind));
    return kind && !(key_bits & ~kind->allowed_keys);
}

static etwperf_error *analyse_with_first_allowed(loader *l) {
    key_list keys;
    etwperf_error *error = keys_parse(options_list(&l->options, "by"), NULL, KEY_BIT(KEY_COUNT) - 1, &keys);
    if (error)
        return error;
    buffer reasons = {0};
    for (size_t i = 0; i < COUNT_OF(analysis_names); i++) {
        if (!allows_keys(analysis_names[i], keys.bits))
            continue;
        error = analyse_all(l, analysis_names[i]);
        /* A WindowsPerf file that suits no earlier analysis is foreign to the last. */
        bool is_foreign = error && error->code == ETWPERF_ERROR_INPUT && reasons.size;
        if (!error || (error->code != ETWPERF_ERROR_NO_DATA && !is_foreign)) {
            buffer_free(&reasons);
            return error;
        }
        if (!is_foreign && !strstr(buffer_text(&reasons), error->message))
            buffer_printf(&reasons, " For %s: %s.", analysis_names[i], error->message);
        error_free(error);
    }
    error = reasons.size ? error_new(ETWPERF_ERROR_NO_DATA, "no analysis suits all files.%s", buffer_text(&reasons))
                         : error_new(ETWPERF_ERROR_USAGE, "no analysis has all the keys of this --by");
    buffer_free(&reasons);
    return error;
}

static etwperf_error *check_analysis_name(const char *name) {
    for (size_t i = 0; name && i < COUNT_OF(analysis_names); i++)
        if (text_equal(name, analysis_names[i]))
            return NULL;
    return name ? error_new(ETWPERF_ERROR_USAGE, "--analysis takes counters, profile or wakeups, not '%s'", name)
                : NULL;
}

static etwperf_error *analyse_the_rest(loader *l, const options *o) {
    const char *asked = options_text(o, "analysis", NULL);
    const compare_input *saved = NULL;
    for (size_t i = 0; !saved && i < l->inputs.count; i++)
        saved = l->inputs.items[i].is_saved ? &l->inputs.items[i] : NULL;
    const table *example = saved ? compare_main_table(saved->result) : NULL;
    if (example && asked && !text_equal(asked, example->name))
        return error_new(ETWPERF_ERROR_NO_DATA, "%s holds %s, not %s", saved->name, example->name, asked);
    if (l->saved_count == l->inputs.count)
        return refuse_options_for_traces(l, o);
    if (saved && (!example || text_equal(example->name, "regions")))
        return error_new(ETWPERF_ERROR_NO_DATA, "%s: a result of '%s' cannot be compared with a trace", saved->name,
                         saved->result->command);

    etwperf_error *error = options_copy(&l->options, o);
    options_unset(&l->options, "metric");
    options_unset(&l->options, "sort");
    options_unset(&l->options, "top");
    if (!error && example && !options_have(o, "by"))
        error = adopt_keys(&l->options, example);
    if (error)
        return error;
    return example || asked ? analyse_all(l, example ? example->name : asked) : analyse_with_first_allowed(l);
}

etwperf_error *compare_files(const text_list paths[SIDE_COUNT], const options *o, progress on_progress, result **out,
                             gate_outcome *outcome) {
    *out = NULL;
    loader l = {.on_progress = on_progress};
    etwperf_error *error = compare_check_options(o);
    error = error ? error : check_analysis_name(options_text(o, "analysis", NULL));
    for (side s = SIDE_OLD; !error && s < SIDE_COUNT; s++)
        error = add_inputs(&l, s, paths[s]);
    error = error ? error : analyse_the_rest(&l, o);
    error = error ? error : compare_results(l.inputs.items, l.inputs.count, o, out, outcome);
    for (size_t i = 0; i < l.inputs.count; i++)
        result_destroy(l.inputs.items[i].result);
    array_free(&l.inputs);
    options_free(&l.options);
    return error;
}
