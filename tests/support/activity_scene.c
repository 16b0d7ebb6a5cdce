#include "support/activity_scene.h"

#include "events/providers.h"

#define AT(offset) .ticks = ticks + (offset), .cpu = 5

void activity_scene_add(fixture *f, int64_t ticks) {
    const value_list stack = VALUES(KERNEL + 8, 0x5010);
    ADD(f, switch, AT(0), .to = 900);
    ADD(f, file_name, AT(1), .hook = HOOK_FILE_CREATE, .file_object = 1, .path = "\\Device\\X\\a.txt");
    ADD(f, disk_request, AT(2), .irp = 7, .pid = 90, .tid = 900, .stack = stack);
    ADD(f, switch, AT(10), .from = 900, .to = 904, .pid = 90, .stack = stack);
    ADD(f, disk_io, AT(20), .irp = 7, .file_object = 1, .bytes = 512, .response_ticks = 18, .tid = 900);
    ADD(f, hard_fault, AT(25), .start_ticks = ticks, .file_object = 2, .pid = 90, .tid = 904, .stack = stack);
    ADD(f, sample, AT(30), .pid = 90, .tid = 904, .stack = stack);
    ADD(f, dpc, AT(40), .entry_ticks = ticks + 35, .routine = KERNEL);
    ADD(f, ready, AT(50), .tid = 900);
    ADD(f, switch, AT(60), .from = 904, .to = 900, .pid = 90, .stack = stack);
    ADD(f, ui_delay, AT(61), .pid = 90, .tid = 900, .milliseconds = 1);
    ADD_RECORD(f, AT(62), .kind = ETL_HEADER_PERFINFO, .hook = HOOK_MARK, .payload = {(const uint8_t *)"mark", 5});
    for (uint16_t id = 10; id <= DOTNET_STACK_ID; id += DOTNET_STACK_ID - 10)
        ADD_RECORD(f, AT(63), .kind = ETL_HEADER_EVENT, .pid = 90, .tid = 900, .provider = PROVIDER_DOTNET_RUNTIME,
                   .id = id, .payload = {(const uint8_t[16]){[4] = 1, [8] = 0x10, 0x50}, 16});
    for (uint8_t opcode = 1; opcode <= 2; opcode++)
        ADD(f, tracelogging, AT(50 + 20 * opcode), .pid = 90, .tid = 900, .provider_name = "App", .name = "Work",
            .opcode = opcode,
            .fields =
                LIST_OF(tracelogging_field, {"label", IN_STR, .text = "a"}, {"totalOperations", IN_I32, .number = 3}));
    ADD(f, file_name, AT(95), .file_object = 2, .path = "b.dll");
    ADD(f, switch, AT(99), .from = 900);
}
