#include "wperf/app_rounds.h"

#include "base/text.h"
#include "base/utf.h"
#include "events/arm_events.h"

#include <math.h>

/* The app never pauses this long while it logs a round, and no round is shorter. */
static const double shortest_round_s = 0.09;

/* `next_end_s` is NAN for the last round. */
static void release_round(app_rounds *a, double next_end_s) {
    double start_s = driver_rounds_start_of(a->driver, a->end_s);
    a->rounds_with_driver += !isnan(start_s);
    if (a->length_s > 0)
        start_s = a->end_s - a->length_s;
    if (isnan(start_s)) {
        /* The trace may have begun long before wperf, so the first round is taken to be as long as the second. */
        start_s = a->rounds || isnan(next_end_s) ? a->previous_end_s : 2 * a->end_s - next_end_s;
        a->guessed_starts++;
    }
    start_s = fmin(fmax(start_s, a->previous_end_s), a->end_s);
    a->round.length_s = a->end_s - start_s;
    a->sink.take(a->sink.context, &a->round, start_s);
    a->round.counts.count = 0;
    a->previous_end_s = a->end_s;
    a->rounds++;
}

/* Cores come in rising order, each led by its cycle counter. */
static bool starts_round(const app_rounds *a, double time_s, const app_reading *reading) {
    uint32_t last_core = a->round.counts.items[a->round.counts.count - 1].owner.number;
    if (reading->event_index != ARM_CYCLE_COUNTER)
        return reading->core < last_core && time_s - a->last_event_s > shortest_round_s;
    bool is_seen = false;
    for (size_t i = a->round.counts.count; i-- > 0 && !is_seen;)
        is_seen = a->round.counts.items[i].owner.number == reading->core;
    return is_seen || time_s - a->last_event_s > shortest_round_s;
}

static const char *intern_utf16(app_rounds *a, byte_span utf16) {
    buffer_truncate(&a->text, 0);
    utf8_append_utf16(&a->text, utf16);
    return dict_intern(a->strings, buffer_text(&a->text));
}

void app_rounds_add(app_rounds *a, double time_s, const app_reading *reading) {
    if (a->round.counts.count && starts_round(a, time_s, reading))
        release_round(a, time_s);
    if (!a->round.counts.count) {
        a->end_s = fmax(time_s, a->previous_end_s);
        a->driver->app_round_end_s = a->end_s;
    }
    a->last_event_s = time_s;
    wperf_count count = {{dict_intern(a->strings, "core"), reading->core},
                         intern_utf16(a, reading->name),
                         intern_utf16(a, reading->note),
                         reading->event_index,
                         .value = reading->count};
    arm_event_label label;
    if (!*count.name || text_equal(count.name, ARM_UNKNOWN_EVENT))
        count.name = dict_intern(a->strings, arm_event_name(reading->event_index, true, &label));
    (void)array_push(&a->round.counts, count);
}

void app_rounds_finish(app_rounds *a, warnings *w) {
    if (a->round.counts.count)
        release_round(a, NAN);
    if (a->guessed_starts)
        warnings_add(w, "times_estimated",
                     "the WindowsPerf app logs only when a round ends, so each is taken to start where the last one "
                     "ended. If wperf paused between rounds, rates are too low: give its --timeout as --round");
}

void app_rounds_free(app_rounds *a) {
    array_free(&a->round.counts);
    buffer_free(&a->text);
}
