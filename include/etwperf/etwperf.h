/* All of libetwperf. */
#ifndef ETWPERF_ETWPERF_H
#define ETWPERF_ETWPERF_H

#include "etwperf/error.h"
#include "etwperf/query.h"
#include "etwperf/record.h"
#include "etwperf/region.h"
#include "etwperf/result.h"
#include "etwperf/series.h"
#include "etwperf/stacks.h"
#include "etwperf/trace.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Of the library in use, such as "0.2.0". */
ETWPERF_API const char *etwperf_version(void);

#ifdef __cplusplus
}
#endif

#endif
