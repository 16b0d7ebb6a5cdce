/* The tables that list what ran: processes, threads and images. */
#ifndef ANALYSIS_INFO_INVENTORY_H
#define ANALYSIS_INFO_INVENTORY_H

#include "query/analysis.h"

/* Of the processes that -p selects, as far as they lived within the job's window. */
etwperf_error *inventory_add_tables(analysis_job *job);

#endif
