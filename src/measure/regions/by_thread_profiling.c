/* Regions on Windows where ETW cannot count: EnableThreadProfiling gives any user a thread's cycles and switches. */
#include "measure/regions/method.h"
#include "record/plan/names.h"

typedef struct {
    const os_host *host;
    size_t cycles; /* This is the index of the measure for cycles, or 0 if there is no room for one. */
} profiling;

typedef struct {
    profiling settings;
    void *handle;
    bool has_start[MAX_REGION_DEPTH];
    os_thread_counts starts[MAX_REGION_DEPTH];
} profiled_thread;

static bool check(void *state, const region_plan *plan, warnings *problems) {
    (void)problems;
    profiling *p = state;
    p->host = plan->host;
    return p->host->enable_thread_profiling != NULL;
}

static etwperf_error *attach(const void *state, void *thread) {
    profiled_thread *t = thread;
    t->settings = *(const profiling *)state;
    uint32_t code = t->settings.host->enable_thread_profiling(&t->handle);
    return code ? error_new(ETWPERF_ERROR_SYSTEM, "EnableThreadProfiling %s (Windows error %u)",
                            code == ETW_NOT_IMPLEMENTED ? "is missing here"
                                                        : "failed; a thread can have it on only once",
                            (unsigned)code)
                : NULL;
}

static void detach(void *thread) {
    const profiled_thread *t = thread;
    t->settings.host->disable_thread_profiling(t->handle);
}

static etwperf_error *start(void *state, region_plan *plan) {
    profiling *p = state;
    profiled_thread trial = {0};
    etwperf_error *error = attach(p, &trial);
    if (error)
        return error;
    detach(&trial);
    for (size_t i = FIRST_COUNTER; !p->cycles && i < plan->count; i++)
        if (counter_perf_name(plan->names[i]) && text_equal(counter_perf_name(plan->names[i]), "cycles"))
            p->cycles = i;
    if (!p->cycles && plan->count < MAX_MEASURES) {
        p->cycles = plan->count++;
        plan->names[p->cycles] = "TotalCycles";
    }
    plan->is_counted[MEASURE_SWITCHES] = true;
    if (p->cycles)
        plan->is_counted[p->cycles] = plan->is_rough[p->cycles] = true;
    warnings_add(&plan->warnings, "thread_profiling",
                 "only cycles and switches are counted, by EnableThreadProfiling; its cycles are the scheduler's, "
                 "which may tick at a fixed rate, so do not compare them with a counter's");
    return NULL;
}

static void begin(void *thread, uint32_t depth) {
    profiled_thread *t = thread;
    t->has_start[depth] = !t->settings.host->read_thread_profiling(t->handle, &t->starts[depth]);
}

static void end(void *thread, uint32_t depth, uint32_t region, uint64_t operations, call_amount *amounts) {
    (void)region;
    (void)operations;
    const profiled_thread *t = thread;
    const os_thread_counts *before = &t->starts[depth];
    os_thread_counts now;
    if (t->settings.host->read_thread_profiling(t->handle, &now) || !t->has_start[depth])
        return;
    amounts[MEASURE_SWITCHES] = (call_amount){(uint32_t)(now.switches - before->switches), 1};
    if (t->settings.cycles && now.cycles >= before->cycles)
        amounts[t->settings.cycles] = (call_amount){now.cycles - before->cycles, 1};
}

const region_method thread_profiling_region_method = {
    .name = "EnableThreadProfiling",
    .state_size = sizeof(profiling),
    .thread_size = sizeof(profiled_thread),
    .check = check,
    .start = start,
    .attach = attach,
    .begin = begin,
    .end = end,
    .detach = detach,
    .detaches_on_own_thread = true,
};
