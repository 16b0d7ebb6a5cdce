/* Records that a listener picks, delivered with their thread and their stack. And a pass that must stop. */
#include "model/model.h"
#include "support/fixture.h"

#include <inttypes.h>

enum { PAGE_FAULT = 0x020E, MAX_HEARD = 8 };

static const guid provider = {0x12345678, 1, 2, {3, 4, 5, 6, 7, 8, 9, 10}};

typedef struct {
    uint16_t hook; /* What it picks. */
    size_t peeks;
    size_t count;
    stack_tally tally; /* It has a heard_key for each event, since only a tally learns the frames of a cached key. */
} picker;

typedef struct {
    model_stack stack;
    int64_t ticks;
    int64_t last_byte;
} heard_key;

static bool peek(void *context, const etl_record *record) {
    picker *p = context;
    p->peeks++;
    return record->hook == p->hook && (p->hook != HOOK_NONE || etl_record_is_from(record, &provider));
}

static void hear(picker *p, int64_t ticks, uint8_t last_byte, const model_stack *stack) {
    heard_key key = {*stack, ticks, last_byte};
    assert_non_null(row_map_put_value(&p->tally.entries, &key));
    p->count++;
}

static void on_pick(void *context, const etl_record *record, const model_stack *stack) {
    assert_int_equal(record->hook, ((picker *)context)->hook);
    hear(context, record->ticks, record->bytes[record->size - 1], stack);
}

static void on_sample(void *context, const model_sample *sample) {
    hear(context, sample->ticks, 0, &sample->stack);
}

static void on_wakeup(void *context, const model_wakeup *wakeup) {
    hear(context, wakeup->ready->ticks, 0, &wakeup->waker);
    hear(context, wakeup->ticks, 0, &wakeup->woken);
}

static model_listener picking(picker *p, uint16_t hook) {
    p->hook = hook;
    return (model_listener){.context = p,
                            .needs = hook == HOOK_NONE ? 0 : NEED_KERNEL_PEEKS,
                            .peek = peek,
                            .on_record_with_stack = on_pick};
}

static int compare_times(const void *a, const void *b) {
    return ORDER_OF(((const heard_key *)a)->ticks, ((const heard_key *)b)->ticks);
}

/* Gives "MS tTID FRAME...; " for each event in time order. A kernel frame has a k, and `with_byte` adds "#BYTE". */
static const char *describe(fixture *f, model *m, const etl_trace *trace, picker *p, bool with_byte) {
    heard_key keys[MAX_HEARD];
    assert_in_range(p->count, 0, MAX_HEARD);
    assert_int_equal(p->tally.entries.count, p->count);
    for (size_t i = 0; i < p->count; i++)
        memcpy(&keys[i], row_map_key(&p->tally.entries, i), sizeof *keys);
    qsort(keys, p->count, sizeof *keys, compare_times);
    const char *text = "";
    for (const heard_key *key = keys; key < keys + p->count; key++) {
        text = arena_printf(&f->memory, "%s%d t%d", text, (int)((key->ticks - trace->start_ticks) / MS(1)),
                            (int)model_thread(m, key->stack.thread)->tid);
        if (with_byte)
            text = arena_printf(&f->memory, "%s #%d", text, (int)key->last_byte);
        for (int is_user = 0; is_user < 2; is_user++) {
            const stack_store *store = model_stacks(m);
            for (uint32_t at = is_user ? key->stack.user : key->stack.kernel; at; at = stack_store_caller(store, at))
                text = arena_printf(&f->memory, "%s %s%" PRIu64, text, is_user ? "" : "k",
                                    stack_store_address(store, at) & ~KERNEL);
        }
        text = arena_printf(&f->memory, "%s; ", text);
    }
    return text;
}

static etl_trace *open_trace(fixture *f, const progress *on_progress) {
    const char *path = f->writer ? fixture_finish(f, MS(1000)) : f->path;
    etl_trace *trace;
    assert_ok(etl_trace_open(&path, 1, on_progress, &trace));
    return trace;
}

