/* Reading regions from a trace in which several threads and processes mark them. The one counter rises by 1 in each
 * microsecond on CPU 0, and by 10 on CPU 1. */
#include "measure/regions/markers.h"
#include "support/fixture.h"

enum { OUR_PID = 100, OTHER_PID = 200, ONE = 8, TWO = 12, STRANGER = 16, JOB = 1 };

static uint64_t counter_at(uint16_t cpu, int64_t us) {
    return (uint64_t)(cpu ? 5000000 + 10 * us : us);
}

static void add_switch(fixture *f, uint16_t cpu, int64_t us, uint32_t from, uint32_t to) {
    ADD(f, switch, .ticks = US(us), .cpu = cpu, .from = from, .to = to, .counters = VALUES(counter_at(cpu, us)));
}

static void add_reading(fixture *f, uint16_t cpu, int64_t us, uint16_t hook, uint64_t counter) {
    ADD_RECORD(f, .ticks = US(us), .cpu = cpu, .kind = ETL_HEADER_PERFINFO, .hook = hook, .counters = VALUES(counter),
               .payload = BYTES("12345678"));
}

static void add_bare_marker(fixture *f, uint16_t cpu, int64_t us, uint32_t tid, uint32_t sequence) {
    region_marker marker = {.operations = 10, .sequence = sequence, .region = JOB, .is_end = sequence % 2};
    ADD_RECORD(f, .ticks = US(us), .cpu = cpu, .kind = ETL_HEADER_EVENT, .provider = MARKER_PROVIDER,
               .pid = tid == STRANGER ? OTHER_PID : OUR_PID, .tid = tid,
               .payload = {(const uint8_t *)&marker, sizeof marker});
}

/* Its system call lasts from `us` to 2 later. A thread's even markers are begins. */
static void add_marker(fixture *f, uint16_t cpu, int64_t us, uint32_t tid, uint32_t sequence) {
    add_reading(f, cpu, us, HOOK_SYSCALL_ENTRY, counter_at(cpu, us));
    add_bare_marker(f, cpu, us + 1, tid, sequence);
    add_reading(f, cpu, us + 2, HOOK_SYSCALL_EXIT, counter_at(cpu, us + 2));
}

/* Destroys the fixture. */
static region_tally read_job(fixture *f) {
    const char *path = fixture_finish(f, MS(10));
    etl_trace *trace;
    assert_ok(etl_trace_open(&path, 1, &(progress){0}, &trace));
    region_tallies tallies = {0};
    warnings w = {0};
    assert_true(array_extend_to(&tallies, JOB + 1));
    marker_layout layout = {.pid = OUR_PID, .slot_count = 1, .measure_count = FIRST_COUNTER + 1};
    assert_ok(markers_read(trace, &layout, &tallies, &w));
    region_tally job = tallies.items[JOB];
    array_free(&tallies);
    warnings_free(&w);
    etl_trace_close(trace);
    fixture_destroy(f);
    return job;
}

TEST(threads_that_share_a_cpu_count_apart_and_another_process_not_at_all) {
    fixture *f = FIXTURE(.cpus = 2);
    add_marker(f, 0, 8, ONE, 0);
    add_switch(f, 0, 110, ONE, TWO);
    add_marker(f, 0, 118, TWO, 0);
    add_switch(f, 0, 150, TWO, STRANGER);
    add_marker(f, 0, 160, STRANGER, 0);
    add_marker(f, 0, 170, STRANGER, 1);
    add_switch(f, 0, 200, STRANGER, TWO);
    add_marker(f, 0, 240, TWO, 1);
    add_switch(f, 1, 190, 0, ONE);
    add_marker(f, 1, 250, ONE, 1);
    region_tally job = read_job(f);
    assert_int_equal(job.calls, 2);
    assert_int_equal(job.measures[FIRST_COUNTER].least, 30 + 40);
    assert_int_equal(job.measures[FIRST_COUNTER].sum, (30 + 40) + (100 + 600));
    assert_int_equal(job.measures[MEASURE_TIME].sum, (120 + 240) * 1000);
}

TEST(a_thread_may_move_while_it_writes_a_marker) {
    fixture *f = FIXTURE(.cpus = 2);
    add_reading(f, 0, 8, HOOK_SYSCALL_ENTRY, 8);
    add_bare_marker(f, 0, 9, ONE, 0);
    add_switch(f, 0, 10, ONE, 0);
    add_switch(f, 1, 20, 0, ONE);
    add_reading(f, 1, 30, HOOK_SYSCALL_EXIT, counter_at(1, 30));
    add_reading(f, 1, 80, HOOK_SYSCALL_ENTRY, counter_at(1, 80));
    add_switch(f, 1, 85, ONE, 0);
    add_switch(f, 0, 90, 0, ONE);
    add_bare_marker(f, 0, 95, ONE, 1);
    region_tally job = read_job(f);
    assert_int_equal(job.measures[FIRST_COUNTER].sum, 500);
    assert_int_equal(job.measures[MEASURE_SWITCHES].sum, 0);
}

TEST(a_counter_that_falls_or_an_end_of_another_call_counts_for_nothing) {
    fixture *f = FIXTURE(.cpus = 2);
    add_marker(f, 0, 100, ONE, 0);
    add_reading(f, 0, 110, HOOK_SYSCALL_ENTRY, 3);
    add_reading(f, 0, 111, HOOK_SYSCALL_EXIT, 4);
    add_marker(f, 0, 120, ONE, 1);
    /* All between one call's begin and the next one's end is lost. */
    add_marker(f, 0, 200, ONE, 2);
    add_marker(f, 0, 300, ONE, 5);
    add_marker(f, 0, 400, ONE, 6);
    add_marker(f, 0, 409, ONE, 7);
    region_tally job = read_job(f);
    assert_int_equal(job.calls, 1);
    assert_int_equal(job.measures[FIRST_COUNTER].sum, 7);
}

TEST(the_spread_of_merged_threads_is_that_of_all_their_calls) {
    static const uint64_t values[] = {2, 4, 4, 4, 5, 5, 7, 9};
    region_tally threads[2] = {{0}};
    for (size_t i = 0; i < COUNT_OF(values); i++)
        tally_add_call(&threads[i >= 3], &(call_amount){values[i] * (i + 1), 1}, 1, i + 1);
    tally_merge(&threads[0], &threads[1]);
    assert_near(threads[0].measures[0].mean, 5);
    assert_near(threads[0].measures[0].squares, 32);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(threads_that_share_a_cpu_count_apart_and_another_process_not_at_all),
        cmocka_unit_test(a_thread_may_move_while_it_writes_a_marker),
        cmocka_unit_test(a_counter_that_falls_or_an_end_of_another_call_counts_for_nothing),
        cmocka_unit_test(the_spread_of_merged_threads_is_that_of_all_their_calls),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
