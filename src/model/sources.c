/* Follows the sources and their intervals, and the names of the counters. */
#include "base/number.h"
#include "base/utf.h"
#include "events/kernel.h"
#include "model/tracker.h"

/* A sample names its source in 16 bits. */
enum { MAX_SOURCE_ID = 0xFFFF };

static bool add_period(sample_sources *sources, sample_source *source, uint32_t interval) {
    if (!array_push(&sources->periods, ((sample_period){source, interval})))
        return false;
    source->period = (uint32_t)sources->periods.count - 1;
    return true;
}

sample_source *sources_add(sample_sources *sources, uint32_t id) {
    if (sources->list.count == MAX_SOURCES) {
        sources->records_past_limit++;
        return NULL;
    }
    sample_source *source = arena_alloc(&sources->memory, sizeof *source);
    if (source)
        *source = (sample_source){.id = id, .index = (uint32_t)sources->list.count, .owner_file = -1};
    if (!source || !add_period(sources, source, 0) || !array_push(&sources->list, source))
        return NULL;
    if (id < COUNT_OF(sources->by_low_id))
        sources->by_low_id[id] = source;
    if (id >= COUNT_OF(sources->by_low_id))
        id_map_set(&sources->by_id, id, source);
    return source;
}

static void switch_interval(sample_sources *sources, sample_source *source, uint32_t interval) {
    if (sources->periods.items[source->period].interval == interval)
        return;
    uint32_t key[] = {source->id, interval};
    sources->period_by_interval.value_size = sizeof(uint32_t);
    uint32_t *period_plus_one = dict_put_value(&sources->period_by_interval, key, sizeof key);
    if (period_plus_one && *period_plus_one)
        source->period = *period_plus_one - 1;
    else if (period_plus_one && add_period(sources, source, interval))
        *period_plus_one = source->period + 1;
}

static bool take_interval(model *m, const etl_record *record) {
    sample_sources *sources = &m->sources;
    interval_payload payload;
    if (!decode_interval(record, &payload))
        return false;
    sample_source *source = payload.source <= MAX_SOURCE_ID ? sources_get(sources, payload.source) : NULL;
    if (!source)
        return true;
    if (!source->name && payload.name.size)
        source->name = keep_text(&m->ids, utf8_append_utf16, payload.name);
    source->was_started |= record->hook != HOOK_INTERVAL_SET;
    /* The first record about a source tells the interval of the samples before it. */
    uint32_t *known = &sources->periods.items[source->period].interval;
    if (!*known)
        *known = record->hook == HOOK_INTERVAL_SET ? payload.old_interval : payload.interval;
    if (payload.interval && record->hook != HOOK_SAMPLING_END)
        switch_interval(sources, source, payload.interval);
    return true;
}

static bool take_counter_names(model *m, const etl_record *record) {
    sample_sources *sources = &m->sources;
    cursor c = etl_record_payload(record);
    size_t count = cursor_u32(&c);
    byte_span names[ETL_MAX_COUNTERS];
    count = MIN_OF(count, ETL_MAX_COUNTERS);
    for (size_t slot = 0; slot < count; slot++) {
        if (!cursor_remaining(&c))
            return false;
        names[slot] = cursor_wstr(&c);
    }
    if (c.failed || !count)
        return !c.failed;
    bool is_first = !sources->named_counter_count;
    sources->counters_changed = !is_first && count != sources->named_counter_count;
    for (size_t slot = 0; slot < count; slot++) {
        const char *name = keep_text(&m->ids, utf8_append_utf16, names[slot]);
        if (is_first)
            sources->counter_names[slot] = name;
        else if (sources->counter_names[slot] != name)
            sources->counters_changed = true;
    }
    sources->named_counter_count = is_first ? count : sources->named_counter_count;
    sources->counters_ever_changed |= sources->counters_changed;
    return true;
}

