/* The text of --metric. */
#include "result/metric.h"
#include "support/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    arena memory = {0};
    table t = {.name = "t"};
    TABLE_COLUMN(&t, "process", KEY_FILE_NAME);
    TABLE_COLUMN(&t, "TotalCycles", COST_COUNT);
    TABLE_COLUMN(&t, "LLCMisses.events", COST_COUNT);
    TABLE_COLUMN(&t, "cpu time", COST_COUNT);
    TABLE_APPEND(&t, cell_text("a"), cell_count(UINT64_MAX), cell_count(0), cell_real(0.5));
    TABLE_APPEND(&t, cell_text("b"), cell_null(), cell_count(7), cell_real(1e308));
    error_free(metric_add_column(&t, arena_copy(&memory, data, size)));
    for (size_t row = 0; row < t.row_count; row++) {
        cell last = table_get(&t, row, t.columns.count - 1);
        fuzz_require(last.kind != CELL_REAL || isfinite(last.real), "a metric is finite or null");
    }
    table_free(&t);
    arena_free(&memory);
    return 0;
}

void fuzz_write_seeds(void) {
    static const char *const seeds[] = {"a=1", "b=-(cycles + 2.5e3) / LLCMisses",
                                        "c=\"cpu time\" * ((1 - TotalCycles))"};
    for (size_t i = 0; i < COUNT_OF(seeds); i++)
        fuzz_seed(seeds[i], strlen(seeds[i]));
}
