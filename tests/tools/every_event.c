/* Writes the traces that tests/outside/traceevent judges, each in a new folder under TMPDIR, and prints their paths.
 * For each pointer size, one has every record that we can write, and one every event that we know without a schema. */
#include "events/describe/builtin_events.h"
#include "events/providers.h"
#include "simulate/events/activity.h"
#include "support/fixture.h"

#include <stdio.h>

// clang-format off
#define ACME {0x01020304, 0x0506, 0x0708, {9, 10, 11, 12, 13, 14, 15, 16}}
// clang-format on

enum { LAST_VERSION = 5, PATTERN_SIZE = 1024, PATTERN_COUNT = 6, BULK_TYPE_ID = 15 };

/* These payloads owe nothing to our layouts. In the first, neighbouring bytes all differ, so a field at a wrong offset
 * has a wrong value; a few zeros end its strings. The others begin with small numbers, for counts and named values. */
static byte_span pattern(uint8_t bytes[PATTERN_SIZE], unsigned which) {
    enum { PERIOD = 127, ZEROS = 5, SMALL_NUMBERS = 4 };
    for (unsigned i = 0; i < PATTERN_SIZE; i++)
        bytes[i] = i % PERIOD < PERIOD - ZEROS ? (uint8_t)(1 + (i + i / PERIOD * 7) % PERIOD) : 0;
    for (size_t i = 0; which && i < SMALL_NUMBERS; i++)
        store_le32(bytes + 4 * i, which - 1);
    return (byte_span){bytes, PATTERN_SIZE};
}

static void add_patterns(fixture *f, const builtin_event *event, etl_record_spec record) {
    uint8_t bytes[PATTERN_SIZE];
    for (; event->name; event++) {
        record.hook = record.id = event->id;
        if (record.kind == ETL_HEADER_EVENT && event->id == BULK_TYPE_ID)
            continue; /* TraceEvent stops at one whose counts are too large. */
        for (record.version = 0; record.version <= LAST_VERSION; record.version++) {
            for (unsigned i = 0; i < PATTERN_COUNT; i++) {
                record.payload = pattern(bytes, i);
                etl_writer_add(f->writer, &record);
            }
        }
    }
}

static void add_known_events(fixture *f) {
    static const builtin_event system_calls[] = {{HOOK_SYSCALL_ENTRY, "", NULL}, {HOOK_SYSCALL_EXIT, "", NULL}, {0}};
    const builtin_event *const families[] = {builtin_disk_events,    builtin_file_events,     builtin_memory_events,
                                             builtin_network_events, builtin_registry_events, system_calls};
    for (size_t i = 0; i < COUNT_OF(families); i++)
        add_patterns(f, families[i], (etl_record_spec){.ticks = MS(1), .kind = ETL_HEADER_PERFINFO});
    add_patterns(f, builtin_dotnet_runtime_events,
                 (etl_record_spec){.ticks = MS(1), .kind = ETL_HEADER_EVENT, .provider = PROVIDER_DOTNET_RUNTIME});
    ADD_RECORD(f, .ticks = MS(1), .kind = ETL_HEADER_EVENT, .provider = PROVIDER_DOTNET_RUNTIME, .id = BULK_TYPE_ID,
               .payload = BYTES("\1\0\0\0\6\0type id.module..name\10\0\0\0\22L\0\0\0\1\0\0\0argument"));
    ADD_RECORD(f, .ticks = MS(1), .hook = 0x0F22, .payload = BYTES("a mark\0"));
}

static void add_lives(fixture *f) {
    for (life_phase phase = PHASE_START; phase <= PHASE_DC_END; phase++) {
        for (uint8_t version = 1; version <= 4; version++) {
            ADD(f, process, .phase = phase, .version = version, .pid = 7, .parent_pid = 9, .exit_status = -3,
                .flags = 2, .no_sid = phase == PHASE_END, .name = "a.exe", .command_line = "a größe");
            ADD(f, thread, .phase = phase, .version = version, .pid = 7, .tid = 8, .start_address = 0x1234,
                .name = "main");
            ADD(f, image, .phase = phase, .layout = version - 1, .pid = 7, .base = 0x10000, .size = 0x2000,
                .checksum = 5, .timestamp = 6, .path = "C:\\a.dll", .pdb_name = "a.pdb", .pdb_guid = ACME,
                .pdb_age = 3);
        }
        ADD(f, dotnet_method, .phase = phase, .module_id = 4, .address = 0x5000, .size = 16, .class_name = "C",
            .name = "M");
        ADD(f, dotnet_module, .phase = phase, .module_id = 4, .assembly_id = 5, .il_path = "m.dll",
            .native_path = "m.ni.dll", .pdb_path = "m.pdb", .pdb_guid = ACME, .pdb_age = 2);
        ADD(f, dotnet_assembly, .phase = phase, .assembly_id = 5, .full_name = "m, Version=1.0.0.0");
        ADD(f, js_method, .phase = phase, .context = 1, .script = 2, .address = 0x6000, .size = 32, .line = 3,
            .name = "f");
        ADD(f, js_script, .phase = phase, .context = 1, .script = 2, .name = "a.js");
    }
    ADD(f, process, .phase = PHASE_DEFUNCT, .pid = 11, .name = "b.exe");
    ADD(f, thread_name, .pid = 7, .tid = 8, .name = "größe");
    ADD(f, volume, .nt_prefix = "\\Device\\HarddiskVolume9\\", .dos_prefix = "Q:\\");
    ADD(f, system_paths, .system_folder = "C:\\Windows\\system32", .windows_folder = "C:\\Windows");
    ADD(f, cpu_config, .computer_name = "PC");
}

