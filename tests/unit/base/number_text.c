/* The quick ways to write numbers and strings, against the C library and the general way. */
#include "base/json.h"
#include "support/check.h"

#include <inttypes.h>
#include <stdio.h>

static void check_integer(uint64_t value) {
    char wanted[3 * NUMBER_ROOM];
    snprintf(wanted, sizeof wanted, "%" PRIu64 "%" PRId64 "0x%" PRIx64, value, (int64_t)value, value);
    uint8_t got[3 * NUMBER_ROOM];
    *number_write_hex(number_write_i64(number_write_u64(got, value), (int64_t)value), value) = 0;
    assert_string_equal((const char *)got, wanted);
}

TEST(integers_of_every_length_are_written_as_printf_does) {
    for (uint64_t power = 1, digits = 1; digits <= 20; power *= 10, digits++) {
        check_integer(power - 1);
        check_integer(power);
    }
    for (unsigned shift = 0; shift < 64; shift++) {
        check_integer(UINT64_C(1) << shift);
        check_integer(UINT64_C(0xFEDCBA9876543210) >> shift);
    }
}

TEST(times_are_rounded_as_round_does_and_read_back) {
    for (int exponent = -40; exponent < 40; exponent++) {
        for (int step = 0; step < 200; step++) {
            double seconds = ldexp(1 + step / 199.0, exponent);
            double time_s = number_to_nanoseconds(seconds);
            assert_true(time_s == round(seconds * 1e9) / 1e9);
            uint8_t text[NUMBER_ROOM];
            *number_write_real(text, time_s) = 0;
            assert_true(strtod((const char *)text, NULL) == time_s);
        }
    }
}

static void check_byte_at(size_t size, size_t place, char byte, const char *written) {
    char text[] = "xxxxxxxxxxxxxxxxxxxx";
    char wanted[40];
    snprintf(wanted, sizeof wanted, "\"%.*s%s%.*s\"", (int)place, text, written, (int)(size - place - 1), text);
    text[place] = byte;
    buffer got = {0};
    json_append_string(&got, text, size);
    assert_string_equal(buffer_text(&got), wanted);
    buffer_free(&got);
}

TEST(a_byte_that_needs_an_escape_is_found_at_any_place) {
    static const struct {
        char byte;
        const char *written;
    } cases[] = {{'"', "\\\""},     {'\\', "\\\\"},    {0, "\\u0000"},
                 {0x1F, "\\u001f"}, {0x7F, "\\u007f"}, {'\x80', "\xEF\xBF\xBD"},
                 {' ', " "},        {'~', "~"},        {'\xFF', "\xEF\xBF\xBD"}};
    for (size_t size = 1; size <= 20; size++)
        for (size_t place = 0; place < size; place++)
            for (size_t i = 0; i < COUNT_OF(cases); i++)
                check_byte_at(size, place, cases[i].byte, cases[i].written);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(integers_of_every_length_are_written_as_printf_does),
        cmocka_unit_test(times_are_rounded_as_round_does_and_read_back),
        cmocka_unit_test(a_byte_that_needs_an_escape_is_found_at_any_place),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
