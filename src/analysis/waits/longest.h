/* The longest single waits. */
#ifndef ANALYSIS_WAITS_LONGEST_H
#define ANALYSIS_WAITS_LONGEST_H

#include "analysis/waits/waits.h"

enum { MAX_LONGEST = 100000 };

typedef ARRAY(single_wait) wait_heap; /* The shortest is first. */

/* Zero it, and set the first two fields. */
typedef struct {
    size_t limit;
    bool is_by_thread; /* Which threads are selected is known only at the end, so each keeps its own longest. */
    ARRAY(wait_heap) heaps;
    ARRAY(single_wait) open; /* The trace ended during these. They are not listed, but may get a note. */
} longest_waits;

void longest_waits_add(longest_waits *l, const single_wait *wait);

void longest_waits_add_table(const longest_waits *l, wait_namer *namer, bool has_wakers);

void longest_waits_free(longest_waits *l);

#endif
