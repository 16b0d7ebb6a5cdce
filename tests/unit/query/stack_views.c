/* The views and the writers on a profile that no analysis made: file reads, in nanoseconds and bytes. */
#include "query/stack_views.h"
#include "output/format.h"
#include "support/check.h"

#include <zlib.h>

enum { WAITED, BYTES };

static const view_column columns[] = {
    {{"waited_s", COST_SECONDS}, .value = VIEW_VALUE(WAITED), .per = 1e9},
    {{"bytes", COST_COUNT}, .value = VIEW_VALUE(BYTES)},
    {{"total_bytes", COST_COUNT}, .is_total = true, .value = VIEW_VALUE(BYTES)},
};

/* A path has a function for each letter, outermost first. A capital has an inlined function `i` in it. */
static void add_read(stack_profile *p, const char *program, const char *path, uint32_t bucket, uint64_t seconds,
                     uint64_t bytes) {
    profile_stack stack = {0, stack_profile_label(p, LOCATION_PROCESS, program, program), NO_LOCATION, bucket};
    for (; *path; path++)
        stack.node = prefix_tree_child(&p->calls, stack.node, (uint32_t)strcspn("mprR", (const char[]){*path, 0}));
    uint64_t *values = stack_profile_values(p, stack);
    values[WAITED] += seconds * 1000000000;
    values[BYTES] += bytes;
}

static result *reads(void) {
    result *r = result_create("io");
    stack_profile *p = result_add_profile(r, "reads");
    stack_profile_add_type(p, "waited", "nanoseconds");
    p->default_type = stack_profile_add_type(p, "read", "bytes");
    p->bucket_start_s = 10;
    p->bucket_length_s = 5;
    profile_location in_app = {stack_profile_add_module(p, "app.dll", true), .is_named = true};
    for (const char *name = "mprr"; *name; name++)
        stack_profile_add_location(p, in_app, stack_profile_line(p, (const char[]){*name, 0}, NULL, 0));
    const profile_line lines[] = {{.function = "i"}, p->locations.items[3].lines[0]};
    p->locations.items[3].lines = arena_copy(&p->memory, lines, sizeof lines);
    p->locations.items[3].line_count = 2;
    add_read(p, "a.exe", "mr", 0, 1, 100);
    add_read(p, "a.exe", "mppR", 0, 2, 20);
    add_read(p, "a.exe", "mr", 1, 4, 3);
    add_read(p, "b.exe", "mp", 1, 8, 4000);
    add_read(p, "b.exe", "", 1, 16, 50000);
    return r;
}

static void append_rows(buffer *out, const table *t) {
    for (size_t row = 0; row < t->row_count; row++) {
        for (size_t i = 0; i < t->columns.count; i++) {
            cell c = table_get(t, row, i);
            if (c.kind == CELL_TEXT && !text_equal(t->columns.items[i].name, "module"))
                buffer_printf(out, "%s ", c.text);
            else if (c.kind == CELL_COUNT || c.kind == CELL_REAL)
                buffer_printf(out, "%g ", cell_number(c));
        }
        buffer_append_text(out, "| ");
    }
}

/* The profile is gone before the table is read, as it is when only tables were wanted. */
static void check_view(stack_view_spec spec, bool is_by_name, const char *wanted) {
    result *r = reads();
    stack_profile *p = result_find_profile(r, "reads");
    spec.profile = p;
    spec.value_count = p->types.count;
    if (is_by_name)
        keys_add(&spec.keys, KEY_NAME);
    keys_add(&spec.keys, KEY_FUNCTION);
    stack_view *view = stack_view_create(&spec);
    for (size_t i = 0; i < stack_profile_count(p); i++) {
        process owner = {.name = p->locations.items[stack_profile_at(p, i)->process].owner};
        stack_view_add(view, stack_profile_at(p, i), &(row_facts){.thread = &(thread){.process = &owner}},
                       stack_profile_values_at(p, i));
    }
    table *t = stack_view_add_table(view, r, "reads");
    stack_view_finish(view, t, columns, COUNT_OF(columns), 2);
    stack_profile_free(p);
    buffer found = {0};
    append_rows(&found, t);
    assert_string_equal(buffer_text(&found), wanted);
    buffer_free(&found);
    result_destroy(r);
}

TEST(a_flat_view_counts_a_recursive_function_once) {
    check_view((stack_view_spec){0}, false, "[no stack] 16 50000 50000 | m 0 0 4123 | p 8 4000 4020 | r 7 123 123 | ");
}

