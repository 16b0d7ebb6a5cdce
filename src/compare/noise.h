/* How far two measurements of the same thing may lie apart by chance. */
#ifndef COMPARE_NOISE_H
#define COMPARE_NOISE_H

#include <stddef.h>

/* More degrees of freedom than this widen the noise by about 1% over what they would allow. */
enum { MAX_DEGREES = 200 };

typedef struct {
    double tail;                       /* The chance that one test raises a false alarm. */
    double quantiles[MAX_DEGREES + 1]; /* By degrees of freedom, as far as computed. The first is the normal one. */
} confidence;

/* Shares one small chance of a false alarm out among this many one-sided tests. */
confidence confidence_for(size_t test_count);

/* What Student's t exceeds with the chance `tail`. 0 degrees stands for the normal distribution. */
double student_quantile(double tail, unsigned degrees);

typedef struct {
    double count;
    double squares; /* The sum of squared distances from the mean. */
} repeats;

/* The noise of the difference of the means. NAN unless a side has two repeats. */
double noise_of_repeats(confidence *c, repeats old, repeats new);

typedef struct {
    double value;
    double variance;
} estimate;

/* The noise of the difference of two sampled values. NAN if one is NAN, or neither has a variance. */
double noise_of_samples(confidence *c, estimate old, estimate new);

#endif
