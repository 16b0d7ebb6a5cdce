/* The gate's two promises, on seeded random results: without a change it fails at most 1 run in 100, and it catches at
 * least 99 in 100 changes of twice the limit that stand well above the noise. */
#include "base/random.h"
#include "compare/noise.h"
#include "result/first_release.h"
#include "support/compared.h"

#include <stdio.h>

enum { TRIALS = 1000, MAX_INPUTS = 16 };

typedef struct {
    const char *name;
    size_t rows;
    size_t files[SIDE_COUNT];
    double spread;               /* Of one run, as a fraction. */
    unsigned repeats;            /* Within a file, as from `stat -r`. */
    double events;               /* Of a row, if it is sampled. */
    double interval[SIDE_COUNT]; /* If it is sampled. */
} scenario;

static double uniform(random_source *random) {
    return ((double)(random_next(random) >> 11) + 0.5) / 9007199254740992.0;
}

static double normal(random_source *random) {
    double radius = sqrt(-2 * log(uniform(random)));
    return radius * cos(6.283185307179586 * uniform(random));
}

/* By counting arrivals, where the bell curve is not yet a good likeness. */
static uint64_t poisson(random_source *random, double mean) {
    if (mean > 400)
        return (uint64_t)round(mean + sqrt(mean) * normal(random));
    uint64_t count = 0;
    for (double left = exp(mean); (left *= uniform(random)) > 1;)
        count++;
    return count;
}

static void set(table *t, size_t row, const char *name, cell value) {
    size_t index = table_find_column(t, name);
    table_set(t, row, index == NO_COLUMN ? TABLE_COLUMN(t, name) : index, value);
}

/* Skewed to the slow side, as real runs are. */
static double one_count(const scenario *s, random_source *random, double factor) {
    return round(1e9 * factor * exp(s->spread * normal(random)));
}

static void fill_repeated(const scenario *s, random_source *random, table *t, size_t row, double factor) {
    double sum = 0, squares = 0;
    for (unsigned i = 0; i < s->repeats; i++) {
        double count = one_count(s, random, factor);
        sum += count;
        squares += count * count;
    }
    double mean = sum / s->repeats, deviation = sqrt((squares - sum * mean) / (s->repeats - 1));
    set(t, row, "runs", cell_count(s->repeats));
    set(t, row, "TotalCycles", cell_count((uint64_t)mean));
    set(t, row, "TotalCycles.spread_pct", cell_real(100 * deviation / mean));
}

static void fill_sampled(const scenario *s, random_source *random, table *t, size_t row, double factor, side which) {
    uint64_t interval = (uint64_t)s->interval[which];
    uint64_t cycles = poisson(random, s->events * factor / s->interval[which]);
    uint64_t instructions = poisson(random, s->events / s->interval[which]);
    set(t, row, "TotalCycles.samples", cell_count(cycles));
    set(t, row, "TotalCycles.events", cell_count(cycles * interval));
    set(t, row, "InstructionRetired.samples", cell_count(instructions));
    set(t, row, "InstructionRetired.events", cell_count(instructions * interval));
}

/* The first row's cycles are multiplied by `factor`. */
static compare_input simulate(const scenario *s, random_source *random, side which, double factor) {
    compare_input input = {.name = "simulated", .side = which, .result = result_create("simulation")};
    table *t = result_add_table(input.result, s->events > 0 ? "profile" : "counters", 0);
    for (size_t i = 0; i < s->rows; i++) {
        size_t row = table_add_row(t);
        double own = row ? 1 : factor;
        set(t, row, "cpu", cell_count(row));
        if (s->events > 0)
            fill_sampled(s, random, t, row, own, which);
        else if (s->repeats)
            fill_repeated(s, random, t, row, own);
        else
            set(t, row, "TotalCycles", cell_count((uint64_t)one_count(s, random, own)));
    }
    first_release_infer(t);
    return input;
}

