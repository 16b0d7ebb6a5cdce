/* The calls that put a plan into effect, in the order that Windows needs. */
#include "base/number.h"
#include "record/session/etw_calls.h"
#include "record/session/recorder.h"

/* Setting a mask replaces all its bits, so every mask needs this one. */
static uint32_t inventory_flag(const record_plan *plan) {
    return plan->wants_inventory ? 0 : ETW_FLAG_NO_INVENTORY;
}

static etwperf_error *write_undo_list(recorder *r) {
    for (size_t i = 0; i < r->plan.sampled.count; i++) {
        const planned_sample *sample = &r->plan.sampled.items[i];
        interval_change change = {.source = sample->source->id, .during = sample->interval};
        uint32_t code = etw_get_interval(r->host, change.source, &change.before);
        if (code)
            return etw_error(code, "cannot read the interval of %s", sample->source->name);
        array_push(&r->undo.intervals, change);
    }
    const char *folder;
    etwperf_error *error = r->host->private_folder(&r->memory, true, &folder);
    return error ? error : undo_list_save(&r->undo, r->undo_path);
}

/* Windows accepts any interval but may use another, so it is read back. */
static etwperf_error *set_interval(recorder *r, planned_sample *sample, interval_change *change) {
    if (change->before == change->during)
        return NULL;
    uint32_t code = etw_set_interval(r->host, change->source, change->during);
    if (!code)
        code = etw_get_interval(r->host, change->source, &change->during);
    if (code)
        return etw_error(code, "cannot set the interval of %s", sample->source->name);
    if (change->during == sample->interval)
        return NULL;
    warnings_add(&r->warnings, "interval_clamped", "Windows made the interval of %s %s, not %s", sample->source->name,
                 number_grouped(change->during).text, number_grouped(sample->interval).text);
    sample->interval = change->during;
    return undo_list_save(&r->undo, r->undo_path);
}

static etwperf_error *with_holders(recorder *r, uint32_t code, const char *action) {
    etwperf_error *error = etw_error(code, "%s", action);
    if (code != ETW_BUSY && code != ETW_ALREADY_ENABLED)
        return error;
    buffer holders = {0};
    etw_counter_owners owners;
    counter_owners_query(r->host, &r->sources, 0, &owners);
    counter_owners_append(&holders, &owners, &r->sources);
    session_list sessions = {0};
    error_free(session_list_query(r->host, &sessions));
    for (size_t i = 0; i < sessions.list.count; i++) {
        const session_info *session = &sessions.list.items[i];
        if (session->owner != OWNER_THIS_PROCESS)
            session_append_holdings(&holders, session, &r->sources);
    }
    if (holders.size)
        error = error_with_line(error, "%s", buffer_text(&holders));
    error = error_with_line(error, "ask for fewer counters, or end the tool that uses them");
    if (code == ETW_BUSY && source_with_name(&r->sources, "UnhaltedCoreCyclesFixed"))
        error =
            error_with_line(error, "UnhaltedCoreCyclesFixed and InstructionsRetiredFixed have counters of their own");
    session_list_free(&sessions);
    buffer_free(&holders);
    return error;
}

static etwperf_error *set_sampled_sources(recorder *r) {
    buffer ids = {0};
    etwperf_error *error = NULL;
    for (size_t i = 0; !error && i < r->plan.sampled.count; i++) {
        planned_sample *sample = &r->plan.sampled.items[i];
        if (sample->source->id != TIMER_SOURCE)
            buffer_append_le32(&ids, sample->source->id);
        error = memory_failed() ? error_no_memory() : set_interval(r, sample, &r->undo.intervals.items[i]);
    }
    uint32_t code = ETW_OK;
    if (!error && ids.size)
        code = r->host->set_information(0, ETW_INFO_SAMPLED_SOURCES, ids.data, (uint32_t)ids.size);
    buffer_free(&ids);
    return code ? with_holders(r, code, "cannot choose the counters to sample") : error;
}

