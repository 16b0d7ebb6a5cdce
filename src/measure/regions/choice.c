/* From what a benchmark asks for to the best method that works on this machine. */
#include "measure/perf_events.h"
#include "measure/regions/method.h"
#include "result/metric.h"

#define USUAL_COUNTERS "TotalCycles,InstructionRetired,BranchInstructions,BranchMispredictions"

static const option_spec region_options[] = {
    {"strict", 0, OPTION_FLAG, NULL, "Fail unless every counter can be counted"},
    {"metric", 0, OPTION_REPEATED, "NAME=EXPR", "A further column"},
    {0},
};

static bool is_planned(const region_plan *plan, const char *name) {
    for (size_t i = 0; i < plan->count; i++)
        if (text_equal_nocase(plan->names[i], name))
            return true;
    perf_event event;
    return perf_event_find(name, &event) && perf_event_is_always_measured(&event);
}

static void read_request(region_plan *plan, const os_host *host, const char *counters, const char *const *assignments,
                         warnings *problems) {
    *plan = (region_plan){.host = host,
                          .names = {"time_ns", "cpu_time_ns", "switches"},
                          .count = FIRST_COUNTER,
                          .is_default = !counters,
                          .is_counted = {[MEASURE_TIME] = true}};
    problems_add_error(problems, "bad_value",
                       options_assign(&plan->options, &(option_menu){{region_options, session_options}}, assignments));
    plan->session = session_request_of(&plan->options);
    plan->is_strict = options_have(&plan->options, "strict");
    text_list names = text_split(&plan->memory, counters ? counters : USUAL_COUNTERS, ',');
    plan->wants_counts = names.count > 0;
    for (size_t i = 0; i < names.count; i++) {
        if (is_planned(plan, names.items[i]))
            continue;
        if (plan->count < MAX_MEASURES)
            plan->names[plan->count++] = names.items[i];
        else
            warnings_add(problems, "too_many", "regions take at most %d counters; measure them in several runs",
                         MAX_REGION_COUNTERS);
    }
    text_list metrics = options_list(&plan->options, "metric");
    for (size_t i = 0; i < metrics.count; i++) {
        const char *name;
        const expression *parsed;
        problems_add_error(problems, "bad_value", metric_parse(&plan->memory, metrics.items[i], &name, &parsed));
    }
}

static bool check_method(region_choice *c, const region_method *method, warnings *problems) {
    region_choice_stop(c);
    c->state = memory_zeroed(1, method->state_size);
    c->method = c->state ? method : NULL;
    return c->state && method->check(c->state, &c->plan, problems);
}

/* Reads the request, and checks the best method that the system has. Returns false if that can count nothing. */
static bool check_request(region_choice *c, const os_host *host, const char *counters, const char *const *assignments,
                          warnings *problems) {
    read_request(&c->plan, host, counters, assignments, problems);
    return check_method(c, host->perf ? &perf_region_method : &etw_region_method, problems);
}

static bool start_method(region_choice *c) {
    etwperf_error *error = c->method->start(c->state, &c->plan);
    bool has_started = !error;
    problems_add_error(&c->plan.warnings, "not_counted", error);
    return has_started;
}

etwperf_error *region_set_validate(const os_host *host, const char *counters, const char *const *assignments) {
    region_choice c = {0};
    warnings problems = {0};
    check_request(&c, host, counters, assignments, &problems);
    etwperf_error *error = problems_to_error(&problems);
    warnings_free(&problems);
    region_choice_free(&c);
    return error;
}

etwperf_error *region_choice_start(region_choice *c, const os_host *host, const char *counters,
                                   const char *const *assignments) {
    warnings problems = {0};
    bool can_count = check_request(c, host, counters, assignments, &problems);
    etwperf_error *error =
        c->plan.is_strict || problems_count_of_request(&problems) ? problems_to_error(&problems) : memory_check();
    warnings_copy(&c->plan.warnings, &problems);
    warnings_free(&problems);
    if (error)
        return error;
    if (can_count && c->plan.is_strict)
        return c->method->start(c->state, &c->plan);
    if (can_count && start_method(c))
        return NULL;
    if (c->plan.wants_counts && check_method(c, &thread_profiling_region_method, &c->plan.warnings) && start_method(c))
        return NULL;
    region_choice_stop(c);
    if (c->plan.wants_counts)
        warnings_add(&c->plan.warnings, "times_only", "nothing can be counted here, so the regions are only timed");
    return NULL;
}

void region_choice_stop(region_choice *c) {
    if (c->method && c->method->destroy)
        c->method->destroy(c->state);
    free(c->state);
    c->state = NULL;
    c->method = NULL;
}

void region_choice_free(region_choice *c) {
    region_choice_stop(c);
    options_free(&c->plan.options);
    warnings_free(&c->plan.warnings);
    arena_free(&c->plan.memory);
}