TEST(inlined_functions_take_the_self_of_their_host) {
    check_view((stack_view_spec){.choice.shows_inlines = true}, false,
               "[no stack] 16 50000 50000 | m 0 0 4123 | p 8 4000 4020 | r 5 103 123 | i 2 20 20 | ");
}

TEST(callers_are_split_by_the_other_keys) {
    check_view((stack_view_spec){.choice = {VIEW_CALLERS, .focus = "app.dll!p"}}, true,
               "b.exe m 8 4000 4000 | a.exe m 0 0 20 | a.exe p 0 0 20 | ");
}

TEST(callees_include_the_function_itself) {
    check_view((stack_view_spec){.choice = {VIEW_CALLEES, .focus = "p"}}, false,
               "[self] 8 4000 4000 | p 0 0 20 | r 2 20 20 | ");
}

TEST(a_tree_has_the_heavier_calls_first) {
    check_view((stack_view_spec){.choice.kind = VIEW_TREE}, false,
               "0 [all] 0 0 54123 | 1 [no stack] 16 50000 50000 | 1 m 0 0 4123 | 2 p 8 4000 4020 | 3 p 0 0 20 | "
               "4 r 2 20 20 | 2 r 5 103 103 | ");
}

TEST(time_buckets_get_rows_of_their_own) {
    check_view((stack_view_spec){.choice = {VIEW_CALLERS, .focus = "r"}, .splits_buckets = true}, false,
               "10 m 1 100 100 | 10 p 2 20 20 | 15 m 4 3 3 | ");
    check_view(
        (stack_view_spec){.choice.kind = VIEW_TREE, .splits_buckets = true}, false,
        "0 15 [all] 0 0 54003 | 1 15 [no stack] 16 50000 50000 | 1 15 m 0 0 4003 | 2 15 p 8 4000 4000 | 2 15 r 4 3 3 | "
        "0 10 [all] 0 0 120 | 1 10 m 0 0 120 | 2 10 r 1 100 100 | 2 10 p 0 0 20 | 3 10 p 0 0 20 | 4 10 r 2 20 20 | ");
}

TEST(folded_stacks_are_sorted_and_add_up_the_time_buckets) {
    result *r = reads();
    sink out = {0};
    assert_ok(output_write(&folded_format, r, &(output_settings){0}, &out));
    assert_string_equal(buffer_text(&out.pending), "a.exe;app.dll!m;app.dll!p;app.dll!p;app.dll!r;app.dll!i 20\n"
                                                   "a.exe;app.dll!m;app.dll!r 103\n"
                                                   "b.exe 50000\n"
                                                   "b.exe;app.dll!m;app.dll!p 4000\n");
    sink_close(&out);
    result_destroy(r);
}

TEST(pprof_labels_a_sample_with_the_start_of_its_bucket) {
    result *r = reads();
    sink out = {0};
    assert_ok(output_write(&pprof_format, r, &(output_settings){0}, &out));
    uint8_t plain[2000];
    z_stream z = {
        .next_in = out.pending.data, .avail_in = (uInt)out.pending.size, .next_out = plain, .avail_out = sizeof plain};
    assert_int_equal(inflateInit2(&z, 15 + 16), Z_OK);
    assert_int_equal(inflate(&z, Z_FINISH), Z_STREAM_END);
    /* The strings are "", waited, nanoseconds, read, bytes and start. The number is 15e9, seven bits at a time. */
    static const uint8_t label[] = {0x1A, 10, 0x08, 5, 0x18, 0x80, 0xAC, 0xC7, 0xF0, 0x37, 0x20, 2};
    size_t count = 0;
    for (size_t at = 0; at + sizeof label <= z.total_out; at++)
        count += memcmp(plain + at, label, sizeof label) == 0;
    assert_int_equal(count, 3);
    inflateEnd(&z);
    sink_close(&out);
    result_destroy(r);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_flat_view_counts_a_recursive_function_once),
        cmocka_unit_test(inlined_functions_take_the_self_of_their_host),
        cmocka_unit_test(callers_are_split_by_the_other_keys),
        cmocka_unit_test(callees_include_the_function_itself),
        cmocka_unit_test(a_tree_has_the_heavier_calls_first),
        cmocka_unit_test(time_buckets_get_rows_of_their_own),
        cmocka_unit_test(folded_stacks_are_sorted_and_add_up_the_time_buckets),
        cmocka_unit_test(pprof_labels_a_sample_with_the_start_of_its_bucket),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
