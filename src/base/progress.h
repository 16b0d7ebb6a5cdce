/* How long work tells its caller that it is moving, and learns that it should stop. A zeroed `progress` reports to
 * nobody and never cancels. */
#ifndef BASE_PROGRESS_H
#define BASE_PROGRESS_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    /* `total` is 0 if unknown. This is called often, so the receiver decides when to draw. */
    void (*report)(void *context, const char *activity, uint64_t done, uint64_t total);
    /* This is asked after each report. Either function may be NULL. */
    bool (*is_cancelled)(void *context);
    void *context;
} progress;

/* Returns false if the work is cancelled. It should then stop and return error_cancelled(). */
static inline bool progress_report(const progress *p, const char *activity, uint64_t done, uint64_t total) {
    if (p->report)
        p->report(p->context, activity, done, total);
    return !p->is_cancelled || !p->is_cancelled(p->context);
}

#endif
