#include "analysis/registry.h"
#include "base/number.h"
#include "compare/comparison.h"

static const double default_min_share_pct = 1;

const option_spec compare_options[] = {
    {"analysis", 0, OPTION_TEXT, "NAME", "By default the first analysis that all traces allow"},
    {"fail-if", 0, OPTION_REPEATED, "LIMIT",
     "Exit with 1 if a row passes this limit by more than its noise, as in 'ipc<-3%'"},
    {"min-share", 0, OPTION_TEXT, "PERCENT", "Rows with a smaller share than this do not fail the gate; by default 1%"},
    {"share", 0, OPTION_FLAG, NULL, "Compare each row's percentage of its run, for runs of different length"},
    {"inline", 0, OPTION_FLAG, NULL, "In a profile, give inlined functions rows of their own"},
    {"column", 0, OPTION_LIST, "LIST", "Show only the changes in these columns"},
    {0},
};

const table *compare_main_table(const result *r) {
    if (result_find_table(r, "regions"))
        return result_find_table(r, "regions");
    for (size_t i = 0; i < ANALYSIS_COUNT; i++)
        if (analyses[i]->is_comparable && result_find_table(r, analyses[i]->name))
            return result_find_table(r, analyses[i]->name);
    /* The analysis of a later release can be compared if the table of its own name has an amount. */
    const table *t = result_find_table(r, r->command);
    for (size_t i = 0; t && i < t->columns.count; i++)
        if (t->columns.items[i].merge == MERGE_SUM)
            return t;
    return NULL;
}

static etwperf_error *parse_min_share(const char *text, double *out) {
    const char *at = text;
    *out = default_min_share_pct;
    if (text && !(number_scan_real(&at, out) && *out <= 100 && !at[*at == '%']))
        return error_new(ETWPERF_ERROR_USAGE, "--min-share takes a percentage from 0 to 100, not '%s'", text);
    return NULL;
}

static etwperf_error *read_options(comparison *c, const options *o) {
    c->asked = (compare_settings){.by = options_list(o, "by"),
                                  .processes = options_list(o, "process"),
                                  .metrics = options_list(o, "metric"),
                                  .shown_columns = options_list(o, "column"),
                                  .has_children = options_have(o, "children"),
                                  .has_analysis = options_have(o, "analysis"),
                                  .by_share = options_have(o, "share"),
                                  .sort = options_text(o, "sort", NULL),
                                  .top = (size_t)MIN_OF(options_count(o, "top", 0), SIZE_MAX)};
    text_list limits = options_list(o, "fail-if");
    for (size_t i = 0; i < limits.count; i++) {
        limit *l = array_add(&c->asked.limits);
        etwperf_error *error = l ? limit_parse(&c->memory, limits.items[i], l) : error_no_memory();
        if (error)
            return error;
    }
    return parse_min_share(options_text(o, "min-share", NULL), &c->asked.min_share_pct);
}

static void comparison_free(comparison *c) {
    for (size_t i = 0; i < c->runs.count; i++)
        table_free(&c->runs.items[i].values);
    array_free(&c->runs);
    array_free(&c->asked.limits);
    array_free(&c->measures);
    table_free(&c->names);
    table_free(&c->measure_names);
    arena_free(&c->memory);
}

etwperf_error *compare_check_options(const options *o) {
    comparison c = {0};
    etwperf_error *error = read_options(&c, o);
    comparison_free(&c);
    return error ? error : query_check_times(o);
}

static etwperf_error *refuse_kind(const compare_input *input) {
    if (result_find_table(input->result, "longest") || result_find_table(input->result, "chain"))
        return error_new(ETWPERF_ERROR_NO_DATA, "%s: save the waits without --longest and --chain to compare them",
                         input->name);
    buffer names = {0};
    compare_append_analyses(&names);
    etwperf_error *error =
        error_new(ETWPERF_ERROR_NO_DATA, "%s: a result of '%s' cannot be compared; save one of %s or stat", input->name,
                  input->result->command, buffer_text(&names));
    buffer_free(&names);
    return error;
}

static etwperf_error *add_run(comparison *c, const compare_input *input) {
    compared_run run = {.input = input, .side = input->side, .given = compare_main_table(input->result)};
    if (!run.given)
        return refuse_kind(input);
    if (table_find_column(run.given, "trace") != NO_COLUMN)
        return error_new(ETWPERF_ERROR_NO_DATA, "%s: it holds many traces; give each by itself after --old or --new",
                         input->name);
    const compared_run *first = c->runs.count ? &c->runs.items[0] : &run;
    if (!text_equal(first->given->name, run.given->name))
        return error_new(ETWPERF_ERROR_NO_DATA, "%s holds %s, but %s holds %s; both sides must be of one kind",
                         first->input->name, first->given->name, input->name, run.given->name);
    c->is_of_regions = text_equal(run.given->name, "regions");
    if (c->is_of_regions && c->asked.by_share)
        return error_new(ETWPERF_ERROR_USAGE, "--share does not apply to regions, which are compared per operation");
    return array_push(&c->runs, run) ? NULL : error_no_memory();
}

static etwperf_error *run_steps(comparison *c, gate_outcome *outcome) {
    table *changes = result_add_table(c->result, "compare", 0);
    etwperf_error *error = comparison_match_rows(c);
    for (size_t i = 0; !error && i < c->runs.count; i++)
        error = comparison_fill_values(c, &c->runs.items[i]);
    error = error ? error : comparison_find_changes(c);
    if (error)
        return error;
    comparison_check_conditions(c);
    *outcome = comparison_apply_gate(c);
    error = comparison_fill_table(c, *outcome, changes);
    if (!error && c->asked.sort)
        error = table_sort_as_asked(changes, c->asked.sort);
    if (c->asked.top)
        table_keep_first(changes, c->asked.top);
    return error ? error : memory_check();
}

etwperf_error *compare_results(const compare_input *inputs, size_t input_count, const options *o, result **out,
                               gate_outcome *outcome) {
    comparison c = {.result = result_create("compare")};
    etwperf_error *error = c.result ? read_options(&c, o) : error_no_memory();
    for (size_t i = 0; !error && i < input_count; i++)
        error = add_run(&c, &inputs[i]);
    error = error ? error : run_steps(&c, outcome);
    comparison_free(&c);
    if (error)
        result_destroy(c.result);
    *out = error ? NULL : c.result;
    return error;
}
