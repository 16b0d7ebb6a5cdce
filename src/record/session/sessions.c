#include "record/session/sessions.h"

#include "base/cursor.h"
#include "base/text.h"
#include "etl/format.h"
#include "record/plan/kernel_names.h"
#include "record/session/etw_calls.h"

#include <inttypes.h>
#include <stdio.h>

#define SESSION_PREFIX "etwperf-"

/* Older systems refuse a query for more than 64 sessions. The registry can raise their number to 256. */
enum { USUAL_MAX_SESSIONS = 64, MAX_SESSIONS = 256 };

static session_name name_of(uint32_t pid, uint64_t birth) {
    session_name name;
    snprintf(name.text, sizeof name.text, SESSION_PREFIX "%" PRIu32 "-%016" PRIx64, pid, birth);
    return name;
}

session_name session_name_of_this_process(const os_host *host) {
    uint32_t pid = host->process_id();
    return name_of(pid, host->process_birth(pid));
}

session_owner session_owner_of(const os_host *host, const char *name) {
    if (!text_starts_with(name, SESSION_PREFIX))
        return OWNER_OTHER_TOOL;
    char *end;
    uint32_t pid = (uint32_t)strtoul(name + strlen(SESSION_PREFIX), &end, 10);
    uint64_t birth = *end ? strtoull(end + 1, NULL, 16) : 0;
    if (!text_equal(name, name_of(pid, birth).text))
        return OWNER_OTHER_TOOL;
    uint64_t present_birth = host->process_birth(pid);
    if (present_birth != birth)
        return present_birth == OS_PROCESS_HIDDEN ? OWNER_HIDDEN_RUN : OWNER_DEAD_RUN;
    return pid == host->process_id() ? OWNER_THIS_PROCESS : OWNER_LIVING_RUN;
}

static const char *name_at(arena *memory, const etw_properties *block, uint32_t offset) {
    return offset ? etw_name_at(memory, (byte_span){(const uint8_t *)block, sizeof *block}, offset) : "";
}

static void add_session(const os_host *host, const etw_properties *block, session_list *out) {
    session_info session = {
        .name = name_at(&out->memory, block, block->session_name_at),
        .file = name_at(&out->memory, block, block->file_name_at),
        .logger_id = (uint16_t)block->handle,
    };
    session.owner = session_owner_of(host, session.name);
    session.is_system_logger =
        block->mode & ETL_MODE_SYSTEM_LOGGER || text_equal_nocase(session.name, "NT Kernel Logger");
    kernel_mask mask = {0};
    uint32_t needed;
    if (session.is_system_logger &&
        !host->query_information(block->handle, ETW_INFO_GROUP_MASKS, mask.words, sizeof mask.words, &needed)) {
        session.samples_counters = kernel_mask_has(&mask, KERNEL_PMC_PROFILE);
        session.samples_timer =
            kernel_mask_has(&mask, KERNEL_PROFILE) || kernel_mask_has(&mask, KERNEL_PROFILE_IN_GROUP);
    }
    array_push(&out->list, session);
}

/* Reads one ETW_PMC_SESSION_INFO of the chain, and returns the distance to the next. */
static uint32_t read_counted_sources(cursor link, session_list *sessions) {
    uint32_t distance = cursor_u32(&link);
    uint16_t logger_id = cursor_u16(&link);
    cursor_skip(&link, sizeof(uint16_t));
    uint32_t count = cursor_u32(&link);
    cursor_skip(&link, sizeof(uint32_t));
    for (size_t i = 0; i < sessions->list.count; i++) {
        session_info *session = &sessions->list.items[i];
        while (session->logger_id == logger_id && session->counted_count < MIN_OF(count, SESSION_MAX_COUNTED) &&
               cursor_remaining(&link) >= sizeof(uint32_t))
            session->counted[session->counted_count++] = cursor_u32(&link);
    }
    return distance;
}

static void add_counted_sources(const os_host *host, session_list *sessions) {
    buffer chain = {0};
    if (!etw_query_whole(host, ETW_INFO_COUNTING_SESSIONS, &chain)) {
        for (uint64_t at = 0, distance = 1; distance && at < chain.size; at += distance)
            distance = read_counted_sources(cursor_over(chain.data + at, chain.size - (size_t)at), sessions);
    }
    buffer_free(&chain);
}

static uint32_t query_blocks(const os_host *host, etw_properties *blocks, uint32_t capacity, uint32_t *count) {
    etw_properties *each[MAX_SESSIONS];
    for (uint32_t i = 0; i < capacity; i++) {
        etw_properties_reset(&blocks[i]);
        each[i] = &blocks[i];
    }
    return host->query_all_traces(each, capacity, count);
}

