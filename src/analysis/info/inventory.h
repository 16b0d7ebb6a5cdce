/* The tables that list what ran: processes, threads and images. */
#ifndef ANALYSIS_INFO_INVENTORY_H
#define ANALYSIS_INFO_INVENTORY_H

#include "query/analysis.h"

/* Both cover the processes that -p selects, as far as they lived within the task's window. */
void inventory_add_processes(analysis_task *task);
void inventory_add_images(analysis_task *task);

#endif
