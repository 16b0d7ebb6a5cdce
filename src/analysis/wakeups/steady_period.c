#include "analysis/wakeups/steady_period.h"

#include <math.h>
#include <stddef.h>

/* No Windows timer is finer than 0.5 ms, so moments closer than this are one burst of work. */
static const double burst_gap_s = 0.0004;
static const double clock_tick_s = 0.015625;

enum { MIN_STEADY_INTERVALS = 8 };

static bool is_about(double interval_s, double wanted_s) {
    return fabs(interval_s - wanted_s) <= 0.05 * wanted_s + 0.0001;
}

/* A length not seen before takes the place of the rarest, so a count is never too high. */
static void add_interval(period_finder *f, double interval_s) {
    interval_cluster *rarest = f->clusters;
    for (interval_cluster *c = f->clusters; c < f->clusters + INTERVAL_CLUSTERS; c++) {
        if (is_about(interval_s, c->mean_s)) {
            c->mean_s += (interval_s - c->mean_s) / (double)++c->count;
            return;
        }
        if (c->count < rarest->count)
            rarest = c;
    }
    *rarest = (interval_cluster){interval_s, 1};
}

void period_finder_add(period_finder *f, double time_s) {
    bool is_beat = !f->beats || time_s - f->last_s >= burst_gap_s;
    f->last_s = time_s;
    if (!is_beat)
        return;
    if (f->beats++)
        add_interval(f, time_s - f->beat_s);
    f->beat_s = time_s;
}

/* Windows rounds each due time to its clock, so a timer of 100 ms fires after 93.75 or 109.375 ms by turns. */
static bool is_one_tick_apart(double a_s, double b_s) {
    double ticks = a_s / clock_tick_s;
    return fmin(a_s, b_s) > 1.5 * clock_tick_s && fabs(ticks - round(ticks)) < 0.1 &&
           is_about(fabs(a_s - b_s), clock_tick_s);
}

steady_period period_finder_verdict(const period_finder *f) {
    const interval_cluster *commonest = f->clusters;
    for (size_t i = 1; i < INTERVAL_CLUSTERS; i++)
        if (f->clusters[i].count > commonest->count)
            commonest = &f->clusters[i];

    uint64_t single = 0;
    uint64_t skipping = 0; /* A beat that finds its CPU busy is no wakeup, and leaves a gap of whole periods. */
    double sum_s = 0;
    for (size_t i = 0; i < INTERVAL_CLUSTERS; i++) {
        const interval_cluster *c = &f->clusters[i];
        if (is_about(c->mean_s, commonest->mean_s) || is_one_tick_apart(c->mean_s, commonest->mean_s)) {
            single += c->count;
            sum_s += c->mean_s * (double)c->count;
        } else if (is_about(c->mean_s / 2, commonest->mean_s) || is_about(c->mean_s / 3, commonest->mean_s)) {
            skipping += c->count;
        }
    }
    uint64_t intervals = f->beats ? f->beats - 1 : 0;
    if (single < MIN_STEADY_INTERVALS || single * 5 < intervals * 2 || (single + skipping) * 3 < intervals * 2)
        return (steady_period){.intervals = intervals};
    return (steady_period){sum_s / (double)single, single + skipping, intervals};
}
