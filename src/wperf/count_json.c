/* A single count, as `wperf stat --json` writes it and a timeline repeats it. */
#include "base/number.h"
#include "base/text.h"
#include "events/arm_events.h"
#include "wperf/json_field.h"

#include <inttypes.h>
#include <math.h>

typedef struct {
    dict *strings;
    wperf_round *round;
} count_reader;

static const char *text_or_empty(count_reader *r, json_object *row, const char *key) {
    const char *text = field_text(row, key);
    return dict_intern(r->strings, text ? text : "");
}

static bool parse_u32(const char *text, uint32_t *out) {
    uint64_t value = 0;
    if (!text || !number_parse_u64(text, &value) || value >= UINT32_MAX)
        return false;
    *out = (uint32_t)value;
    return true;
}

static etwperf_error *read_multiplexing(json_object *row, wperf_count *count) {
    const char *share = field_text(row, "multiplexed");
    if (!share)
        return field_of(row, "scaled_value") ? error_new(ETWPERF_ERROR_INPUT, "\"multiplexed\" is missing") : NULL;
    char ticks_on[16] = {0};
    size_t slash = strcspn(share, "/");
    memcpy(ticks_on, share, MIN_OF(slash, sizeof ticks_on - 1));
    if (!share[slash] || !parse_u32(ticks_on, &count->ticks_on) || !parse_u32(share + slash + 1, &count->ticks))
        return error_new(ETWPERF_ERROR_INPUT, "\"multiplexed\" is '%.40s', not of the form 5/10", share);
    /* For an event that never had its turn, wperf prints the result of dividing by zero. */
    return count->ticks_on && count->ticks ? field_count(row, "scaled_value", &count->scaled) : NULL;
}

static etwperf_error *read_row(count_reader *r, wperf_owner owner, json_object *row) {
    wperf_count count = {.owner = owner, .index = WPERF_NO_INDEX, .note = text_or_empty(r, row, "event_note")};
    const char *name = field_text(row, "event_name");
    bool has_index = parse_u32(field_text(row, "event_idx"), &count.index);
    arm_event_label label;
    if (has_index && (!name || !*name || text_equal(name, ARM_UNKNOWN_EVENT)))
        name = arm_event_name(count.index, text_equal(owner.pmu, "core"), &label);
    if (!name || !*name)
        return error_new(ETWPERF_ERROR_INPUT, "a count has no \"event_name\"");
    count.name = dict_intern(r->strings, name);
    etwperf_error *error = field_count(row, "counter_value", &count.value);
    if (!error)
        error = read_multiplexing(row, &count);
    if (error)
        return error_wrap(error, "%s %" PRIu32 ", %s", owner.pmu, owner.number, count.name);
    return array_push(&r->round->counts, count) ? NULL : error_no_memory();
}

static etwperf_error *read_owner(count_reader *r, wperf_owner owner, json_object *holder) {
    json_object *rows = field_of(holder, "Performance_counter");
    if (!rows && !(json_object_is_type(holder, json_type_object) && !json_object_object_length(holder)))
        return error_new(ETWPERF_ERROR_INPUT, "%s %" PRIu32 " has no \"Performance_counter\"", owner.pmu, owner.number);
    etwperf_error *error = NULL;
    for (size_t i = 0; i < field_length(rows) && !error; i++)
        error = read_row(r, owner, json_object_array_get_idx(rows, i));
    return error;
}

/* DSU clusters, and cores before 3.2.1, are members named by their number. */
static etwperf_error *read_numbered_owners(count_reader *r, const char *pmu, json_object *section) {
    if (!json_object_is_type(section, json_type_object))
        return NULL;
    wperf_owner owner = {.pmu = dict_intern(r->strings, pmu)};
    struct json_object_iterator at = json_object_iter_begin(section);
    struct json_object_iterator end = json_object_iter_end(section);
    etwperf_error *error = NULL;
    for (; !error && !json_object_iter_equal(&at, &end); json_object_iter_next(&at))
        if (parse_u32(json_object_iter_peek_name(&at), &owner.number))
            error = read_owner(r, owner, json_object_iter_peek_value(&at));
    return error;
}

static etwperf_error *read_cores(count_reader *r, json_object *cores) {
    etwperf_error *error = NULL;
    for (size_t i = 0; i < field_length(cores) && !error; i++) {
        json_object *core = json_object_array_get_idx(cores, i);
        uint64_t number = 0;
        error = field_count(core, "core_number", &number);
        if (!error && number >= UINT32_MAX)
            error = error_new(ETWPERF_ERROR_INPUT, "%" PRIu64 " is too large for a core's number", number);
        if (!error)
            error = read_owner(r, (wperf_owner){dict_intern(r->strings, "core"), (uint32_t)number}, core);
    }
    return error;
}

