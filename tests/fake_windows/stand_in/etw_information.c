/* TraceSetInformation and TraceQueryInformation. The numbers are information classes and Win32 codes. */
#include "fake_windows/stand_in/world.h"

#include "base/text.h"
#include "events/write/metadata.h"

enum { EVENT_ID_SIZE = 24, BUILD_1703 = 15063, BUILD_1903 = 18362, BUILD_21H2 = 19044, BUILD_22H2 = 19045 };

#define FOR_EACH_SESSION(s) \
    for (session * (s) = world.kernel.sessions; (s) < world.kernel.sessions + MAX_SESSIONS; (s)++) \
        if ((s)->is_running)

/* An event of a class that it does not know is dropped without a word. */
static uint32_t read_hooks(const uint8_t *data, uint32_t size, size_t most, uint16_t *hooks, size_t *count) {
    static const struct {
        const char *class_id;
        uint16_t group;
    } classes[] = {{"3d6fa8d1-fe05-11d0-9dda-00c04fd7ba7c", 0x0500}, {"ce1dbfb4-137e-4da6-87b0-3f59aa102cbc", 0x0F00}};
    if (size % EVENT_ID_SIZE || size / EVENT_ID_SIZE > most)
        return 1462;
    if (!size != !data)
        return 87;
    *count = 0;
    for (size_t at = 0; at < size; at += EVENT_ID_SIZE) {
        for (size_t i = 0; i < COUNT_OF(classes); i++) {
            guid id;
            if (guid_parse(classes[i].class_id, &id) && guid_equal(data + at, &id))
                hooks[(*count)++] = classes[i].group | data[at + 16];
        }
    }
    return 0;
}

static uint32_t check_source_list(const uint8_t *data, uint32_t size) {
    if (!data || !size)
        return 87;
    if (size % 4 || (world.settings.build < BUILD_1703 && size > 16))
        return 1462;
    for (size_t at = 0; at < size; at += 4)
        if (source_index(load_le32(data + at)) < 0 || !load_le32(data + at))
            return 87;
    return size / 4 > world.model->selectable ? 87 : 0;
}

static bool takes_general_counter(uint32_t source) {
    return !text_ends_with_nocase(world.model->sources[source_index(source)].name, "Fixed");
}

static bool anybody(bool (*does)(const session *s)) {
    FOR_EACH_SESSION(s) {
        if (does(s))
            return true;
    }
    return false;
}

typedef struct {
    uint32_t source;
    bool is_sampled;
} counter_use;

static uint32_t counters_of_drivers(uint16_t cpu) {
    return world.settings.drivers_spare_p_cores && cpu < 2 ? 0 : world.settings.counters_of_drivers;
}

/* Fills `uses`, and returns how many there are. Timer sampling takes a counter too. A sampled source for which no
 * counter is left is skipped without a word. */
static size_t counters_in_use(uint16_t cpu, counter_use uses[64]) {
    size_t count = 0;
    FOR_EACH_SESSION(s) {
        for (size_t i = 0; i < s->counted_count; i++)
            uses[count++] = (counter_use){s->counted[i], false};
    }
    if (anybody(session_samples_timer))
        uses[count++] = (counter_use){0, true};
    size_t general = counters_of_drivers(cpu);
    for (size_t i = 0; i < count; i++)
        general += takes_general_counter(uses[i].source);
    for (size_t i = 0; anybody(session_samples_counters) && i < world.kernel.sampled_count; i++) {
        uint32_t source = world.kernel.sampled[i];
        if (!takes_general_counter(source) || general++ < world.model->general_counters)
            uses[count++] = (counter_use){source, true};
    }
    return count;
}

bool source_has_counter(uint32_t source, uint16_t cpu) {
    counter_use uses[64];
    size_t count = counters_in_use(cpu, uses);
    for (size_t i = 0; i < count; i++)
        if (uses[i].source == source && uses[i].is_sampled)
            return true;
    return false;
}

