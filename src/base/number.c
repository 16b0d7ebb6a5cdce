#include "base/number.h"

#include "base/bits.h"
#include "base/text.h"

#include <locale.h>
#include <math.h>
#include <stdio.h>

/* Fills in exactly `count` digits, two for each division. */
static inline void write_digits(uint8_t *to, uint64_t value, size_t count) {
    static const char pairs[] = "00010203040506070809101112131415161718192021222324252627282930313233343536373839"
                                "40414243444546474849505152535455565758596061626364656667686970717273747576777879"
                                "8081828384858687888990919293949596979899";
    for (; count >= 2; value /= 100, count -= 2)
        memcpy(to + count - 2, pairs + 2 * (value % 100), 2);
    if (count)
        *to = (uint8_t)('0' + value);
}

static inline size_t count_digits(uint64_t value) {
    size_t count = 1;
    for (; value >= 10000; value /= 10000)
        count += 4;
    return count + (value >= 10) + (value >= 100) + (value >= 1000);
}

uint8_t *number_write_u64(uint8_t *to, uint64_t value) {
    if (value < 10) {
        *to = (uint8_t)('0' + value);
        return to + 1;
    }
    size_t count = count_digits(value);
    write_digits(to, value, count);
    return to + count;
}

uint8_t *number_write_i64(uint8_t *to, int64_t value) {
    *to = '-';
    return number_write_u64(to + (value < 0), value < 0 ? 0 - (uint64_t)value : (uint64_t)value);
}

void number_append_u64(buffer *out, uint64_t value) {
    uint8_t *to = buffer_room(out, NUMBER_ROOM);
    if (to)
        buffer_end_at(out, number_write_u64(to, value));
}

void number_append_i64(buffer *out, int64_t value) {
    uint8_t *to = buffer_room(out, NUMBER_ROOM);
    if (to)
        buffer_end_at(out, number_write_i64(to, value));
}

/* Spreads the eight hex digits over the bytes of a word, with the highest in the first byte. */
static inline uint64_t hex_digits_of(uint32_t value) {
    uint64_t nibbles = value >> 16 | (uint64_t)(value & 0xFFFF) << 32;
    nibbles = (nibbles >> 8 | nibbles << 16) & 0x00FF00FF00FF00FF;
    nibbles = (nibbles >> 4 | nibbles << 8) & 0x0F0F0F0F0F0F0F0F;
    uint64_t letters = (nibbles + 0x0606060606060606) >> 4 & 0x0101010101010101;
    return nibbles + 0x3030303030303030 + letters * ('a' - '0' - 10);
}

uint8_t *number_write_hex(uint8_t *to, uint64_t value) {
    size_t unused = leading_zeros(value | 1) / 4;
    value <<= 4 * unused;
    uint64_t high = hex_digits_of((uint32_t)(value >> 32));
    uint64_t low = hex_digits_of((uint32_t)value);
    to[0] = '0';
    to[1] = 'x';
    memcpy(to + 2, &high, sizeof high);
    memcpy(to + 10, &low, sizeof low);
    return to + 18 - unused;
}

/* Puts a point in place of the locale's mark for decimals, which may be longer, and returns the new length. */
static size_t use_point(char *printed) {
    char *mark = printed + strspn(printed, "+-0123456789e");
    if (*mark) {
        const char *decimals = mark + strcspn(mark, "0123456789");
        *mark = '.';
        memmove(mark + 1, decimals, strlen(decimals) + 1);
    }
    return strlen(printed);
}

static NEVER_INLINE uint8_t *write_shortest(uint8_t *to, double value) {
    char printed[40];
    for (int digits = 15; digits <= 17; digits++) {
        snprintf(printed, sizeof printed, "%.*g", digits, value);
        if (strtod(printed, NULL) == value)
            break;
    }
    size_t length = use_point(printed);
    memcpy(to, printed, length);
    return to + length;
}

/* Below this many seconds, a double holds every half of a nanosecond. */
#define EXACT_SECONDS 1e6

/* It equals round() from a nanosecond up to EXACT_SECONDS, and is several times as fast. */
static inline int64_t whole_nanoseconds(double seconds) {
    return (int64_t)(seconds * 1e9 + 0.5); // NOLINT(bugprone-incorrect-roundings)
}

/* Most reals are times in whole nanoseconds, and printf is slow. */
uint8_t *number_write_real(uint8_t *to, double value) {
    int64_t billionths = value >= 0 && value < EXACT_SECONDS ? whole_nanoseconds(value) : 0;
    if ((double)billionths / 1e9 != value)
        return write_shortest(to, value);
    to = number_write_u64(to, (uint64_t)billionths / 1000000000);
    uint32_t decimals = (uint32_t)((uint64_t)billionths % 1000000000);
    *to = '.';
    write_digits(to + 1, decimals / 10000, 5);
    write_digits(to + 6, decimals % 10000, 4);
    size_t count = 9;
    for (; count > 1 && decimals % 10 == 0; decimals /= 10)
        count--;
    return to + 1 + count;
}

void number_append_real(buffer *out, double value) {
    uint8_t *to = buffer_room(out, NUMBER_ROOM);
    if (to)
        buffer_end_at(out, number_write_real(to, value));
}

double number_to_nanoseconds(double seconds) {
    return (seconds >= 1e-9 && seconds < EXACT_SECONDS ? (double)whole_nanoseconds(seconds) : round(seconds * 1e9)) /
           1e9;
}

void number_append_fixed(buffer *out, double value, int decimals) {
    char printed[352];
    snprintf(printed, sizeof printed, "%.*f", decimals, value);
    buffer_append(out, printed, use_point(printed));
}

number_text number_grouped(uint64_t value) {
    uint8_t digits[20];
    size_t count = count_digits(value);
    write_digits(digits, value, count);
    number_text result = {""};
    char *to = result.text;
    for (size_t i = 0; i < count; i++) {
        if (i && (count - i) % 3 == 0)
            *to++ = ',';
        *to++ = (char)digits[i];
    }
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
