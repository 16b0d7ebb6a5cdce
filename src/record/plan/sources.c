#include "record/plan/sources.h"

#include "base/text.h"
#include "record/session/etw_calls.h"

enum { BUILD_WITH_EIGHT_COUNTERS = 15063 };

bool source_list_add(source_list *sources, profile_source source) {
    source.name = arena_strdup(&sources->memory, source.name);
    return source.name && array_push(&sources->list, source);
}

const profile_source *source_with_id(const source_list *sources, uint32_t id) {
    for (size_t i = 0; i < sources->list.count; i++)
        if (sources->list.items[i].id == id)
            return &sources->list.items[i];
    return NULL;
}

const profile_source *source_with_name(const source_list *sources, const char *name) {
    for (size_t i = 0; i < sources->list.count; i++)
        if (text_equal_nocase(sources->list.items[i].name, name))
            return &sources->list.items[i];
    return NULL;
}

bool source_is_timer(const profile_source *source) {
    return source->id == TIMER_SOURCE || text_equal_nocase(source->name, "TimerFixed");
}

bool source_is_fixed(const profile_source *source) {
    return text_ends_with_nocase(source->name, "Fixed");
}

bool source_list_has_counters(const source_list *sources) {
    for (size_t i = 0; i < sources->list.count; i++)
        if (!source_is_timer(&sources->list.items[i]))
            return true;
    return false;
}

/* Each entry of the chain starts with the distance to the next, which is 0 in the last. */
static void add_chain(const buffer *chain, source_list *out) {
    for (size_t at = 0; at + ETW_SOURCE_NAME_AT < chain->size;) {
        const uint8_t *entry = chain->data + at;
        const char *name = etw_name_at(&out->memory, (byte_span){chain->data, chain->size}, at + ETW_SOURCE_NAME_AT);
        source_list_add(out, (profile_source){.name = name,
                                              .id = load_le32(entry + ETW_SOURCE_ID_AT),
                                              .min_interval = load_le32(entry + ETW_SOURCE_MIN_AT),
                                              .max_interval = load_le32(entry + ETW_SOURCE_MAX_AT)});
        at += load_le32(entry) ? MIN_OF(load_le32(entry), chain->size) : chain->size;
    }
}

etwperf_error *source_list_query(const os_host *host, source_list *out) {
    etwperf_error *error = etw_require(host);
    if (error)
        return error;
    /* Some queries need it. It changes only our own token, and whoever cannot do without it checks again. */
    (void)host->enable_profiling_privilege();
    buffer chain = {0};
    uint32_t code = etw_query_whole(host, ETW_INFO_SOURCE_LIST, &chain);
    if (!code)
        add_chain(&chain, out);
    buffer_free(&chain);
    if (code)
        return etw_error(code, "cannot list the profile sources");
    /* An interval that cannot be read stays 0. */
    for (size_t i = 0; i < out->list.count; i++)
        etw_get_interval(host, out->list.items[i].id, &out->list.items[i].interval);
    uint32_t needed;
    code = host->query_information(0, ETW_INFO_MAX_COUNTERS, &out->limit, sizeof out->limit, &needed);
    if (code == ETW_NOT_SUPPORTED) {
        os_machine machine;
        host->describe_machine(&machine);
        out->limit = machine.os_build >= BUILD_WITH_EIGHT_COUNTERS ? 8 : 4;
    }
    return memory_check();
}

etwperf_error *source_list_typical(source_list *out) {
    static const profile_source counters[] = {
        {.id = 2, .name = "TotalIssues"},  {.id = 6, .name = "BranchInstructions"},
        {.id = 8, .name = "DcacheMisses"}, {.id = 9, .name = "IcacheMisses"},
        {.id = 10, .name = "CacheMisses"}, {.id = 11, .name = "BranchMispredictions"},
        {.id = 19, .name = "TotalCycles"}, {.id = 21, .name = "DcacheAccesses"},
    };
    source_list_add(
        out, (profile_source){.name = "Timer", .interval = 10000, .min_interval = 1221, .max_interval = 1000000});
    for (size_t i = 0; i < COUNT_OF(counters); i++) {
        profile_source source = counters[i];
        source.interval = 65536;
        source.min_interval = 4096;
        source.max_interval = INT32_MAX;
        source_list_add(out, source);
    }
    return memory_check();
}

void source_list_free(source_list *sources) {
    array_free(&sources->list);
    warnings_free(&sources->warnings);
    arena_free(&sources->memory);
}