static uint32_t set_counted(session *s, const uint8_t *data, uint32_t size) {
    uint32_t code = s->counted_count ? 4206 : check_source_list(data, size);
    if (code)
        return code;
    counter_use in_use[64];
    size_t in_use_count = counters_in_use(STAND_IN_CPUS - 1, in_use);
    size_t general = world.settings.counters_of_drivers;
    for (size_t i = 0; i < in_use_count; i++)
        general += takes_general_counter(in_use[i].source);
    for (size_t at = 0; at < size; at += 4) {
        general += takes_general_counter(load_le32(data + at));
        for (size_t i = 0; i < in_use_count; i++)
            if (in_use[i].source == load_le32(data + at))
                return 170;
    }
    if (general > world.model->general_counters)
        return 170;
    memcpy(s->counted, data, size);
    s->counted_count = size / 4;
    return 0;
}

static uint32_t set_masks(session *s, const uint8_t *data, uint32_t size) {
    if (!(s->mode & 0x02000000) || size % 4 || size > sizeof s->mask || !data)
        return 87;
    session wanted = {0};
    memcpy(wanted.mask, data, size);
    if ((session_samples_timer(&wanted) || session_samples_counters(&wanted)) && !world.has_privilege)
        return 1314;
    memcpy(s->mask, wanted.mask, sizeof s->mask);
    return 0;
}

static uint32_t set_for_session(session *s, uint32_t info_class, const uint8_t *data, uint32_t size) {
    if (s->is_of_other_tool)
        buffer_printf(&world.faults, "another tool's session '%s' was changed\n", s->name);
    if (info_class == 3)
        return read_hooks(data, size, 256, s->stack_hooks, &s->stack_hook_count);
    if (info_class == 4)
        return set_masks(s, data, size);
    if (info_class == 9)
        return set_counted(s, data, size);
    uint32_t code =
        s->has_counting_events ? 4206 : read_hooks(data, size, 4, s->counting_hooks, &s->counting_hook_count);
    s->has_counting_events |= !code;
    return code;
}

/* Any value is taken. */
static uint32_t set_interval(const uint8_t *data, uint32_t size) {
    if (size != 8)
        return 24;
    int index = source_index(load_le32(data));
    if (index < 0)
        return 87;
    world_require_undo_list("an interval was set");
    uint32_t interval = load_le32(data + 4);
    interval -= interval % MAX_OF(world.settings.interval_rounded, 1);
    FOR_EACH_SESSION(s) {
        if (s->writer)
            write_interval(s->writer, &(interval_spec){.ticks = world_ticks() - s->start_ticks,
                                                       .hook = HOOK_INTERVAL_SET,
                                                       .source = load_le32(data),
                                                       .interval = interval,
                                                       .old_interval = world.kernel.intervals[index]});
    }
    world.kernel.intervals[index] = interval;
    return 0;
}

static uint32_t set_sampled(const uint8_t *data, uint32_t size) {
    uint32_t code = anybody(session_samples_counters) ? 4206 : check_source_list(data, size);
    if (!code) {
        world_require_undo_list("the sampled sources were set");
        memcpy(world.kernel.sampled, data, size);
        world.kernel.sampled_count = size / 4;
    }
    return code;
}

uint32_t fake_set_information(uint64_t handle, uint32_t info_class, void *data, uint32_t size) {
    if (world_call_fails() || info_class == world.settings.failing_class)
        return INJECTED_FAILURE;
    if (info_class == 5 || info_class == 6) {
        if (handle)
            return 87;
        if (!world.has_privilege)
            return 1314;
        return info_class == 5 ? set_interval(data, size) : set_sampled(data, size);
    }
    if (info_class != 3 && info_class != 4 && info_class != 8 && info_class != 9)
        return 50;
    session *s = session_with_handle(handle);
    return s ? set_for_session(s, info_class, data, size) : 4201;
}

static void link_entry(buffer *chain, size_t *previous_at) {
    etl_pad_to(chain, (chain->size + 7) & ~(size_t)7);
    if (chain->size)
        store_le32(chain->data + *previous_at, (uint32_t)(chain->size - *previous_at));
    *previous_at = chain->size;
    buffer_append_le32(chain, 0);
}

