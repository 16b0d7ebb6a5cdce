/* StartTraceW, ControlTraceW and QueryAllTracesW. The numbers returned are Win32 codes. */
#include "fake_windows/stand_in/world.h"

#include "base/cursor.h"
#include "base/text.h"
#include "base/utf.h"
#include "os/folder.h"

#include <stdio.h>

/* Offsets in EVENT_TRACE_PROPERTIES. */
enum {
    BLOCK_SIZE_AT = 0,
    HANDLE_AT = 8,
    GUID_AT = 24,
    CLOCK_AT = 40,
    WNODE_FLAGS_AT = 44,
    BUFFER_KB_AT = 48,
    MIN_BUFFERS_AT = 52,
    MAX_BUFFERS_AT = 56,
    MAX_FILE_MB_AT = 60,
    MODE_AT = 64,
    ENABLE_FLAGS_AT = 72,
    EVENTS_LOST_AT = 88,
    BUFFERS_WRITTEN_AT = 92,
    BUFFERS_LOST_AT = 96,
    FILE_NAME_OFFSET_AT = 112,
    NAME_OFFSET_AT = 116,
    PROPERTIES_SIZE = 120,
};

enum { SEQUENTIAL = 1, CIRCULAR = 2, PRIVATE_LOGGER = 0x800, PAGED_MEMORY = 0x01000000, SYSTEM_LOGGER = 0x02000000 };
enum { INDEPENDENT = 0x08000000, BUILD_8_1 = 9600, FREE_SYSTEM_LOGGERS = 6 };

session *session_with_handle(uint64_t handle) {
    for (session *s = world.kernel.sessions; s < world.kernel.sessions + MAX_SESSIONS; s++)
        if (s->is_running && s->handle == handle)
            return s;
    return NULL;
}

session *session_with_name(const char *name) {
    for (session *s = world.kernel.sessions; s < world.kernel.sessions + MAX_SESSIONS; s++)
        if (s->is_running && text_equal_nocase(s->name, name))
            return s;
    return NULL;
}

session *session_add(const char *name) {
    session *s = world.kernel.sessions;
    while (s->is_running)
        s++;
    /* The high half catches a handle that was cut to 32 bits. */
    *s = (session){.is_running = true, .handle = UINT64_C(0x7700000000) + ++world.next_handle};
    snprintf(s->name, sizeof s->name, "%s", name);
    return s;
}

static const char *text_of(const void *utf16, size_t room) {
    cursor c = cursor_over(utf16, room);
    buffer text = {0};
    utf8_append_utf16(&text, cursor_wstr(&c));
    const char *copy = arena_strdup(&world.memory, buffer_text(&text));
    buffer_free(&text);
    return copy;
}

static const char *name_text(const uint16_t *name) {
    size_t units = 0;
    while (name[units])
        units++;
    return text_of(name, 2 * units);
}

static uint32_t check_block(const uint8_t *block) {
    if (!block)
        return 87;
    uint32_t size = load_le32(block + BLOCK_SIZE_AT);
    if (size < PROPERTIES_SIZE)
        return 24;
    for (size_t at = FILE_NAME_OFFSET_AT; at <= NAME_OFFSET_AT; at += 4)
        if (load_le32(block + at) && (load_le32(block + at) < PROPERTIES_SIZE || load_le32(block + at) >= size))
            return 87;
    return 0;
}

static uint32_t check_properties(const uint8_t *block, const char *name) {
    static const guid kernel_logger = {0x9e814aad, 0x3204, 0x11d2, {0x9a, 0x82, 0x00, 0x60, 0x08, 0xa8, 0x69, 0x39}};
    uint32_t mode = load_le32(block + MODE_AT);
    uint32_t buffer_kb = load_le32(block + BUFFER_KB_AT);
    uint32_t min_buffers = load_le32(block + MIN_BUFFERS_AT);
    if (!(load_le32(block + WNODE_FLAGS_AT) & 0x20000) || load_le32(block + CLOCK_AT) > 3 ||
        (guid_equal(block + GUID_AT, &kernel_logger) && !text_equal_nocase(name, "NT Kernel Logger")) ||
        (mode & CIRCULAR && (mode & SEQUENTIAL || !load_le32(block + MAX_FILE_MB_AT))) ||
        (mode & SYSTEM_LOGGER && mode & (PAGED_MEMORY | PRIVATE_LOGGER)) ||
        (mode & INDEPENDENT && world.settings.build < BUILD_8_1) || load_le32(block + ENABLE_FLAGS_AT) & 0x80000000 ||
        !buffer_kb || buffer_kb > 1024 || min_buffers < 2 * STAND_IN_CPUS ||
        load_le32(block + MAX_BUFFERS_AT) < min_buffers)
        return 87;
    uint32_t name_at = load_le32(block + NAME_OFFSET_AT);
    return !name_at || name_at + 2 * (strlen(name) + 1) > load_le32(block + BLOCK_SIZE_AT) ? 24 : 0;
}

