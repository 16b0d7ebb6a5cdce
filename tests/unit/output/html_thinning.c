/* What a page leaves out to stay small must cost no total, self value or peak. */
#include "output/flame_tree.h"
#include "output/html_data.h"
#include "support/check.h"

#include <json.h>

/* A path is a frame for each letter, outermost first, under one process. */
static void add_stack(stack_profile *p, const char *path, uint64_t cycles, uint64_t misses) {
    uint32_t locations[16];
    size_t count = 0;
    for (size_t i = strlen(path); i-- > 0;)
        locations[count++] = stack_profile_label(p, LOCATION_MARKER, "app", (const char[]){path[i], 0});
    uint32_t app = stack_profile_label(p, LOCATION_PROCESS, "app", "app");
    uint64_t *values =
        stack_profile_values(p, (profile_stack){stack_profile_node(p, 0, locations, count), app, NO_LOCATION, 0});
    values[0] += cycles;
    values[1] += misses;
}

/* Of the tree's stack that reads `wanted`, with ~ for the thinned part. */
static uint64_t value_of(const flame_tree *tree, const char *wanted, size_t type) {
    for (size_t i = 0; i < dict_count(&tree->stacks); i++) {
        size_t left = strlen(wanted);
        uint32_t at = ((const flame_stack *)dict_key(dict_at(&tree->stacks, i)))->node;
        for (; at && left; left--) {
            const prefix_node *node = &tree->calls.nodes.items[at];
            const char *function = ((const flame_frame *)dict_key(dict_at(&tree->frames, node->label)))->function;
            if ((text_equal(function, "[thinned]") ? '~' : *function) != wanted[left - 1])
                break;
            at = node->parent;
        }
        if (!at && !left)
            return ((const uint64_t *)dict_value(dict_at(&tree->stacks, i)))[type];
    }
    return 0;
}

static void fill_profile(stack_profile *p) {
    stack_profile_add_type(p, "cycles", "count");
    stack_profile_add_type(p, "misses", "count");
    add_stack(p, "mab", 1000, 0);
    add_stack(p, "mcd", 0, 2);
    for (int rare = 'A'; rare <= 'Z'; rare++)
        add_stack(p, (const char[]){'m', 'a', (char)rare, 'x', rare % 2 ? 'y' : 'z', 0}, 1, 0);
}

TEST(stacks_that_fit_stay_whole) {
    stack_profile p = {0};
    fill_profile(&p);
    flame_tree tree;
    assert_true(flame_tree_build(&tree, &p, 1000));
    assert_int_equal(tree.thinned, 0);
    assert_int_equal(dict_count(&tree.stacks), 28);
    assert_int_equal(value_of(&tree, "maAxy", 0), 1);
    flame_tree_free(&tree);
    stack_profile_free(&p);
}

TEST(rare_stacks_keep_their_busy_callers_and_their_leaf) {
    stack_profile p = {0};
    fill_profile(&p);
    flame_tree tree;
    assert_true(flame_tree_build(&tree, &p, 40));
    assert_int_equal(tree.thinned, 26);
    assert_int_equal(dict_count(&tree.stacks), 4);
    assert_int_equal(value_of(&tree, "mab", 0), 1000);
    assert_int_equal(value_of(&tree, "mcd", 1), 2); /* Few, but all of their type. */
    assert_int_equal(value_of(&tree, "ma~y", 0), 13);
    assert_int_equal(value_of(&tree, "ma~z", 0), 13);
    flame_tree_free(&tree);

    assert_true(flame_tree_build(&tree, &p, 0));
    assert_int_equal(value_of(&tree, "~b", 0), 1000);
    assert_int_equal(value_of(&tree, "~y", 0), 13);
    flame_tree_free(&tree);
    stack_profile_free(&p);
}

TEST(very_many_light_threads_become_one_for_each_program) {
    stack_profile p = {0};
    stack_profile_add_type(&p, "cycles", "count");
    uint32_t leaf = stack_profile_label(&p, LOCATION_MARKER, "", "f");
    for (unsigned id = 1; id <= 1000; id++) {
        const char *program = id % 2 ? "odd" : "even";
        uint32_t owner = stack_profile_label(&p, LOCATION_PROCESS, program, arena_printf(&p.memory, "%u", id));
        *stack_profile_values(&p, (profile_stack){stack_profile_node(&p, 0, &leaf, 1), owner, NO_LOCATION, 0}) = id;
    }
    flame_tree tree;
    assert_true(flame_tree_build(&tree, &p, 500));
    assert_int_equal(tree.merged, 900);
    assert_int_equal(dict_count(&tree.stacks), 102);
    for (size_t i = 0; i < dict_count(&tree.stacks); i++) {
        dict_entry *stack = dict_at(&tree.stacks, i);
        const flame_owner *owner = dict_key(dict_at(&tree.owners, ((const flame_stack *)dict_key(stack))->owner));
        uint64_t wanted = text_equal(owner->process, "odd")    ? 202500
                          : text_equal(owner->process, "even") ? 202950
                                                               : strtoull(owner->process, NULL, 10);
        assert_int_equal(*(const uint64_t *)dict_value(stack), wanted);
    }
    flame_tree_free(&tree);
    stack_profile_free(&p);
}

