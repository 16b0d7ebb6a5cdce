#include "compare/noise.h"

#include <math.h>
#include <stdbool.h>

/* Half of the 1 in 100 that we promise, since real noise is only roughly normal. */
static const double false_alarm_chance = 0.005;
static const double half_pi = 1.5707963267948966;

confidence confidence_for(size_t test_count) {
    return (confidence){.tail = false_alarm_chance / fmax((double)test_count, 1)};
}

/* For whole degrees of freedom the distribution is a finite series in the cosine of atan(t / sqrt(degrees)). */
static double student_tail(double t, unsigned degrees) {
    if (!degrees)
        return erfc(t / sqrt(2)) / 2;
    double angle = atan(t / sqrt(degrees)), cosine = cos(angle);
    bool is_odd = degrees % 2;
    double term = is_odd ? cosine : 1, sum = 0;
    for (unsigned power = is_odd; power + 2 <= degrees; power += 2) {
        sum += term;
        term *= cosine * cosine * (power + 1) / (power + 2);
    }
    double within = is_odd ? (angle + sin(angle) * sum) / half_pi : sin(angle) * sum;
    return (1 - within) / 2;
}

double student_quantile(double tail, unsigned degrees) {
    double low = 0, high = 1 / tail;
    for (int step = 0; step < 80; step++) {
        double middle = (low + high) / 2;
        if (student_tail(middle, degrees) > tail)
            low = middle;
        else
            high = middle;
    }
    return high;
}

static double quantile(confidence *c, unsigned degrees) {
    if (c->quantiles[degrees] == 0)
        c->quantiles[degrees] = student_quantile(c->tail, degrees);
    return c->quantiles[degrees];
}

static double variance_of_mean(repeats r) {
    return r.count > 1 ? r.squares / (r.count - 1) / r.count : 0;
}

/* Where nothing changed, both sides have one spread, and pooling them is exact even for a side of one run. The sides'
 * own spreads count if they give more, as when the shorter side ran on a busier machine. */
double noise_of_repeats(confidence *c, repeats old, repeats new) {
    double degrees = old.count + new.count - 2;
    if (old.count < 1 || new.count < 1 || degrees < 1)
        return NAN;
    double pooled = (old.squares + new.squares) / degrees * (1 / old.count + 1 / new.count);
    double apart = variance_of_mean(old) + variance_of_mean(new);
    return quantile(c, (unsigned)fmin(degrees, MAX_DEGREES)) * sqrt(fmax(pooled, apart));
}

/* The variance per unit of value, which for a count of samples is what one sample stands for. */
static double dispersion(estimate e) {
    return e.variance > 0 ? e.variance / fmax(fabs(e.value), sqrt(e.variance)) : 0;
}

/* A side that got few samples by chance also understates its variance, so both are taken at the larger value. */
double noise_of_samples(confidence *c, estimate old, estimate new) {
    double variance = fmax(fabs(old.value), fabs(new.value)) * (dispersion(old) + dispersion(new));
    bool is_known = !isnan(old.value - new.value) && (old.variance > 0 || new.variance > 0);
    return is_known ? quantile(c, 0) * sqrt(variance) : NAN;
}
