/* A limit of --fail-if: how far a column may rise or fall. */
#ifndef COMPARE_LIMIT_H
#define COMPARE_LIMIT_H

#include "base/arena.h"
#include "base/error.h"

typedef struct {
    const char *text;   /* As typed. */
    const char *column; /* As typed, without quotes. */
    int sign;           /* 1 limits a rise, -1 a fall. */
    double size;        /* Not negative. */
    bool is_percent;
} limit;

/* COLUMN>N%, COLUMN<-N%, COLUMN>+N or COLUMN<-N. `text` is borrowed. */
etwperf_error *limit_parse(arena *memory, const char *text, limit *out);

/* Whether going from `old` to `new` passes the limit by more than `noise`, which is in their unit. */
bool limit_is_passed(const limit *l, double old, double new, double noise);

#endif
