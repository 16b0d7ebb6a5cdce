#include "pmu/counter_names.h"

/* Where a trace has several of a line, the first is used. TotalIssues comes late because a processor may also count
 * speculated instructions under that name. */
static const char *synonyms[][9] = {
    {"TotalCycles", "UnhaltedCoreCycles", "UnhaltedCoreCyclesFixed", "cycles", "cpu-cycles", "cpu_cycles", "cycle"},
    {"InstructionRetired", "InstructionsRetiredFixed", "FRRetiredx86Instructions", "TotalIssues", "instructions",
     "inst_retired"},
    {"BranchInstructions", "BranchInstructionRetired", "FRRetiredBranches", "branches", "branch-instructions",
     "br_retired"},
    {"BranchMispredictions", "BranchMispredictsRetired", "FRRetiredBranchesMispredicted", "branch-misses",
     "br_mis_pred_retired"},
    {"CacheMisses"},
    {"LLCMisses", "LLC-misses"},
    {"LLCReference", "cache-references"},
    {"DcacheMisses", "l1d_cache_refill", "L1-dcache-load-misses"},
    {"DcacheAccesses", "DCAccess", "l1d_cache", "L1-dcache-loads"},
    {"IcacheMisses", "ICMiss", "l1i_cache_refill", "L1-icache-load-misses"},
    {"IcacheIssues", "ICFetch", "l1i_cache"},
    {"UnhaltedReferenceCycles", "UnhaltedReferenceCyclesFixed", "ref-cycles"},
    /* The recorder takes either for this name. They are not the same counter, so each has its own line above. */
    {"CacheMisses", "LLCMisses", "cache-misses"},
};

text_list counter_synonyms(const char *name) {
    for (size_t line = 0; line < COUNT_OF(synonyms); line++) {
        bool is_listed = false;
        size_t count = 0;
        for (; synonyms[line][count]; count++)
            is_listed |= text_equal_nocase(synonyms[line][count], name);
        if (is_listed)
            return (text_list){synonyms[line], count};
    }
    return (text_list){0};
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
