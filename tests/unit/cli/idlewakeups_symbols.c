/* Where IdleWakeups would look for symbols. Nothing here looks, so no server is asked. */
#include "cli/idlewakeups/analyses.h"
#include "cli/idlewakeups/flags.h"
#include "support/check.h"

static arena memory;

static symbol_choice choose(char *flag, const char *symbol_path, const char *cache_path) {
    options o = {0};
    const char *trace_path;
    assert_ok(flags_parse((char *[]){"t.etl", flag}, flag ? 2 : 1, &o, &trace_path));
    arena_free(&memory);
    symbol_choice choice = symbol_choice_of(&memory, &o, symbol_path, cache_path);
    options_free(&o);
    return choice;
}

TEST(without_a_path_it_falls_back_on_microsoft_and_says_so) {
    symbol_choice choice = choose(NULL, NULL, NULL);
    assert_string_equal(choice.symbol_path, "srv*https://msdl.microsoft.com/download/symbols");
    assert_contains(choice.notice, "_NT_SYMBOL_PATH is not set");
    assert_contains(choice.notice, "msdl.microsoft.com");
    assert_null(choice.cache);
}

TEST(a_path_is_used_as_it_is) {
    symbol_choice choice = choose(NULL, "D:\\symbols", NULL);
    assert_string_equal(choice.symbol_path, "D:\\symbols");
    assert_null(choice.notice);
}

TEST(with_symbols_off_there_is_no_fallback) {
    symbol_choice choice = choose("--loadSymbols=False", NULL, "D:\\cache");
    assert_null(choice.symbol_path);
    assert_null(choice.notice);
}

TEST(the_cache_alone_searches_no_path) {
    assert_null(choose("--loadFromSymCache", NULL, NULL).symbol_path);
    symbol_choice choice = choose("--loadFromSymCache", "D:\\symbols", "D:\\cache");
    assert_null(choice.symbol_path);
    assert_string_equal(choice.cache, "D:\\cache");
    assert_contains(choice.notice, ".symcache files cannot be read");
}

TEST(the_cache_is_the_first_folder_of_a_list) {
    assert_string_equal(choose(NULL, "D:\\symbols", "D:\\one;D:\\two").cache, "D:\\one");
    assert_string_equal(choose(NULL, "D:\\symbols", ";D:\\one*D:\\two").cache, "D:\\one");
    assert_null(choose(NULL, "D:\\symbols", ";").cache);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(without_a_path_it_falls_back_on_microsoft_and_says_so),
        cmocka_unit_test(a_path_is_used_as_it_is),
        cmocka_unit_test(with_symbols_off_there_is_no_fallback),
        cmocka_unit_test(the_cache_alone_searches_no_path),
        cmocka_unit_test(the_cache_is_the_first_folder_of_a_list),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
