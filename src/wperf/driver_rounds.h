/* From the driver's running totals to counts per tick. The totals start again with each round of wperf, unannounced. A
 * restart shows in a total that falls, in other events on the counters, in a round that the app has reported, or in a
 * break of the timer's rhythm. Each tick is held until the next has come, which helps to tell the last of these. */
#ifndef WPERF_DRIVER_ROUNDS_H
#define WPERF_DRIVER_ROUNDS_H

#include "base/dict.h"
#include "base/warnings.h"
#include "events/windowsperf.h"
#include "wperf/round.h"

/* The readings of all cores at about one moment. */
typedef struct {
    ARRAY(driver_reading) readings;
    double time_s;
    bool follows_app; /* The app reported a round since the tick before. */
} driver_tick;

typedef struct {
    uint64_t totals[WINDOWSPERF_CYCLE_SLOT + 1];
    uint32_t events[WINDOWSPERF_CYCLE_SLOT + 1];
    uint32_t known_slots;   /* A bit for each slot that has a total in this round. */
    uint32_t arrived_slots; /* The same for the tick that is arriving. */
    uint64_t last_rise;     /* How much its first counter rose in the last tick. */
    uint64_t ticks;         /* The ticks so far in this round. */
} driver_core;

/* To start, zero it and set the first three fields. */
typedef struct {
    wperf_round_sink sink;
    dict *strings;
    bool trace_lacks_events; /* Some events were lost or overwritten. */

    ARRAY(driver_core *) cores;
    driver_tick held;
    driver_tick arriving;
    wperf_round round;
    double app_round_end_s; /* The app sets this whenever it reports a round. */
    double last_tick_s;
    double round_start_s;    /* The start of wperf's round, not of the tick. */
    double reported_start_s; /* These two describe the round before the app's last report. */
    double reported_last_tick_s;
    double period_s; /* 0 until two ticks of one round were seen. */
    uint64_t ticks;
    uint64_t ticks_in_round;
    uint64_t restarts_by_rhythm;
    bool began_before_trace;
} driver_rounds;

/* Add the readings in time order. */
void driver_rounds_add(driver_rounds *d, double time_s, const driver_reading *reading);

/* When the round began that the app reported at `end_s`; NAN if the driver did not log it. Ask once later events have
 * come, or at the end. */
double driver_rounds_start_of(driver_rounds *d, double end_s);

void driver_rounds_finish(driver_rounds *d, warnings *w);
void driver_rounds_free(driver_rounds *d);

#endif
