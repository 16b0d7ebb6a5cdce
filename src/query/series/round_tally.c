#include "query/series/round_tally.h"

#include "base/bits.h"
#include "base/number.h"

/* Arm cores have six programmable counters beside the cycle counter. Only the newest have more. */
enum { USUAL_COUNTERS = 7 };

/* An owner has a set for each list of events that it has counted: a trace can hold several runs of wperf. */
typedef struct {
    wperf_owner owner;
    ARRAY(reading_set *) sets;
    reading_set *current;
    uint64_t current_round;
    size_t first_count; /* Its counts start at this index in that round. */
} owner_state;

static owner_state *state_of(round_tally *t, wperf_owner owner) {
    const uint64_t key[] = {(uintptr_t)owner.pmu, owner.number};
    t->owners.value_size = sizeof(owner_state);
    owner_state *state = dict_put_value(&t->owners, key, sizeof key);
    if (state)
        state->owner = owner;
    return state;
}

/* Remembers this pair of strings, and says whether it was there already. */
static bool is_seen(dict *seen, const char *name, const char *note) {
    const char *key[] = {name, note};
    size_t count = dict_count(seen);
    return dict_put(seen, (const void *)key, sizeof key) && dict_count(seen) == count;
}

static bool lay_out(reading_set *set, const wperf_count *counts, size_t count) {
    if (!array_extend_to(&set->readings, count))
        return false;
    dict seen = {0};
    for (size_t i = 0; i < count; i++)
        set->readings.items[i] = (reading){.name = counts[i].name,
                                           .note = counts[i].note,
                                           .unit = "events",
                                           .event_index = counts[i].index,
                                           .is_repeat = is_seen(&seen, counts[i].name, NULL),
                                           .is_repeat_in_note = is_seen(&seen, counts[i].name, counts[i].note)};
    dict_free(&seen);
    return true;
}

static reading_set *set_for(round_tally *t, owner_state *state, const wperf_count *counts, size_t count) {
    buffer_truncate(&t->key, 0);
    buffer_append_le64(&t->key, (uintptr_t)state);
    for (size_t i = 0; i < count; i++) {
        buffer_append_le64(&t->key, (uintptr_t)counts[i].name);
        buffer_append_le64(&t->key, (uintptr_t)counts[i].note);
    }
    size_t known = dict_count(&t->layouts);
    t->layouts.value_size = sizeof(reading_set);
    reading_set *set = t->key.failed ? NULL : dict_put_value(&t->layouts, t->key.data, t->key.size);
    if (set && dict_count(&t->layouts) > known && !(lay_out(set, counts, count) && array_push(&state->sets, set)))
        return NULL;
    state->current = set;
    state->current_round = t->rounds;
    return set;
}

static void add_count(round_tally *t, reading *r, const wperf_count *count, double length_s) {
    double per_second = length_s > 0 ? 1 / length_s : 0;
    r->total = saturating_add(r->total, count->value);
    series_track_put(&r->values, t->axis, (double)count->value, (double)count->value * per_second);
    if (!count->ticks)
        return;
    r->scaled_total = saturating_add(r->scaled_total, count->scaled);
    series_track_put(&r->scaled, t->axis, (double)count->scaled, (double)count->scaled * per_second);
    series_track_put(&r->ticks_on, t->axis, count->ticks_on, 0);
    series_track_put(&r->ticks, t->axis, count->ticks, 0);
    t->never_counted += !count->ticks_on && !r->is_repeat;
}

static void add_owner(round_tally *t, const wperf_round *round, size_t first, size_t count, double length_s) {
    const wperf_count *counts = round->counts.items + first;
    owner_state *state = state_of(t, counts->owner);
    if (state && state->current_round == t->rounds) {
        t->listed_twice++;
        return;
    }
    reading_set *set = state ? set_for(t, state, counts, count) : NULL;
    if (!set)
        return;
    state->first_count = first;
    for (size_t i = 0; i < count; i++) {
        add_count(t, &set->readings.items[i], &counts[i], length_s);
        set->is_multiplexed |= counts[i].ticks != 0;
    }
    t->is_multiplexed |= set->is_multiplexed;
}

