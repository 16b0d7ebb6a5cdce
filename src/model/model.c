#include "model/tracker.h"

#define ADDRESS_OF_TRACKER(name) &name##_tracker,
const tracker *const model_trackers[TRACKER_COUNT] = {TRACKERS(ADDRESS_OF_TRACKER)};

static size_t count_cpus(const etl_trace *trace) {
    size_t count = MIN_OF(trace->header->cpus, ETL_MAX_CPUS);
    for (size_t i = 0; i < trace->sessions.count; i++)
        count = MAX_OF(count, trace->sessions.items[i].index.by_cpu.count);
    return count;
}

etwperf_error *model_create(etl_trace *trace, model **out) {
    model *m = *out = memory_zeroed(1, sizeof *m);
    if (!m)
        return error_no_memory();
    m->trace = trace;
    m->cpu_count = count_cpus(trace);
    m->cpus = arena_alloc_array(&m->memory, m->cpu_count + 1, sizeof *m->cpus);
    for (size_t t = 0; t < TRACKER_COUNT && !memory_failed(); t++) {
        m->states[t] = arena_alloc(&m->memory, model_trackers[t]->state_size + 1);
        if (m->states[t] && model_trackers[t]->start)
            model_trackers[t]->start(m);
    }
    if (memory_failed()) {
        model_destroy(m);
        *out = NULL;
    }
    return memory_check();
}

etwperf_error *model_listen(model *m, const model_listener *listener) {
    if (!array_push(&m->listeners, *listener))
        return error_no_memory();
    m->needs |= listener->needs;
    for (size_t t = 0; t < TRACKER_COUNT; t++)
        m->needs |= model_trackers[t]->listen ? model_trackers[t]->listen(m, listener) : 0;
    /* The pass may still run for others, and must not call a listener that is half set up. */
    if (memory_failed())
        m->listeners.count--;
    return memory_check();
}

etwperf_error *model_add_tally(model *m, stack_tally *tally) {
    return array_push(&m->stacks.tallies, tally) ? NULL : error_no_memory();
}

identities *model_identities(model *m) {
    return &m->ids;
}

code_map *model_code(model *m) {
    return &m->code;
}

const stack_store *model_stacks(const model *m) {
    return &m->stacks;
}

void model_drop_stacks(model *m) {
    frame_tree_free(&m->stacks.halves);
}

const sample_sources *model_sources(const model *m) {
    return &m->sources;
}

const thread *model_thread(const model *m, uint32_t index) {
    return m->ids.threads.items[index];
}

sample_period model_period(const model *m, uint32_t period) {
    return m->sources.periods.items[period];
}

const char *model_counter_name(const model *m, size_t slot) {
    return m->sources.counter_names[slot];
}

void model_destroy(model *m) {
    if (!m)
        return;
    for (size_t t = TRACKER_COUNT; t-- > 0;)
        if (m->states[t] && model_trackers[t]->free)
            model_trackers[t]->free(m);
    array_free(&m->listeners);
    arena_free(&m->memory);
    free(m);
}
