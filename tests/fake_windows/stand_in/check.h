/* What the tests on the stand-in share. */
#ifndef FAKE_WINDOWS_STAND_IN_CHECK_H
#define FAKE_WINDOWS_STAND_IN_CHECK_H

#include "analysis/registry.h"
#include "fake_windows/stand_in/stand_in.h"
#include "measure/measure.h"
#include "measure/stat/stat.h"
#include "support/scratch.h"

/* A simulated machine in a folder of its own. */
typedef struct {
    fixture *files;
    stand_in_settings *settings;
    const char *output; /* Where traces go unless a request says otherwise. */
    warnings warnings;  /* Of the last recording. */
    int status;
} machine;

/* Takes the fields of stand_in_settings; BOOT(0) for the defaults. */
#define BOOT(...) machine_boot(&(stand_in_settings){__VA_ARGS__})
machine *machine_boot(const stand_in_settings *settings);

/* Fails the test unless the machine is as it was found. */
void machine_shut_down(machine *m);

/* A workload_request for app.exe. */
#define APP \
    .command = (const char *[]) { \
        "app", NULL \
    }

/* What `etwperf record` does. Buffers are small, to keep the files so. */
etwperf_error *machine_record(machine *m, record_request request, workload_request work);

/* What `etwperf stat` does. `assignments` are options such as "by=thread", up to a NULL; it may be NULL itself. */
etwperf_error *machine_stat(machine *m, stat_request request, const char *const *assignments, result **out);

/* An analysis of `m->output`, with the stand-in's symbols. */
result *machine_analyse(machine *m, const analysis_kind *kind, const char *const *assignments);

#define OPTIONS(...) ((const char *[]){__VA_ARGS__, NULL})

/* The number in the first row of the main table that has `text` in a cell. NAN for null. The row must exist. */
double number_in(const result *r, const char *text, const char *column_name);

/* The message of the first warning with this code, or "". */
const char *warning_text(const warnings *w, const char *code);

/* Removes the raw traces in the machine's folder, and returns how many there were. */
size_t machine_remove_raw_files(machine *m);

#endif
