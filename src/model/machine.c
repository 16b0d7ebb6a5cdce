/* What a trace says of the machine that it was recorded on. */
#include "base/text.h"
#include "base/utf.h"
#include "events/own_events.h"
#include "events/own_reading.h"
#include "events/providers.h"
#include "model/tracker.h"

enum { COMPUTER_AT = 20, COMPUTER_SIZE = 512, BRAND_AT = 12, BRAND_SIZE = 128, INSTALL_TIME_SIZE = 8 };

static const guid system_info = PROVIDER_SYSTEM_INFO;
static const guid own_provider = OWN_PROVIDER;

typedef struct {
    machine_facts facts;
    const char **cpu_classes;
} machine_state;

/* Drops the spaces that pad a processor's name. NULL if nothing is left. */
static const char *trimmed(model *m, const char *text) {
    text += strspn(text, " ");
    size_t size = strlen(text);
    while (size && text[size - 1] == ' ')
        size--;
    return size ? arena_copy(&m->memory, text, size) : NULL;
}

static const char *fixed_field(model *m, cursor *c, size_t at, size_t size) {
    cursor_seek(c, at);
    byte_span field = cursor_bytes(c, size);
    cursor within = cursor_over(field.data, field.size);
    return trimmed(m, keep_text(&m->ids, utf8_append_utf16, cursor_wstr(&within)));
}

static bool take_fact(model *m, const etl_record *record) {
    machine_facts *facts = &((machine_state *)TRACKER_STATE(m, machine))->facts;
    cursor c = etl_record_payload(record);
    if (record->hook == HOOK_CONFIG_CPU && !facts->computer) {
        facts->computer = fixed_field(m, &c, COMPUTER_AT, COMPUTER_SIZE);
    } else if (record->hook == HOOK_CONFIG_PROCESSOR && !facts->processor) {
        facts->processor = fixed_field(m, &c, BRAND_AT, BRAND_SIZE);
    } else if (record->hook == HOOK_NONE && metadata_kind_of(record) == METADATA_OS_BUILD && !facts->os_name) {
        cursor_skip(&c, INSTALL_TIME_SIZE);
        cursor_wstr(&c);
        facts->os_name = trimmed(m, keep_text(&m->ids, utf8_append_utf16, cursor_wstr(&c)));
    }
    return true;
}

static bool is_core_kind(const model *m, const etl_record *record) {
    (void)m;
    return is_own_event(record, OWN_EVENT_CORE_KIND);
}

static bool take_core_kind(model *m, const etl_record *record) {
    machine_state *s = TRACKER_STATE(m, machine);
    cursor c = etl_record_payload(record);
    uint32_t cpu = cursor_u32(&c);
    cursor_skip(&c, 4);
    byte_span name = cursor_str(&c);
    if (!is_core_kind(m, record) || c.failed || cpu >= m->cpu_count || s->cpu_classes[cpu])
        return true;
    /* In older traces the event ends before these two. */
    byte_span processor = cursor_str(&c);
    byte_span computer = cursor_str(&c);
    if (!c.failed && !s->facts.processor)
        s->facts.processor = trimmed(m, keep_text(&m->ids, utf8_append_bytes, processor));
    if (!c.failed && !s->facts.computer)
        s->facts.computer = trimmed(m, keep_text(&m->ids, utf8_append_bytes, computer));
    const char *class_name = s->cpu_classes[cpu] = trimmed(m, keep_text(&m->ids, utf8_append_bytes, name));
    for (size_t other = 0; class_name && other < m->cpu_count; other++)
        s->facts.is_hybrid |= s->cpu_classes[other] && !text_equal(s->cpu_classes[other], class_name);
    return true;
}

static void start(model *m) {
    machine_state *s = TRACKER_STATE(m, machine);
    s->cpu_classes = (const char **)arena_alloc_array(&m->memory, m->cpu_count + 1, sizeof *s->cpu_classes);
}

const machine_facts *model_machine(const model *m) {
    return &((const machine_state *)TRACKER_STATE(m, machine))->facts;
}

const char *model_cpu_class(const model *m, uint32_t cpu) {
    return cpu < m->cpu_count ? ((const machine_state *)TRACKER_STATE(m, machine))->cpu_classes[cpu] : NULL;
}

const tracker machine_tracker = {
    .inputs = {{{HOOK_CONFIG_CPU, HOOK_CONFIG_PROCESSOR}, .provider = &system_info, .take = take_fact},
               {.provider = &own_provider, .wants = is_core_kind, .take = take_core_kind}},
    .state_size = sizeof(machine_state),
    .start = start,
};
