/* What a region costs on Linux: bench_regions pairs|reads [COUNT]
 *
 * It makes COUNT begin and end pairs, or twice as many bare reads of a group of the same events. */
#include "base/number.h"
#include "etwperf/region.h"
#include "measure/perf_events.h"
#include "os/host.h"

#include <stdio.h>

#define COUNTERS "cycles,instructions,branches,branch-misses,page-faults"

enum { USUAL_COUNT = 1000000, MAX_EVENTS = 8 };

static etwperf_error *make_pairs(uint64_t count) {
    etwperf_regions *regions;
    etwperf_error *error = etwperf_regions_open(COUNTERS, NULL, &regions);
    for (uint64_t i = 0; !error && i < count; i++) {
        error = etwperf_region_begin(regions, "an empty region");
        if (!error)
            error = etwperf_region_end(regions, "an empty region", 1);
    }
    etwperf_regions_free(regions);
    return error;
}

static etwperf_error *make_reads(const perf_access *access, uint64_t count) {
    arena memory = {0};
    text_list names = text_split(&memory, COUNTERS ",context-switches", ',');
    int handles[MAX_EVENTS] = {OS_PERF_NO_EVENT};
    size_t opened = 0;
    for (size_t i = 0; i < names.count; i++) {
        perf_event event;
        if (!perf_event_find(names.items[i], &event) || !perf_event_is_supported(access, &event))
            continue;
        os_perf_request request = perf_request_for(access, &event);
        request.leader = opened ? handles[0] : OS_PERF_NO_EVENT;
        request.is_read_as_group = true;
        opened += access->calls->open(&request, &handles[opened]) == OS_PERF_OK;
    }
    arena_free(&memory);
    uint64_t words[OS_PERF_WORDS + MAX_EVENTS];
    bool works = opened && access->calls->start(handles[0]);
    for (uint64_t i = 0; works && i < 2 * count; i++)
        works = access->calls->read(handles[0], words, OS_PERF_WORDS + opened);
    return works ? NULL : error_new(ETWPERF_ERROR_SYSTEM, "cannot read the group");
}

int main(int argc, char **argv) {
    uint64_t count = USUAL_COUNT;
    const os_perf *calls = os_host_get()->perf;
    if (!calls || argc < 2 || (argc > 2 && !number_parse_u64(argv[2], &count))) {
        fprintf(stderr, "usage, on Linux: bench_regions pairs|reads [COUNT]\n");
        return 2;
    }
    perf_access access;
    etwperf_error *error = perf_access_probe(calls, &access);
    if (!error)
        error = text_equal(argv[1], "reads") ? make_reads(&access, count) : make_pairs(count);
    if (!error)
        return 0;
    fprintf(stderr, "%s\n", error->message);
    error_free(error);
    return 1;
}
