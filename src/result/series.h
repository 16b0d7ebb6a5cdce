/* Values over time. An axis is a row of buckets; a series has points in some of them. When an axis would have too many
 * buckets they double in width, and each point keeps its sum and its peak.
 *
 * To total a range of time, add up a count's points. For a metric, add up each operand's points and apply the formula;
 * the same goes for several series of one name. */
#ifndef RESULT_SERIES_H
#define RESULT_SERIES_H

#include "result/table.h"

typedef struct {
    double start_s;
    double end_s;
    double measured_s; /* Rates divide by this. It is less than the width if there were pauses. */
    uint32_t rounds;   /* This many were joined in it. On a regular axis it is 1. */
} series_bucket;

typedef enum {
    AXIS_REGULAR, /* It has no gaps, and a count without a point is 0. */
    AXIS_ROUNDS,  /* Nothing was measured between buckets, or where a series has no point. */
    AXIS_UNTIMED, /* The rounds' length is unknown, so each stands as one second and has no rate. */
} axis_kind;

typedef struct {
    const char *trace;  /* The file's name if there are several runs, else NULL. */
    const char *origin; /* "kernel", "wperf", "app", "driver" or "etwperf". */
    axis_kind kind;
    /* This is the width before any doubling. Rounds that start within one step are joined, unless it is 0. */
    double step_s;
    unsigned doublings; /* Above 0, detail was thinned. */
    size_t max_buckets; /* It is at least 2. */
    /* A regular axis can have millions of empty buckets, so it has only their count unless it is of spans. Read them
     * with series_axis_bucket(). */
    ARRAY(series_bucket) buckets;
    double start_s; /* These two bound a regular axis. */
    double end_s;
    uint64_t last_step;
    double last_start_s;
    bool is_of_spans; /* Only part of each bucket may have been measured. */
} series_axis;

typedef struct {
    uint32_t bucket;
    /* A count's peak is its highest rate per second in any step or round. Where series were added up, the true one may
     * be higher. A metric's peak is its highest known value. */
    float peak;
    double value; /* A count's sum. A metric's value, or NAN. */
} series_point;

/* Zero it to start. */
typedef struct {
    ARRAY(series_point) points; /* They are in order of bucket. */
    unsigned doublings;         /* This equals the axis's once the track has caught up. */
    uint64_t open_step;         /* These two hold what is not yet in a point. */
    double open_sum;
} series_track;

typedef struct {
    const char *column; /* Examples are "process", "pid", "core" and "pmu". */
    cell value;
    cell_kind type; /* These three declare the column. */
    merge_rule merge;
    unsigned flags;
} series_label;

/* What was measured: a process, a core, or without labels everything. */
typedef struct {
    const char *title; /* "chrome.exe (1200)", "core 3", "all" */
    const series_label *labels;
    size_t label_count;
    double weight; /* How busy it was. */
} series_owner;

typedef struct {
    const char *name; /* As the formula spells it. */
    series_track track;
} series_operand;

typedef enum { SERIES_COUNT, SERIES_METRIC } series_kind;

typedef struct etwperf_series {
    const series_axis *axis;
    const series_owner *owner;
    const char *name;
    const char *unit;     /* A count has "events" or "s". NULL if unknown. */
    const char *note;     /* WindowsPerf's note on the group that it was counted in, or NULL. */
    const char *section;  /* The heading that it stands under in the view asked for. */
    uint32_t event_index; /* UINT32_MAX if there is none. */
    series_kind kind;
    series_track values; /* Counts are not scaled here. */
    cell total;

    /* Only a multiplexed count has these. Coverage is `ticks_on` over `ticks`. */
    series_track scaled;
    series_track ticks_on;
    series_track ticks;
    cell scaled_total;

    /* A metric has these if the set keeps operands. The formula is NULL if it is not known. */
    const char *formula;
    series_operand *operands;
    size_t operand_count;
} series;

/* Zero it to start. The series of one section are next to each other. */
typedef struct {
    ARRAY(series_axis *) axes;
    ARRAY(series *) list;
    /* In a set that keeps operands: events that a further group counted again, for a view by note. Never add these to
     * the others. */
    ARRAY(series *) repeats;
    bool is_shown;          /* Text shows it, in place of its tables. */
    bool keeps_notes_apart; /* An event has a series for each of its notes. */
    size_t owners_left_out; /* --top has cut off this many. */
    size_t series_left_out; /* This many were not built, because text would only have counted them. */
    arena memory;
} series_set;

/* Without --top, text shows this many owners in a section. */
enum { SERIES_OWNERS_IN_TEXT = 10 };

/* Both live in the set. NULL when out of memory. */
series_axis *series_set_add_axis(series_set *set, const char *origin, axis_kind kind, double step_s,
                                 size_t max_buckets);
series *series_set_add(series_set *set);

/* `axis` is one of the set's. */
size_t series_set_axis_index(const series_set *set, const series_axis *axis);

/* Null if it has no such label. */
cell series_owner_label(const series_owner *owner, const char *name);

/* Frees its tracks and operands. */
void series_clear(series *s);
void series_drop_operands(series *s);

/* Moves all of `from` to the end of `to`. */
void series_set_take(series_set *to, series_set *from);

/* Gives the axes that are of no run yet this `trace`. */
void series_set_name_run(series_set *set, const char *name);

void series_set_free(series_set *set);

/* Filling a regular axis. Steps may come in any order, though peaks are exact only if a track's never go back. */

void series_track_close_step(series_track *track, series_axis *axis);

static inline void series_track_add(series_track *track, series_axis *axis, uint64_t step, double amount) {
    if (step != track->open_step) {
        series_track_close_step(track, axis);
        track->open_step = step;
    }
    track->open_sum += amount;
}

/* Doubles the width until there is a bucket for `step`. */
void series_axis_reach(series_axis *axis, uint64_t step);

/* Lays out the buckets from step 0 at `start_s`, after every track's last step is closed. */
void series_axis_finish_regular(series_axis *axis, double start_s, double end_s);

/* Stores a finished regular axis's buckets, for the caller to say how much of each was measured. */
void series_axis_keep_spans(series_axis *axis);

/* Filling an axis of rounds, in order. A track's amount goes to the latest round. */

void series_axis_add_round(series_axis *axis, double start_s, double end_s);
void series_track_put(series_track *track, series_axis *axis, double amount, double peak);

/* Brings the track to the axis's present width. */
void series_track_catch_up(series_track *track, const series_axis *axis);

/* The rest is for finished axes. */

series_bucket series_axis_bucket(const series_axis *axis, size_t index);

/* Joins the buckets from `first` up to `end`, of which there is at least one. */
series_bucket series_axis_stretch(const series_axis *axis, size_t first, size_t end);

/* Adds `from`, times `factor`, to `to`. Both catch up. */
void series_track_merge(series_track *to, series_track *from, double factor, series_axis *axis);

/* NULL if it has no point there. */
const series_point *series_track_at(const series_track *track, size_t bucket);

double series_track_sum(const series_track *track);

#endif
