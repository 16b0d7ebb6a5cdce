/* Which processes -p, --children and --idle select. For use after the pass, when names are known. */
#ifndef QUERY_SELECTION_H
#define QUERY_SELECTION_H

#include "base/options.h"
#include "base/warnings.h"
#include "model/identity.h"

typedef struct {
    bool is_selected;
    double weight;
} process_choice;

typedef struct {
    const identities *ids;
    text_list patterns;
    process_choice *choices; /* By process index. */
    bool has_admitted;
} selection;

/* Whether the Idle process is selected. This is known before the pass. */
bool selection_wants_idle(const options *o);

/* Whether its name or pid fits any of the patterns of -p, or there are none. */
bool selection_matches(const process *p, text_list patterns);

/* `pattern` is one item of -p. */
bool selection_pattern_matches(const char *pattern, const char *name, uint64_t pid);

etwperf_error *selection_init(selection *s, const identities *ids, const options *o);

/* `weight` is how busy this shows the process to be, for selection_finish(). */
static inline bool selection_admits(selection *s, const process *p, double weight) {
    process_choice *choice = &s->choices[p->index];
    choice->weight += weight;
    s->has_admitted |= choice->is_selected;
    return choice->is_selected;
}

/* Warns of patterns that match nothing, naming the busiest processes, and frees it. `w` may be NULL. */
void selection_finish(selection *s, warnings *w);

#endif
