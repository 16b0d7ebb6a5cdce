/* Records a loop of known length, and reads the trace with the analyses that users run. */
#include "measure/doctor/report.h"

#include "analysis/registry.h"
#include "base/number.h"
#include "query/runner.h"
#include "record/plan/names.h"
#include "record/session/recorder.h"

#define FAILURE_REMEDY \
    "Do not trust this machine's numbers. Close other profilers and try again; in a virtual machine, try the host."

/* Interrupts land on the loop's thread, and samples come in whole intervals. */
#define COUNT_TOLERANCE 0.05
#define SAMPLE_TOLERANCE 0.15

enum { ITERATIONS = 1000000000, INSTRUCTIONS_PER_ITERATION = 2, SELF_TEST_MAX_MB = 256 };

#define LOOP_INSTRUCTIONS ((double)ITERATIONS * INSTRUCTIONS_PER_ITERATION)

typedef struct {
    const char *check;
    findings *found;
    recorder *recording;
    uint32_t tid;
} loop_trace;

static etwperf_error *record_loop(const os_host *host, const char *count, const char *sample, loop_trace *out) {
    record_request request = {.count = count, .sample = sample, .max_size_mb = SELF_TEST_MAX_MB};
    result *report = out->found->report;
    etwperf_error *error = recorder_create_checked(host, &request, &out->recording);
    recorder *r = out->recording;
    if (!error)
        error = recorder_start(r);
    if (!error && report)
        report_add_owners(report, out->check, host, &r->sources);
    if (!error)
        error = host->run_known_loop(ITERATIONS, &out->tid);
    if (!error)
        error = recorder_stop(r, false);
    if (!error && report)
        report_add_trace(report, out->check, r->raw_path, r->stopped_s - r->started_s, host->now_s() - r->stopped_s);
    return error ? error : recorder_merge(r, NULL);
}

/* Gives the value that the analysis has for the loop's thread in the column `name`, or 0 if it has none. */
static etwperf_error *read_loop(const loop_trace *loop, const analysis_kind *kind, const char *name, double *out) {
    const char *path = loop->recording->trace_path;
    query q = query_derive(NULL, kind, WANT_TABLES, KEY_BIT(KEY_THREAD));
    q.skips_symbols = true;
    result *answer;
    etwperf_error *error = run_query(&q, (text_list){&path, 1}, (progress){0}, &answer);
    *out = 0;
    const table *t = error ? NULL : answer->tables.items[0];
    for (size_t row = 0; t && row < t->row_count; row++)
        if (cell_number(table_get(t, row, table_find_column(t, "tid"))) == loop->tid &&
            cell_number(table_get(t, row, table_find_column(t, "pid"))) == loop->recording->host->process_id())
            *out += fmax(cell_number(table_get(t, row, table_find_column(t, name))), 0);
    result_destroy(answer);
    return error;
}

static void judge(findings *out, const char *check, const char *what, double got, double expected, double tolerance) {
    bool is_right = expected > 0 && fabs(got - expected) <= tolerance * expected;
    findings_add(out, check, is_right ? FINDING_OK : FINDING_PROBLEM, is_right ? NULL : FAILURE_REMEDY,
                 "%s %s, where %s were due, give or take %d%%", number_grouped((uint64_t)round(got)).text, what,
                 number_grouped((uint64_t)round(expected)).text, (int)round(100 * tolerance));
}

static void finish(loop_trace *loop, etwperf_error *error) {
    findings_add_error(loop->found, loop->check, NULL, error);
    if (loop->recording)
        findings_add_warnings(loop->found, loop->check, FINDING_NOTE, &loop->recording->warnings);
    recorder_destroy(loop->recording);
}