static etwperf_error *start_session(recorder *r) {
    const record_plan *plan = &r->plan;
    etw_properties properties;
    etw_properties_reset(&properties);
    properties.clock = ETL_CLOCK_QPC;
    properties.buffer_kb = plan->buffer_kb;
    properties.min_buffers = plan->min_buffers;
    properties.max_buffers = plan->max_buffers;
    properties.max_file_mb = plan->file_mb;
    properties.mode = ETL_MODE_SYSTEM_LOGGER | (plan->is_ring ? ETL_MODE_CIRCULAR : ETL_MODE_SEQUENTIAL);
    /* Without this mode, a provider's event is dropped whenever any other session has no room for it. */
    if (r->machine.os_build >= WINDOWS_8_1_BUILD)
        properties.mode |= ETL_MODE_INDEPENDENT;
    properties.enable_flags = plan->flags.words[0] & (KERNEL_PROC_THREAD | KERNEL_LOADER | KERNEL_CSWITCH);
    properties.enable_flags |= inventory_flag(plan);
    uint16_t name[ETW_NAME_UNITS];
    etw_name_encode(r->undo.session.text, name);
    etw_name_encode(r->raw_path, properties.file_name);
    uint32_t code = r->host->start_trace(&r->session, name, &properties);
    return code ? etw_error(code, "cannot start a session that writes %s", r->raw_path) : NULL;
}

static uint32_t set_counted_sources(recorder *r, size_t count) {
    uint32_t ids[ETL_MAX_COUNTERS];
    for (size_t i = 0; i < count; i++)
        ids[i] = r->plan.counted[i]->id;
    return r->host->set_information(r->session, ETW_INFO_COUNTED_SOURCES, ids, (uint32_t)(count * sizeof *ids));
}

static etwperf_error *start_counting(recorder *r) {
    record_plan *plan = &r->plan;
    if (!plan->counted_count)
        return NULL;
    size_t wanted = plan->counted_count;
    uint32_t code = set_counted_sources(r, wanted);
    while (code == ETW_BUSY && plan->counted_count > MAX_OF(plan->counted_essential, 1))
        code = set_counted_sources(r, --plan->counted_count);
    if (code)
        return with_holders(r, code, "cannot get the counters");
    for (size_t i = plan->counted_count; i < wanted; i++)
        warnings_add(&r->warnings, "counter_busy", "no counter was free for %s, so it is not counted",
                     plan->counted[i]->name);
    etw_event_id events[] = {kernel_event_id(HOOK_SWITCH), kernel_event_id(HOOK_SYSCALL_ENTRY),
                             kernel_event_id(HOOK_SYSCALL_EXIT)};
    code = r->host->set_information(r->session, ETW_INFO_COUNTING_EVENTS, events,
                                    plan->counts_syscalls ? sizeof events : sizeof *events);
    return code ? etw_error(code, "cannot attach the counters to context switches") : NULL;
}

static etwperf_error *turn_on_events(recorder *r) {
    const stack_event_set *stacks = &r->plan.stack_events;
    etw_event_id events[ETW_MAX_STACK_EVENTS];
    for (size_t i = 0; i < stacks->count; i++)
        events[i] = kernel_event_id(stacks->items[i]->hook);
    uint32_t size = (uint32_t)(stacks->count * sizeof *events);
    uint32_t code = size ? r->host->set_information(r->session, ETW_INFO_STACK_EVENTS, events, size) : ETW_OK;
    if (code)
        return etw_error(code, "cannot turn on stacks");
    kernel_mask mask = r->plan.flags;
    mask.words[0] |= inventory_flag(&r->plan);
    code = r->host->set_information(r->session, ETW_INFO_GROUP_MASKS, mask.words, sizeof mask.words);
    return code ? with_holders(r, code, "cannot turn on the kernel's events") : NULL;
}

static etwperf_error *enable_provider(recorder *r, const planned_provider *provider) {
    etw_enable_parameters parameters = {.version = ETW_ENABLE_VERSION,
                                        .properties = provider->with_stacks ? ETW_ENABLE_STACKS : 0};
    uint32_t code = r->host->enable_trace(r->session, &provider->id, ETW_PROVIDER_ENABLE, provider->level,
                                          provider->keywords, PROVIDER_TIMEOUT_MS, &parameters);
    if (code == ETW_TIMEOUT)
        warnings_add(&r->warnings, "provider_slow", "%s was slow to answer, so some of its events may be missing",
                     provider->name);
    return code && code != ETW_TIMEOUT ? etw_error(code, "cannot enable %s", provider->name) : NULL;
}

etwperf_error *session_set_up(recorder *r) {
    etwperf_error *error = write_undo_list(r);
    if (error)
        return error;
    r->needs_undo = true;
    error = set_sampled_sources(r);
    if (!error)
        error = start_session(r);
    if (!error)
        error = start_counting(r);
    if (!error)
        error = turn_on_events(r);
    if (!error)
        error = session_check_owners(r);
    for (size_t i = 0; !error && i < r->plan.providers.list.count; i++)
        error = enable_provider(r, &r->plan.providers.list.items[i]);
    if (!error && r->plan.wants_javascript_rundown)
        session_list_javascript_at_start(r);
    return error;
}
