/* From the app's events to rounds. It logs every count in one burst when a round ends, and not when the round began. */
#ifndef WPERF_APP_ROUNDS_H
#define WPERF_APP_ROUNDS_H

#include "base/buffer.h"
#include "wperf/driver_rounds.h"

/* To start, zero it and set the first four fields. */
typedef struct {
    wperf_round_sink sink;
    dict *strings;
    driver_rounds *driver; /* The same trace's driver events tell when rounds began. */
    double length_s;       /* A round's length if the user gave it, and otherwise 0. */

    wperf_round round;
    double end_s;
    double last_event_s;
    double previous_end_s;
    uint64_t rounds;
    uint64_t rounds_with_driver;
    uint64_t guessed_starts;
    buffer text;
} app_rounds;

/* Add the readings in time order. */
void app_rounds_add(app_rounds *a, double time_s, const app_reading *reading);

/* Call this before driver_rounds_finish(). */
void app_rounds_finish(app_rounds *a, warnings *w);
void app_rounds_free(app_rounds *a);

#endif
