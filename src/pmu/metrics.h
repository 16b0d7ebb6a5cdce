/* The catalogue of metrics: our standard ones, and those that WindowsPerf computes. */
#ifndef PMU_METRICS_H
#define PMU_METRICS_H

#include <stdbool.h>

typedef struct {
    const char *name;
    const char *description;
    const char *formula; /* In the syntax of --metric. */
    const char *unit;
    int better;          /* It is 1 if higher is better, -1 if lower is, and otherwise 0. */
    unsigned drop_rank;  /* Its column gets this rank. */
    const char *pmu;     /* Where WindowsPerf computes it: "core", "dsu" or "dmc". NULL if it does not. */
    const char *product; /* NULL if the formula does not depend on the processor. */
    /* A standard metric is added to every table that has its inputs, and is `scale` × `above` / `below`. */
    const char *above; /* NULL for any other metric. */
    const char *below;
    double scale;
} pmu_metric;

/* It ends with a zeroed entry. Of several formulas for one name, the first that fits is used. */
extern const pmu_metric pmu_metrics[];

bool telemetry_fits_pmu(const pmu_metric *metric, const char *pmu);

/* Whether these formulas are known to be that processor's. Later ones redefine some of the names. */
bool telemetry_knows_product(const char *product);

#endif
