#include "compare/compare.h"
#include "api/query.h"

_Static_assert((int)GATE_NOT_MEASURED == ETWPERF_GATE_NOT_MEASURED && (int)GATE_FAILED == ETWPERF_GATE_FAILED,
               "an outcome is its own public value");

static etwperf_error *compare_to(const text_list sides[SIDE_COUNT], options *o, destination *to, progress on_progress,
                                 result **out, gate_outcome *outcome) {
    bool has_output;
    etwperf_error *error = open_output(o, &text_format, to, &has_output);
    if (!error && !to->format->shows_tables)
        error = error_new(ETWPERF_ERROR_USAGE, "compare gives tables, which %s cannot hold", to->format->name);
    for (side s = SIDE_OLD; !error && s < SIDE_COUNT; s++)
        error = destination_check_inputs(to, sides[s]);
    error = error ? error : compare_files(sides, o, on_progress, out, outcome);
    if (error)
        return error;
    result *r = *out;
    for (side s = SIDE_OLD; s < SIDE_COUNT; s++)
        origin_add_files(&r->origin, &r->memory, " to ", sides[s]);
    origin_set_selection(&r->origin, &r->memory, o);
    return has_output ? write_output(to, r, &on_progress) : NULL;
}

etwperf_error *etwperf_compare(const char *const *old_paths, size_t old_count, const char *const *new_paths,
                               size_t new_count, const char *const *assignments, etwperf_progress_callback *on_progress,
                               void *context, etwperf_result **out, etwperf_gate *gate) {
    /* A caller that overlooks the error must not find the gate passed. */
    if (gate)
        *gate = ETWPERF_GATE_NOT_MEASURED;
    if (out)
        *out = NULL;
    if (!out || !old_count || !new_count)
        return error_new(ETWPERF_ERROR_USAGE, "etwperf_compare needs a path on each side and a place for the result");
    memory_run run = memory_run_begin();
    const text_list sides[SIDE_COUNT] = {{(const char **)old_paths, old_count}, {(const char **)new_paths, new_count}};
    progress_relay relay = {on_progress, context, false};
    options o = {0};
    destination to = {0};
    result *r = NULL;
    gate_outcome outcome = GATE_NOT_MEASURED;
    etwperf_error *error = check_paths(__func__, old_paths, old_count);
    error = error ? error : check_paths(__func__, new_paths, new_count);
    error = error ? error
                  : options_assign(&o, &(option_menu){{compare_options, COMMON_OPTIONS, EVENT_OPTIONS, output_options}},
                                   assignments);
    error = error ? error : compare_to(sides, &o, &to, progress_of(&relay), &r, &outcome);
    error = memory_run_end(run, error);
    destination_close(&to);
    options_free(&o);
    if (error)
        result_destroy(r);
    else
        *out = r;
    if (!error && gate)
        *gate = (etwperf_gate)outcome;
    return error;
}
