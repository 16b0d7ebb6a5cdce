#include "pmu/counters.h"
