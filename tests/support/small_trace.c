#include "support/small_trace.h"

enum { BASE = 0x10000, MAIN = BASE + 0x110, PARSE = BASE + 0x210, PEEK = BASE + 0x220 };

static const char symbols[] = "MODULE windows x86_64 000000070000000000000000000000001 app.pdb\n"
                              "FILE 0 c:\\src\\app.c\n"
                              "INLINE_ORIGIN 0 peek\n"
                              "FUNC 100 100 0 main\n100 100 10 0\n"
                              "FUNC 200 100 0 parse\nINLINE 0 21 0 0 220 10\n200 20 20 0\n220 10 99 0\n";

fixture *small_trace_create(void) {
    fixture *f = FIXTURE(.events_lost = 3);
    fixture_write_file(f, "app.sym", symbols, strlen(symbols));
    fixture_process(f, 100, "app.exe");
    fixture_thread(f, 100, 8, "worker");
    ADD(f, image, .phase = PHASE_DC_START, .pid = 100, .base = BASE, .size = 0x1000, .path = "C:\\app.exe",
        .pdb_name = "app.pdb", .pdb_guid = {7}, .pdb_age = 1);
    ADD(f, interval, .interval = 10000, .name = "Timer");
    ADD(f, counter_config, .names = {"TotalCycles", "InstructionRetired"});
    ADD(f, switch, .ticks = MS(1), .to = 8, .counters = VALUES(0, 0));
    ADD(f, sample, .ticks = US(1500), .pid = 100, .tid = 8, .stack = VALUES(MAIN));
    ADD(f, sample, .ticks = US(2500), .pid = 100, .tid = 8, .stack = VALUES(PARSE, MAIN));
    ADD(f, switch, .ticks = MS(3), .from = 8, .counters = VALUES(1000, 2000));
    ADD(f, ready, .ticks = US(5900), .tid = 8, .from_dpc = true);
    ADD(f, switch, .ticks = MS(6), .to = 8, .counters = VALUES(1100, 2100), .pid = 100, .stack = VALUES(MAIN));
    ADD(f, sample, .ticks = MS(7), .pid = 100, .tid = 8, .stack = VALUES(PEEK, MAIN));
    ADD(f, switch, .ticks = MS(8), .from = 8, .counters = VALUES(4100, 5100));
    fixture_finish(f, MS(10));
    return f;
}
