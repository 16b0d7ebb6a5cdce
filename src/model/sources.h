/* What was sampled and counted: the sources with their intervals, and the counters on context switches. A name or an
 * interval can come after the samples that it is about. */
#ifndef MODEL_SOURCES_H
#define MODEL_SOURCES_H

#include "base/dict.h"
#include "base/id_map.h"
#include "etl/record.h"

enum { TIMER_SOURCE_ID = 0, TIMER_INTERVALS_PER_S = 10000000 };

/* Each source becomes columns, so they are limited. No processor lists half as many. */
enum { MAX_SOURCES = 512 };

typedef struct {
    const char *name; /* Never NULL after the pass, and distinct. */
    uint64_t samples; /* They are counted over the whole trace, if anybody listens for them. */
    uint32_t id;
    uint32_t index;
    uint32_t period;    /* This is the index of the period that is in force. */
    int32_t owner_file; /* Only this file's samples count. It is -1 before the first. */
    bool was_started;   /* A record says that it was sampled, though there may be no samples. */
} sample_source;

/* A source at one interval. */
typedef struct {
    sample_source *source;
    uint32_t interval; /* Events that a sample stands for; for Timer, 100 ns. 0 if the trace never says. */
} sample_period;

typedef struct {
    ARRAY(sample_source *) list;
    ARRAY(sample_period) periods;
    sample_source *by_low_id[256]; /* Real ids are low, and every sample looks one up. */
    id_map by_id;                  /* This has the other sources. */
    dict period_by_interval;
    const char *counter_names[ETL_MAX_COUNTERS];
    size_t named_counter_count;
    uint32_t counter_ids[ETL_MAX_COUNTERS]; /* The sources that the first status record lists. */
    size_t counter_id_count;
    bool counter_ids_differ; /* Another status record lists others. */
    bool counters_changed;   /* For now they are not the ones named first, so their values are not used. */
    bool counters_ever_changed;
    uint64_t corruption_reports;
    uint64_t records_past_limit;
    arena memory;
} sample_sources;

sample_source *sources_add(sample_sources *sources, uint32_t id);

/* NULL past the limit, or when out of memory. */
static inline sample_source *sources_get(sample_sources *sources, uint32_t id) {
    sample_source *found = id < COUNT_OF(sources->by_low_id) ? sources->by_low_id[id] : id_map_get(&sources->by_id, id);
    return found ? found : sources_add(sources, id);
}

#endif
