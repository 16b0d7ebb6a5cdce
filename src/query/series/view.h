/* From reading sets to the series that a query asks for: filtered, added up by the keys of --by, with every metric
 * computed from the sums. */
#ifndef QUERY_SERIES_VIEW_H
#define QUERY_SERIES_VIEW_H

#include "query/query.h"
#include "query/series/readings.h"
#include "wperf/round.h"

/* The keys that say what was counted rather than where. */
#define KEYS_OF_EVENT (KEY_BIT(KEY_EVENT) | KEY_BIT(KEY_NOTE) | KEY_BIT(KEY_UNIT))

typedef struct {
    uint32_t first;
    uint32_t last;
    bool was_seen;
} core_range;

typedef struct {
    series_set *set;
    warnings *warnings;
    const query *query;
    key_list keys;
    bool keeps_operands;
    bool keeps_cores_apart;
    size_t max_buckets;
    formula_book book;

    ARRAY(bool) event_was_seen;
    ARRAY(core_range) cores;
    dict names; /* It has the name of every event and metric that was offered. */
    dict owners;
    dict series;
    size_t settled; /* This many of `series` are complete. */
} timeline_view;

/* `keys` take the place of the query's. Free the view even after an error. */
etwperf_error *view_open(timeline_view *view, series_set *set, warnings *w, const query *q, const key_list *keys);

/* These apply --core, which also leaves out all that is no core. */
bool view_wants_core(timeline_view *view, uint32_t core);
bool view_wants_pmu(timeline_view *view, wperf_owner owner);

/* Copies the title and the labels. NULL when out of memory. */
series_owner *view_add_owner(timeline_view *view, const char *title, const series_label *labels, size_t count);

/* The owner that the keys make of a core, or of a process in our own events. NULL too if -p leaves that out. */
series_owner *view_pmu_owner(timeline_view *view, const series_axis *axis, wperf_owner owner);
series_owner *view_process_owner(timeline_view *view, const series_axis *axis, const char *name, uint32_t pid);

/* Adds the user's metrics to `set`, and the set to the owner's series. Its first reading says how busy the owner was.
 * The axis is finished. */
void view_add(timeline_view *view, series_axis *axis, series_owner *owner, reading_set *set);

/* Computes the metrics of the owners added so far, which get no more on those axes. */
void view_settle(timeline_view *view);

/* Warns of filters that matched nothing. */
etwperf_error *view_finish(timeline_view *view);
void view_free(timeline_view *view);

/* Puts the series in sections, and their owners in order: processes by how busy they were, cores by number. `sort`
 * may be NULL, or name a series to order owners by; the result is false if none has that name. With `top` above 0, only
 * that many owners of each axis stay. */
bool series_order(series_set *set, const char *sort, size_t top);

#endif
