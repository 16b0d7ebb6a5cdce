#include "model/state.h"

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
    m->code.ids = &m->ids;
    m->own_filter = etl_filter_create();
    m->cpu_count = count_cpus(trace);
    m->cpus = arena_alloc_array(&m->memory, m->cpu_count + 1, sizeof *m->cpus);
    if (!m->own_filter || !m->cpus || !identities_init(&m->ids)) {
        model_destroy(m);
        *out = NULL;
        return error_no_memory();
    }
    for (size_t cpu = 0; cpu < m->cpu_count; cpu++)
        m->cpus[cpu].idle = identities_add_thread(&m->ids, 0, m->ids.idle_process);
    for (size_t i = 0; i < TOPIC_COUNT; i++)
        m->owner_file[i] = -1;
    return NULL;
}

etwperf_error *model_listen(model *m, const model_listener *listener) {
    m->needs |= listener->needs | (listener->on_wakeup ? NEED_WAKERS : 0);
    bool added = (!listener->on_switch || array_push(&m->switch_listeners, *listener)) &&
                 (!listener->on_sample || array_push(&m->sample_listeners, *listener)) &&
                 (!listener->on_wakeup || array_push(&m->wakeup_listeners, *listener)) &&
                 (!listener->peek || array_push(&m->peekers, *listener)) &&
                 (!listener->on_record || array_push(&m->record_listeners, *listener));
    return added ? NULL : error_no_memory();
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

const sample_sources *model_sources(const model *m) {
    return &m->sources;
}

const machine_facts *model_machine(const model *m) {
    return &m->machine;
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

const char *model_cpu_class(const model *m, uint32_t cpu) {
    return cpu < m->cpu_count ? m->cpus[cpu].class_name : NULL;
}

void model_destroy(model *m) {
    if (!m)
        return;
    array_free(&m->switch_listeners);
    array_free(&m->sample_listeners);
    array_free(&m->wakeup_listeners);
    array_free(&m->peekers);
    array_free(&m->record_listeners);
    array_free(&m->event_blocks);
    free(m->own_filter);
    identities_free(&m->ids);
    code_map_free(&m->code);
    stack_store_free(&m->stacks);
    sources_free(&m->sources);
    arena_free(&m->memory);
    free(m);
}
