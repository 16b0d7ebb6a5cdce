#include "record/plan/cpus.h"

#include "base/number.h"
#include "base/text.h"

static const char *const class_names[] = {"P-core", "E-core", "LP-E-core", "core"};

const char *cpu_class_name(const os_machine *machine, uint32_t cpu) {
    enum { LOWEST = 2, ALL_ALIKE = 3 };
    bool is_present[UINT8_MAX + 1] = {0};
    for (uint32_t i = 0; i < machine->cpu_count; i++)
        is_present[machine->efficiency_class[i]] = true;
    unsigned kinds = 0;
    unsigned faster_kinds = 0;
    for (unsigned kind = 0; kind < COUNT_OF(is_present); kind++) {
        kinds += is_present[kind];
        faster_kinds += is_present[kind] && kind > machine->efficiency_class[cpu];
    }
    return class_names[kinds == 1 ? ALL_ALIKE : MIN_OF(faster_kinds, LOWEST)];
}

bool cpu_is_first_of_class(const os_machine *machine, uint32_t cpu) {
    return !memchr(machine->efficiency_class, machine->efficiency_class[cpu], cpu);
}

static bool add_class(const os_machine *machine, const char *name, os_cpu_set *out) {
    bool found = false;
    for (uint32_t cpu = 0; cpu < machine->cpu_count; cpu++) {
        const char *kind = cpu_class_name(machine, cpu);
        if (text_starts_with_nocase(kind, name) && (!kind[strlen(name)] || kind[strlen(name)] == '-')) {
            os_cpu_set_add(out, cpu);
            found = true;
        }
    }
    return found;
}

static bool add_range(const os_machine *machine, arena *memory, const char *text, os_cpu_set *out) {
    const char *dash = strchr(text, '-');
    const char *first_text = dash ? arena_copy(memory, text, (size_t)(dash - text)) : text;
    uint64_t first;
    uint64_t last;
    if (!first_text || !number_parse_u64(first_text, &first) || !number_parse_u64(dash ? dash + 1 : text, &last) ||
        first > last || last >= machine->cpu_count)
        return false;
    for (uint64_t cpu = first; cpu <= last; cpu++)
        os_cpu_set_add(out, (uint32_t)cpu);
    return true;
}

void cpu_set_parse(const os_machine *machine, const char *text, os_cpu_set *out, warnings *problems) {
    arena memory = {0};
    text_list items = text_split(&memory, text, ',');
    const char *wrong = items.count ? NULL : text;
    for (size_t i = 0; !wrong && i < items.count; i++)
        if (!add_range(machine, &memory, items.items[i], out) && !add_class(machine, items.items[i], out))
            wrong = items.items[i];
    if (wrong) {
        buffer classes = {0};
        cpu_classes_append(&classes, machine);
        warnings_add(problems, "bad_value", "--cpus: '%s' names no CPUs of this machine, which has %s", wrong,
                     buffer_text(&classes));
        buffer_free(&classes);
    }
    arena_free(&memory);
}

void cpu_classes_append(buffer *out, const os_machine *machine) {
    size_t start = out->size;
    for (size_t i = 0; i < COUNT_OF(class_names); i++) {
        bool is_named = false;
        for (uint32_t cpu = 0; cpu < machine->cpu_count; cpu++) {
            if (cpu_class_name(machine, cpu) != class_names[i])
                continue;
            if (!is_named)
                buffer_printf(out, "%s%s", out->size > start ? ", " : "", class_names[i]);
            buffer_printf(out, "%s%u", is_named ? "," : " ", (unsigned)cpu);
            is_named = true;
            uint32_t first = cpu;
            while (cpu + 1 < machine->cpu_count && machine->efficiency_class[cpu + 1] == machine->efficiency_class[cpu])
                cpu++;
            if (cpu > first)
                buffer_printf(out, "-%u", (unsigned)cpu);
        }
    }
}
