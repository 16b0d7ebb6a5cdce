#include "support/compared.h"

/* `words` are in a warning. If they are empty, there must be no warning. */
#define assert_gate(old, new, assignments, wanted, words) \
    do { \
        compared c = compare_tables(LIST(old), LIST(new), assignments); \
        assert_ok(c.error); \
        assert_int_equal(c.outcome, wanted); \
        if (*(words)) \
            assert_contains(buffer_text(&c.warnings), words); \
        else \
            assert_string_equal(buffer_text(&c.warnings), ""); \
        compared_free(&c); \
    } while (0)

#define COUNTED(instructions, cycles) \
    "'counters': [{'process': 'app.exe', 'InstructionRetired': " #instructions ", 'TotalCycles': " #cycles "}]"

TEST(a_limit_fails_only_beyond_it_and_in_its_direction) {
    const char *const *rise = LIST("fail-if=InstructionRetired>5%");
    assert_gate(COUNTED(1000, 500), COUNTED(1050, 500), rise, GATE_PASSED, "");
    assert_gate(COUNTED(1000, 500), COUNTED(500, 500), rise, GATE_PASSED, "");
    assert_gate(COUNTED(1000, 500), COUNTED(1051, 500), rise, GATE_FAILED,
                "'InstructionRetired>5%' failed: app.exe: InstructionRetired rose by 5.1% from 1,000 to 1,051");
    assert_gate(COUNTED(1000, 500), COUNTED(1000, 400), LIST("fail-if=ipc<-3%"), GATE_PASSED, "");
    assert_gate(COUNTED(1000, 500), COUNTED(1000, 625), LIST("fail-if= ipc < -3 % "), GATE_FAILED,
                "ipc fell by 20.0% from 2 to 1.600");
}

#define WOKEN(rate) "'wakeups': [{'process': 'app.exe', 'wakeups_per_s': " #rate "}]"

TEST(a_limit_with_a_sign_and_no_percent_is_on_the_difference) {
    assert_gate(WOKEN(1.5), WOKEN(21.5), LIST("fail-if=wakeups_per_s>+20"), GATE_PASSED, "");
    assert_gate(WOKEN(1000), WOKEN(1020.5), LIST("fail-if=wakeups_per_s>+20"), GATE_FAILED, "rose by 20.50");
    assert_gate(WOKEN(30), WOKEN(0), LIST("fail-if=wakeups_per_s>+20"), GATE_PASSED, "");
    assert_gate(WOKEN(0), WOKEN(1), LIST("fail-if=wakeups_per_s>500%"), GATE_FAILED, "rose from 0 to 1");
}

TEST(a_limit_may_use_any_name_of_a_counter) {
    assert_gate(COUNTED(1000, 500), "'counters': [{'process': 'app.exe', 'inst_retired': 1100, 'cycle': 500}]",
                LIST("fail-if=instructions>5%"), GATE_FAILED, "InstructionRetired rose by 10.0%");
}

#define SAMPLED(samples, events) \
    "'profile': [{'function': 'f', 'LLCMisses.samples': " #samples ", 'LLCMisses.events': " #events "}]"

TEST(a_limit_must_be_passed_by_more_than_the_noise) {
    const char *const *rise = LIST("fail-if=LLCMisses>5%");
    assert_gate(SAMPLED(100, 1000), SAMPLED(130, 1300), rise, GATE_PASSED, "gate_noisy");
    assert_gate(SAMPLED(10000, 100000), SAMPLED(13000, 130000), rise, GATE_FAILED, "LLCMisses.events rose by 30.0%");
}

#define BIG_AND(small) "'counters': [{'process': 'big', 'n': 100000}" small "]"

TEST(small_rows_do_not_trip_it) {
    const char *old = BIG_AND(", {'process': 'small', 'n': 100}"), *new = BIG_AND(", {'process': 'small', 'n': 500}");
    assert_gate(old, new, LIST("fail-if=n>5%"), GATE_PASSED, "");
    assert_gate(old, new, LIST("fail-if=n>5%", "min-share=0.4%"), GATE_FAILED, "small: n rose by 400.0%");
    assert_gate(old, BIG_AND(", {'process': 'small', 'n': 5000}"), LIST("fail-if=n>5%"), GATE_FAILED, "small");
    assert_gate(old, new, LIST("fail-if=n>5%", "min-share=100"), GATE_NOT_MEASURED, "--min-share");
}

TEST(a_row_on_one_side_counts_as_none_on_the_other) {
    const char *with = BIG_AND(", {'process': 'extra', 'n': 5000}");
    assert_gate(BIG_AND(""), with, LIST("fail-if=n>5%"), GATE_FAILED, "extra (new): n rose from 0 to 5,000");
    assert_gate(BIG_AND(""), with, LIST("fail-if=n>+6000"), GATE_PASSED, "");
    assert_gate(with, BIG_AND(""), LIST("fail-if=n>5%"), GATE_PASSED, "rows_gone");
    assert_gate(with, BIG_AND(""), LIST("fail-if=n>5%", "process=big,extra"), GATE_NOT_MEASURED, "no process 'extra'");
}

