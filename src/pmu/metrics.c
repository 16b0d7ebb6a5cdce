#include "pmu/metrics.h"

#include "base/text.h"

enum { LOWER = -1, NEITHER = 0, HIGHER = 1 };

// clang-format off
#define CORE .pmu = "core"
#define STANDARD(factor, a, b, in_unit, direction, rank) \
    #factor " * " a " / " b, in_unit, direction, .above = (a), .below = (b), .scale = (factor), .drop_rank = (rank)
#define MISS_PCT(misses, accesses) STANDARD(100, misses, accesses, "percent", LOWER, 1)
#define MPKI(misses, rank) STANDARD(1000, misses, "InstructionRetired", "MPKI", LOWER, rank)
#define GHZ(factor, time) STANDARD(factor, "TotalCycles", time, "GHz", NEITHER, 4)
#define ARM_STALLS(event) "100 * " event " / cpu_cycles", "percent of cycles", LOWER, CORE
#define ARM_MIX(events) "100 * " events " / inst_spec", "percent of operations", NEITHER, CORE
#define ARM_RATIO(formula, of) formula, "per " of " access", LOWER, CORE
#define ARM_MPKI(event) "1000 * " event " / inst_retired", "MPKI", LOWER, CORE

/* The top-down metrics of a core with WIDTH slots a cycle. Its stall counts are too high by EXCESS a cycle, and each
 * mispredicted branch costs the front end FRONT cycles and the back end BACK. */
#define MISPREDICTS "br_mis_pred / cpu_cycles"
#define STALLED(event, WIDTH, EXCESS) "(" event " - " #EXCESS " * cpu_cycles) / (" #WIDTH " * cpu_cycles)"
#define USED(WIDTH, EXCESS) "(1 - " STALLED("stall_slot", WIDTH, EXCESS) ")"
#define LESS(cycles) " - " #cycles " * " MISPREDICTS
#define SLOTS(direction, processor) "percent of slots", direction, CORE, .product = (processor)
#define TOP_DOWN(processor, WIDTH, EXCESS, FRONT, BACK) \
    {"retiring", "Useful work", "100 * op_retired / op_spec * " USED(WIDTH, EXCESS), SLOTS(HIGHER, processor)}, \
    {"bad_speculation", "Work that was thrown away", \
     "100 * ((1 - op_retired / op_spec) * " USED(WIDTH, EXCESS) " + 4 * " MISPREDICTS ")", SLOTS(LOWER, processor)}, \
    {"frontend_bound", "Waiting for instructions", \
     "100 * (" STALLED("stall_slot_frontend", WIDTH, EXCESS) FRONT ")", SLOTS(LOWER, processor)}, \
    {"backend_bound", "Waiting for data or execution units", \
     "100 * (" STALLED("stall_slot_backend", WIDTH, 0) BACK ")", SLOTS(LOWER, processor)}

