#include "record/merge/trim.h"

#include "events/code_metadata.h"
#include "events/kernel.h"
#include "events/providers.h"

/* The high byte of a hook id. */
enum { GROUP_HEADER = 0x00, GROUP_DISK = 0x01, GROUP_PROCESS = 0x03, GROUP_FILE = 0x04, GROUP_TCP = 0x06 };
enum { GROUP_UDP = 0x08, GROUP_PERFINFO = 0x0F, GROUP_IMAGE = 0x14 };

enum { FIRST_FILE_OPERATION_HOOK = 0x0440 };

/* .NET's events about methods, modules, assemblies and domains lie in one range of ids. */
enum { DOTNET_FIRST_CODE_ID = 135, DOTNET_LAST_CODE_ID = 158, DOTNET_IL_MAP_ID = 190 };

static bool names_runtime_code(const etl_record *record) {
    if (record->kind != ETL_HEADER_EVENT)
        return false;
    uint16_t id = etl_record_event_id(record);
    if (etl_record_is_from(record, &(guid)PROVIDER_DOTNET_RUNTIME))
        return (id >= DOTNET_FIRST_CODE_ID && id <= DOTNET_LAST_CODE_ID) || id == DOTNET_IL_MAP_ID;
    if (etl_record_is_from(record, &(guid)PROVIDER_JSCRIPT))
        return (id >= JS_METHOD_DC_START && id <= JS_METHOD_UNLOAD) ||
               (id >= JS_SCRIPT_DC_START && id <= JS_SCRIPT_UNLOAD);
    return etl_record_is_from(record, &(guid)PROVIDER_DOTNET_RUNDOWN);
}

static bool names_something(const etl_record *record) {
    uint16_t hook = record->hook;
    switch (hook >> 8) {
    case GROUP_HEADER:
    case GROUP_PROCESS:
    case GROUP_CONFIG:
    case GROUP_IMAGE:
        return true;
    case GROUP_FILE:
        return hook <= HOOK_FILE_RUNDOWN;
    default:
        return hook == HOOK_NONE ? names_runtime_code(record)
                                 : (hook >= HOOK_THREAD_START && hook <= HOOK_THREAD_DC_END) ||
                                       hook == HOOK_THREAD_NAME || hook == HOOK_INTERVAL_SET;
    }
}

/* The kernel's closing lists are of too many kinds to name, so this goes by what is known to be a measurement. */
static bool belongs_after_end(const trimmer *t, const etl_record *record) {
    uint16_t hook = record->hook;
    stack_payload stack;
    if (hook == HOOK_STACK)
        return decode_stack(record, &stack) && stack.event_ticks <= t->end_ticks;
    switch (hook >> 8) {
    case GROUP_DISK:
    case GROUP_TCP:
    case GROUP_UDP:
        return false;
    case GROUP_FILE:
        return hook < FIRST_FILE_OPERATION_HOOK;
    case GROUP_PERFINFO:
        return hook == HOOK_COUNTER_CONFIG || hook == HOOK_COUNTER_CORRUPTION || hook == HOOK_SAMPLING_END;
    default:
        return hook == HOOK_NONE ? names_runtime_code(record)
                                 : hook != HOOK_SWITCH && hook != HOOK_READY_THREAD && hook != HOOK_HARD_FAULT;
    }
}

/* A process or thread that began before the trace was simply there at its start. That cannot be said of a later holder
 * of the same id, whose start record is what tells the two apart. */
static uint16_t hook_at_start(trimmer *t, const etl_record *record) {
    process_payload of_process;
    thread_payload of_thread;
    uint16_t hook = record->hook;
    uint32_t key[2] = {hook >> 8};
    if (hook >= HOOK_PROCESS_START && hook <= HOOK_PROCESS_DC_END && decode_process(record, &of_process))
        key[1] = of_process.pid;
    else if (hook >= HOOK_THREAD_START && hook <= HOOK_THREAD_DC_END && decode_thread(record, &of_thread))
        key[1] = of_thread.tid;
    else
        return hook;
    size_t known = dict_count(&t->seen_ids);
    dict_put(&t->seen_ids, key, sizeof key);
    if (dict_count(&t->seen_ids) == known)
        return hook;
    return hook == HOOK_PROCESS_START ? HOOK_PROCESS_DC_START : hook == HOOK_THREAD_START ? HOOK_THREAD_DC_START : hook;
}

/* All that are moved go to one CPU, where records of one tick keep their order. */
static const etl_record *move_into_trace(trimmer *t, const etl_record *record) {
    enum { HOOK_AT = 6, TIME_AT = 16, PERFINFO_TIME_AT = 8 };
    buffer_truncate(&t->moved_bytes, 0);
    buffer_append(&t->moved_bytes, record->bytes, record->size);
    if (t->moved_bytes.failed)
        return NULL;
    uint8_t *bytes = t->moved_bytes.data;
    t->moved = *record;
    t->moved.bytes = bytes;
    t->moved.cpu = 0;
    t->moved.ticks = MAX_OF(t->start_ticks, t->latest_ticks);
    store_le64(bytes + (record->kind == ETL_HEADER_PERFINFO ? PERFINFO_TIME_AT : TIME_AT), t->moved.ticks);
    if (record->kind <= ETL_HEADER_PERFINFO) {
        t->moved.hook = hook_at_start(t, record);
        store_le16(bytes + HOOK_AT, t->moved.hook);
    }
    return &t->moved;
}

const etl_record *trimmer_take(trimmer *t, const etl_record *record) {
    if (record->hook == HOOK_LOGFILE_HEADER)
        return NULL;
    if (record->ticks < t->start_ticks)
        return names_something(record) ? move_into_trace(t, record) : NULL;
    t->latest_ticks = MAX_OF(t->latest_ticks, record->ticks);
    /* The intervals are put back right at the end. */
    if (record->hook == HOOK_INTERVAL_SET && record->ticks >= t->end_ticks)
        return NULL;
    return record->ticks <= t->end_ticks || belongs_after_end(t, record) ? record : NULL;
}

void trimmer_free(trimmer *t) {
    dict_free(&t->seen_ids);
    buffer_free(&t->moved_bytes);
}
