#include "base/number.h"

#include "base/text.h"

#include <locale.h>
#include <math.h>
#include <stdio.h>

/* Writes backwards from `end`, and returns the first digit. */
static char *write_digits(char *end, uint64_t value, bool grouped) {
    for (int written = 0; value || !written; value /= 10, written++) {
        if (grouped && written && written % 3 == 0)
            *--end = ',';
        *--end = (char)('0' + value % 10);
    }
    return end;
}

void number_append_u64(buffer *out, uint64_t value) {
    char digits[20];
    char *start = write_digits(digits + sizeof digits, value, false);
    buffer_append(out, start, (size_t)(digits + sizeof digits - start));
}

void number_append_i64(buffer *out, int64_t value) {
    if (value < 0)
        buffer_append_u8(out, '-');
    number_append_u64(out, value < 0 ? 0 - (uint64_t)value : (uint64_t)value);
}

static void append_with_point(buffer *out, const char *printed) {
    size_t before = strspn(printed, "+-0123456789e");
    buffer_append(out, printed, before);
    if (printed[before]) {
        buffer_append_u8(out, '.');
        buffer_append_text(out, printed + before + strcspn(printed + before, "0123456789"));
    }
}

/* Most reals are times in whole nanoseconds, and printf is slow. */
static bool append_if_nine_decimals(buffer *out, double value) {
    if (!(value >= 0 && value < 1e6))
        return false;
    uint64_t billionths = (uint64_t)llround(value * 1e9);
    if ((double)billionths / 1e9 != value)
        return false;
    number_append_u64(out, billionths / 1000000000);
    char digits[10];
    write_digits(digits + sizeof digits, 1000000000 + billionths % 1000000000, false);
    digits[0] = '.';
    size_t length = sizeof digits;
    while (length > 2 && digits[length - 1] == '0')
        length--;
    buffer_append(out, digits, length);
    return true;
}

void number_append_real(buffer *out, double value) {
    if (append_if_nine_decimals(out, value))
        return;
    char printed[40];
    for (int digits = 15; digits <= 17; digits++) {
        snprintf(printed, sizeof printed, "%.*g", digits, value);
        if (strtod(printed, NULL) == value)
            break;
    }
    append_with_point(out, printed);
}

double number_to_nanoseconds(double seconds) {
    return round(seconds * 1e9) / 1e9;
}

void number_append_fixed(buffer *out, double value, int decimals) {
    char printed[352];
    snprintf(printed, sizeof printed, "%.*f", decimals, value);
    append_with_point(out, printed);
}

number_text number_grouped(uint64_t value) {
    char digits[27] = {0};
    const char *start = write_digits(digits + sizeof digits - 1, value, true);
    number_text result;
    memcpy(result.text, start, (size_t)(digits + sizeof digits - start));
    return result;
}

number_text number_of(uint64_t count, const char *singular, const char *plural) {
    number_text result = number_grouped(count);
    size_t length = strlen(result.text);
    snprintf(result.text + length, sizeof result.text - length, " %s%s", count != 1 && plural ? plural : singular,
             count != 1 && !plural ? "s" : "");
    return result;
}

bool number_parse_u64(const char *text, uint64_t *out) {
    unsigned base = text_starts_with_nocase(text, "0x") ? 16 : 10;
    text += base == 16 ? 2 : 0;
    uint64_t value = 0;
    do {
        unsigned digit = (unsigned)hex_value(*text);
        if (digit >= base || value > (UINT64_MAX - digit) / base)
            return false;
        value = value * base + digit;
    } while (*++text);
    *out = value;
    return true;
}

static const char *skip_digits(const char *at) {
    while (is_digit(*at))
        at++;
    return at;
}

bool number_scan_real(const char **at, double *out) {
    const char *start = *at;
    const char *point = skip_digits(start);
    const char *fraction = *point == '.' ? point + 1 : point;
    const char *end = skip_digits(fraction);
    if (point == start && end == fraction)
        return false;
    if (*end == 'e' || *end == 'E') {
        const char *exponent = end + 1 + (end[1] == '+' || end[1] == '-');
        end = is_digit(*exponent) ? skip_digits(exponent) : end;
    }
    char local[128];
    if (end - start > 100)
        return false;
    snprintf(local, sizeof local, "%.*s%s%.*s", (int)(point - start), start,
             *point == '.' ? localeconv()->decimal_point : "", (int)(end - fraction), fraction);
    *out = strtod(local, NULL);
    *at = end;
    return isfinite(*out);
}

bool number_parse_seconds(const char *text, double *out) {
    static const struct {
        const char *unit;
        double times, over;
    } units[] = {{"", 1, 1}, {"s", 1, 1}, {"ms", 1, 1e3}, {"us", 1, 1e6}, {"ns", 1, 1e9}, {"min", 60, 1}};
    double value;
    if (!number_scan_real(&text, &value))
        return false;
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        if (text_equal_nocase(text, units[i].unit)) {
            *out = value * units[i].times / units[i].over;
            return true;
        }
    }
    return false;
}

number_text number_share(double part, double whole) {
    double permille = whole > 0 ? fmin(1e9, fmax(0, 1000 * part / whole)) : 0;
    unsigned long rounded = (unsigned long)(permille + 0.5);
    number_text share = {"<0.1%"};
    if (rounded || permille == 0)
        (void)snprintf(share.text, sizeof share.text, "%lu.%lu%%", rounded / 10, rounded % 10);
    return share;
}
