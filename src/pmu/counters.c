#include "pmu/counters.h"

/* The code of a cache event is the cache, the operation and the outcome, in one byte each. */
enum { L1_DATA = 0, L1_CODE = 1, LAST_LEVEL = 2, DATA_TLB = 3, CODE_TLB = 4, STORES = 1 << 8, MISSES = 1 << 16 };

// clang-format off
#define WINDOWS(...) .names[WINDOWS_NAMES] = {__VA_ARGS__}
#define AMD(...) .names[AMD_NAMES] = {__VA_ARGS__}
#define OWN(...) .names[OWN_NAMES] = {__VA_ARGS__}
#define ARM(...) .names[ARM_NAMES] = {__VA_ARGS__}
#define BDN(...) .names[BENCHMARKDOTNET_NAMES] = {__VA_ARGS__}
#define PERF(kind, code, ...) .type = LINUX_##kind, .config = (code), .names[PERF_NAMES] = {__VA_ARGS__}

const pmu_counter pmu_counters[] = {
    {"Time on a CPU", WINDOWS("Timer", "TimerFixed"), PERF(SOFTWARE, 1, "cpu-clock", "task-clock"), BDN("Timer"),
     .interval = 10000},
    {"Context switches", OWN("switches"), PERF(SOFTWARE, 3, "context-switches", "cs"), .needs_kernel = true},
    {"Core cycles while not halted", WINDOWS("TotalCycles", "UnhaltedCoreCycles", "UnhaltedCoreCyclesFixed"),
     PERF(HARDWARE, 0, "cycles", "cpu-cycles"), ARM("cpu_cycles", "cycle"), BDN("TotalCycles", "UnhaltedCoreCycles"),
     .interval = 2000003},
    {"Instructions retired", WINDOWS("InstructionRetired", "TotalIssues", "InstructionsRetiredFixed"),
     AMD("FRRetiredx86Instructions"), PERF(HARDWARE, 1, "instructions"), ARM("inst_retired"),
     BDN("InstructionRetired", "TotalIssues"), .interval = 2000003},
    {"Accesses to the last-level cache", WINDOWS("LLCReference"), PERF(HARDWARE, 2, "cache-references"),
     BDN("LlcReference"), .interval = 100003},
    {"Cache misses, at a level that the processor chooses", WINDOWS("CacheMisses"), PERF(HARDWARE, 3, "cache-misses"),
     BDN("CacheMisses"), .interval = 10007, .substitute = "LLCMisses"},
    {"Misses of the last-level cache", WINDOWS("LLCMisses"), OWN("LLC-misses"), BDN("LlcMisses"), .interval = 10007,
     .substitute = "CacheMisses"},
    {"Branches retired", WINDOWS("BranchInstructions", "BranchInstructionRetired"), AMD("FRRetiredBranches"),
     PERF(HARDWARE, 4, "branches", "branch-instructions"), ARM("br_retired"),
     BDN("BranchInstructions", "BranchInstructionRetired"), .interval = 400009},
    {"Mispredicted branches", WINDOWS("BranchMispredictions", "BranchMispredictsRetired"),
     AMD("FRRetiredBranchesMispredicted"), PERF(HARDWARE, 5, "branch-misses"), ARM("br_mis_pred_retired"),
     BDN("BranchMispredictions", "BranchMispredictsRetired"), .interval = 10007},
    {"Cycles in which the front end stalled", PERF(HARDWARE, 7, "stalled-cycles-frontend")},
    {"Cycles in which the back end stalled", PERF(HARDWARE, 8, "stalled-cycles-backend")},
    {"Cycles at a constant rate while not halted", WINDOWS("UnhaltedReferenceCycles", "UnhaltedReferenceCyclesFixed"),
     PERF(HARDWARE, 9, "ref-cycles"), BDN("UnhaltedReferenceCycles"), .interval = 2000003},
    {"Accesses to the L1 data cache; on Windows, stores too", WINDOWS("DcacheAccesses"), AMD("DCAccess"),
     PERF(CACHE, L1_DATA, "L1-dcache-loads"), ARM("l1d_cache"), .interval = 400009},
    {"Misses of the L1 data cache", WINDOWS("DcacheMisses"), PERF(CACHE, L1_DATA | MISSES, "L1-dcache-load-misses"),
     ARM("l1d_cache_refill"), .interval = 100003},
    {"Stores to the L1 data cache", PERF(CACHE, L1_DATA | STORES, "L1-dcache-stores")},
    {"Fetches from the L1 instruction cache", WINDOWS("IcacheIssues"), AMD("ICFetch"), ARM("l1i_cache"),
     .interval = 100003},
    {"Misses of the L1 instruction cache", WINDOWS("IcacheMisses"), AMD("ICMiss"),
     PERF(CACHE, L1_CODE | MISSES, "L1-icache-load-misses"), ARM("l1i_cache_refill"), .interval = 100003},
    {"Loads from the last-level cache", PERF(CACHE, LAST_LEVEL, "LLC-loads")},
    {"Loads that miss the last-level cache", PERF(CACHE, LAST_LEVEL | MISSES, "LLC-load-misses")},
    {"Loads that consult the data TLB", PERF(CACHE, DATA_TLB, "dTLB-loads")},
    {"Loads that miss the data TLB", PERF(CACHE, DATA_TLB | MISSES, "dTLB-load-misses")},
    {"Fetches that miss the instruction TLB", PERF(CACHE, CODE_TLB | MISSES, "iTLB-load-misses")},
    {"Page faults", PERF(SOFTWARE, 2, "page-faults", "faults")},
    {"Page faults that needed no I/O", PERF(SOFTWARE, 5, "minor-faults")},
    {"Page faults that needed I/O", PERF(SOFTWARE, 6, "major-faults")},
    {"Moves of a thread to another CPU", PERF(SOFTWARE, 4, "cpu-migrations", "migrations"), .needs_kernel = true},
    {0},
};
// clang-format on

