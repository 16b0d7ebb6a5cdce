#include "result/series.h"

#include "base/number.h"
#include "base/text.h"

#include <float.h>

series_axis *series_set_add_axis(series_set *set, const char *origin, axis_kind kind, double step_s,
                                 size_t max_buckets) {
    series_axis *axis = arena_alloc(&set->memory, sizeof *axis);
    if (!axis || !array_push(&set->axes, axis))
        return NULL;
    *axis = (series_axis){.origin = origin, .kind = kind, .step_s = step_s, .max_buckets = MAX_OF(max_buckets, 2)};
    return axis;
}

series *series_set_add(series_set *set) {
    series *added = arena_alloc(&set->memory, sizeof *added);
    return added && array_push(&set->list, added) ? added : NULL;
}

size_t series_set_axis_index(const series_set *set, const series_axis *axis) {
    size_t index = 0;
    while (set->axes.items[index] != axis)
        index++;
    return index;
}

cell series_owner_label(const series_owner *owner, const char *name) {
    for (size_t i = 0; i < owner->label_count; i++)
        if (text_equal(owner->labels[i].column, name))
            return owner->labels[i].value;
    return cell_null();
}

void series_drop_operands(series *s) {
    for (size_t i = 0; i < s->operand_count; i++)
        array_free(&s->operands[i].track.points);
    s->operand_count = 0;
    s->formula = NULL;
}

void series_clear(series *s) {
    series_drop_operands(s);
    array_free(&s->values.points);
    array_free(&s->scaled.points);
    array_free(&s->ticks_on.points);
    array_free(&s->ticks.points);
}

void series_set_take(series_set *to, series_set *from) {
    if (!array_reserve(&to->axes, to->axes.count + from->axes.count) ||
        !array_reserve(&to->list, to->list.count + from->list.count) ||
        !array_reserve(&to->repeats, to->repeats.count + from->repeats.count))
        return;
    arena_take(&to->memory, &from->memory);
    for (size_t i = 0; i < from->axes.count; i++)
        to->axes.items[to->axes.count++] = from->axes.items[i];
    for (size_t i = 0; i < from->list.count; i++)
        to->list.items[to->list.count++] = from->list.items[i];
    for (size_t i = 0; i < from->repeats.count; i++)
        to->repeats.items[to->repeats.count++] = from->repeats.items[i];
    to->keeps_notes_apart |= from->keeps_notes_apart;
    to->owners_left_out += from->owners_left_out;
    to->series_left_out += from->series_left_out;
    from->owners_left_out = from->series_left_out = 0;
    from->axes.count = from->list.count = from->repeats.count = 0;
}

void series_set_name_run(series_set *set, const char *name) {
    for (size_t i = 0; i < set->axes.count; i++)
        if (!set->axes.items[i]->trace)
            set->axes.items[i]->trace = arena_strdup(&set->memory, name);
}

void series_set_free(series_set *set) {
    for (size_t i = 0; i < set->list.count; i++)
        series_clear(set->list.items[i]);
    for (size_t i = 0; i < set->axes.count; i++)
        array_free(&set->axes.items[i]->buckets);
    for (size_t i = 0; i < set->repeats.count; i++)
        series_clear(set->repeats.items[i]);
    array_free(&set->repeats);
    array_free(&set->list);
    array_free(&set->axes);
    arena_free(&set->memory);
}

static float as_peak(double value) {
    return (float)(value > FLT_MAX ? FLT_MAX : value < -FLT_MAX ? -FLT_MAX : value);
}

static void join_points(series_point *to, const series_point *from) {
    to->value += from->value;
    to->peak = fmaxf(to->peak, from->peak);
}

