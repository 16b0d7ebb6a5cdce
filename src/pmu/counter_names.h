/* What a counter measures, whichever of its Intel, AMD, Arm or perf names it goes by. */
#ifndef PMU_COUNTER_NAMES_H
#define PMU_COUNTER_NAMES_H

#include "base/text.h"

/* All the names of the counter that has this one, in any letter case. Empty for a name that we do not know. */
text_list counter_synonyms(const char *name);

/* The place in `names` of `wanted`, in any letter case, or else of another name for it. `names.count` if none is there.
 */
size_t counter_find_name(text_list names, const char *wanted);

#endif
