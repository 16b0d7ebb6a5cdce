/* What stands between this machine and a recording, and what to do about it. */
#ifndef MEASURE_DOCTOR_DOCTOR_H
#define MEASURE_DOCTOR_DOCTOR_H

#include "base/array.h"
#include "base/warnings.h"
#include "os/host.h"
#include "result/result.h"

typedef enum {
    FINDING_OK,
    FINDING_NOTE,    /* Recording works, with a limit. */
    FINDING_PROBLEM, /* Recording fails, or something was left behind. */
} finding_status;

const char *finding_status_name(finding_status status);

typedef struct {
    const char *check;
    finding_status status;
    const char *text;
    const char *remedy;         /* This is NULL if no remedy is needed. */
    const char *shareable_text; /* This stands for `text` in a report, and has no name or path in it. */
} finding;

/* Zero one to start. */
typedef struct {
    ARRAY(finding) list;
    result *report; /* If this is not NULL, the self-test adds what it saw to it. */
    arena memory;
} findings;

/* The text is given as for printf. The first is for a text that holds no name of a session, process or file. The second
 * is for any other, and takes the words that a report has in its place. */
#define findings_add(f, check, status, remedy, ...) findings_add_private(f, check, status, remedy, NULL, __VA_ARGS__)
#define findings_add_private(f, check, status, remedy, shareable_text, ...) \
    findings_add_text(f, (finding){check, status, arena_printf(&(f)->memory, __VA_ARGS__), remedy, shareable_text})
void findings_add_text(findings *f, finding added);

/* Adds each warning as a finding. */
void findings_add_warnings(findings *f, const char *check, finding_status status, const warnings *w);

/* Consumes `error` and adds it as a problem. Returns false, and adds nothing, if it is NULL. */
bool findings_add_error(findings *f, const char *check, const char *remedy, etwperf_error *error);
void findings_free(findings *f);

/* With `repair` it first undoes what killed runs left. Otherwise it changes nothing. It returns false if there
 * is no point in trying to record. */
bool doctor_examine(const os_host *host, bool repair, findings *out);

/* Counts and samples a loop of known length, and checks the results. */
void doctor_self_test(const os_host *host, findings *out);

#endif