static bool has_name(const pmu_counter *counter, size_t kind, const char *name) {
    for (size_t i = 0; i < MAX_NAMES_OF_KIND && counter->names[kind][i]; i++)
        if (text_equal_nocase(counter->names[kind][i], name))
            return true;
    return false;
}

const pmu_counter *counter_named(const char *name) {
    for (const pmu_counter *counter = pmu_counters; name && counter->measures; counter++)
        for (size_t kind = 0; kind < NAME_KINDS; kind++)
            if (has_name(counter, kind, name))
                return counter;
    return NULL;
}

const char *counter_name(const pmu_counter *counter) {
    size_t kind = 0;
    while (!counter->names[kind][0])
        kind++;
    return counter->names[kind][0];
}

const pmu_counter *counter_known_to_perf(const char *name) {
    const pmu_counter *counter = counter_named(name);
    return counter && !counter->names[PERF_NAMES][0] ? counter_named(counter->substitute) : counter;
}

const char *counter_perf_name(const char *name) {
    const pmu_counter *counter = counter_known_to_perf(name);
    return counter && counter->names[WINDOWS_NAMES][0] ? counter->names[PERF_NAMES][0] : NULL;
}

static void append_names(text_list *list, const pmu_counter *counter) {
    for (size_t kind = 0; counter && kind < NAME_KINDS; kind++)
        for (size_t i = 0; i < MAX_NAMES_OF_KIND && counter->names[kind][i]; i++)
            list->items[list->count++] = counter->names[kind][i];
}

text_list counter_names(const char *name, bool with_substitute, const char *room[MAX_COUNTER_NAMES]) {
    const pmu_counter *counter = counter_named(name);
    text_list list = {room, 0};
    append_names(&list, counter);
    if (counter && (with_substitute || has_name(counter, PERF_NAMES, name)))
        append_names(&list, counter_named(counter->substitute));
    return list;
}

static size_t place_of(text_list names, const char *wanted) {
    size_t at = 0;
    while (at < names.count && !text_equal_nocase(names.items[at], wanted))
        at++;
    return at;
}

size_t counter_find_name(text_list names, const char *wanted) {
    text_list others = counter_synonyms(wanted);
    size_t found = place_of(names, wanted);
    for (size_t i = 0; found == names.count && i < others.count; i++)
        found = place_of(names, others.items[i]);
    return found;
}

/* A fixed counter takes none of the general ones. It is not known which events AMD's own sources program. */
static const pmu_counter *general_event_of(const char *source) {
    const pmu_counter *counter = counter_named(source);
    bool is_general = counter && has_name(counter, WINDOWS_NAMES, source) && !text_ends_with_nocase(source, "Fixed");
    return is_general ? counter_known_to_perf(source) : NULL;
}

bool counters_are_twins(const char *a, const char *b) {
    return general_event_of(a) && general_event_of(a) == general_event_of(b);
}
