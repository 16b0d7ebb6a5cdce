/* Counters on Linux: what the names mean to perf_event_open, and what this machine and this user may count. */
#ifndef MEASURE_PERF_EVENTS_H
#define MEASURE_PERF_EVENTS_H

#include "os/perf.h"
#include "pmu/counters.h"
#include "result/result.h"

typedef struct {
    const char *name; /* This is Windows' name where there is one, so that results look the same. */
    const char *perf_name;
    uint64_t config;
    os_perf_type type;
    bool needs_kernel; /* It happens in kernel mode, so without that it would read 0. */
} perf_event;

/* These two are always measured. */
extern const perf_event perf_cpu_time;
extern const perf_event perf_switches;

/* Its `perf_name` is NULL if Linux cannot count it. */
perf_event perf_event_of(const pmu_counter *counter);

/* Finds an event by any name in the catalogue, or by a raw code such as r1a8. A raw event borrows `name`. */
bool perf_event_find(const char *name, perf_event *out);

/* Like perf_event_find(), but a failure adds a problem that says which name comes nearest. */
bool perf_event_resolve(const char *name, perf_event *out, warnings *problems);

bool perf_event_is_always_measured(const perf_event *event);

typedef struct {
    const os_perf *calls;
    bool is_user_only;
} perf_access;

/* Finds out whether kernel mode can be counted. The error says why nothing can. */
etwperf_error *perf_access_probe(const os_perf *calls, perf_access *out);

/* The request counts the calling thread. Callers change it for other targets. */
os_perf_request perf_request_for(const perf_access *access, const perf_event *event);

/* Whether this user cannot count the event only because they may not count kernel mode. */
bool perf_event_is_hidden(const perf_access *access, const perf_event *event);

bool perf_event_is_supported(const perf_access *access, const perf_event *event);
bool perf_has_hardware_counters(const perf_access *access);

/* Why an event did not open, and the remedy. `subject` is what was to be counted. */
etwperf_error *perf_error(const os_perf *calls, os_perf_status status, const char *subject);

/* Adds nothing if `names` is empty. */
void perf_warn_not_supported(const perf_access *access, const char *names, warnings *w);

/* Adds nothing if kernel mode is counted. */
void perf_warn_user_only(const perf_access *access, warnings *w);

/* Estimates what a multiplexed event would have counted had it run all the time. `running_ns` must be above 0. */
uint64_t perf_scale(uint64_t value, uint64_t enabled_ns, uint64_t running_ns);

#endif
