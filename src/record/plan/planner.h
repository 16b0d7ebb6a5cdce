/* What the files that make a plan share. */
#ifndef RECORD_PLAN_PLANNER_H
#define RECORD_PLAN_PLANNER_H

#include "record/plan/plan.h"

typedef struct {
    const record_request *request;
    const plan_context *context;
    record_plan *plan;
    ARRAY(const profile_source *) counted;
    bool stacks;
    bool has_subject; /* An option or a preset has said what to measure, so the default is not needed. */
    arena memory;
} planner;

/* Both sample the named counter at its default interval. If the machine lacks it, the first returns false and the
 * second adds a problem. */
bool sample_if_present(planner *p, const char *name);
void sample_or_report(planner *p, const char *name);

/* Turns on what these lists name. Each may be NULL. */
void add_events(planner *p, const char *providers, const char *kernel, const char *stackwalk);

/* presets.c */
void apply_preset(planner *p, const char *name);

/* advice.c: notes on a finished plan that Windows will accept, but may not carry out well. */
void add_advice(planner *p);

#endif
