/* The fields that `events` groups by and adds up. */
#ifndef ANALYSIS_EVENTS_FIELDS_H
#define ANALYSIS_EVENTS_FIELDS_H

#include "query/stack_views.h"

enum { MAX_SUMS = 8 };

/* One field added up. Whole numbers stay exact, whatever their sign. */
typedef struct {
    uint64_t positive;
    uint64_t negative;
    uint64_t real;    /* It has the bits of a double, to which every number is added. */
    uint64_t numbers; /* So many were added, and so many of those are not whole. */
    uint64_t fractions;
} field_sum;

enum { VALUES_PER_SUM = sizeof(field_sum) / sizeof(uint64_t) };

/* Adds the record's field with each of the names to the sum at the same place. */
void field_sums_add(event_catalog *catalog, const etl_record *record, text_list names, field_sum *sums);

/* A view_column's `cell_of`. */
cell field_sum_cell(const uint64_t *values);

/* The distinct values of one field. Zero it to start. */
typedef struct {
    dict texts; /* They are kept as JSON. */
    ARRAY(cell) cells;
    arena memory;
} field_values;

/* Returns a number for the value of the record's field, or 0 if it has none. */
uint32_t field_values_add(field_values *v, event_catalog *catalog, const etl_record *record, const char *name,
                          buffer *scratch);

/* Fills in `cells`, by those numbers, and returns the type that they share. */
cell_kind field_values_finish(field_values *v);

void field_values_free(field_values *v);

/* Adds the names of the record's fields to `names`. */
void field_names_gather(event_catalog *catalog, const etl_record *record, dict *names);

#endif
