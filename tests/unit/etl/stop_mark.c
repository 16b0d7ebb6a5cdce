/* `info` says how much of a trace came after the recording tool was told to stop. */
#include "analysis/registry.h"
#include "os/folder.h"
#include "os/system.h"
#include "support/fixture.h"
#include "support/run_analysis.h"

#include <math.h>

#define S(seconds) MS(1000 * (seconds))

enum { CONFIG_DISK = 0x0B0B, CONFIG_OF_THE_KERNEL = 0x0B11 };

static void add_inventory(fixture *f, int64_t ticks, uint32_t tid) {
    ADD_RECORD(f, .ticks = ticks, .hook = CONFIG_DISK, .pid = 100, .tid = tid);
}

static void add_closing_rundown(fixture *f, int64_t ticks) {
    ADD(f, process, .ticks = ticks, .phase = PHASE_DC_END, .pid = 100, .name = "xperf.exe");
}

/* Returns `stop_began_s`, or -1 for null. */
static double stop_of(const char *path) {
    result *r;
    options none = {0};
    assert_ok(run_analysis(&info_analysis, &none, WANT_TABLES, (text_list){&path, 1}, NULL, &r));
    options_free(&none);
    const table *t = result_find_table(r, "trace");
    double began_s = cell_number(table_get_named(t, 0, "stop_began_s"));
    if (!isnan(began_s))
        assert_near(began_s + cell_number(table_get_named(t, 0, "stopping_s")), r->duration_s);
    result_destroy(r);
    return isnan(began_s) ? -1 : began_s;
}

static double stop_at_end(fixture *f, int64_t end_ticks) {
    double began_s = stop_of(fixture_finish(f, end_ticks));
    fixture_destroy(f);
    return began_s;
}

TEST(the_stop_begins_with_the_inventory_or_else_with_the_closing_rundown) {
    fixture *f = FIXTURE(0);
    add_inventory(f, S(2), 8);
    ADD_RECORD(f, .ticks = S(1), .cpu = 1, .hook = CONFIG_DISK, .pid = 100, .tid = 8);
    add_inventory(f, S(20), 8);
    add_closing_rundown(f, S(27));
    assert_near(stop_at_end(f, S(28)), 1);
    f = FIXTURE(0);
    ADD_RECORD(f, .ticks = S(1), .hook = CONFIG_OF_THE_KERNEL, .kind = ETL_HEADER_PERFINFO);
    add_closing_rundown(f, S(9));
    assert_near(stop_at_end(f, S(10)), 9);
}

TEST(an_inventory_that_did_not_end_the_session_is_no_stop) {
    fixture *f = FIXTURE(0);
    add_inventory(f, S(1), 8);
    ADD(f, process, .ticks = S(2), .phase = PHASE_DC_START, .pid = 100, .name = "xperf.exe");
    add_inventory(f, S(5), 8);
    add_inventory(f, S(8), 12);
    assert_near(stop_at_end(f, S(9)), 8);
    f = FIXTURE(0);
    add_inventory(f, S(1), 8);
    add_closing_rundown(f, S(60));
    assert_near(stop_at_end(f, S(61)), 60);
    f = FIXTURE(0);
    add_inventory(f, S(1), 8);
    assert_near(stop_at_end(f, S(20)), -1);
}

/* The times are those of each trace's first record of the inventory, or of the rundown where it has none. */
TEST(real_traces_show_their_stops) {
    static const struct {
        const char *name;
        long began_ms;
    } traces[] = {{"filtrace-threadtime.etl", 1466}, {"woo-1.etl.zip", 28994}, {"airbus-shutdown.etl.zip", 29523897}};
    arena memory = {0};
    const char *shared = os_environment(&memory, "ETWPERF_SHARED");
    size_t checked = 0;
    for (size_t i = 0; i < COUNT_OF(traces); i++) {
        const char *path =
            arena_printf(&memory, "%s/traces/%s", shared ? shared : "../../../../shared", traces[i].name);
        if (os_path_kind_of(path) == OS_PATH_FILE) {
            assert_int_equal((long)(1000 * stop_of(path)), traces[i].began_ms);
            checked++;
        }
    }
    arena_free(&memory);
    if (!checked)
        skip();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_stop_begins_with_the_inventory_or_else_with_the_closing_rundown),
        cmocka_unit_test(an_inventory_that_did_not_end_the_session_is_no_stop),
        cmocka_unit_test(real_traces_show_their_stops),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
