/* From what was asked to what Windows will be told: names resolved, intervals checked and limits applied. Making a
 * plan changes nothing, and works on any system. */
#ifndef RECORD_PLAN_PLAN_H
#define RECORD_PLAN_PLAN_H

#include "etl/format.h"
#include "record/plan/kernel_names.h"
#include "record/plan/problems.h"
#include "record/plan/providers.h"
#include "record/plan/sources.h"

/* Zero means the default. Lists are joined by commas. */
typedef struct {
    const char *output; /* NULL asks for a temporary file, which the recorder removes. */
    const char *presets;
    const char *count;
    const char *sample;
    const char *providers;
    const char *kernel;
    const char *stackwalk;
    bool stacks;
    bool wants_inventory;  /* The stop logs the machine's disks, devices and services. */
    bool count_usual;      /* Counts cycles, instructions and branches, as far as the machine can. */
    bool count_syscalls;   /* Reads the counters at each system call's entry and exit too. */
    bool offers_elevation; /* It comes from a command that has --elevate, which a refusal then suggests. */
    uint64_t buffer_kb;
    uint64_t buffers;
    uint64_t max_size_mb;
    uint64_t ring_mb;
} record_request;

typedef struct {
    const profile_source *source;
    uint32_t interval;
    bool interval_is_default;
} planned_sample;

#define RECORD_DEFAULT_OUTPUT "etwperf.etl"

enum { PLAN_DEFAULT_MAX_MB = 2048 };

/* These keywords make a runtime list its code as a session ends. .NET lists its modules; or those and the methods that
 * it compiled, with their IL maps; or the precompiled methods, of which .NET Framework has some 100,000 a process. */
enum {
    DOTNET_MODULE_RUNDOWN_KEYWORDS = 0x108,
    DOTNET_RUNDOWN_KEYWORDS = 0x20118,
    DOTNET_PRECOMPILED_RUNDOWN_KEYWORDS = 0x120,
    JAVASCRIPT_RUNDOWN_KEYWORDS = 0x5,
};

enum { JAVASCRIPT_KEYWORDS = 0x1 };

/* A plan points into its source_list and to the request's `output`, so both must outlive it. */
typedef struct {
    const char *output;
    const profile_source *counted[ETL_MAX_COUNTERS];
    size_t counted_count;
    size_t counted_essential; /* This many must be counted. The rest are dropped if no counter is free. */
    bool counts_syscalls;
    ARRAY(planned_sample) sampled;
    kernel_mask flags;
    stack_event_set stack_events;
    provider_set providers;
    bool wants_inventory;
    bool wants_dotnet_rundown;
    bool wants_javascript_rundown;
    const char *reader; /* This is the analysis that the first preset made for one is for, or NULL. */
    uint32_t buffer_kb;
    uint32_t min_buffers;
    uint32_t max_buffers;
    uint32_t file_mb;
    bool file_mb_is_default;
    bool is_ring;
} record_plan;

typedef struct {
    const source_list *sources;
    const os_host *host; /* NULL when planning for another machine. */
    uint32_t cpu_count;  /* 0 if unknown. */
    warnings *warnings;  /* These tell the user how the request was adjusted. */
    warnings *problems;  /* If there is any problem, the plan must not be used. */
} plan_context;

/* Zero `plan` first, and free it in any case. */
void record_plan_make(const record_request *request, const plan_context *context, record_plan *plan);
void record_plan_free(record_plan *plan);

/* How many sources can be counted; and how many can be counted and sampled in all, which is UINT32_MAX if unknown. */
uint32_t plan_count_limit(const source_list *sources);
uint32_t plan_total_limit(const source_list *sources);

#endif