static reading_metric *metric_for(round_tally *t, reading_set *set, const wperf_metric *stored) {
    for (size_t i = 0; i < set->metrics.count; i++)
        if (set->metrics.items[i].name == stored->name)
            return &set->metrics.items[i];
    reading_metric *metric = array_add(&set->metrics);
    if (metric) {
        *metric = (reading_metric){.name = stored->name, .unit = *stored->unit ? stored->unit : NULL};
        readings_bind_stored(set, &t->view->book, stored->owner.pmu, stored->product, metric);
    }
    return metric;
}

static double compute(const metric_binding *binding, const wperf_count *counts) {
    double values[MAX_OPERANDS];
    for (size_t i = 0; i < expression_names(binding->expression).count; i++)
        values[i] = (double)counts[binding->operands[i]].value;
    return expression_evaluate(binding->expression, values);
}

/* Drops the bindings that give another value. Returns the stored one, or NAN if it stands for a division by zero, which
 * wperf prints as 0, or as 100 for the L3 miss rate. */
static double check_stored(reading_metric *metric, const wperf_metric *stored, const wperf_count *counts) {
    size_t kept = 0;
    bool is_undefined = false;
    for (size_t i = 0; i < metric->bindings.count; i++) {
        double computed = compute(&metric->bindings.items[i], counts);
        bool agrees = isnan(computed)
                          ? stored->value == 0 || stored->value == 100
                          : fabs(computed - stored->value) <= 1.01 * stored->precision + 1e-6 * fabs(computed);
        if (!agrees && !metric->is_certain && !isnan(stored->value))
            continue;
        is_undefined = kept ? is_undefined : isnan(computed);
        metric->bindings.items[kept++] = metric->bindings.items[i];
    }
    metric->bindings.count = kept;
    return is_undefined ? NAN : stored->value;
}

/* Of a metric whose formula is unknown, a 0 on a core that counted nothing is a division by zero all the same. */
static bool counted_nothing(const reading_set *set, const wperf_count *counts) {
    for (size_t i = 0; i < set->readings.count; i++)
        if (counts[i].value)
            return false;
    return set->readings.count > 0;
}

static void add_stored(round_tally *t, const wperf_round *round, const wperf_metric *stored) {
    owner_state *state = state_of(t, stored->owner);
    reading_set *set = !state ? NULL : state->current_round == t->rounds ? state->current : set_for(t, state, NULL, 0);
    reading_metric *metric = set ? metric_for(t, set, stored) : NULL;
    if (!metric)
        return;
    const wperf_count *counts = set->readings.count ? round->counts.items + state->first_count : NULL;
    double value = counts ? check_stored(metric, stored, counts) : stored->value;
    if (counts && value == 0 && !metric->bindings.count && counted_nothing(set, counts))
        value = NAN;
    series_track_put(&metric->stored, t->axis, value, value);
    t->has_stored_metrics = true;
}

void round_tally_add(void *tally, const wperf_round *round, double start_s) {
    round_tally *t = tally;
    bool is_timed = !isnan(round->length_s);
    double length_s = is_timed ? round->length_s : 1;
    t->rounds++;
    t->rounds_with_data += round->counts.count || round->metrics.count;
    /* Counts cannot be cut, so a round is in or out by its middle. */
    const query *q = t->view->query;
    double middle_s = start_s + length_s / 2;
    if ((q->from_s > 0 && middle_s < q->from_s) || (q->to_s > 0 && middle_s >= q->to_s))
        return;
    if (!t->axis)
        t->axis = series_set_add_axis(t->view->set, t->origin, is_timed ? AXIS_ROUNDS : AXIS_UNTIMED,
                                      q->series.interval_s, t->view->max_buckets);
    if (t->axis)
        series_axis_add_round(t->axis, start_s, start_s + length_s);
    if (memory_failed())
        return;
    const wperf_count *counts = round->counts.items;
    for (size_t first = 0, end = 0; first < round->counts.count; first = end) {
        while (end < round->counts.count && wperf_owner_equal(counts[end].owner, counts[first].owner))
            end++;
        if (t->owners_are_processes || view_wants_pmu(t->view, counts[first].owner))
            add_owner(t, round, first, end - first, length_s);
    }
    for (size_t i = 0; i < round->metrics.count; i++)
        if (view_wants_pmu(t->view, round->metrics.items[i].owner))
            add_stored(t, round, &round->metrics.items[i]);
}

