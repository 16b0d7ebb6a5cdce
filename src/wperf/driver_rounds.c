#include "wperf/driver_rounds.h"

#include "base/number.h"
#include "events/arm_events.h"

#include <math.h>

static const double default_period_s = 0.2;

/* Windows' timers are this coarse. */
static const double timer_slack_s = 0.02;

/* A tick logged this soon after the app's report still belongs to the round reported. */
static const double app_slack_s = 0.002;

/* One core's part of a tick. */
typedef struct {
    const driver_reading *items;
    size_t count;
} core_readings;

static int by_core_and_slot(const void *a, const void *b) {
    const driver_reading *x = a;
    const driver_reading *y = b;
    /* The cycle counter has the last slot, and comes first. */
    return x->core != y->core ? ORDER_OF(x->core, y->core) : ORDER_OF((x->slot + 1) % 32, (y->slot + 1) % 32);
}

static core_readings core_at(const driver_tick *tick, size_t from) {
    core_readings part = {tick->readings.items + from, 1};
    while (from + part.count < tick->readings.count && part.items[part.count].core == part.items[0].core)
        part.count++;
    return part;
}

/* False if the next tick lacks this counter, or it starts again there. */
static bool next_rise(const driver_rounds *d, const driver_reading *reading, uint64_t *rise) {
    const driver_tick *next = &d->arriving;
    const driver_reading *later = NULL;
    if (next->readings.count && !next->follows_app)
        later = bsearch(reading, next->readings.items, next->readings.count, sizeof *reading, by_core_and_slot);
    if (!later || later->total < reading->total || later->event_index != reading->event_index)
        return false;
    *rise = later->total - reading->total;
    return true;
}

static bool proves_restart(const driver_core *core, core_readings part) {
    for (size_t i = 0; i < part.count; i++) {
        const driver_reading *r = &part.items[i];
        if (core->known_slots >> r->slot & 1 &&
            (r->total < core->totals[r->slot] || r->event_index != core->events[r->slot]))
            return true;
    }
    return false;
}

/* Whether the total is too much for a single tick, going by the ticks on either side. */
static bool holds_several_ticks(const driver_rounds *d, const driver_reading *reading) {
    uint64_t rise = 0;
    next_rise(d, reading, &rise);
    rise = MAX_OF(rise, d->cores.items[reading->core]->last_rise);
    return rise && (double)reading->total > 1.5 * (double)rise;
}

/* The timer's period at the held tick. A new run of wperf may have another than the last. */
static double period_now(const driver_rounds *d) {
    uint64_t rise;
    double before_s = d->held.time_s - d->last_tick_s;
    double after_s = next_rise(d, d->held.readings.items, &rise) ? d->arriving.time_s - d->held.time_s : 0;
    if (d->period_s > 0)
        return d->ticks_in_round == 1 && fabs(after_s - before_s) < timer_slack_s ? before_s : d->period_s;
    if (after_s > 0)
        return d->ticks ? fmin(after_s, before_s) : after_s;
    return d->ticks ? before_s : default_period_s;
}

typedef struct {
    double gap_s;
    double period_s;
    bool breaks_rhythm;
    uint64_t restarted_after; /* The ticks in the last round of a core whose restart is proven; 0 if there is none. */
} tick_evidence;

static tick_evidence gather_evidence(const driver_rounds *d) {
    tick_evidence e = {.gap_s = d->held.time_s - d->last_tick_s, .period_s = period_now(d)};
    e.breaks_rhythm = d->ticks && e.gap_s > e.period_s * 1.05 + timer_slack_s;
    for (size_t at = 0; at < d->held.readings.count;) {
        core_readings part = core_at(&d->held, at);
        const driver_core *core = d->cores.items[part.items->core];
        if (proves_restart(core, part))
            e.restarted_after = core->ticks;
        at += part.count;
    }
    return e;
}

static bool has_restarted(driver_rounds *d, const tick_evidence *e, core_readings part, bool *by_rhythm) {
    const driver_core *core = d->cores.items[part.items->core];
    /* wperf starts all its cores together. */
    if (!core->ticks || d->held.follows_app || core->ticks == e->restarted_after || proves_restart(core, part))
        return true;
    /* A late timer or a lost tick breaks the rhythm too, but then the total is that of many ticks. */
    bool may_be_same_round = d->trace_lacks_events || e->gap_s < 2.5 * e->period_s;
    bool restarted = e->breaks_rhythm && !(may_be_same_round && holds_several_ticks(d, part.items));
    *by_rhythm |= restarted;
    return restarted;
}

static void add_counts(driver_rounds *d, core_readings part, bool is_baseline) {
    driver_core *core = d->cores.items[part.items->core];
    wperf_owner owner = {dict_intern(d->strings, "core"), part.items->core};
    for (size_t i = 0; i < part.count; i++) {
        const driver_reading *r = &part.items[i];
        arm_event_label label;
        wperf_count count = {owner, dict_intern(d->strings, arm_event_name(r->event_index, true, &label)),
                             dict_intern(d->strings, ""), r->event_index,
                             .value = r->total - (core->known_slots >> r->slot & 1 ? core->totals[r->slot] : 0)};
        core->totals[r->slot] = r->total;
        core->events[r->slot] = r->event_index;
        core->known_slots |= 1u << r->slot;
        if (is_baseline)
            continue;
        if (i == 0)
            core->last_rise = count.value;
        (void)array_push(&d->round.counts, count);
    }
    core->ticks++;
}