static uint32_t check_room(const char *name, const char *file, uint32_t max_file_mb) {
    unsigned system_loggers = 0;
    if (session_with_name(name))
        return 183;
    for (const session *s = world.kernel.sessions; s < world.kernel.sessions + MAX_SESSIONS; s++) {
        system_loggers += s->is_running && s->mode & SYSTEM_LOGGER;
        if (s->is_running && text_equal_nocase(s->file, file))
            return 161;
    }
    if (!*file)
        return 161;
    if (system_loggers >= FREE_SYSTEM_LOGGERS)
        return 1450;
    if (max_file_mb + 200 > world.settings.free_mb)
        return 112;
    const char *folder = arena_copy(&world.memory, file, (size_t)(text_file_name(file) - file));
    return !*folder || os_path_kind_of(folder) == OS_PATH_FOLDER ? 0 : 3;
}

uint32_t fake_start_trace(uint64_t *handle, const uint16_t *name, void *properties) {
    const uint8_t *block = properties;
    if (world_call_fails())
        return INJECTED_FAILURE;
    uint32_t code = handle ? check_block(block) : 87;
    if (code)
        return code;
    const char *text = name ? name_text(name) : "";
    if (!*text || strlen(text) > 1024)
        return 123;
    uint32_t file_at = load_le32(block + FILE_NAME_OFFSET_AT);
    const char *file = file_at ? text_of(block + file_at, load_le32(block + BLOCK_SIZE_AT) - file_at) : "";
    if ((code = check_properties(block, text)) != 0)
        return code;
    if (world.settings.is_not_elevated)
        return 5;
    if (load_le32(block + ENABLE_FLAGS_AT) & 0x01000000 && !world.has_privilege)
        return 1314;
    if ((code = check_room(text, file, load_le32(block + MAX_FILE_MB_AT))) != 0)
        return code;
    world_require_undo_list("a session was started");
    session *s = session_add(text);
    s->pid = world.pid;
    snprintf(s->file, sizeof s->file, "%s", file);
    s->mode = load_le32(block + MODE_AT);
    s->buffer_kb = load_le32(block + BUFFER_KB_AT);
    s->max_file_mb = load_le32(block + MAX_FILE_MB_AT);
    s->mask[0] = s->mode & SYSTEM_LOGGER ? load_le32(block + ENABLE_FLAGS_AT) : 0;
    session_open_file(s);
    *handle = s->handle;
    return 0;
}

/* False if it does not fit. */
static bool put_name(uint8_t *block, size_t offset_at, const char *text) {
    buffer wide = {0};
    etl_append_wstr(&wide, text);
    uint32_t at = load_le32(block + offset_at);
    bool fits = !at || at + wide.size <= load_le32(block + BLOCK_SIZE_AT);
    if (at && fits)
        memcpy(block + at, wide.data, wide.size);
    buffer_free(&wide);
    return fits;
}

/* Whatever the caller had there is lost. */
static bool describe(const session *s, uint8_t *block) {
    uint64_t size = 0;
    if (s->out && os_file_size(s->out, &size))
        abort();
    memset(block + HANDLE_AT, 0xCC, FILE_NAME_OFFSET_AT - HANDLE_AT);
    store_le64(block + HANDLE_AT, s->handle);
    store_le32(block + MODE_AT, s->mode);
    store_le32(block + ENABLE_FLAGS_AT, s->mask[0]);
    store_le32(block + EVENTS_LOST_AT, s->is_of_other_tool ? 0 : world.settings.events_lost);
    store_le32(block + BUFFERS_WRITTEN_AT, s->buffer_kb ? (uint32_t)(size / 1024 / s->buffer_kb) : 0);
    store_le32(block + BUFFERS_LOST_AT, 0);
    return put_name(block, NAME_OFFSET_AT, s->name) && put_name(block, FILE_NAME_OFFSET_AT, s->file);
}

uint32_t fake_control_trace(uint64_t handle, const uint16_t *name, void *properties, uint32_t control) {
    if (world_call_fails())
        return INJECTED_FAILURE;
    uint32_t code = (name || handle) && control <= 1 ? check_block(properties) : 87;
    if (code)
        return code;
    session *s = name ? session_with_name(name_text(name)) : session_with_handle(handle);
    if (!s)
        return 4201;
    if (world.settings.is_not_elevated)
        return 5;
    bool fits = describe(s, properties);
    if (control == 1 && s->is_of_other_tool)
        buffer_printf(&world.faults, "another tool's session '%s' was stopped\n", s->name);
    if (control == 1)
        session_end(s);
    return fits ? 0 : 234;
}

uint32_t fake_query_all_traces(void *blocks, uint32_t capacity, uint32_t *count) {
    if (world_call_fails())
        return INJECTED_FAILURE;
    if (!blocks || !count || !capacity || capacity > 64)
        return 87;
    *count = 0;
    for (const session *s = world.kernel.sessions; s < world.kernel.sessions + MAX_SESSIONS; s++) {
        if (!s->is_running || world.settings.is_not_elevated)
            continue;
        uint8_t *block = NULL;
        if (*count < capacity)
            memcpy((void *)&block, (uint8_t *)blocks + *count * sizeof block, sizeof block);
        if (block && (check_block(block) || !describe(s, block)))
            return 87;
        ++*count;
    }
    return *count > capacity ? 234 : 0;
}
