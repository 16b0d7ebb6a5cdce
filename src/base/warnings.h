/* What was lost, estimated or not measured, gathered for the result. Zero a list to start. */
#ifndef BASE_WARNINGS_H
#define BASE_WARNINGS_H

#include "base/arena.h"
#include "base/array.h"

typedef struct {
    const char *code; /* A word that scripts may test, such as "events_lost". docs/output.md lists them. */
    const char *message;
} warning;

typedef struct {
    ARRAY(warning) list;
    arena memory;
} warnings;

/* Adds nothing if the same warning is already there. */
void warnings_add(warnings *w, const char *code, const char *format, ...) PRINTF_LIKE(3, 4);

void warnings_copy(warnings *to, const warnings *from);

/* Copies too, but puts `subject` before each message that does not start with it. Warnings of `skipped_code`, which
 * may be NULL, are left out. */
void warnings_copy_about(warnings *to, const warnings *from, const char *subject, const char *skipped_code);

bool warnings_have(const warnings *w, const char *code);
void warnings_free(warnings *w);

#endif
