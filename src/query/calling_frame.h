/* Every stack of a wait or a request ends in the kernel, so its innermost frame tells nothing. */
#ifndef QUERY_CALLING_FRAME_H
#define QUERY_CALLING_FRAME_H

#include "query/frame_resolver.h"

/* Zero it to start, and free `modules`. */
typedef struct {
    ARRAY(uint8_t) modules; /* What is known of each. */
} calling_frames;

/* Returns the location that called the system, or NO_LOCATION without a stack. Ask once before the resolver names its
 * locations, and again afterwards for the final answer. */
uint32_t calling_frame(calling_frames *c, frame_resolver *r, const stack_profile *p, const model_stack *stack);

#endif