/* Metrics that WindowsPerf computes use Arm's names, by which its files are matched. Columns come in this order. */
const pmu_metric pmu_metrics[] = {
    {"ipc", "Instructions retired", "inst_retired / cpu_cycles", "per cycle", HIGHER, CORE,
     .above = "inst_retired", .below = "cpu_cycles", .scale = 1},
    {"branch_miss_pct", "Branches that were mispredicted", MISS_PCT("BranchMispredictions", "BranchInstructions")},
    {"llc_miss_pct", "Last-level cache accesses that missed", MISS_PCT("LLCMisses", "LLCReference")},
    {"dcache_miss_pct", "L1 data cache accesses that missed", MISS_PCT("DcacheMisses", "DcacheAccesses")},
    {"icache_miss_pct", "L1 instruction cache fetches that missed", MISS_PCT("IcacheMisses", "IcacheIssues")},
    {"frontend_stalled_cycles", "Stalls of the front end", ARM_STALLS("stall_frontend")},
    {"backend_stalled_cycles", "Stalls of the back end", ARM_STALLS("stall_backend")},
    {"load_percentage", "Loads", ARM_MIX("ld_spec")},
    {"store_percentage", "Stores", ARM_MIX("st_spec")},
    {"integer_dp_percentage", "Integer arithmetic and logic", ARM_MIX("dp_spec")},
    {"simd_percentage", "Advanced SIMD", ARM_MIX("ase_spec")},
    {"scalar_fp_percentage", "Scalar floating point", ARM_MIX("vfp_spec")},
    {"crypto_percentage", "Cryptography", ARM_MIX("crypto_spec")},
    {"sve_all_percentage", "SVE, with its loads and stores", ARM_MIX("sve_inst_spec")},
    {"branch_percentage", "Branches", ARM_MIX("(br_immed_spec + br_indirect_spec)")},
    {"branch_misprediction_ratio", "Mispredictions", "br_mis_pred_retired / br_retired", "per branch", LOWER, CORE},
    {"l1i_cache_miss_ratio", "L1 instruction cache misses", ARM_RATIO("l1i_cache_refill / l1i_cache", "cache")},
    {"l1d_cache_miss_ratio", "L1 data cache misses", ARM_RATIO("l1d_cache_refill / l1d_cache", "cache")},
    {"l2_cache_miss_ratio", "L2 cache misses", ARM_RATIO("l2d_cache_refill / l2d_cache", "cache")},
    {"ll_cache_read_miss_ratio", "Last-level read misses", ARM_RATIO("ll_cache_miss_rd / ll_cache_rd", "cache")},
    {"ll_cache_read_hit_ratio", "Last-level read hits", "(ll_cache_rd - ll_cache_miss_rd) / ll_cache_rd",
     "per cache access", HIGHER, CORE},
    {"l1i_tlb_miss_ratio", "L1 instruction TLB misses", ARM_RATIO("l1i_tlb_refill / l1i_tlb", "TLB")},
    {"l1d_tlb_miss_ratio", "L1 data TLB misses", ARM_RATIO("l1d_tlb_refill / l1d_tlb", "TLB")},
    {"l2_tlb_miss_ratio", "L2 TLB misses", ARM_RATIO("l2d_tlb_refill / l2d_tlb", "TLB")},
    {"itlb_walk_ratio", "Page table walks for instructions", ARM_RATIO("itlb_walk / l1i_tlb", "TLB")},
    {"dtlb_walk_ratio", "Page table walks for data", ARM_RATIO("dtlb_walk / l1d_tlb", "TLB")},
    {"branch_mpki", "Mispredictions", STANDARD(1000, "br_mis_pred_retired", "inst_retired", "MPKI", LOWER, 2), CORE},
    {"cache_mpki", "Cache misses", MPKI("CacheMisses", 1)},
    {"llc_mpki", "Last-level cache misses", MPKI("LLCMisses", 1)},
    {"dcache_mpki", "L1 data cache misses", MPKI("DcacheMisses", 2)},
    {"icache_mpki", "L1 instruction cache misses", MPKI("IcacheMisses", 2)},
    {"l1i_cache_mpki", "L1 instruction cache misses", ARM_MPKI("l1i_cache_refill")},
    {"l1d_cache_mpki", "L1 data cache misses", ARM_MPKI("l1d_cache_refill")},
    {"l2_cache_mpki", "L2 cache misses", ARM_MPKI("l2d_cache_refill")},
    {"ll_cache_read_mpki", "Last-level read misses", ARM_MPKI("ll_cache_miss_rd")},
    {"l1i_tlb_mpki", "L1 instruction TLB misses", ARM_MPKI("l1i_tlb_refill")},
    {"l1d_tlb_mpki", "L1 data TLB misses", ARM_MPKI("l1d_tlb_refill")},
    {"l2_tlb_mpki", "L2 TLB misses", ARM_MPKI("l2d_tlb_refill")},
    {"itlb_mpki", "Page table walks for instructions", ARM_MPKI("itlb_walk")},
    {"dtlb_mpki", "Page table walks for data", ARM_MPKI("dtlb_walk")},
    {"ghz", "Clock rate over the time that the counters cover", GHZ(1e-9, "counted_time_s")},
    {"ghz", "Clock rate, in a table without `counted_time_s`", GHZ(1e-9, "cpu_time_s")},
    {"ghz", "Clock rate of a region", GHZ(1, "cpu_time_ns")},
    TOP_DOWN("neoverse-v1", 8, 0, LESS(4), ""),
    TOP_DOWN("neoverse-v2", 8, 0, LESS(1), LESS(3)),
    TOP_DOWN("neoverse-n2", 5, 1, LESS(1), LESS(3)),
    TOP_DOWN("neoverse-n2-r0p3", 5, 0, LESS(1), LESS(3)),
    {"read_bandwidth", "Data read from the L3 cache", "l3d_cache * 64 / 1048576", "MiB", .pmu = "dsu"},
    {"miss_rate", "L3 cache misses", "100 * l3d_cache_refill / l3d_cache", "percent of accesses", LOWER, .pmu = "dsu"},
    {"rw_bandwidth", "Data read from and written to memory", "rdwr * 128 / 1000000", "MB", .pmu = "dmc"},
    {0},
};
// clang-format on

bool telemetry_fits_pmu(const pmu_metric *metric, const char *pmu) {
    return metric->pmu && text_starts_with(pmu, metric->pmu);
}

bool telemetry_knows_product(const char *product) {
    bool known = text_equal(product, "neoverse-n1");
    for (const pmu_metric *m = pmu_metrics; m->name && !known; m++)
        known = m->product && text_equal(m->product, product);
    return known;
}
