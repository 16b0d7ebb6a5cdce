/* What holds for every trace, tried on random ones from fixed seeds. */
#include "base/random.h"
#include "support/answer.h"
#include "support/random_trace.h"

enum { SEEDS = 12, STEPS = 600 };

static const etl_compression formats[] = {ETL_PLAIN, ETL_XPRESS, ETL_LZNT1, ETL_XPRESS_HUFFMAN};

static bool is_compact(uint64_t seed) {
    return seed % 3 == 0;
}

static fixture *random_fixture(uint64_t seed, uint32_t steps, trace_truth *truth) {
    fixture *f = FIXTURE(.cpus = RANDOM_TRACE_CPUS, .buffer_size = 1024,
                         .compressor = compressor_for(formats[seed % COUNT_OF(formats)]));
    *truth = random_trace_add(f, seed, steps, is_compact(seed));
    fixture_finish(f, truth->end_ticks);
    return f;
}

static etl_record_spec random_record(random_source *random, int64_t ticks, const uint64_t noise[64]) {
    etl_record_spec spec = {.ticks = ticks, .provider = {.data1 = 1}, .hook = 0x0600};
    spec.cpu = (uint16_t)random_below(random, 9);
    spec.kind = random_below(random, ETL_HEADER_WPP + 1);
    spec.pointer_size = random_below(random, 2) ? 4 : 8;
    spec.tid = random_below(random, UINT32_MAX);
    spec.payload.data = (const uint8_t *)noise + random_below(random, 100);
    spec.payload.size = random_below(random, 400);
    spec.counters = (value_list){noise, spec.kind <= ETL_HEADER_PERFINFO ? random_below(random, 8) : 0};
    spec.pebs_index = random_below(random, 2);
    return spec;
}

TEST(what_is_written_is_read) {
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        random_source random = {seed};
        uint64_t noise[64];
        for (size_t i = 0; i < COUNT_OF(noise); i++)
            noise[i] = random_next(&random);
        fixture *f =
            FIXTURE(.buffer_size = 1024u << seed % 9, .compressor = compressor_for(formats[seed % COUNT_OF(formats)]));
        etl_record_spec *written = arena_alloc_array(&f->memory, STEPS, sizeof *written);
        for (int i = 0; i < STEPS; i++) {
            written[i] = random_record(&random, i, noise);
            etl_writer_add(f->writer, &written[i]);
        }
        record_list read = fixture_read_records(f, fixture_finish(f, STEPS));
        assert_int_equal(read.count, STEPS);
        for (int i = 0; i < STEPS; i++) {
            const etl_record *r = &read.items[i];
            assert_true(r->ticks - read.header.start_ticks == i && r->cpu == written[i].cpu &&
                        r->kind == written[i].kind && r->pointer_size == written[i].pointer_size &&
                        r->counter_count == written[i].counters.count);
            assert_int_equal(etl_record_tid(r), r->kind == ETL_HEADER_PERFINFO ? ETL_NO_ID : written[i].tid);
            assert_int_equal(etl_record_payload(r).size, written[i].payload.size);
            assert_memory_equal(etl_record_payload(r).data, written[i].payload.data, written[i].payload.size);
            for (size_t slot = 0; slot < r->counter_count; slot++)
                assert_int_equal(etl_record_counter(r, slot), noise[slot]);
        }
        fixture_destroy(f);
    }
}

/* Rows between "; " and ";", so that a whole one can be looked for. */
static const char *delimited_rows(fixture *f, const char *question, const char *columns) {
    return arena_printf(&f->memory, "; %s;", ask(f, question, columns).rows);
}

TEST(every_life_gets_what_it_did) {
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        trace_truth truth;
        fixture *f = random_fixture(seed, STEPS, &truth);
        const char *times = delimited_rows(f, "counters", "process cpu_time_s switches");
        const char *cycles = is_compact(seed) ? NULL : delimited_rows(f, "counters", "process TotalCycles");
        const char *samples = delimited_rows(f, "profile by=process,module no-symbols",
                                             "process module Timer.samples Timer.total LLCMisses.total");
        for (size_t i = 0; i < truth.life_count; i++) {
            const life_truth *life = &truth.lives[i];
            if (life->switches)
                assert_contains(times, arena_printf(&f->memory, "; p%zu.exe %.9g %u;", i, (double)life->ticks / 1e7,
                                                    (unsigned)life->switches));
            if (life->switches && cycles)
                assert_contains(cycles, arena_printf(&f->memory, "; p%zu.exe %u;", i, (unsigned)life->cycles));
            if (life->timer_samples || life->miss_samples)
                assert_contains(samples, arena_printf(&f->memory, "; p%zu.exe m%zu.dll %u %u %u;", i, i,
                                                      (unsigned)(life->timer_samples - life->timer_samples_in_kernel),
                                                      (unsigned)life->timer_samples, (unsigned)life->miss_samples));
        }
        fixture_destroy(f);
    }
}