/* Every CPU logs one of these, even if all is well. Only a counter that has a last good time was disturbed. */
static bool take_counter_status(model *m, const etl_record *record) {
    sample_sources *sources = &m->sources;
    cursor c = etl_record_payload(record);
    cursor_skip(&c, 4);
    size_t count = cursor_u32(&c);
    uint32_t ids[ETL_MAX_COUNTERS] = {0};
    bool is_disturbed = false;
    for (size_t slot = 0; slot < count && !c.failed; slot++) {
        uint32_t id = cursor_u32(&c);
        is_disturbed |= cursor_u64(&c) != 0;
        if (slot < ETL_MAX_COUNTERS)
            ids[slot] = id;
    }
    if (c.failed || !count)
        return !c.failed;
    sources->corruption_reports += is_disturbed;
    if (!sources->counter_id_count) {
        sources->counter_id_count = count;
        memcpy(sources->counter_ids, ids, sizeof ids);
    }
    sources->counter_ids_differ |=
        count != sources->counter_id_count || memcmp(sources->counter_ids, ids, sizeof ids) != 0;
    return true;
}

/* The low ids are those of KPROFILE_SOURCE, and mean the same on every machine. NULL if the name is not known. */
static const char *name_of_source(const sample_sources *sources, uint32_t id) {
    static const char *const fixed[] = {
        [2] = "TotalIssues",   [6] = "BranchInstructions",    [8] = "DcacheMisses",    [9] = "IcacheMisses",
        [10] = "CacheMisses",  [11] = "BranchMispredictions", [13] = "FpInstructions", [19] = "TotalCycles",
        [20] = "IcacheIssues", [21] = "DcacheAccesses",
    };
    for (size_t i = 0; i < sources->list.count; i++)
        if (sources->list.items[i]->id == id && sources->list.items[i]->name)
            return sources->list.items[i]->name;
    return id < COUNT_OF(fixed) ? fixed[id] : NULL;
}

/* Which is which would be a guess unless all status records agree, and list as many counters as the switches carry. */
static void name_counters_by_status(model *m) {
    sample_sources *sources = &m->sources;
    size_t carried = 0;
    for (size_t cpu = 0; cpu < m->cpu_count; cpu++)
        carried = MAX_OF(carried, m->cpus[cpu].counter_count);
    if (sources->named_counter_count || sources->counter_ids_differ || sources->counter_id_count != carried)
        return;
    for (size_t slot = 0; slot < carried; slot++) {
        sources->counter_names[slot] = name_of_source(sources, sources->counter_ids[slot]);
        sources->named_counter_count += sources->counter_names[slot] != NULL;
    }
}

/* Names become columns, so no two may be alike. */
static const char *unique_name(sample_sources *sources, dict *taken, const char *name, const char *stem, unsigned id) {
    if (!name || !*name)
        name = arena_printf(&sources->memory, "%s%u", stem, id);
    while (name && dict_find(taken, name, strlen(name)))
        name = arena_printf(&sources->memory, "%s_%u", name, id);
    if (!name)
        return stem;
    dict_intern(taken, name);
    return name;
}

/* Names what the trace did not. */
static void finish(model *m, warnings *w) {
    sample_sources *sources = &m->sources;
    if (sources->records_past_limit)
        warnings_add(w, "damaged", "%s: %s left out, being of sources past the limit of %d", m->trace->name,
                     number_of(sources->records_past_limit, "event was", "events were").text, MAX_SOURCES);
    name_counters_by_status(m);
    dict taken = {0};
    for (size_t i = 0; i < sources->list.count; i++) {
        sample_source *source = sources->list.items[i];
        const char *name = source->id == TIMER_SOURCE_ID ? "Timer" : source->name;
        source->name = unique_name(sources, &taken, name, "Source", source->id);
    }
    dict_free(&taken);
    for (unsigned slot = 0; slot < ETL_MAX_COUNTERS; slot++)
        sources->counter_names[slot] = unique_name(sources, &taken, sources->counter_names[slot], "Counter", slot);
    dict_free(&taken);
}

static void free_sources(model *m) {
    sample_sources *sources = &m->sources;
    array_free(&sources->list);
    array_free(&sources->periods);
    id_map_free(&sources->by_id);
    dict_free(&sources->period_by_interval);
    arena_free(&sources->memory);
}

const tracker sources_tracker = {
    .inputs = {{{HOOK_INTERVAL_SET, HOOK_SAMPLING_START, HOOK_SAMPLING_END}, .take = take_interval},
               {{HOOK_COUNTER_CONFIG}, .take = take_counter_names},
               {{HOOK_COUNTER_CORRUPTION}, .take = take_counter_status}},
    .finish = finish,
    .free = free_sources,
};