/* Runs one pass for all listeners, whose contexts are pickers, and checks what each has heard. */
static void check_pass(fixture *f, const model_listener *listeners, const char *const *wanted, size_t count) {
    etl_trace *trace = open_trace(f, &(progress){0});
    model *m;
    assert_ok(model_create(trace, &m));
    for (size_t i = 0; i < count; i++) {
        picker *p = listeners[i].context;
        p->tally = stack_tally_of_samples(sizeof(heard_key));
        assert_ok(model_add_tally(m, &p->tally));
        assert_ok(model_listen(m, &listeners[i]));
    }
    warnings w = {0};
    bool must_restart;
    assert_ok(model_run(m, &w, &must_restart));
    assert_false(must_restart);
    assert_int_equal(w.list.count, 0);
    for (size_t i = 0; i < count; i++) {
        picker *p = listeners[i].context;
        assert_string_equal(describe(f, m, trace, p, strchr(wanted[i], '#') != NULL), wanted[i]);
        row_map_free(&p->tally.entries);
    }
    model_destroy(m);
    etl_trace_close(trace);
}

static void check_picks(fixture *f, uint16_t hook, const char *wanted) {
    picker p = {0};
    model_listener listener = picking(&p, hook);
    check_pass(f, &listener, &wanted, 1);
}

static fixture *two_threads(void) {
    fixture *f = FIXTURE(.cpus = 2);
    fixture_process(f, 100, "app.exe");
    fixture_thread(f, 100, 8, NULL);
    fixture_thread(f, 100, 12, NULL);
    return f;
}

/* Its header names the thread, and its payload is `size` bytes of the value `ms`. */
static void fault(fixture *f, int ms, uint32_t tid, size_t size) {
    uint8_t payload[4000];
    memset(payload, ms, size);
    ADD_RECORD(f, .ticks = MS(ms), .kind = ETL_HEADER_SYSTEM, .hook = PAGE_FAULT, .pid = 100, .tid = tid,
               .payload = {payload, size});
}

/* Its header names no thread. */
static void system_call(fixture *f, int ms, uint16_t cpu) {
    ADD_RECORD(f, .ticks = MS(ms), .cpu = cpu, .kind = ETL_HEADER_PERFINFO, .hook = HOOK_SYSCALL_ENTRY,
               .payload = {(const uint8_t *)"12345678", 8});
}

TEST(a_pick_waits_for_a_user_half_that_comes_later_on_another_cpu) {
    fixture *f = two_threads();
    fault(f, 1, 8, 8);
    ADD(f, stack, .ticks = MS(1), .pid = 100, .tid = 8, .frames = VALUES(KERNEL + 1, KERNEL + 2));
    fault(f, 2, 8, 4000);
    ADD(f, stack, .ticks = MS(2), .pid = 100, .tid = 8, .frames = VALUES(KERNEL + 3));
    fault(f, 3, 12, 8);
    /* These take the place of the faults in the reader's window. */
    for (int i = 0; i < 20000; i++)
        system_call(f, 4, 0);
    fault(f, 6, 8, 8);
    ADD(f, stack, .ticks = MS(6), .pid = 100, .tid = 8, .frames = VALUES(30));
    ADD(f, stack, .ticks = MS(5), .cpu = 1, .event_ticks = MS(1), .pid = 100, .tid = 8, .frames = VALUES(10, 20));
    check_picks(f, PAGE_FAULT, "1 t8 #1 k1 k2 10 20; 2 t8 #2 k3 10 20; 3 t12 #3; 6 t8 #6 30; ");
    fixture_destroy(f);
}

