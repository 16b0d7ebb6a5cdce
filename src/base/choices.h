/* Gathers the valid names, so that the error about a mistyped one can list them. */
#ifndef BASE_CHOICES_H
#define BASE_CHOICES_H

#include "base/error.h"
#include "base/text.h"

/* Start with `{.nearest.typed = word}`. */
typedef struct {
    suggestion nearest;
    buffer names;
} choice_list;

void choices_offer(choice_list *c, const char *name);

/* Consumes `error`, frees `c`, and returns "MESSAGE (did you mean 'NAME'?). The PLURAL are NAME, NAME". */
etwperf_error *choices_explain(choice_list *c, const char *plural, etwperf_error *error);

#endif
