/* What stands between this machine and a recording, and what to do about it. */
#ifndef MEASURE_DOCTOR_DOCTOR_H
#define MEASURE_DOCTOR_DOCTOR_H

#include "base/array.h"
#include "os/host.h"

typedef enum {
    FINDING_OK,
    FINDING_NOTE,    /* Recording works, with a limit. */
    FINDING_PROBLEM, /* Recording fails, or something was left behind. */
} finding_status;

typedef struct {
    const char *check;
    finding_status status;
    const char *text;
    const char *remedy; /* This is NULL if no remedy is needed. */
} finding;

/* Zero one to start. */
typedef struct {
    ARRAY(finding) list;
    arena memory;
} findings;

/* The text is given as for printf. */
#define findings_add(f, check, status, remedy, ...) \
    findings_add_text(f, check, status, remedy, arena_printf(&(f)->memory, __VA_ARGS__))
void findings_add_text(findings *f, const char *check, finding_status status, const char *remedy, const char *text);

/* Consumes `error` and adds it as a problem. Returns false, and adds nothing, if it is NULL. */
bool findings_add_error(findings *f, const char *check, const char *remedy, etwperf_error *error);
void findings_free(findings *f);

/* With `repair` it first undoes what killed runs left. Otherwise it changes nothing. It returns false if there
 * is no point in trying to record. */
bool doctor_examine(const os_host *host, bool repair, findings *out);

/* Counts and samples a loop of known length, and checks the results. */
void doctor_self_test(const os_host *host, findings *out);

#endif
