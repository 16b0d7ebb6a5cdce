/* The timeline's names for the catalogue of metrics. */
#include "pmu/metrics.h"

#define telemetry_metric pmu_metric
#define telemetry_metrics pmu_metrics
