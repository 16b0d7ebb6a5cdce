/* A finished answer. It owns all that it holds, and outlives the trace. */
#ifndef RESULT_RESULT_H
#define RESULT_RESULT_H

#include "base/warnings.h"
#include "result/origin.h"
#include "result/series.h"
#include "result/stack_profile.h"
#include "result/table.h"

typedef struct etwperf_result {
    const char *command;
    warnings warnings;
    result_origin origin;
    ARRAY(table *) tables;     /* The first is the main one: CSV shows it, and --sort and --metric apply to it. */
    ARRAY(const char *) notes; /* Advice for people, shown under the tables in text. */
    /* It is empty unless stacks were asked for. A format that holds one profile writes the first. */
    ARRAY(stack_profile *) profiles;
    int64_t start_time; /* The trace's start as a FILETIME, or 0 if unknown. */
    double duration_s;  /* The length of the time that was analysed, or 0 if unknown. */
    series_set series;  /* It is empty unless the answer is over time. */
    table spare;        /* These two are handed out when there is no memory for a new one. */
    stack_profile spare_profile;
    arena memory;
} result;

/* NULL when out of memory. */
result *result_create(const char *command);

/* It never returns NULL: without memory it returns a spare table. */
table *result_add_table(result *r, const char *name, unsigned flags);

/* NULL if there is none. */
table *result_find_table(const result *r, const char *name);

/* Adds an empty profile. `name` is copied. Never NULL. */
stack_profile *result_add_profile(result *r, const char *name);

/* NULL if there is none. */
stack_profile *result_find_profile(const result *r, const char *name);

/* Moves the profile of this name, if `from` has one, to the end of those of `r`. The times go with it, unless `r` has
 * its own. */
void result_take_profile(result *r, result *from, const char *name);

/* The table to show people where the lines of series cannot be drawn. NULL if the result shows no series. */
const table *result_series_totals(const result *r);

/* `text` must last as long as the result. NULL adds nothing. */
void result_add_note(result *r, const char *text);

#define result_note(r, ...) result_add_note(r, arena_printf(&(r)->memory, __VA_ARGS__))

/* Accepts NULL. */
void result_destroy(result *r);

#endif