static void warn_of_disagreement(round_tally *t, const reading_set *set) {
    for (size_t i = 0; i < set->metrics.count; i++)
        if (set->metrics.items[i].has_formula && !set->metrics.items[i].bindings.count)
            warnings_add(t->view->warnings, "metric_unknown",
                         "the file's %s is not what Arm's usual formula gives from its counts: this processor defines "
                         "it otherwise, or the file was changed. It is shown as stored",
                         set->metrics.items[i].name);
}

static void finish_set(round_tally *t, const owner_state *state, series_owner *owner, reading_set *set) {
    if (t->may_hide_multiplexing && set->readings.count > USUAL_COUNTERS) {
        set->is_multiplexed = true;
        warnings_add(t->view->warnings, "multiplexed",
                     "the WindowsPerf app counted more events than most cores have counters, and does not log for how "
                     "long each was on one. Counts may be too low and cannot be scaled; metrics within a group hold");
    }
    warn_of_disagreement(t, set);
    if (t->owners_are_processes)
        readings_add_standard(set, &t->view->book);
    else if (!t->has_stored_metrics)
        readings_add_telemetry(set, &t->view->book, state->owner.pmu);
    view_add(t->view, t->axis, owner, set);
    reading_set_free(set);
}

static void warn_of_limits(round_tally *t) {
    warnings *w = t->view->warnings;
    if (t->rounds && !t->axis)
        warnings_add(w, "no_match", "none of the %s rounds has its middle between --from and --to", t->origin);
    if (t->is_multiplexed)
        warnings_add(w, "multiplexed",
                     "events took turns on the counters: `value` is as counted, and `scaled` is an estimate for the "
                     "whole time");
    if (t->never_counted)
        warnings_add(w, "not_measured",
                     "%s an event never had its turn on a counter, so its scaled total is too low. Count for longer",
                     t->never_counted == 1 ? "once" : number_of(t->never_counted, "time", NULL).text);
    if (t->listed_twice)
        warnings_add(w, "damaged", "%s a core's counts come in two parts within one round; only the first is used",
                     t->listed_twice == 1 ? "once" : number_of(t->listed_twice, "time", NULL).text);
}

void round_tally_finish(round_tally *t) {
    for (size_t i = 0; i < dict_count(&t->owners); i++) {
        owner_state *state = dict_value(dict_at(&t->owners, i));
        series_owner *owner = t->owners_are_processes
                                  ? view_process_owner(t->view, t->axis, state->owner.pmu, state->owner.number)
                                  : view_pmu_owner(t->view, t->axis, state->owner);
        for (size_t s = 0; s < state->sets.count && owner; s++)
            finish_set(t, state, owner, state->sets.items[s]);
        if (!t->owners_are_processes && t->view->keeps_cores_apart)
            view_settle(t->view);
    }
    view_settle(t->view);
    warn_of_limits(t);
}

void round_tally_free(round_tally *t) {
    for (size_t i = 0; i < dict_count(&t->layouts); i++)
        reading_set_free(dict_value(dict_at(&t->layouts, i)));
    for (size_t i = 0; i < dict_count(&t->owners); i++) {
        owner_state *state = dict_value(dict_at(&t->owners, i));
        array_free(&state->sets);
    }
    dict_free(&t->owners);
    dict_free(&t->layouts);
    buffer_free(&t->key);
}
