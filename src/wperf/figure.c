#include "wperf/figure.h"

#include "base/number.h"
#include "base/text.h"

#include <math.h>

enum { LONGEST_NUMBER = 63 };

/* Returns the size of the thousands separator at `at`, or 0. U+FFFD is what remains of a no-break space or an
 * apostrophe that a spreadsheet saved in a Windows code page. */
static size_t separator_size(const char *at, char decimal_mark) {
    static const char *const separators[] = {",",           ".", " ", "'", "\xC2\xA0", "\xE2\x80\xAF", "\xE2\x80\x99",
                                             "\xEF\xBF\xBD"};
    for (size_t i = 0; i < COUNT_OF(separators) && *at != decimal_mark; i++)
        if (text_starts_with(at, separators[i]))
            return strlen(separators[i]);
    return 0;
}

/* Copies `text` without thousands separators and with a point for decimals. A separator is one only between a digit
 * and exactly three digits; any other point or comma is the decimal mark. */
static bool make_plain(const char *text, char decimal_mark, char plain[LONGEST_NUMBER + 1]) {
    size_t size = 0;
    bool in_whole_part = true;
    for (const char *at = text; *at; at++) {
        size_t skip = in_whole_part && size && is_digit(plain[size - 1]) ? separator_size(at, decimal_mark) : 0;
        if (skip && strspn(at + skip, "0123456789") == 3 && !strpbrk(at, "eE"))
            at += skip;
        if (size == LONGEST_NUMBER)
            return false;
        bool is_mark = *at == '.' || *at == ',';
        in_whole_part = in_whole_part && !is_mark;
        plain[size++] = (char)(is_mark ? '.' : *at);
    }
    plain[size] = 0;
    return true;
}

typedef enum { WHOLE, ROUNDED, NOT_WHOLE } wholeness;

/* Works on the digits, since a double would lose the last of a large count. */
static wholeness parse_whole(char *plain, uint64_t *out) {
    uint64_t exponent = 0;
    char *e = strpbrk(plain, "eE");
    if (e && !number_parse_u64(e + 1 + (e[1] == '+'), &exponent))
        return NOT_WHOLE;
    if (e)
        *e = 0;
    size_t whole = strspn(plain, "0123456789");
    char *fraction = plain + whole + (plain[whole] == '.');
    size_t decimals = strspn(fraction, "0123456789");
    if (!whole || fraction[decimals])
        return NOT_WHOLE;
    if (decimals < exponent)
        return ROUNDED;
    if (strspn(fraction + exponent, "0") != decimals - exponent)
        return NOT_WHOLE;
    memmove(plain + whole, fraction, (size_t)exponent);
    plain[whole + exponent] = 0;
    return number_parse_u64(plain, out) ? WHOLE : NOT_WHOLE;
}

etwperf_error *figure_parse_count(const char *text, char decimal_mark, uint64_t *out) {
    size_t digits = strspn(text, "0123456789");
    if (!text[digits] && number_parse_u64(text, out))
        return NULL;
    if (!*text)
        return error_new(ETWPERF_ERROR_INPUT, "the count is missing");
    if (digits && (text_equal(text + digits, ".000") || text_equal(text + digits, ",000")) && !decimal_mark) {
        if (digits <= 3 && text[0] != '0')
            return error_new(ETWPERF_ERROR_INPUT,
                             "'%s' may be thousands or decimals; save the counts as plain whole numbers", text);
        decimal_mark = text[digits];
    }
    char plain[LONGEST_NUMBER + 1] = {0};
    wholeness result = make_plain(text, decimal_mark, plain) ? parse_whole(plain, out) : NOT_WHOLE;
    if (result == ROUNDED)
        return error_new(ETWPERF_ERROR_INPUT,
                         "'%s' has lost digits, as a spreadsheet rounds long counts; use the file that wperf wrote, or "
                         "format the cells as whole numbers before saving",
                         text);
    return result == WHOLE ? NULL : error_new(ETWPERF_ERROR_INPUT, "'%.40s' is not a count", text);
}

bool figure_parse_real(const char *text, char decimal_mark, double *out) {
    const char *point = strrchr(text, '.');
    const char *comma = strrchr(text, ',');
    if (!decimal_mark)
        decimal_mark = comma && (!point || comma > point) ? ',' : '.';
    char plain[LONGEST_NUMBER + 1] = {0};
    if (!make_plain(text, decimal_mark, plain))
        return false;
    const char *at = plain + (plain[0] == '-');
    if (!number_scan_real(&at, out))
        return false;
    if (plain[0] == '-')
        *out = -*out;
    return isfinite(*out) && (!*at || text_equal(at, "%") || text_equal(at, "MB"));
}