/* If wperf began before the trace, the first totals hold an unknown stretch of time from before the trace. */
static bool began_before_trace(const driver_rounds *d, double period_s) {
    bool several = false;
    for (size_t at = 0; at < d->held.readings.count; at += core_at(&d->held, at).count)
        several |= holds_several_ticks(d, &d->held.readings.items[at]);
    return several && (d->trace_lacks_events || d->held.time_s < period_s - timer_slack_s);
}

static void release_held(driver_rounds *d) {
    if (!d->held.readings.count)
        return;
    tick_evidence e = gather_evidence(d);
    bool is_baseline = !d->ticks && began_before_trace(d, e.period_s);
    if (d->held.follows_app && d->ticks) {
        d->reported_start_s = d->round_start_s;
        d->reported_last_tick_s = d->last_tick_s;
    }
    bool goes_on = false;
    bool by_rhythm = false;
    d->round.counts.count = 0;
    for (size_t at = 0; at < d->held.readings.count;) {
        core_readings part = core_at(&d->held, at);
        driver_core *core = d->cores.items[part.items->core];
        if (has_restarted(d, &e, part, &by_rhythm))
            core->ticks = core->known_slots = 0;
        else
            goes_on = true;
        add_counts(d, part, is_baseline);
        at += part.count;
    }
    double start_s = goes_on ? d->last_tick_s : fmax(d->last_tick_s, d->held.time_s - e.period_s);
    if (goes_on && !e.breaks_rhythm)
        d->period_s = d->ticks_in_round > 1 && d->period_s > 0 ? (3 * d->period_s + e.gap_s) / 4 : e.gap_s;
    if (!goes_on)
        d->round_start_s = is_baseline ? NAN : start_s;
    d->ticks_in_round = goes_on ? d->ticks_in_round + 1 : 1;
    d->restarts_by_rhythm += by_rhythm && !e.restarted_after;
    d->began_before_trace |= is_baseline;
    d->last_tick_s = d->held.time_s;
    d->ticks++;
    d->held.readings.count = 0;
    d->round.length_s = d->last_tick_s - start_s;
    if (!is_baseline)
        d->sink.take(d->sink.context, &d->round, start_s);
}

static void close_arriving(driver_rounds *d) {
    array_sort(&d->arriving.readings, by_core_and_slot);
    for (size_t i = 0; i < d->arriving.readings.count; i++)
        d->cores.items[d->arriving.readings.items[i].core]->arrived_slots = 0;
    release_held(d);
    driver_tick emptied = d->held;
    d->held = d->arriving;
    d->arriving = emptied;
}

static driver_core *core_of(driver_rounds *d, uint32_t number) {
    if (!array_extend_to(&d->cores, (size_t)number + 1))
        return NULL;
    if (!d->cores.items[number])
        d->cores.items[number] = memory_zeroed(1, sizeof(driver_core));
    return d->cores.items[number];
}

void driver_rounds_add(driver_rounds *d, double time_s, const driver_reading *reading) {
    driver_core *core = core_of(d, reading->core);
    if (!core)
        return;
    double period_s = d->period_s > 0 ? d->period_s : default_period_s;
    bool is_late = time_s - d->arriving.time_s > fmax(timer_slack_s, 0.75 * period_s);
    if (d->arriving.readings.count && (core->arrived_slots >> reading->slot & 1 || is_late))
        close_arriving(d);
    if (!d->arriving.readings.count) {
        double reported_s = d->app_round_end_s + app_slack_s;
        double previous_s = d->held.readings.count ? d->held.time_s : d->last_tick_s;
        d->arriving.time_s = fmax(time_s, previous_s);
        d->arriving.follows_app = d->app_round_end_s > 0 && previous_s <= reported_s && reported_s < time_s;
    }
    core->arrived_slots |= 1u << reading->slot;
    (void)array_push(&d->arriving.readings, *reading);
}

double driver_rounds_start_of(driver_rounds *d, double end_s) {
    double reported_s = end_s + app_slack_s;
    if (d->arriving.readings.count && d->arriving.time_s <= reported_s)
        close_arriving(d);
    if (d->held.time_s <= reported_s) {
        array_sort(&d->arriving.readings, by_core_and_slot);
        release_held(d);
    }
    double period_s = d->period_s > 0 ? d->period_s : default_period_s;
    bool has_moved_on = d->last_tick_s > reported_s;
    double last_tick_s = has_moved_on ? d->reported_last_tick_s : d->last_tick_s;
    if (last_tick_s <= 0 || last_tick_s > reported_s || end_s - last_tick_s >= 2 * period_s)
        return NAN;
    return has_moved_on ? d->reported_start_s : d->round_start_s;
}

void driver_rounds_finish(driver_rounds *d, warnings *w) {
    close_arriving(d);
    release_held(d);
    if (d->began_before_trace)
        warnings_add(w, "not_measured",
                     "WindowsPerf was counting before the trace began, so the driver's counts start at its first tick");
    if (d->restarts_by_rhythm)
        warnings_add(w, "times_estimated",
                     "%s of the driver's totals showed only as a break in its timer's rhythm; record the WindowsPerf "
                     "App provider too, to be sure",
                     number_of(d->restarts_by_rhythm, "restart", NULL).text);
}

void driver_rounds_free(driver_rounds *d) {
    for (size_t i = 0; i < d->cores.count; i++)
        free(d->cores.items[i]);
    array_free(&d->cores);
    array_free(&d->held.readings);
    array_free(&d->arriving.readings);
    array_free(&d->round.counts);
}
