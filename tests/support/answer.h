/* Asking the public API about a fixture's trace, and comparing its answer as text. */
#ifndef TESTS_SUPPORT_ANSWER_H
#define TESTS_SUPPORT_ANSWER_H

#include "support/fixture.h"

/* The texts go with the fixture. */
typedef struct {
    etwperf_error *error; /* The caller's to free. If set, the rest is empty. */
    const char *rows;     /* "a.exe 0.5; b.exe -": sorted as text, with - for null. */
    const char *warnings; /* A line for each: "code: message". */
    double sum;           /* Of the last column asked for. */
} answer;

/* `question` is an analysis and its options, as in "counters by=thread idle". `columns`, of its main
 * table or of the one that `table=` names, have spaces between. */
answer ask_files(fixture *f, const char *const *paths, size_t path_count, const char *question, const char *columns);

/* The same of the fixture's own trace, which is finished. An error fails the test. */
answer ask(fixture *f, const char *question, const char *columns);

#define assert_rows(f, question, columns, wanted) assert_string_equal(ask(f, question, columns).rows, wanted)

#define assert_refused(f, question, code, words) \
    assert_fails(ask_files(f, &(f)->path, 1, question, "").error, code, words)

/* What a question writes in a format such as "folded". */
const char *ask_for_text(fixture *f, const char *question, const char *format);

#endif