/* If Windows has more sessions than it will list, the first ones have to do. */
static uint32_t query_all_blocks(const os_host *host, etw_properties *blocks, uint32_t *count) {
    uint32_t capacity = USUAL_MAX_SESSIONS;
    uint32_t code = query_blocks(host, blocks, capacity, count);
    if (code == ETW_MORE_DATA) {
        capacity = MIN_OF(MAX_OF(*count, capacity), MAX_SESSIONS);
        code = query_blocks(host, blocks, capacity, count);
    }
    if (code == ETW_INVALID_PARAMETER && capacity > USUAL_MAX_SESSIONS) {
        capacity = USUAL_MAX_SESSIONS;
        code = query_blocks(host, blocks, capacity, count);
    }
    *count = MIN_OF(*count, capacity);
    return code == ETW_MORE_DATA ? ETW_OK : code;
}

etwperf_error *session_list_query(const os_host *host, session_list *out) {
    etw_properties *blocks = memory_alloc(MAX_SESSIONS * sizeof *blocks);
    if (!blocks)
        return error_no_memory();
    uint32_t count = 0;
    uint32_t code = query_all_blocks(host, blocks, &count);
    for (uint32_t i = 0; !code && i < count; i++)
        add_session(host, &blocks[i], out);
    free(blocks);
    if (code)
        return etw_error(code, "cannot list the sessions");
    add_counted_sources(host, out);
    return memory_check();
}

void session_list_free(session_list *sessions) {
    array_free(&sessions->list);
    arena_free(&sessions->memory);
}

bool session_counts(const session_info *session, uint32_t source) {
    for (size_t i = 0; i < session->counted_count; i++)
        if (session->counted[i] == source)
            return true;
    return false;
}

static void append_source(buffer *out, const source_list *sources, uint32_t id) {
    const profile_source *source = source_with_id(sources, id);
    if (source)
        buffer_append_text(out, source->name);
    else
        buffer_printf(out, "source %" PRIu32, id);
}

void session_append_holdings(buffer *out, const session_info *session, const source_list *sources) {
    if (!session->counted_count && !session->samples_counters)
        return;
    buffer_printf(out, "%ssession '%s'", out->size ? "; " : "", session->name);
    for (size_t i = 0; i < session->counted_count; i++) {
        buffer_append_text(out, i ? ", " : " counts ");
        append_source(out, sources, session->counted[i]);
    }
    if (session->samples_counters)
        buffer_append_text(out, session->counted_count ? " and samples counters" : " samples counters");
}

void session_append_remedy(buffer *out, const session_info *session) {
    if (session->owner == OWNER_DEAD_RUN)
        buffer_append_text(out, "run `etwperf doctor --repair`");
    else if (session->owner == OWNER_LIVING_RUN || session->owner == OWNER_THIS_PROCESS)
        buffer_append_text(out, "wait for that etwperf to finish");
    else
        buffer_printf(out, "end the tool that started it, or if that is gone, run `logman stop \"%s\" -ets`",
                      session->name);
}

static void append_owner(buffer *out, const etw_counter_owner *owner, const source_list *sources) {
    if (owner->kind == ETW_OWNER_UNTAGGED) {
        buffer_append_text(out, "an unnamed driver");
        return;
    }
    buffer_append_text(out, "owner '");
    for (int shift = 0; shift < 32; shift += 8) {
        uint8_t letter = (uint8_t)(owner->tag >> shift);
        buffer_append_u8(out, letter >= ' ' && letter <= '~' ? letter : '?');
    }
    buffer_append_text(out, owner->kind == ETW_OWNER_WITH_SOURCE ? "' for " : "'");
    if (owner->kind == ETW_OWNER_WITH_SOURCE)
        append_source(out, sources, owner->source);
}

bool counter_owners_query(const os_host *host, const source_list *sources, uint32_t cpu, etw_counter_owners *out) {
    *out = (etw_counter_owners){.cpu = cpu};
    uint32_t room = MIN_OF(sources->limit, ETW_MAX_OWNERS);
    uint32_t size = (uint32_t)(offsetof(etw_counter_owners, owners) + room * sizeof(etw_counter_owner));
    uint32_t needed;
    bool is_told = !host->query_information(0, ETW_INFO_COUNTER_OWNERS, out, size, &needed);
    out->count = is_told ? MIN_OF(out->count, room) : 0;
    return is_told;
}

void counter_owners_append(buffer *out, const etw_counter_owners *owners, const source_list *sources) {
    unsigned held = 0;
    for (uint32_t i = 0; i < owners->count; i++)
        held += owners->owners[i].kind != ETW_OWNER_NONE;
    if (held)
        buffer_printf(out, "%u of %u counters held", held, (unsigned)owners->count);
    const char *separator = ", by ";
    for (uint32_t i = 0; i < owners->count; i++) {
        if (owners->owners[i].kind != ETW_OWNER_NONE) {
            buffer_append_text(out, separator);
            append_owner(out, &owners->owners[i], sources);
            separator = ", ";
        }
    }
}