static const struct {
    const char *analysis;
    const char *column;
    bool has_code;
} amounts[] = {
    {"counters idle", "cpu_time_s", false},         {"counters idle", "switches", false},
    {"profile no-symbols", "Timer.samples", true},  {"profile no-symbols", "LLCMisses.events", true},
    {"counters idle", "InstructionRetired", false}, /* Last, since compact switches lack it. */
};

static double total_of(fixture *f, size_t amount, const char *options) {
    return ask(f, arena_printf(&f->memory, "%s %s", amounts[amount].analysis, options), amounts[amount].column).sum;
}

TEST(rows_add_up_to_the_same_total_under_every_key) {
    static const char *const keys[] = {"by=name",   "by=thread",   "by=cpu",  "by=thread,cpu",
                                       "by=module", "by=function", "by=line", "by=name,module"};
    for (uint64_t seed = 0; seed < SEEDS / 2; seed++) {
        trace_truth truth;
        fixture *f = random_fixture(seed, STEPS, &truth);
        for (size_t amount = 0; amount < COUNT_OF(amounts) - is_compact(seed); amount++) {
            double total = total_of(f, amount, "");
            assert_true(total > 0);
            for (size_t key = 0; key < (amounts[amount].has_code ? COUNT_OF(keys) : 4); key++)
                assert_near(total_of(f, amount, keys[key]), total);
        }
        fixture_destroy(f);
    }
}

TEST(adjacent_windows_add_up_to_the_whole) {
    for (uint64_t seed = 0; seed < SEEDS / 2; seed++) {
        trace_truth truth;
        fixture *f = random_fixture(seed, STEPS, &truth);
        /* One border lies on a record, and the other anywhere after it. */
        record_list read = fixture_read_records(f, f->path);
        random_source random = {seed};
        uint32_t first = (uint32_t)(read.items[100 + random_below(&random, 300)].ticks - read.header.start_ticks);
        uint32_t second = first + 1 + random_below(&random, (uint32_t)truth.end_ticks - first - 1);
        const char *windows[] = {arena_printf(&f->memory, "to=%u00ns", first),
                                 arena_printf(&f->memory, "from=%u00ns to=%u00ns", first, second),
                                 arena_printf(&f->memory, "from=%u00ns", second)};
        for (size_t amount = 0; amount < COUNT_OF(amounts) - is_compact(seed); amount++) {
            double parts = 0;
            for (size_t i = 0; i < COUNT_OF(windows); i++)
                parts += total_of(f, amount, windows[i]);
            assert_near(parts, total_of(f, amount, ""));
        }
        fixture_destroy(f);
    }
}

/* Returns the sum, or 0 if the trace is refused. */
static double sum_when_cut(fixture *f, const char *path, const char *question, const char *column) {
    answer a = ask_files(f, &path, 1, question, column);
    if (a.error)
        assert_true(a.error->code == ETWPERF_ERROR_INPUT || a.error->code == ETWPERF_ERROR_NO_DATA);
    else
        assert_contains(a.warnings, "truncated: ");
    error_free(a.error);
    return a.sum;
}

TEST(a_file_cut_anywhere_warns_and_gives_no_more_than_a_longer_one) {
    for (uint64_t seed = 0; seed < COUNT_OF(formats); seed++) {
        trace_truth truth;
        fixture *f = random_fixture(seed, 40, &truth);
        size_t size;
        const uint8_t *bytes = fixture_read_file(f, f->path, &size);
        random_source random = {seed};
        double records = 0;
        double switches = 0;
        for (size_t cut = 0; cut < size; cut += 1 + random_below(&random, (uint32_t)size / 40)) {
            const char *path = fixture_write_file(f, "cut.etl", bytes, cut);
            double more_records = sum_when_cut(f, path, "info", "records");
            double more_switches = sum_when_cut(f, path, "counters idle", "switches");
            assert_true(more_records >= records && more_switches >= switches);
            records = more_records;
            switches = more_switches;
            sum_when_cut(f, path, "profile by=module no-symbols", "");
        }
        assert_true(records > 0 && records <= ask(f, "info", "records").sum);
        fixture_destroy(f);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_is_written_is_read),
        cmocka_unit_test(every_life_gets_what_it_did),
        cmocka_unit_test(rows_add_up_to_the_same_total_under_every_key),
        cmocka_unit_test(adjacent_windows_add_up_to_the_whole),
        cmocka_unit_test(a_file_cut_anywhere_warns_and_gives_no_more_than_a_longer_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
