#include "base/filetime.h"

#include <stdbool.h>
#include <stdio.h>

static bool is_leap(unsigned year) {
    return year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
}

static unsigned days_in_month(unsigned year, unsigned month) {
    static const uint8_t days[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    return days[month] + (unsigned)(month == 1 && is_leap(year));
}

/* This is done by hand, because gmtime() on Windows refuses dates before 1970. */
filetime_text filetime_format(uint64_t filetime) {
    enum { DAYS_IN_400_YEARS = 146097, SECONDS_PER_DAY = 86400 };
    uint64_t seconds = filetime / FILETIME_PER_SECOND;
    unsigned day = (unsigned)(seconds / SECONDS_PER_DAY % DAYS_IN_400_YEARS);
    unsigned year = 1601 + 400 * (unsigned)(seconds / SECONDS_PER_DAY / DAYS_IN_400_YEARS);
    for (; day >= 365u + is_leap(year); year++)
        day -= 365u + is_leap(year);
    unsigned month = 0;
    for (; month < 11 && day >= days_in_month(year, month); month++)
        day -= days_in_month(year, month);
    unsigned second = (unsigned)(seconds % SECONDS_PER_DAY);
    filetime_text result;
    snprintf(result.text, sizeof result.text, "%04u-%02u-%02uT%02u:%02u:%02u.%07uZ", year % 100000, month + 1,
             day % 31 + 1, second / 3600, second / 60 % 60, second % 60, (unsigned)(filetime % FILETIME_PER_SECOND));
    return result;
}
