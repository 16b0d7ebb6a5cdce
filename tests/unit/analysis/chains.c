/* Chains of waits: one worked out by hand, and random ones against a walk that is made for each moment alone. */
#include "base/random.h"
#include "base/text.h"
#include "support/answer.h"

enum { SLEEP = 4, USER_REQUEST = 6 };

/* 8 waits for 12, which waits for 16, which sleeps and then works. */
static fixture *three_hops(void) {
    fixture *f = FIXTURE(0);
    for (uint32_t tid = 8; tid <= 16; tid += 4) {
        fixture_process(f, 100 + tid, arena_printf(&f->memory, "p%u.exe", (unsigned)tid));
        fixture_thread(f, 100 + tid, tid, "worker");
    }
    fixture_image(f, 116, "work.dll", 0x1000, 0x1000);
    ADD(f, switch, .ticks = MS(2), .from = 16, .to = 8, .wait_reason = SLEEP);
    ADD(f, switch, .ticks = MS(10), .from = 8, .to = 12, .wait_reason = USER_REQUEST);
    ADD(f, switch, .ticks = MS(13), .from = 12, .wait_reason = USER_REQUEST);
    ADD(f, ready, .ticks = MS(20), .tid = 16, .from_dpc = true);
    ADD(f, switch, .ticks = MS(21), .to = 16);
    ADD(f, sample, .ticks = MS(30), .pid = 116, .tid = 16, .stack = VALUES(0x1010));
    ADD(f, ready, .ticks = MS(60), .tid = 12);
    ADD(f, sample, .ticks = MS(61), .pid = 116, .tid = 16, .stack = VALUES(0x1010));
    ADD(f, switch, .ticks = MS(62), .from = 16, .to = 12);
    ADD(f, ready, .ticks = MS(66), .tid = 8);
    ADD(f, switch, .ticks = MS(70), .from = 12, .to = 8);
    ADD(f, switch, .ticks = MS(75), .from = 8, .wait_reason = USER_REQUEST);
    fixture_finish(f, MS(100));
    return f;
}

TEST(blocked_time_is_the_wakers) {
    fixture *f = three_hops();
    assert_rows(
        f, "waits tid=8 chain", "tid state reason time_s",
        "12 ready - 0.002; 12 running - 0.007; 16 blocked DelayExecution 0.007; 16 ready - 0.001; "
        "16 running - 0.039; 8 blocked UserRequest 0.025; 8 ready - 0.004; 8 running - 0.013; 8 unknown - 0.002");
    /* The wakers come after this window's end. */
    assert_rows(f, "waits tid=8 chain from=25ms to=35ms", "tid state time_s", "16 running 0.01");
    fixture_destroy(f);
}

/* By the second sample, thread 16 had given its answer. */
TEST(only_the_samples_on_the_chain_count) {
    fixture *f = three_hops();
    assert_rows(f, "waits tid=8 chain table=functions", "tid module Timer.samples", "16 work.dll 1");
    assert_string_equal(ask_for_text(f, "waits tid=8 chain", "folded"), "p16.exe (116);worker (16);[work.dll] 1\n");
    fixture_destroy(f);
}

TEST(a_chain_is_of_one_thread) {
    fixture *f = three_hops();
    assert_refused(f, "waits chain", ETWPERF_ERROR_USAGE, "--chain needs --tid");
    assert_refused(f, "waits chain tid=worker", ETWPERF_ERROR_USAGE, "selects 3 here: 8 of p8.exe, 12 of p12.exe");
    assert_refused(f, "waits chain tid=20", ETWPERF_ERROR_NO_DATA, "no such thread");
    assert_near(ask(f, "waits chain tid=worker process=p12", "time_s").sum, 0.1);
    fixture_destroy(f);
}

enum { THREADS = 6, CPUS = 2, STEPS = 300, NOBODY = THREADS };
typedef enum { UNKNOWN, RUNNING, READY, BLOCKED, STATES } doing;

typedef struct {
    doing states[STEPS][THREADS]; /* A step is a microsecond. */
    uint32_t wakers[STEPS][THREADS];
} history;

typedef struct {
    fixture *f;
    random_source random;
    uint32_t lost_percent;
    doing now[THREADS];
    uint32_t running[CPUS];
    history *h;
} machine;

static uint32_t tid_of(uint32_t index) {
    return index == NOBODY ? 0 : 4 * index + 8;
}

static bool is_logged(machine *m) {
    return random_below(&m->random, 100) >= m->lost_percent;
}

static void play_switch(machine *m, uint32_t step, uint16_t cpu, uint32_t next, doing leaves_as) {
    uint32_t old = m->running[cpu];
    if (is_logged(m))
        ADD(m->f, switch, .ticks = US(step), .cpu = cpu, .from = tid_of(old), .to = tid_of(next),
            .state = leaves_as == READY ? SWITCH_STATE_READY : 0);
    if (old != NOBODY)
        m->now[old] = leaves_as;
    if (next != NOBODY)
        m->now[next] = RUNNING;
    m->running[cpu] = next;
}

