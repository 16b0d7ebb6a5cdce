#include "result/prefix_tree.h"
#include "result/result.h"
#include "support/check.h"

static uint32_t node_of(prefix_tree *tree, const char *letters) {
    uint32_t node = 0;
    for (; *letters; letters++)
        node = prefix_tree_child(tree, node, (uint32_t)*letters);
    return node;
}

TEST(sequences_share_their_beginning) {
    prefix_tree tree = {0};
    assert_int_equal(prefix_tree_size(&tree), 1);
    assert_int_equal(node_of(&tree, "mab"), 3);
    assert_int_equal(node_of(&tree, "mac"), 4);
    assert_int_equal(node_of(&tree, "mabb"), 5);
    assert_int_equal(node_of(&tree, "ma"), 2);
    assert_int_equal(node_of(&tree, "mac"), 4);
    assert_int_equal(node_of(&tree, "mabb"), 5);
    assert_int_equal(prefix_tree_size(&tree), 6);
    prefix_tree_free(&tree);
}

TEST(nodes_are_found_again_after_the_table_has_grown) {
    prefix_tree tree = {0};
    for (int round = 0; round < 2; round++)
        for (uint32_t i = 0; i < 5000; i++)
            assert_int_equal(prefix_tree_child(&tree, prefix_tree_child(&tree, 0, i), 7), 2 * i + 2);
    assert_int_equal(prefix_tree_size(&tree), 10001);
    prefix_tree_free(&tree);
}

TEST(places_are_depth_first_with_siblings_by_key_and_then_by_age) {
    prefix_tree tree = {0};
    node_of(&tree, "ab");
    node_of(&tree, "cd");
    node_of(&tree, "ae");
    uint32_t *places = prefix_tree_places(&tree, (const uint64_t[]){0, 9, 5, 1, 1, 5});
    const uint32_t wanted[] = {0, 3, 4, 1, 2, 5}; /* The order is c, cd, a, ab, ae. */
    assert_memory_equal(places, wanted, sizeof wanted);
    free(places);
    prefix_tree_free(&tree);
}

TEST(a_profile_that_is_moved_outlives_the_result_that_it_came_from) {
    result *from = result_create("from");
    result *r = result_create("to");
    from->duration_s = 2;
    stack_profile_add_type(result_add_profile(from, "waits"), "blocked", "nanoseconds");
    result_add_profile(from, "io");
    result_take_profile(r, from, "absent");
    result_take_profile(r, from, "waits");
    assert_null(result_find_profile(from, "waits"));
    assert_int_equal(from->profiles.count, 1);
    assert_string_equal(from->profiles.items[0]->name, "io");
    result_destroy(from);
    assert_int_equal(r->profiles.count, 1);
    assert_string_equal(result_find_profile(r, "waits")->types.items[0].name, "blocked");
    assert_near(r->duration_s, 2);
    result_destroy(r);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sequences_share_their_beginning),
        cmocka_unit_test(nodes_are_found_again_after_the_table_has_grown),
        cmocka_unit_test(places_are_depth_first_with_siblings_by_key_and_then_by_age),
        cmocka_unit_test(a_profile_that_is_moved_outlives_the_result_that_it_came_from),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