TEST(a_run_of_frames_without_symbols_is_one_box) {
    stack_profile p = {0};
    stack_profile_add_type(&p, "cycles", "count");
    const profile_module module = {.name = "u"};
    const profile_line lines[] = {{.function = "u"}, {.function = "n"}};
    for (size_t i = 0; i < COUNT_OF(lines); i++)
        assert_true(array_push(
            &p.locations,
            ((profile_location){.module = &module, .lines = &lines[i], .line_count = 1, .is_named = i == 1})));
    uint32_t node = stack_profile_node(&p, 0, (const uint32_t[]){0, 0, 1, 1, 0, 0}, 6);
    *stack_profile_values(&p, (profile_stack){node, NO_LOCATION, NO_LOCATION, 0}) = 7;
    flame_tree tree;
    assert_true(flame_tree_build(&tree, &p, 1000));
    assert_int_equal(value_of(&tree, "unnu", 0), 7);
    flame_tree_free(&tree);
    stack_profile_free(&p);
}

static const char *text_at(json_object *root, const char *pointer) {
    json_object *found = NULL;
    assert_int_equal(json_pointer_get(root, pointer, &found), 0);
    return json_object_to_json_string_ext(found, JSON_C_TO_STRING_PLAIN);
}

static double number_at(json_object *timeline, size_t series_index, const char *field, size_t span) {
    json_object *found = NULL;
    assert_int_equal(json_pointer_getf(timeline, &found, "/series/%zu/%s", series_index, field), 0);
    assert_int_equal(json_pointer_getf(timeline, &found, "/tracks/%d/%zu", json_object_get_int(found), span), 0);
    return json_object_get_double(found);
}

TEST(joined_rounds_keep_sums_and_peaks_and_recompute_metrics) {
    series_set set = {0};
    series_axis *axis = series_set_add_axis(&set, "wperf", AXIS_ROUNDS, 0, 100);
    const series_owner owner = {.title = "all"};
    series *count = series_set_add(&set);
    series *metric = series_set_add(&set);
    series_operand operands[] = {{.name = "a"}, {.name = "b"}};
    *count = (series){.axis = axis, .owner = &owner, .name = "a"};
    *metric = (series){.axis = axis,
                       .owner = &owner,
                       .name = "a_per_b",
                       .kind = SERIES_METRIC,
                       .formula = "a / b",
                       .operands = operands,
                       .operand_count = 2};
    const double a[] = {10, 90, 20, 20};
    const double b[] = {10, 30, 5, 5};
    for (int i = 0; i < 4; i++) {
        series_axis_add_round(axis, 2 * i, 2 * i + 1);
        series_track_put(&count->values, axis, a[i], a[i]);
        series_track_put(&metric->values, axis, a[i] / b[i], a[i] / b[i]);
        series_track_put(&operands[0].track, axis, a[i], a[i]);
        series_track_put(&operands[1].track, axis, b[i], b[i]);
    }

    /* Whole, it has three distinct tracks of four numbers; in pairs, five of two. */
    buffer out = {0};
    html_append_timeline(&out, &set, 11);
    json_object *timeline = json_tokener_parse(buffer_text(&out));
    assert_string_equal(text_at(timeline, "/spans/0"),
                        "{\"timed\":true,\"start\":[0.0,4.0],\"end\":[3.0,7.0],\"measured\":[2.0,2.0]}");
    assert_near(number_at(timeline, 0, "values", 0), 100);
    assert_near(number_at(timeline, 0, "peaks", 0), 90);
    assert_near(number_at(timeline, 1, "values", 0), 2.5);
    assert_near(number_at(timeline, 1, "peaks", 0), 3);
    json_object_put(timeline);
    buffer_free(&out);
    series_set_free(&set);
}

TEST(a_long_table_says_how_many_rows_it_lost_and_keeps_every_digit) {
    table t = {.name = "t"};
    TABLE_COLUMN(&t, "cycles", COST_COUNT);
    for (uint64_t i = 0; i < 5; i++)
        TABLE_APPEND(&t, cell_count(UINT64_MAX - i));
    buffer out = {0};
    html_append_table(&out, &t, 2);
    json_object *page_table = json_tokener_parse(buffer_text(&out));
    assert_string_equal(text_at(page_table, "/leftOut"), "3");
    assert_string_equal(text_at(page_table, "/rows"), "[[\"18446744073709551615\"],[\"18446744073709551614\"]]");
    json_object_put(page_table);
    buffer_free(&out);
    table_free(&t);
}

TEST(the_metrics_of_stacks_have_the_unit_and_direction_of_the_catalogue) {
    stack_profile p = {.name = "made_up"};
    stack_profile_add_type(&p, "cycles", "count");
    stack_profile_add_type(&p, "cpu_time_ns", "nanoseconds");
    add_stack(&p, "m", 6, 2);
    buffer out = {0};
    html_append_stacks(&out, &p, 100);
    assert_contains(buffer_text(&out), "{\"name\":\"ghz\",\"unit\":\"GHz\",\"better\":\"neither\"");
    buffer_free(&out);
    stack_profile_free(&p);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stacks_that_fit_stay_whole),
        cmocka_unit_test(rare_stacks_keep_their_busy_callers_and_their_leaf),
        cmocka_unit_test(very_many_light_threads_become_one_for_each_program),
        cmocka_unit_test(a_run_of_frames_without_symbols_is_one_box),
        cmocka_unit_test(joined_rounds_keep_sums_and_peaks_and_recompute_metrics),
        cmocka_unit_test(a_long_table_says_how_many_rows_it_lost_and_keeps_every_digit),
        cmocka_unit_test(the_metrics_of_stacks_have_the_unit_and_direction_of_the_catalogue),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
