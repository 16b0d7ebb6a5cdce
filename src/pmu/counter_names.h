/* Include pmu/counters.h instead. */
#include "pmu/counters.h"
