/* Series as tables. The long and the wide one compute their cells when asked, since a day's rounds make millions of
 * rows: `set` must outlive them and stay as it is. */
#ifndef RESULT_SERIES_TABLES_H
#define RESULT_SERIES_TABLES_H

#include "result/series.h"

/* A row for each series and bucket. */
void series_fill_long(table *t, const series_set *set);

/* A row for each bucket, and a column for each series. */
void series_fill_wide(table *t, const series_set *set);

/* A row for each series. */
void series_fill_totals(table *t, const series_set *set);

/* A row for each owner, and a column for each name. */
void series_fill_by_owner(table *t, const series_set *set);

/* This stands for all buckets. */
#define SERIES_WHOLE SIZE_MAX

/* What the long table would hold for this series in a bucket, or the totals for SERIES_WHOLE. */
cell series_cell_named(const series *s, size_t bucket, const char *column_name);

#endif
