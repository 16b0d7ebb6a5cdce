#include "measure/regions/tally.h"

#include "base/compiler.h"

/* This is Welford's method, since sums of squares would lose a small spread around a large mean. */
static void add_rate(measure_tally *m, double rate) {
    double step = rate - m->mean;
    m->rates++;
    m->mean += step / m->rates;
    m->squares += step * (rate - m->mean);
}

void tally_add_call(region_tally *t, const call_amount *amounts, size_t count, uint64_t operations) {
    t->calls++;
    t->operations += operations;
    for (size_t i = 0; i < count; i++) {
        if (amounts[i].coverage == 0)
            continue;
        measure_tally *m = &t->measures[i];
        uint64_t value = amounts[i].value;
        m->least = m->calls ? MIN_OF(m->least, value) : value;
        m->sum += value;
        m->calls++;
        m->operations += operations;
        m->coverage += amounts[i].coverage;
        if (operations)
            add_rate(m, (double)value / (double)operations);
    }
}

static void merge_measure(measure_tally *into, const measure_tally *from) {
    if (!from->calls)
        return;
    into->least = into->calls ? MIN_OF(into->least, from->least) : from->least;
    into->sum += from->sum;
    into->calls += from->calls;
    into->operations += from->operations;
    into->coverage += from->coverage;
    if (from->rates == 0)
        return;
    double step = from->mean - into->mean;
    double share = from->rates / (into->rates + from->rates);
    into->squares += from->squares + step * step * into->rates * share;
    into->mean += step * share;
    into->rates += from->rates;
}

void tally_merge(region_tally *into, const region_tally *from) {
    into->calls += from->calls;
    into->operations += from->operations;
    for (size_t i = 0; i < MAX_MEASURES; i++)
        merge_measure(&into->measures[i], &from->measures[i]);
}