TEST(a_pick_gets_the_frames_that_its_cached_keys_had_at_the_time) {
    fixture *f = two_threads();
    for (int ms = 1; ms <= 3; ms += 2) {
        fault(f, ms, 8, 8);
        ADD(f, stack, .ticks = MS(ms), .pid = 100, .tid = 8, .kernel_key = 70);
        ADD(f, stack, .ticks = MS(ms), .pid = 100, .tid = 8, .user_key = 71);
        ADD(f, stack_key, .ticks = MS(ms + 1), .key = 71, .frames = VALUES(10 * (uint64_t)ms));
    }
    ADD(f, stack_key, .ticks = MS(9), .hook = HOOK_STACK_KEY_RUNDOWN, .key = 70, .frames = VALUES(KERNEL + 5));
    check_picks(f, PAGE_FAULT, "1 t8 k5 10; 3 t8 k5 30; ");
    fixture_destroy(f);
}

TEST(a_providers_record_takes_only_the_stack_of_its_own_thread_and_time) {
    fixture *f = two_threads();
    ADD_RECORD(f, .ticks = MS(1), .kind = ETL_HEADER_EVENT, .provider = provider, .pid = 100, .tid = 8);
    ADD(f, stack, .ticks = MS(1), .pid = 100, .tid = 12, .frames = VALUES(99));
    ADD(f, stack, .ticks = MS(1), .pid = 100, .tid = 8, .frames = VALUES(KERNEL + 1, 10));
    ADD_RECORD(f, .ticks = MS(2), .kind = ETL_HEADER_EVENT, .provider = provider, .pid = 100, .tid = 8);
    ADD_RECORD(f, .ticks = MS(3), .kind = ETL_HEADER_EVENT, .provider = {.data1 = 7}, .pid = 100, .tid = 8);
    ADD(f, stack, .ticks = MS(3), .pid = 100, .tid = 8, .frames = VALUES(98));
    check_picks(f, HOOK_NONE, "1 t8 k1 10; 2 t8; ");
    fixture_destroy(f);
}

TEST(a_record_that_names_no_thread_gets_it_from_its_stack_or_the_switches) {
    fixture *f = two_threads();
    system_call(f, 1, 0);
    ADD(f, stack, .ticks = MS(1), .pid = 100, .tid = 8, .frames = VALUES(KERNEL + 1));
    ADD(f, stack, .ticks = MS(1), .pid = 100, .tid = 8, .frames = VALUES(10));
    system_call(f, 2, 0);
    ADD(f, stack, .ticks = MS(2), .pid = 100, .tid = 8, .frames = VALUES(20));
    system_call(f, 3, 0);
    ADD(f, switch, .ticks = MS(4), .cpu = 1, .to = 12);
    system_call(f, 5, 1);
    ADD(f, stack, .ticks = MS(5), .cpu = 1, .pid = 100, .tid = 8, .frames = VALUES(99));
    check_picks(f, HOOK_SYSCALL_ENTRY, "1 t8 k1 10; 2 t8 20; 3 t-1; 5 t12; ");
    fixture_destroy(f);
}

