#include "etwperf/region.h"

#include "measure/regions/region_set.h"

static etwperf_error *lacks(const char *call, const char *what) {
    return error_new(ETWPERF_ERROR_USAGE, "%s needs %s, not NULL", call, what);
}

etwperf_error *etwperf_regions_open(const char *counters, const char *const *assignments, etwperf_regions **out) {
    if (!out)
        return lacks(__func__, "`out`");
    memory_run run = memory_run_begin();
    return memory_run_end(run, region_set_open(os_host_get(), counters, assignments, out));
}

etwperf_error *etwperf_regions_validate(const char *counters, const char *const *assignments) {
    memory_run run = memory_run_begin();
    return memory_run_end(run, region_set_validate(os_host_get(), counters, assignments));
}

etwperf_error *etwperf_region_begin(etwperf_regions *regions, const char *name) {
    return regions ? region_set_begin(regions, name) : lacks(__func__, "open regions");
}

etwperf_error *etwperf_region_end(etwperf_regions *regions, const char *name, uint64_t operations) {
    return regions ? region_set_end(regions, name, operations) : lacks(__func__, "open regions");
}

etwperf_error *etwperf_regions_finish(etwperf_regions *regions, etwperf_result **out) {
    if (!out)
        return lacks(__func__, "`out`");
    *out = NULL;
    memory_run run = memory_run_begin();
    return memory_run_end(run, regions ? region_set_finish(regions, out) : lacks(__func__, "open regions"));
}

void etwperf_regions_free(etwperf_regions *regions) {
    region_set_destroy(regions);
}