/* Reads "2", 2 or "dmc 2". False for "all" and "overall", which total the other rows. */
static bool owner_in(count_reader *r, json_object *row, const char *key, const char *pmu, wperf_owner *out) {
    const char *text = json_object_get_string(field_of(row, key));
    const char *space = text ? strrchr(text, ' ') : NULL;
    out->pmu = dict_intern(r->strings, pmu);
    return parse_u32(space ? space + 1 : text, &out->number);
}

static etwperf_error *read_memory_controllers(count_reader *r, json_object *rows) {
    etwperf_error *error = NULL;
    for (size_t i = 0; i < field_length(rows) && !error; i++) {
        json_object *row = json_object_array_get_idx(rows, i);
        wperf_owner owner;
        if (owner_in(r, row, "pmu_id", "dmc", &owner))
            error = read_row(r, owner, row);
    }
    return error;
}

static etwperf_error *read_telemetry(count_reader *r, json_object *rows) {
    for (size_t i = 0; i < field_length(rows); i++) {
        json_object *row = json_object_array_get_idx(rows, i);
        wperf_metric metric = {.name = text_or_empty(r, row, "metric_name"),
                               .unit = text_or_empty(r, row, "unit"),
                               .product = text_or_empty(r, row, "product_name"),
                               .value = field_real(row, "value"),
                               .precision = 0.0005};
        if (!*metric.name || !owner_in(r, row, "core", "core", &metric.owner))
            return error_new(ETWPERF_ERROR_INPUT, "a metric lacks its \"metric_name\" or the number of its \"core\"");
        (void)array_push(&r->round->metrics, metric);
    }
    return NULL;
}

static const struct {
    const char *pmu, *table, *rows, *owner_key, *name, *unit;
} uncore_metrics[] = {
    {"dsu", "l3metric", "L3_Cache_Metrics", "cluster", "read_bandwidth", "MiB"},
    {"dsu", "l3metric", "L3_Cache_Metrics", "cluster", "miss_rate", "percent of accesses"},
    {"dmc", "ddr", "DDR_Metrics", "channel", "rw_bandwidth", "MB"},
};

static void read_uncore_metrics(count_reader *r, json_object *count) {
    for (size_t m = 0; m < COUNT_OF(uncore_metrics); m++) {
        const char *pmu = uncore_metrics[m].pmu;
        json_object *rows = field_of(field_of(field_of(count, pmu), uncore_metrics[m].table), uncore_metrics[m].rows);
        for (size_t i = 0; i < field_length(rows); i++) {
            json_object *row = json_object_array_get_idx(rows, i);
            wperf_metric metric = {.name = dict_intern(r->strings, uncore_metrics[m].name),
                                   .unit = dict_intern(r->strings, uncore_metrics[m].unit),
                                   .product = dict_intern(r->strings, ""),
                                   .value = field_real(row, uncore_metrics[m].name),
                                   .precision = 0.005};
            if (owner_in(r, row, uncore_metrics[m].owner_key, pmu, &metric.owner))
                (void)array_push(&r->round->metrics, metric);
        }
    }
}

etwperf_error *wperf_read_count(json_object *count, dict *strings, wperf_round *round) {
    count_reader r = {strings, round};
    json_object *core = field_of(count, "core");
    if (!core && !field_of(count, "dsu") && !field_of(count, "dmc"))
        return error_new(ETWPERF_ERROR_INPUT, "it has none of \"core\", \"dsu\" and \"dmc\"");
    double length_s = field_real(count, "Time_elapsed");
    round->length_s = length_s >= 0 ? length_s : NAN;
    etwperf_error *error = read_cores(&r, field_of(core, "cores"));
    if (!error)
        error = read_numbered_owners(&r, "core", core);
    if (!error)
        error = read_numbered_owners(&r, "dsu", field_of(count, "dsu"));
    if (!error)
        error =
            read_memory_controllers(&r, field_of(field_of(field_of(count, "dmc"), "pmu"), "PMU_Performance_Counters"));
    if (!error)
        error = read_telemetry(&r, field_of(field_of(core, "ts_metric"), "Telemetry_Solution_Metrics"));
    read_uncore_metrics(&r, count);
    return error ? error : memory_check();
}
