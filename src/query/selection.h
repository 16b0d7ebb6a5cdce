/* Which processes -p, --children and --idle select. For use after the pass, when names are known. */
#ifndef QUERY_SELECTION_H
#define QUERY_SELECTION_H

#include "model/identity.h"
#include "query/query.h"

typedef struct {
    bool is_selected;
    double weight;
} process_choice;

typedef struct {
    const identities *ids;
    text_list patterns;
    process_choice *choices; /* A process's index is its place here. */
    bool has_admitted;
} selection;

/* Whether the Idle process is selected. This is known before the pass. */
bool selection_wants_idle(const process_filter *filter);

/* Whether its name or pid fits any of the patterns of -p, or there are none. */
bool selection_matches(const process *p, text_list patterns);

/* `pattern` is one item of -p. */
bool selection_pattern_matches(const char *pattern, const char *name, uint64_t pid);

etwperf_error *selection_init(selection *s, const identities *ids, const process_filter *filter);

/* `weight` is how busy this shows the process to be, for selection_warn(). */
static inline bool selection_admits(selection *s, const process *p, double weight) {
    process_choice *choice = &s->choices[p->index];
    choice->weight += weight;
    s->has_admitted |= choice->is_selected;
    return choice->is_selected;
}

/* Warns of patterns that match nothing, and names the busiest processes. */
void selection_warn(const selection *s, warnings *w);

void selection_free(selection *s);

#endif