static void append_sources(buffer *out) {
    size_t entry_at = 0;
    for (const source_row *source = world.model->sources; source->name; source++) {
        link_entry(out, &entry_at);
        buffer_append_le32(out, source->id);
        buffer_append_le32(out, source->event == EVENT_TIME ? 1221 : 4096);
        buffer_append_le32(out, source->event == EVENT_TIME ? 1000000 : 2147483647);
        buffer_append_le64(out, 0);
        etl_append_wstr(out, source->name);
    }
}

static void append_owners(buffer *out, uint16_t cpu) {
    counter_use in_use[64];
    size_t in_use_count = counters_in_use(cpu, in_use);
    buffer_append_le32(out, cpu);
    buffer_append_le32(out, world.model->selectable);
    for (size_t i = 0; i < world.model->selectable; i++) {
        bool is_of_etw = i < in_use_count;
        bool is_of_driver = !is_of_etw && i < in_use_count + counters_of_drivers(cpu);
        bool has_source = is_of_etw && !(in_use[i].is_sampled && world.settings.owners_lack_sources);
        buffer_append_le32(out, has_source ? 3 : is_of_etw || is_of_driver ? 2 : 0);
        buffer_append_le32(out, has_source ? in_use[i].source : 0);
        buffer_append(out, is_of_driver ? "VTun" : !is_of_etw ? "\0\0\0" : in_use[i].is_sampled ? "KPrf" : "Etwp", 4);
    }
}

static void append_counting_sessions(buffer *out) {
    size_t entry_at = 0;
    FOR_EACH_SESSION(s) {
        if (!s->counted_count)
            continue;
        link_entry(out, &entry_at);
        buffer_append_le32(out, (uint16_t)s->handle);
        buffer_append_le32(out, (uint32_t)s->counted_count);
        buffer_append_le32(out, (uint32_t)s->counting_hook_count);
        buffer_append(out, s->counted, 4 * s->counted_count);
        buffer_append(out, s->counting_hooks, 2 * s->counting_hook_count);
    }
}

static uint32_t answer_query(uint64_t handle, uint32_t info_class, const uint8_t *data, uint32_t size, buffer *out) {
    uint32_t build = world.settings.build;
    bool exists = info_class == 4 || info_class == 5 || info_class == 7 || (info_class == 22 && build >= BUILD_1903) ||
                  (info_class == 25 && build >= BUILD_21H2) || (info_class == 27 && build >= BUILD_22H2);
    if (!exists)
        return 50;
    if (info_class == 4) {
        const session *s = session_with_handle(handle);
        if (s)
            buffer_append(out, s->mask, sizeof s->mask);
        return !s ? 4201 : s->mode & 0x02000000 ? 0 : 87;
    }
    if (handle && info_class != 22)
        return 87;
    if (info_class == 5) {
        if (size != 8 || source_index(load_le32(data)) < 0)
            return size != 8 ? 24 : 87;
        buffer_append_le32(out, load_le32(data));
        buffer_append_le32(out, world.kernel.intervals[source_index(load_le32(data))]);
    } else if (info_class == 7) {
        append_sources(out);
    } else if (info_class == 22) {
        buffer_append_le32(out, world.model->selectable);
    } else if (info_class == 25) {
        uint32_t cpu = size >= 4 ? load_le32(data) : 0;
        if (!world.has_privilege || cpu >= STAND_IN_CPUS)
            return world.has_privilege ? 87 : 1314;
        append_owners(out, (uint16_t)cpu);
    } else {
        append_counting_sessions(out);
    }
    return 0;
}

uint32_t fake_query_information(uint64_t handle, uint32_t info_class, void *data, uint32_t size, uint32_t *needed) {
    if (world_call_fails())
        return INJECTED_FAILURE;
    buffer answer = {0};
    uint32_t code = !data && size ? 87 : answer_query(handle, info_class, data, size, &answer);
    if (!code && needed)
        *needed = (uint32_t)answer.size;
    if (!code && answer.size > size)
        code = 24;
    if (!code && answer.size)
        memcpy(data, answer.data, answer.size);
    buffer_free(&answer);
    return code;
}
