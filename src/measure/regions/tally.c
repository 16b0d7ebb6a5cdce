#include "measure/regions/tally.h"

/* The spread follows Welford's and Chan's method, since sums of squares would lose a small one around a large mean. */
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

void tally_add_call(region_tally *t, const call_amount *amounts, size_t count, uint64_t operations) {
    t->calls++;
    t->operations += operations;
    for (size_t i = 0; i < count; i++) {
        uint64_t value = amounts[i].value;
        measure_tally call = {.sum = value, .least = value, .calls = amounts[i].coverage > 0, .operations = operations};
        call.coverage = amounts[i].coverage;
        call.rates = operations > 0;
        call.mean = operations ? (double)value / (double)operations : 0;
        merge_measure(&t->measures[i], &call);
    }
}

void tally_merge(region_tally *into, const region_tally *from) {
    into->calls += from->calls;
    into->operations += from->operations;
    for (size_t i = 0; i < MAX_MEASURES; i++)
        merge_measure(&into->measures[i], &from->measures[i]);
}
