/* Which processes and threads -p, --children, --idle and --tid select. For use after the pass, when names are known. */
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
    text_list thread_patterns;
    bool *threads;           /* Whether --tid selects the thread with this index. It is NULL without --tid. */
    process_choice *choices; /* A process's index is its place here. */
    bool has_admitted;
} selection;

/* Whether the Idle process is selected. This is known before the pass. */
bool selection_wants_idle(const process_filter *filter);

static inline bool selection_is_narrowed(const process_filter *filter) {
    return filter->patterns.count || filter->threads.count;
}

/* Whether a thread fits any of the patterns of --tid, or there are none. */
bool selection_matches_thread(uint32_t tid, const char *name, text_list patterns);

/* Whether its name or pid fits any of the patterns of -p, or there are none. */
bool selection_matches(const process *p, text_list patterns);

/* `pattern` is one item of -p. */
bool selection_pattern_matches(const char *pattern, const char *name, uint64_t pid);

etwperf_error *selection_init(selection *s, const identities *ids, const process_filter *filter);

/* `weight` is how busy this shows the process to be, for selection_warn(). --tid selects its threads' processes. */
static inline bool selection_admits(selection *s, const process *p, double weight) {
    process_choice *choice = &s->choices[p->index];
    choice->weight += weight;
    s->has_admitted |= choice->is_selected;
    return choice->is_selected;
}

static inline bool selection_admits_thread(selection *s, const thread *t, double weight) {
    return (!s->threads || s->threads[t->index]) && selection_admits(s, t->process, weight);
}

/* Warns of patterns that match nothing, and names the busiest processes. */
void selection_warn(const selection *s, warnings *w);

void selection_free(selection *s);

#endif