/* Translated code has a length of its own, so all that can be said of it is that it is no shorter than its source. */
static void judge_translated(findings *out, double got) {
    if (got < (1 - COUNT_TOLERANCE) * LOOP_INSTRUCTIONS)
        judge(out, "counting", "instructions", got, LOOP_INSTRUCTIONS, COUNT_TOLERANCE);
    else
        findings_add(out, "counting", FINDING_NOTE, "Use the ARM64 build of etwperf, whose loop has a known length.",
                     "%s instructions, which cannot be checked, since Windows translates the loop",
                     number_grouped((uint64_t)round(got)).text);
}

/* Returns the loop's instructions as they were counted, or 0. */
static double count_translated(const os_host *host, const profile_source *instructions, findings *out) {
    loop_trace loop = {.check = "counting", .found = out};
    double got = 0;
    etwperf_error *error = record_loop(host, "instructions", NULL, &loop);
    if (!error && (error = read_loop(&loop, &counters_analysis, instructions->name, &got)) == NULL)
        judge_translated(out, got);
    finish(&loop, error);
    return got;
}

static void test_counting(const os_host *host, const source_list *sources, findings *out) {
    const profile_source *instructions = source_find(sources, "instructions");
    const profile_source *branches = source_find(sources, "branches");
    loop_trace loop = {.check = "counting", .found = out};
    double got;
    etwperf_error *error = record_loop(host, branches ? "instructions,branches" : "instructions", NULL, &loop);
    if (!error && (error = read_loop(&loop, &counters_analysis, instructions->name, &got)) == NULL)
        judge(out, "counting", "instructions", got, LOOP_INSTRUCTIONS, COUNT_TOLERANCE);
    if (!error && branches && (error = read_loop(&loop, &counters_analysis, branches->name, &got)) == NULL)
        judge(out, "counting", "branches", got, ITERATIONS, COUNT_TOLERANCE);
    finish(&loop, error);
}

static void test_sampling(const os_host *host, const profile_source *instructions, double due, findings *out) {
    loop_trace loop = {.check = "sampling", .found = out};
    double got;
    const char *name = arena_printf(&out->memory, "%s.events", instructions->name);
    etwperf_error *error = name ? record_loop(host, NULL, "instructions", &loop) : error_no_memory();
    if (!error && (error = read_loop(&loop, &profile_analysis, name, &got)) == NULL)
        judge(out, "sampling", "instructions by their samples", got, due, SAMPLE_TOLERANCE);
    finish(&loop, error);
}

static void test_timer(const os_host *host, findings *out) {
    loop_trace loop = {.check = "timer", .found = out};
    double samples;
    double seconds;
    etwperf_error *error = record_loop(host, "cpu-clock", "Timer:1ms", &loop);
    if (!error)
        error = read_loop(&loop, &counters_analysis, "cpu_time_s", &seconds);
    if (!error && (error = read_loop(&loop, &profile_analysis, "Timer.samples", &samples)) == NULL)
        judge(out, "timer", "Timer samples", samples, 1000 * seconds, SAMPLE_TOLERANCE);
    finish(&loop, error);
}

void doctor_self_test(const os_host *host, findings *out) {
    source_list sources = {0};
    bool has_sources = !findings_add_error(out, "counting", NULL, source_list_query(host, &sources));
    const profile_source *instructions = has_sources ? source_find(&sources, "instructions") : NULL;
    os_machine machine;
    host->describe_machine(&machine);
    double due = LOOP_INSTRUCTIONS;
    if (instructions && machine.is_translated)
        due = count_translated(host, instructions, out);
    else if (instructions)
        test_counting(host, &sources, out);
    else if (has_sources)
        findings_add(out, "counting", FINDING_NOTE, NULL, "not tested, since this machine cannot count instructions");
    if (instructions && due > 0 && !host->interruption())
        test_sampling(host, instructions, due, out);
    if (has_sources && !host->interruption())
        test_timer(host, out);
    if (host->interruption())
        findings_add(out, "self-test", FINDING_PROBLEM, "Run it again.", "interrupted");
    source_list_free(&sources);
}
