/* The tables of the wakeups analysis. */
#ifndef ANALYSIS_WAKEUPS_TABLES_H
#define ANALYSIS_WAKEUPS_TABLES_H

#include "analysis/wakeups/frames.h"

/* Returns the TALLY_... that the tables need for these keys. */
unsigned wakeup_tables_needs(const key_list *keys);

/* Adds wakeups, wakers, cstates and timers. `frames` is read only if a key is about code. Without --top or
 * --table, text shows so few rows that the default view fits one screen. */
void wakeup_tables_fill(analysis_task *task, const wakeup_tally *tally, wakeup_frames *frames);

#endif