static unsigned count_failures(const scenario *s, const char *const *limits, double factor) {
    random_source random = {20260101};
    options o = compare_options_of(limits);
    unsigned failures = 0;
    for (unsigned trial = 0; trial < TRIALS; trial++) {
        compare_input inputs[MAX_INPUTS];
        size_t count = 0;
        for (side which = SIDE_OLD; which < SIDE_COUNT; which++)
            for (size_t i = 0; i < s->files[which]; i++)
                inputs[count++] = simulate(s, &random, which, which == SIDE_NEW ? factor : 1);
        result *r;
        gate_outcome outcome;
        assert_ok(compare_results(inputs, count, &o, &r, &outcome));
        failures += outcome == GATE_FAILED;
        result_destroy(r);
        while (count)
            result_destroy(inputs[--count].result);
    }
    options_free(&o);
    printf("%s: %u of %d failed the gate\n", s->name, failures, TRIALS);
    return failures;
}

/* Limits of 0 in both directions leave nothing but the noise to hold the gate shut. */
TEST(without_a_change_at_most_1_in_100_fails) {
    static const scenario counted[] = {
        {"2 runs a side", .rows = 1, .files = {2, 2}, .spread = 0.05},
        {"5 runs a side, 20 rows", .rows = 20, .files = {5, 5}, .spread = 0.1},
        {"8 runs against 1", .rows = 5, .files = {8, 1}, .spread = 0.02},
        {"stat -r 4", .rows = 5, .files = {1, 1}, .spread = 0.05, .repeats = 4},
    };
    static const scenario sampled[] = {
        {"10 samples a row", .rows = 10, .files = {1, 1}, .events = 1e4, .interval = {1000, 1000}},
        {"5,000 samples a row", .rows = 10, .files = {1, 1}, .events = 5e6, .interval = {1000, 1000}},
        {"10 samples against 200", .rows = 5, .files = {1, 1}, .events = 2e4, .interval = {2000, 100}},
    };
    const char *const *on_cycles = LIST("fail-if=cycles>0%", "fail-if=cycles<0%");
    const char *const *on_ipc_too = LIST("fail-if=cycles>0%", "fail-if=cycles<0%", "fail-if=ipc>0%", "fail-if=ipc<0%");
    for (size_t i = 0; i < COUNT_OF(counted); i++)
        assert_in_range(count_failures(&counted[i], on_cycles, 1), 0, TRIALS / 100);
    for (size_t i = 0; i < COUNT_OF(sampled); i++)
        assert_in_range(count_failures(&sampled[i], on_ipc_too, 1), 0, TRIALS / 100);
}

/* In each, the noise is about a quarter of the change. */
TEST(a_change_of_twice_the_limit_is_caught_99_times_in_100) {
    static const scenario scenarios[] = {
        {"3 runs a side, 10% more", .rows = 5, .files = {3, 3}, .spread = 0.004},
        {"stat -r 10, 10% more", .rows = 5, .files = {1, 1}, .spread = 0.015, .repeats = 10},
        {"35,000 samples a row, 10% more", .rows = 5, .files = {1, 1}, .events = 35e6, .interval = {1000, 1000}},
    };
    static const scenario ratio = {"180,000 samples a row, 6% less IPC", .rows = 5, .files = {1, 1}, .events = 18e7,
                                   .interval = {1000, 1000}};
    for (size_t i = 0; i < COUNT_OF(scenarios); i++)
        assert_in_range(count_failures(&scenarios[i], LIST("fail-if=cycles>5%"), 1.1), TRIALS * 99 / 100, TRIALS);
    assert_in_range(count_failures(&ratio, LIST("fail-if=ipc<-3%"), 1 / 0.94), TRIALS * 99 / 100, TRIALS);
}

TEST(quantiles_agree_with_printed_tables) {
    static const struct {
        double tail;
        unsigned degrees;
        double wanted;
    } cases[] = {{0.025, 0, 1.960}, {0.0005, 0, 3.291}, {0.005, 1, 63.657}, {0.025, 2, 4.303},
                 {0.005, 3, 5.841}, {0.0005, 9, 4.781}, {0.005, 30, 2.750}, {0.025, 120, 1.980}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_near(round(1000 * student_quantile(cases[i].tail, cases[i].degrees)) / 1000, cases[i].wanted);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(without_a_change_at_most_1_in_100_fails),
        cmocka_unit_test(a_change_of_twice_the_limit_is_caught_99_times_in_100),
        cmocka_unit_test(quantiles_agree_with_printed_tables),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
