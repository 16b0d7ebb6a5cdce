/* All analyses. The commands, `info`, `report`, `compare`, the completions and the library walk this list. */
#ifndef ANALYSIS_REGISTRY_H
#define ANALYSIS_REGISTRY_H

#include "query/analysis.h"

/* Each line stands for a descriptor NAME_analysis. Help and the report show them in this order. */
#define EACH_ANALYSIS(X) \
    X(info) \
    X(counters) \
    X(profile) \
    X(timeline) \
    X(symbols) \
    X(wakeups) \
    X(waits) \
    X(interrupts) \
    X(io) \
    X(events) \
    X(marks) \
    X(report) \
    X(dump)

#define DECLARE_ANALYSIS(name) extern const analysis_kind name##_analysis;
EACH_ANALYSIS(DECLARE_ANALYSIS)

#define PLACE_OF_ANALYSIS(name) PLACE_OF_##name,
enum { EACH_ANALYSIS(PLACE_OF_ANALYSIS) ANALYSIS_COUNT };

extern const analysis_kind *const analyses[ANALYSIS_COUNT];

/* This one is no command. It takes the place of any other analysis for the format trace-event. */
extern const analysis_kind schedule_analysis;

/* The error lists the analyses. */
etwperf_error *analysis_find(const char *name, const analysis_kind **out);

#endif