static void play_step(machine *m, uint32_t step) {
    uint16_t cpu = (uint16_t)random_below(&m->random, CPUS);
    uint32_t other = random_below(&m->random, THREADS);
    bool is_rare = !random_below(&m->random, 4);
    if (m->now[other] == BLOCKED) {
        bool is_dpc = is_rare || m->running[cpu] == NOBODY;
        if (is_logged(m))
            ADD(m->f, ready, .ticks = US(step), .cpu = cpu, .tid = tid_of(other), .from_dpc = is_dpc);
        m->now[other] = READY;
        for (uint32_t earlier = step; earlier-- > 0 && m->h->states[earlier][other] == BLOCKED;)
            m->h->wakers[earlier][other] = is_dpc ? NOBODY : m->running[cpu];
    } else if (m->now[other] != RUNNING) {
        play_switch(m, step, cpu, other, is_rare ? READY : BLOCKED);
    } else if (m->running[cpu] != NOBODY) {
        play_switch(m, step, cpu, NOBODY, BLOCKED);
    }
}

/* Every CPU has a switch at both ends, so that all of its slices are known. */
static fixture *play(uint64_t seed, uint32_t lost_percent, history *h) {
    machine m = {FIXTURE(.cpus = CPUS), {seed}, lost_percent, .running = {NOBODY, NOBODY}, .h = h};
    for (uint32_t i = 0; i < THREADS; i++)
        fixture_thread(m.f, 100, tid_of(i), NULL);
    for (uint16_t cpu = 0; cpu < (uint16_t)CPUS; cpu++)
        ADD(m.f, switch, .cpu = cpu);
    for (uint32_t step = 0; step < STEPS; step++) {
        if (step)
            play_step(&m, step);
        for (uint32_t i = 0; i < THREADS; i++) {
            h->states[step][i] = m.now[i];
            h->wakers[step][i] = NOBODY;
        }
    }
    for (uint16_t cpu = 0; cpu < (uint16_t)CPUS; cpu++)
        play_switch(&m, STEPS, cpu, NOBODY, BLOCKED);
    fixture_finish(m.f, US(STEPS));
    return m.f;
}

static answer ask_for_chain(fixture *f, uint32_t root, uint32_t from, uint32_t to) {
    return ask(f,
               arena_printf(&f->memory, "waits chain tid=%u from=%uus to=%uus", (unsigned)tid_of(root), (unsigned)from,
                            (unsigned)to),
               "tid state time_s");
}

TEST(each_moment_goes_to_the_thread_at_the_end_of_its_wakers) {
    static const char *const names[STATES] = {"unknown", "running", "ready", "blocked"};
    static history h;
    for (uint32_t seed = 1; seed <= 60; seed++) {
        fixture *f = play(seed, 0, &h);
        uint32_t root = seed % THREADS;
        uint32_t from = seed * 37 % 200;
        uint32_t to = from + 1 + seed * 53 % (STEPS - from);
        uint32_t steps[THREADS][STATES] = {0};
        for (uint32_t step = from; step < to; step++) {
            uint32_t at = root;
            while (h.states[step][at] == BLOCKED && h.wakers[step][at] != NOBODY)
                at = h.wakers[step][at];
            steps[at][h.states[step][at]]++;
        }
        answer a = ask_for_chain(f, root, from, to);
        const char *rows = arena_printf(&f->memory, "; %s;", a.rows);
        for (uint32_t i = 0; i < THREADS; i++)
            for (size_t k = 0; k < STATES; k++)
                if (steps[i][k])
                    assert_contains(rows, arena_printf(&f->memory, "; %u %s %.9g;", (unsigned)tid_of(i), names[k],
                                                       steps[i][k] / 1e6));
        assert_near(a.sum, (to - from) / 1e6);
        fixture_destroy(f);
    }
}

TEST(a_chain_adds_up_to_its_window_whatever_is_lost) {
    static history h;
    for (uint32_t seed = 1; seed <= 60; seed++) {
        fixture *f = play(seed, seed % 4 * 10 + 5, &h);
        uint32_t from = seed * 37 % 200;
        uint32_t to = from + 1 + seed * 53 % (STEPS - from);
        assert_near(ask_for_chain(f, seed % THREADS, from, to).sum, (to - from) / 1e6);
        fixture_destroy(f);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(blocked_time_is_the_wakers),
        cmocka_unit_test(only_the_samples_on_the_chain_count),
        cmocka_unit_test(a_chain_is_of_one_thread),
        cmocka_unit_test(each_moment_goes_to_the_thread_at_the_end_of_its_wakers),
        cmocka_unit_test(a_chain_adds_up_to_its_window_whatever_is_lost),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
