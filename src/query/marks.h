/* Every mark of a trace: those that the model knows by their ids, and the spans from X/Start to X/Stop. */
#ifndef QUERY_MARKS_H
#define QUERY_MARKS_H

#include "events/describe/describe.h"
#include "model/model.h"

/* Zero it, and set the first group of fields. */
typedef struct {
    event_catalog *catalog; /* It has learned the whole trace. */
    void (*on_mark)(void *context, const model_mark *mark);
    void *context;

    model *model;
    uint64_t forgotten_starts;
    dict names;
    dict open_starts; /* By provider, process and name. */
} mark_finder;

etwperf_error *mark_finder_listen(mark_finder *f, model *m);

void mark_finder_warn(const mark_finder *f, warnings *w);

/* The marks' names go with it. */
void mark_finder_free(mark_finder *f);

#endif
