#include "measure/perf_events.h"
#include "os/folder.h"
#include "os/system.h"
#include "record/plan/names.h"
#include "result/metric.h"
#include "support/scratch.h"

static text_list all_names(arena *memory) {
    buffer joined = {0};
    for (const pmu_counter *c = pmu_counters; c->measures; c++)
        for (size_t kind = 0; kind < NAME_KINDS; kind++)
            for (size_t i = 0; i < MAX_NAMES_OF_KIND && c->names[kind][i]; i++)
                text_join(&joined, ",", c->names[kind][i]);
    text_list names = text_split(memory, buffer_text(&joined), ',');
    buffer_free(&joined);
    return names;
}

/* Parses a listing, in the layout of `wpr -pmcsources`, of the sources with these names. */
static source_list machine_with(const char *names) {
    arena memory = {0};
    text_list list = text_split(&memory, names, ',');
    buffer listing = {0};
    buffer_append_text(&listing, "Id  Name                        Interval  Min      Max\n");
    for (size_t i = 0; i < list.count; i++)
        buffer_printf(&listing, "%3zu %-30s 65536  4096 2147483647\n", i + 2, list.items[i]);
    source_list sources = {0};
    assert_ok(scratch_read_listing((byte_span){listing.data, listing.size}, &sources));
    assert_int_equal(sources.list.count, list.count);
    buffer_free(&listing);
    arena_free(&memory);
    return sources;
}

/* A table of one row, in which each of these columns holds its own index. */
static table numbered_columns(const char *const *names, size_t count) {
    table t = {0};
    table_add_row(&t);
    for (size_t i = 0; i < count; i++)
        table_set(&t, 0, TABLE_COLUMN(&t, names[i], COST_COUNT), cell_count(i));
    return t;
}

/* Fails unless `--metric x=NAME` takes the column `wanted` from among `columns`. */
static void assert_metric_takes(const char *name, const char *const *columns, size_t count, size_t wanted) {
    table t = numbered_columns(columns, count);
    assert_ok(metric_add_column(&t, arena_printf(&t.memory, "x='%s'", name)));
    size_t taken = (size_t)cell_number(table_get(&t, 0, count));
    if (taken != wanted)
        fail_msg("%s is recorded as %s, but --metric takes %s", name, columns[wanted], columns[taken]);
    table_free(&t);
}

/* The source must be found in a trace of it alone, and in one of all sources. Returns how many names resolved. */
static size_t check_agreement(const source_list *sources) {
    arena memory = {0};
    const char **columns = arena_alloc_array(&memory, sources->list.count, sizeof *columns);
    for (size_t i = 0; i < sources->list.count; i++)
        columns[i] = sources->list.items[i].name;
    text_list names = all_names(&memory);
    size_t resolved = 0;
    for (size_t i = 0; i < names.count; i++) {
        const profile_source *source = source_find(sources, names.items[i]);
        if (!source)
            continue;
        resolved++;
        assert_metric_takes(names.items[i], &source->name, 1, 0);
        assert_metric_takes(names.items[i], columns, sources->list.count, (size_t)(source - sources->list.items));
    }
    arena_free(&memory);
    return resolved;
}

TEST(list_and_metric_agree_on_every_machine_of_two_sources) {
    arena memory = {0};
    text_list names = all_names(&memory);
    size_t machines = 0;
    for (size_t i = 0; i < names.count; i++) {
        for (size_t k = 0; k < i; k++) {
            const char *a = names.items[i];
            const char *b = names.items[k];
            bool are_sources = *a < 'a' && *b < 'a' && !strchr(a, '-') && !strchr(b, '-') && !text_equal_nocase(a, b);
            if (!are_sources || counter_known_to_perf(a) != counter_known_to_perf(b))
                continue;
            source_list sources = machine_with(arena_printf(&memory, "%s,%s", a, b));
            assert_true(check_agreement(&sources) >= 2);
            source_list_free(&sources);
            machines++;
        }
    }
    assert_true(machines > 20);
    arena_free(&memory);
}

TEST(list_and_metric_agree_on_every_machine_of_one_source) {
    for (const pmu_counter *c = pmu_counters; c->measures; c++) {
        for (size_t kind = WINDOWS_NAMES; kind <= AMD_NAMES; kind++) {
            for (size_t i = 0; i < MAX_NAMES_OF_KIND && c->names[kind][i]; i++) {
                source_list sources = machine_with(c->names[kind][i]);
                assert_true(check_agreement(&sources) >= 2);
                source_list_free(&sources);
            }
        }
    }
}

typedef struct {
    arena memory;
    const char *folder;
    size_t count;
} listing_search;

static void check_listing(void *context, const char *name) {
    listing_search *search = context;
    if (!text_ends_with_nocase(name, ".txt"))
        return;
    source_list sources = {0};
    assert_ok(source_list_read(arena_printf(&search->memory, "%s/%s", search->folder, name), &sources));
    assert_true(check_agreement(&sources) > 0);
    source_list_free(&sources);
    search->count++;
}

TEST(list_and_metric_agree_on_real_machines) {
    listing_search search = {0};
    const char *shared = os_environment(&search.memory, "ETWPERF_SHARED");
    /* By default it is beside the repository, and ctest runs this in the repository's build/NAME/tests. */
    shared = shared ? shared : "../../../../shared";
    search.folder = arena_printf(&search.memory, "%s/pmcsources", shared);
    os_folder_list(search.folder, check_listing, &search);
    arena_free(&search.memory);
    if (!search.count)
        skip();
}