/* Tracks catch up with their axis when they are next used, so that a doubling need not find them all. */
void series_track_catch_up(series_track *track, const series_axis *axis) {
    unsigned behind = axis->doublings - track->doublings;
    if (!behind)
        return;
    series_point *points = track->points.items;
    size_t kept = 0;
    for (size_t i = 0; i < track->points.count; i++) {
        points[i].bucket = (uint32_t)((uint64_t)points[i].bucket >> behind);
        if (kept && points[kept - 1].bucket == points[i].bucket)
            join_points(&points[kept - 1], &points[i]);
        else
            points[kept++] = points[i];
    }
    track->points.count = kept;
    track->doublings = axis->doublings;
}

/* Among the first `high` points, the place of the first that is in this bucket or a later one. */
static size_t place_of(const series_track *track, size_t high, size_t bucket) {
    size_t low = 0;
    if (high && track->points.items[high - 1].bucket <= bucket)
        return high - (track->points.items[high - 1].bucket == bucket);
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (track->points.items[middle].bucket < bucket)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The tracks of a short thread have a point or two, so they start smaller than other arrays. */
static bool reserve_points(series_track *track, size_t count) {
    if (track->points.items)
        return array_reserve(&track->points, count);
    track->points.items = memory_alloc(count * sizeof *track->points.items);
    track->points.capacity = track->points.items ? count : 0;
    return track->points.items != NULL;
}

static void add_point(series_track *track, series_axis *axis, uint64_t step, double amount, double peak) {
    series_track_catch_up(track, axis);
    series_point point = {(uint32_t)(step >> axis->doublings), as_peak(peak), amount};
    size_t at = place_of(track, track->points.count, point.bucket);
    if (at < track->points.count && track->points.items[at].bucket == point.bucket) {
        join_points(&track->points.items[at], &point);
    } else if (reserve_points(track, track->points.count + 1)) {
        memmove(track->points.items + at + 1, track->points.items + at, (track->points.count++ - at) * sizeof point);
        track->points.items[at] = point;
    }
}

void series_axis_reach(series_axis *axis, uint64_t step) {
    axis->last_step = MAX_OF(axis->last_step, step);
    while (step >> axis->doublings >= axis->max_buckets)
        axis->doublings++;
}

void series_track_close_step(series_track *track, series_axis *axis) {
    if (track->open_sum == 0)
        return;
    series_axis_reach(axis, track->open_step);
    add_point(track, axis, track->open_step, track->open_sum, track->open_sum / axis->step_s);
    track->open_sum = 0;
}

void series_axis_finish_regular(series_axis *axis, double start_s, double end_s) {
    axis->start_s = start_s;
    axis->end_s = end_s;
    axis->buckets.count = (size_t)(axis->last_step >> axis->doublings) + 1;
}

/* Times are rounded so that three steps of 0.1 s end at 0.3. */
static series_bucket regular_stretch(const series_axis *axis, size_t first, size_t end) {
    double width_s = axis->step_s * (double)(UINT64_C(1) << axis->doublings);
    double from_s = number_to_nanoseconds(axis->start_s + (double)first * width_s);
    double to_s = number_to_nanoseconds(axis->start_s + (double)end * width_s);
    if (axis->end_s < to_s && axis->end_s > number_to_nanoseconds(axis->start_s + (double)(end - 1) * width_s))
        to_s = axis->end_s;
    return (series_bucket){from_s, to_s, number_to_nanoseconds(to_s - from_s), (uint32_t)(end - first)};
}

void series_axis_keep_spans(series_axis *axis) {
    axis->is_of_spans = array_reserve(&axis->buckets, axis->buckets.count);
    for (size_t i = 0; axis->is_of_spans && i < axis->buckets.count; i++)
        axis->buckets.items[i] = regular_stretch(axis, i, i + 1);
}

series_bucket series_axis_bucket(const series_axis *axis, size_t index) {
    return axis->buckets.items ? axis->buckets.items[index] : regular_stretch(axis, index, index + 1);
}

static void join_buckets(series_bucket *to, const series_bucket *later) {
    to->end_s = later->end_s;
    to->measured_s += later->measured_s;
    to->rounds += later->rounds;
}

series_bucket series_axis_stretch(const series_axis *axis, size_t first, size_t end) {
    if (!axis->buckets.items)
        return regular_stretch(axis, first, end);
    series_bucket joined = axis->buckets.items[first];
    while (++first < end)
        join_buckets(&joined, &axis->buckets.items[first]);
    return joined;
}

static void halve_rounds(series_axis *axis) {
    series_bucket *buckets = axis->buckets.items;
    for (size_t i = 0; i < axis->buckets.count; i++) {
        if (i % 2)
            join_buckets(&buckets[i / 2], &buckets[i]);
        else
            buckets[i / 2] = buckets[i];
    }
    axis->buckets.count = (axis->buckets.count + 1) / 2;
    axis->doublings++;
}

static bool starts_in_last_step(const series_axis *axis, double start_s) {
    if (axis->step_s <= 0)
        return false;
    const double slack = 1e-9;
    return floor(start_s / axis->step_s + slack) <= floor(axis->last_start_s / axis->step_s + slack);
}

void series_axis_add_round(series_axis *axis, double start_s, double end_s) {
    series_bucket added = {number_to_nanoseconds(start_s), number_to_nanoseconds(end_s),
                           number_to_nanoseconds(end_s - start_s), 1};
    if (axis->buckets.count && !starts_in_last_step(axis, added.start_s))
        axis->last_step++;
    axis->last_start_s = added.start_s;
    if (axis->last_step >> axis->doublings >= axis->max_buckets)
        halve_rounds(axis);
    if (axis->last_step >> axis->doublings < axis->buckets.count)
        join_buckets(&axis->buckets.items[axis->buckets.count - 1], &added);
    else
        (void)array_push(&axis->buckets, added);
}

void series_track_put(series_track *track, series_axis *axis, double amount, double peak) {
    add_point(track, axis, axis->last_step, amount, peak);
}

/* Counts the buckets in which only `from` has a point. */
static size_t count_new_points(const series_track *to, const series_track *from) {
    size_t count = 0;
    for (size_t i = from->points.count, end = to->points.count; i--;) {
        size_t at = place_of(to, end, from->points.items[i].bucket);
        count += at == end || to->points.items[at].bucket != from->points.items[i].bucket;
        end = at;
    }
    return count;
}

/* It works in place from the back, so that adding a short thread to a long sum moves little or nothing. */
void series_track_merge(series_track *to, series_track *from, double factor, series_axis *axis) {
    series_track_catch_up(to, axis);
    series_track_catch_up(from, axis);
    size_t end = to->points.count;
    size_t to_insert = count_new_points(to, from);
    if (!from->points.count || memory_failed() || !reserve_points(to, end + to_insert))
        return;
    to->points.count += to_insert;
    series_point *points = to->points.items;
    for (size_t i = from->points.count; i--;) {
        series_point point = from->points.items[i];
        point = (series_point){point.bucket, as_peak(point.peak * factor), point.value * factor};
        size_t at = place_of(to, end, point.bucket);
        bool is_there = at < end && points[at].bucket == point.bucket;
        if (is_there) {
            join_points(&point, &points[at]);
            double measured_s = series_axis_bucket(axis, point.bucket).measured_s;
            point.peak = measured_s > 0 ? fmaxf(point.peak, as_peak(point.value / measured_s)) : point.peak;
        }
        size_t later = at + is_there;
        if (to_insert && later < end)
            memmove(points + later + to_insert, points + later, (end - later) * sizeof point);
        to_insert -= !is_there;
        points[at + to_insert] = point;
        end = at;
    }
}

const series_point *series_track_at(const series_track *track, size_t bucket) {
    size_t count = track->points.count;
    size_t at =
        bucket < count && track->points.items[bucket].bucket == bucket ? bucket : place_of(track, count, bucket);
    return at < count && track->points.items[at].bucket == bucket ? &track->points.items[at] : NULL;
}

double series_track_sum(const series_track *track) {
    double sum = 0;
    for (size_t i = 0; i < track->points.count; i++)
        sum += track->points.items[i].value;
    return sum;
}
