/* Every stack of a wait or a request ends in the kernel, so its innermost frame tells nothing. */
#ifndef QUERY_CALLING_FRAME_H
#define QUERY_CALLING_FRAME_H

#include "query/frame_resolver.h"

/* Returns the location that called the system, or NO_LOCATION without a stack. Ask once before the resolver names its
 * locations, and again afterwards for the final answer. */
uint32_t calling_frame(frame_resolver *r, const stack_profile *p, const model_stack *stack, location_list *scratch);

#endif