TEST(stat_on_linux_and_metric_agree) {
    arena memory = {0};
    text_list names = all_names(&memory);
    for (size_t i = 0; i < names.count; i++) {
        perf_event event;
        if (perf_event_find(names.items[i], &event))
            assert_metric_takes(names.items[i], &event.name, 1, 0);
        else
            assert_ptr_equal(counter_named(names.items[i]), counter_named("IcacheIssues"));
    }
    arena_free(&memory);
}

static void assert_resolves(const char *machine, const char *name, const char *wanted) {
    source_list sources = machine_with(machine);
    const profile_source *source = source_find(&sources, name);
    assert_string_equal(source ? source->name : "nothing", wanted);
    source_list_free(&sources);
}

TEST(names_resolve_in_order_of_preference) {
    assert_resolves("CacheMisses,LLCMisses", "LLC-misses", "LLCMisses");
    assert_resolves("LLCMisses,CacheMisses", "cache-misses", "CacheMisses");
    assert_resolves("CacheMisses", "LlcMisses", "CacheMisses");
    assert_resolves("LLCMisses", "CacheMisses", "LLCMisses");
    assert_resolves("FRRetiredx86Instructions,InstructionsRetiredFixed,TotalIssues", "instructions", "TotalIssues");
    assert_resolves("ICFetch,IcacheIssues", "l1i_cache", "IcacheIssues");
    assert_resolves("DcacheMisses", "LLC-misses", "nothing");
}

TEST(a_standard_metric_takes_no_substitute) {
    table t = numbered_columns((const char *[]){"CacheMisses", "InstructionRetired", "LLCReference"}, 3);
    metric_add_standard_columns(&t);
    assert_int_equal(t.columns.count, 4);
    assert_string_equal(t.columns.items[3].name, "cache_mpki");
    table_free(&t);
}

TEST(only_sources_of_one_general_event_are_twins) {
    assert_true(counters_are_twins("TotalIssues", "InstructionRetired"));
    assert_true(counters_are_twins("CacheMisses", "LLCMisses"));
    assert_false(counters_are_twins("TotalIssues", "InstructionsRetiredFixed"));
    assert_false(counters_are_twins("BranchInstructions", "FRRetiredBranches"));
    assert_false(counters_are_twins("LbrInserts", "FpInstructions"));
}

static void assert_same_event(const perf_event *a, const perf_event *b) {
    assert_string_equal(a->name, b->name);
    assert_string_equal(a->perf_name, b->perf_name);
    assert_true(a->type == b->type && a->config == b->config && a->needs_kernel == b->needs_kernel);
}

/* The codes are those of linux/perf_event.h. */
TEST(names_have_their_linux_codes) {
    const struct {
        const char *typed;
        perf_event wanted;
    } cases[] = {
        {"task-clock", perf_cpu_time},
        {"cs", perf_switches},
        {"LLC-misses", {"CacheMisses", "cache-misses", 3, OS_PERF_HARDWARE, false}},
        {"inst_retired", {"InstructionRetired", "instructions", 1, OS_PERF_HARDWARE, false}},
        {"ICMiss", {"IcacheMisses", "L1-icache-load-misses", 0x10001, OS_PERF_CACHE, false}},
        {"migrations", {"cpu-migrations", "cpu-migrations", 4, OS_PERF_SOFTWARE, true}},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        perf_event event;
        assert_true(perf_event_find(cases[i].typed, &event));
        assert_same_event(&event, &cases[i].wanted);
    }
}

TEST(no_name_belongs_to_two_counters) {
    for (const pmu_counter *c = pmu_counters; c->measures; c++) {
        for (size_t kind = 0; kind < NAME_KINDS; kind++)
            for (size_t i = 0; i < MAX_NAMES_OF_KIND && c->names[kind][i]; i++)
                assert_ptr_equal(counter_named(c->names[kind][i]), c);
        assert_true(!c->substitute || counter_named(c->substitute));
    }
}

TEST(every_formula_parses_and_a_standard_one_is_its_ratio) {
    for (const pmu_metric *m = pmu_metrics; m->name; m++) {
        arena memory = {0};
        const expression *e;
        assert_ok(expression_parse(&memory, m->formula, &e));
        assert_true(m->above || m->pmu);
        if (m->above) {
            assert_non_null(counter_named(m->above));
            assert_string_equal(expression_names(e).items[0], m->above);
            assert_string_equal(expression_names(e).items[1], m->below);
            assert_true(expression_evaluate(e, (const double[]){12345, 7}) == m->scale * 12345 / 7);
        }
        arena_free(&memory);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(list_and_metric_agree_on_every_machine_of_one_source),
        cmocka_unit_test(list_and_metric_agree_on_every_machine_of_two_sources),
        cmocka_unit_test(list_and_metric_agree_on_real_machines),
        cmocka_unit_test(stat_on_linux_and_metric_agree),
        cmocka_unit_test(names_resolve_in_order_of_preference),
        cmocka_unit_test(a_standard_metric_takes_no_substitute),
        cmocka_unit_test(only_sources_of_one_general_event_are_twins),
        cmocka_unit_test(names_have_their_linux_codes),
        cmocka_unit_test(no_name_belongs_to_two_counters),
        cmocka_unit_test(every_formula_parses_and_a_standard_one_is_its_ratio),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