TEST(picks_share_a_stack_with_samples_and_wakeups_and_each_other) {
    fixture *f = two_threads();
    ADD(f, switch, .ticks = MS(1), .to = 8);
    ADD(f, ready, .ticks = MS(2), .tid = 12, .by_pid = 100, .by_tid = 8, .stack = VALUES(KERNEL + 1, 10));
    ADD(f, sample, .ticks = MS(4), .pid = 100, .tid = 8, .stack = VALUES(KERNEL + 3, 30));
    ADD(f, sample, .ticks = MS(5), .stack = VALUES(KERNEL + 4));
    ADD(f, switch, .ticks = MS(0), .cpu = 1, .from = 12);
    ADD(f, switch, .ticks = MS(3), .cpu = 1, .pid = 100, .to = 12, .stack = VALUES(KERNEL + 2, 20));
    picker p[5] = {{0}};
    const model_listener listeners[] = {
        {.context = &p[0], .needs = NEED_SAMPLE_STACKS | NEED_IDLE_SAMPLES, .on_sample = on_sample},
        picking(&p[1], HOOK_TIMER_SAMPLE),
        picking(&p[2], HOOK_TIMER_SAMPLE),
        picking(&p[3], HOOK_READY_THREAD),
        picking(&p[4], HOOK_SWITCH),
    };
    const char *samples = "4 t8 k3 30; 5 t0 k4; ";
    const char *wanted[] = {samples, samples, samples, "2 t8 k1 10; ", "0 t0; 1 t8; 3 t12 k2 20; "};
    check_pass(f, listeners, wanted, COUNT_OF(listeners));
    fixture_destroy(f);

    f = two_threads();
    ADD(f, switch, .ticks = MS(1), .from = 12, .to = 8);
    ADD(f, ready, .ticks = MS(2), .tid = 12, .by_pid = 100, .by_tid = 8, .stack = VALUES(KERNEL + 1, 10));
    ADD(f, switch, .ticks = MS(3), .cpu = 1, .pid = 100, .to = 12, .stack = VALUES(KERNEL + 2, 20));
    memset(p, 0, sizeof p);
    const model_listener of_wakeups[] = {{.context = &p[0], .needs = NEED_WAKEUP_STACKS, .on_wakeup = on_wakeup},
                                         picking(&p[1], HOOK_READY_THREAD),
                                         picking(&p[2], HOOK_SWITCH)};
    check_pass(f, of_wakeups, (const char *[]){"2 t8 k1 10; 3 t12 k2 20; ", "2 t8 k1 10; ", "1 t8; 3 t12 k2 20; "}, 3);
    fixture_destroy(f);
}

static bool is_cancelled(void *context) {
    return ((const picker *)context)->peeks > 0;
}

static bool peek_and_run_out(void *context, const etl_record *record) {
    memory_fail();
    return peek(context, record);
}

/* The trace has 36 buffers or more, and nothing in them is wanted. The pass must end within the first few. */
static void check_stop(bool runs_out, etwperf_error_code code, const char *words) {
    enum { RECORDS = 100000 };
    fixture *f = FIXTURE(0);
    for (int i = 0; i < RECORDS; i++)
        system_call(f, 1, 0);
    picker p = {.hook = PAGE_FAULT};
    etl_trace *trace = open_trace(f, &(progress){.is_cancelled = runs_out ? NULL : is_cancelled, .context = &p});
    memory_run run = memory_run_begin();
    model *m;
    assert_ok(model_create(trace, &m));
    assert_ok(model_listen(
        m, &(model_listener){.context = &p, .needs = NEED_KERNEL_PEEKS, .peek = runs_out ? peek_and_run_out : peek}));
    warnings w = {0};
    bool must_restart;
    assert_fails(model_run(m, &w, &must_restart), code, words);
    assert_in_range(p.peeks, 1, RECORDS / 10);
    error_free(memory_run_end(run, NULL));
    model_destroy(m);
    etl_trace_close(trace);
    fixture_destroy(f);
}

TEST(the_pass_stops_soon_when_it_is_cancelled) {
    check_stop(false, ETWPERF_ERROR_CANCELLED, "cancelled");
}

TEST(the_pass_stops_soon_when_memory_has_run_out) {
    check_stop(true, ETWPERF_ERROR_NO_MEMORY, "memory");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_pick_waits_for_a_user_half_that_comes_later_on_another_cpu),
        cmocka_unit_test(a_pick_gets_the_frames_that_its_cached_keys_had_at_the_time),
        cmocka_unit_test(a_providers_record_takes_only_the_stack_of_its_own_thread_and_time),
        cmocka_unit_test(a_record_that_names_no_thread_gets_it_from_its_stack_or_the_switches),
        cmocka_unit_test(picks_share_a_stack_with_samples_and_wakeups_and_each_other),
        cmocka_unit_test(the_pass_stops_soon_when_it_is_cancelled),
        cmocka_unit_test(the_pass_stops_soon_when_memory_has_run_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
