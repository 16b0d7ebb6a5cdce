#include "etwperf/series.h"

#include "result/result.h"
#include "result/series_tables.h"

size_t etwperf_result_series_count(const etwperf_result *r) {
    return r ? r->series.list.count : 0;
}

const etwperf_series *etwperf_result_series_at(const etwperf_result *r, size_t index) {
    return index < etwperf_result_series_count(r) ? r->series.list.items[index] : NULL;
}

const char *etwperf_series_owner(const etwperf_series *s) {
    return s ? s->owner->title : NULL;
}

const char *etwperf_series_text(const etwperf_series *s, const char *name) {
    cell found = s && name ? series_cell_named(s, SERIES_WHOLE, name) : cell_null();
    return found.kind == CELL_TEXT ? found.text : NULL;
}

double etwperf_series_number(const etwperf_series *s, const char *name) {
    return s && name ? cell_number(series_cell_named(s, SERIES_WHOLE, name)) : NAN;
}

size_t etwperf_series_bucket_count(const etwperf_series *s) {
    return s ? s->axis->buckets.count : 0;
}

static double number_at(const series *s, size_t bucket, const char *name) {
    return bucket < etwperf_series_bucket_count(s) ? cell_number(series_cell_named(s, bucket, name)) : NAN;
}

double etwperf_series_start_s(const etwperf_series *s, size_t bucket) {
    return number_at(s, bucket, "start_s");
}

double etwperf_series_end_s(const etwperf_series *s, size_t bucket) {
    return number_at(s, bucket, "end_s");
}

double etwperf_series_value(const etwperf_series *s, size_t bucket) {
    return number_at(s, bucket, "value");
}

double etwperf_series_scaled_value(const etwperf_series *s, size_t bucket) {
    return number_at(s, bucket, "scaled");
}

const char *etwperf_series_formula(const etwperf_series *s) {
    return s ? s->formula : NULL;
}

size_t etwperf_series_operand_count(const etwperf_series *s) {
    return s ? s->operand_count : 0;
}

const char *etwperf_series_operand_name(const etwperf_series *s, size_t operand) {
    return operand < etwperf_series_operand_count(s) ? s->operands[operand].name : NULL;
}

double etwperf_series_operand_value(const etwperf_series *s, size_t operand, size_t bucket) {
    if (operand >= etwperf_series_operand_count(s) || bucket >= s->axis->buckets.count)
        return NAN;
    const series_point *point = series_track_at(&s->operands[operand].track, bucket);
    return point ? point->value : s->axis->kind == AXIS_REGULAR ? 0 : NAN;
}
