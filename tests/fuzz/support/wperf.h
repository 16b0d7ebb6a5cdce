/* What the targets for WindowsPerf's JSON and CSV share. */
#ifndef TESTS_FUZZ_SUPPORT_WPERF_H
#define TESTS_FUZZ_SUPPORT_WPERF_H

#include "fuzz.h"
#include "output/format.h"
#include "support/run_analysis.h"

/* Reads the bytes as a file, and writes the result in a format that the size picks. Any error is fine. */
static inline void fuzz_wperf(const analysis_kind *kind, const uint8_t *data, size_t size) {
    static const char *const views[][3] = {
        {NULL},
        {"by=note", NULL},
        {"by=unit,core", "round=1", NULL},
        {"wide", "max-buckets=2", NULL},
        {"metric=m=cycle/2"},
    };
    const char *path = fuzz_file(data, size);
    options o = {0};
    if (kind == &timeline_analysis)
        fuzz_require(!options_assign(&o, &kind->menu, views[size % COUNT_OF(views)]), "the options are valid");
    result *r = NULL;
    etwperf_error *error = run_analysis(kind, &o, kind->shapes, (text_list){&path, 1}, NULL, &r);
    fuzz_require(!error != !r, "there is a result or an error");
    if (r) {
        sink out = {0};
        output_settings settings = output_settings_of(&o);
        error_free(output_write(size % 2 ? &text_format : &json_format, r, &settings, &out));
        sink_close(&out);
    }
    error_free(error);
    result_destroy(r);
    options_free(&o);
}

#endif