TEST(what_could_not_be_measured_never_passes) {
    const char *const *rise = LIST("fail-if=InstructionRetired>5%");
    assert_gate(COUNTED(9, 9), COUNTED(9, 9), LIST("fail-if=LLCMisses>5%"), GATE_NOT_MEASURED, "'LLCMisses'");
    assert_gate(COUNTED(9, 9), COUNTED(9, 9), LIST("fail-if=ipx<-5%"), GATE_NOT_MEASURED, "did you mean 'ipc'");
    assert_gate(COUNTED(9, 9), "'counters': [{'process': 'app.exe', 'switches': 1}]", rise, GATE_NOT_MEASURED,
                "new.json has no column 'InstructionRetired'");
    assert_gate(COUNTED(9, 9), COUNTED(null, 9), rise, GATE_NOT_MEASURED, "new.json has no counts");
    assert_gate(COUNTED(9, 9), COUNTED(0, 0), rise, GATE_NOT_MEASURED, "new.json has no counts");
    assert_gate(COUNTED(9, 9), "'counters': []", rise, GATE_NOT_MEASURED, "no row is on both sides");
    assert_gate(COUNTED(9, 9), "'counters': [{'process': 'other.exe', 'InstructionRetired': 9}]", rise,
                GATE_NOT_MEASURED, "no row is on both sides");
    assert_gate(BIG_AND(", {'process': 'lost', 'n': 5000}"), BIG_AND(", {'process': 'lost', 'n': null}"),
                LIST("fail-if=n>5%"), GATE_NOT_MEASURED, "lost has no new value");
    assert_gate(SAMPLED(500, 5000), SAMPLED(0, 0), LIST("fail-if=LLCMisses>5%"), GATE_NOT_MEASURED, "no samples");
    assert_gate(SAMPLED(500, 5000), SAMPLED(100, 9000), LIST("fail-if=LLCMisses.samples>5%"), GATE_NOT_MEASURED,
                "different intervals");
}

TEST(a_row_that_the_limit_cannot_cover_is_named) {
    const char *run = "'counters': [{'process': 'a', 'n': 9, 'mine': 0.5}, {'process': 'b', 'n': 9, 'mine': null}]";
    assert_gate(run, run, LIST("fail-if=mine>5%"), GATE_PASSED, "gate_partial: 'mine>5%' does not cover 1 row");
}

TEST(a_failure_outranks_what_was_not_measured) {
    assert_gate(COUNTED(10, 9), COUNTED(20, 9), LIST("fail-if=LLCMisses>5%", "fail-if=instructions>5%"), GATE_FAILED,
                "gate_not_measured");
}

#define REGION(name, operations, total, per_op) \
    "{'region': '" name "', 'calls': 1, 'operations': " #operations ", 'InstructionRetired': " #total \
    ", 'InstructionRetired.per_op': " #per_op "}"
#define LARGE REGION("large", 1000, 900000000, 900000)

TEST(regions_are_held_per_operation_however_small) {
    const char *const *rise = LIST("fail-if=InstructionRetired>5%");
    const char *old = "'regions': [" LARGE "," REGION("tiny", 10, 100, 10) "]";
    assert_gate(old, "'regions': [" LARGE "," REGION("tiny", 50, 500, 10) "]", rise, GATE_PASSED, "");
    assert_gate(old, "'regions': [" LARGE "," REGION("tiny", 5, 55, 11) "]", rise, GATE_FAILED,
                "tiny: InstructionRetired.per_op rose by 10.0%");
    assert_gate(old, "'regions': [" LARGE "]", rise, GATE_NOT_MEASURED, "tiny is gone");
    assert_gate("'regions': [" LARGE "]", old, rise, GATE_PASSED, "");
}

TEST(showing_less_does_not_loosen_it) {
    assert_gate(COUNTED(10, 9), COUNTED(20, 9), LIST("fail-if=instructions>5%", "column=cycles", "top=1", "sort=old"),
                GATE_FAILED, "rose by 100.0%");
}

TEST(a_limit_that_could_be_misread_is_refused) {
    static const char *const cases[][2] = {
        {"fail-if=InstructionRetired", "put it in quotes"}, {"fail-if=wakeups_per_s>20", "needs a sign or a %"},
        {"fail-if=ipc<3%", "even without a change"},        {"fail-if=ipc>-3%", "even without a change"},
        {"fail-if=>5%", "a column must come first"},        {"fail-if=n>", "a number must follow"},
        {"fail-if=n>2,5%", "only a % may follow"},          {"min-share=most", "a percentage"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        options o = compare_options_of(LIST(cases[i][0]));
        assert_fails(compare_check_options(&o), ETWPERF_ERROR_USAGE, cases[i][1]);
        options_free(&o);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_limit_fails_only_beyond_it_and_in_its_direction),
        cmocka_unit_test(a_limit_with_a_sign_and_no_percent_is_on_the_difference),
        cmocka_unit_test(a_limit_may_use_any_name_of_a_counter),
        cmocka_unit_test(a_limit_must_be_passed_by_more_than_the_noise),
        cmocka_unit_test(small_rows_do_not_trip_it),
        cmocka_unit_test(a_row_on_one_side_counts_as_none_on_the_other),
        cmocka_unit_test(what_could_not_be_measured_never_passes),
        cmocka_unit_test(a_row_that_the_limit_cannot_cover_is_named),
        cmocka_unit_test(a_failure_outranks_what_was_not_measured),
        cmocka_unit_test(regions_are_held_per_operation_however_small),
        cmocka_unit_test(showing_less_does_not_loosen_it),
        cmocka_unit_test(a_limit_that_could_be_misread_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