static void add_activity(fixture *f) {
    for (uint8_t version = 2; version <= 5; version++)
        ADD(f, switch, .version = version, .from = 8, .to = 12, .cstate = 2, .wait_reason = 15, .old_priority = 9,
            .new_priority = 13, .counters = VALUES(5, 6), .pebs_index = version % 2);
    ADD(f, ready, .tid = 8, .from_dpc = true, .by_pid = 4, .by_tid = 12, .stack = VALUES(0x10, 0x20));
    ADD(f, sample, .tid = 8, .ip = 0x1234, .in_dpc = true);
    ADD(f, sample, .tid = 8, .ip = 0x1234, .in_interrupt = true);
    ADD(f, sample, .source = 19, .tid = 8, .ip = 0x1234);
    for (uint16_t hook = HOOK_INTERVAL_SET; hook <= HOOK_SAMPLING_END; hook++)
        ADD(f, interval, .hook = hook, .source = 19, .interval = 4096, .old_interval = 65536, .name = "A");
    const uint16_t interrupts[] = {HOOK_MESSAGE_INTERRUPT, HOOK_THREADED_DPC, HOOK_INTERRUPT, HOOK_DPC, HOOK_TIMER_DPC};
    for (size_t i = 0; i < COUNT_OF(interrupts); i++)
        ADD(f, dpc, .ticks = MS(3), .hook = interrupts[i], .entry_ticks = MS(1), .routine = 0x99, .vector = 100);
    ADD(f, stack, .ticks = MS(4), .event_ticks = MS(2), .pid = 7, .tid = 8, .kernel_key = 0x77);
    ADD(f, stack, .ticks = MS(4), .event_ticks = MS(2), .pid = 7, .tid = 8, .user_key = 0x78);
    ADD(f, stack_key, .ticks = MS(4), .key = 0x77, .frames = VALUES(1, 2));
    ADD(f, stack_key, .ticks = MS(4), .hook = HOOK_STACK_KEY_RUNDOWN, .key = 0x78, .frames = VALUES(3));
}

static void add_io(fixture *f) {
    ADD(f, file_name, .ticks = MS(5), .file_object = 0xF0, .path = "\\Device\\HarddiskVolume9\\größe.txt");
    ADD(f, disk_request, .ticks = MS(5), .irp = 0xA0, .pid = 7, .tid = 8);
    for (uint8_t version = 2; version <= 3; version++)
        ADD(f, disk_io, .ticks = MS(5), .version = version, .is_write = version == 2, .disk = 1, .bytes = 4096,
            .file_object = 0xF0, .irp = 0xA0, .response_ticks = MS(2), .pid = 7, .tid = 8);
    ADD(f, hard_fault, .ticks = MS(5), .start_ticks = MS(1), .file_object = 0xF0, .bytes = 512, .pid = 7, .tid = 8);
}

#define ADD_FIELDS(f, event, ...) \
    ADD(f, tracelogging, .ticks = MS(5), .provider = ACME, .provider_name = "Acme", .name = event, \
        .fields = LIST_OF(tracelogging_field, __VA_ARGS__))

static void add_tracelogging(fixture *f) {
    ADD_FIELDS(f, "Numbers", {"a", IN_I8, .number = 0xFE}, {"b", IN_U8, .number = 200}, {"c", IN_I16, .number = 0xFFF0},
               {"d", IN_U16, .number = 60000}, {"e", IN_I32, .number = 0xFFFFFF00}, {"f", IN_U32, .number = 7},
               {"g", IN_I64, .number = UINT64_C(1) << 63}, {"h", IN_U64, .number = 9}, {"i", IN_HEX32, .number = 255},
               {"j", IN_HEX64, .number = 256}, {"k", IN_FLOAT, .real = 1.5}, {"l", IN_DOUBLE, .real = -0.25},
               {"m", IN_BOOL32, .number = 1});
    ADD_FIELDS(f, "Texts", {"a", IN_WSTR, .text = "größe"}, {"b", IN_STR, OUT_UTF8, .text = "plain"},
               {"c", IN_COUNTED_WSTR, .text = "wide"}, {"d", IN_COUNTED_STR, .text = "xy"},
               {"e", IN_GUID, .bytes = BYTES("0123456789abcdef")}, {"f", IN_FILETIME, .number = 133604118001234567});
    /* TraceEvent misreads an array of fixed length. */
    ADD_FIELDS(f, "Shapes", {"a", IN_U16, .shape = SHAPE_ARRAY, .count = 2, .bytes = BYTES("\1\0\2\0")},

               {"c", IN_STRUCT, .out = 2}, {"x", IN_U32, .number = 5}, {"y", IN_WSTR, .text = "z"},
               {"d", IN_U8, .number = 6});
}

static void add_written_events(fixture *f) {
    add_lives(f);
    add_activity(f);
    add_io(f);
    add_tracelogging(f);
}

int main(void) {
    static fixture *kept[4]; /* They are not destroyed, so that the files stay. */
    for (size_t i = 0; i < COUNT_OF(kept); i++) {
        kept[i] = FIXTURE(.pointer_size = i % 2 ? 4 : 8, .qpc_frequency = 2500000);
        (i < 2 ? add_written_events : add_known_events)(kept[i]);
        puts(fixture_finish(kept[i], MS(10)));
    }
    return 0;
}
