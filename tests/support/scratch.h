/* A fixture for tests of files rather than of traces. */
#ifndef TESTS_SUPPORT_SCRATCH_H
#define TESTS_SUPPORT_SCRATCH_H

#include "record/plan/sources.h"
#include "support/fixture.h"

/* Its folder holds one file: a finished, empty trace. */
fixture *scratch_create(void);

size_t scratch_count_files(const char *folder);

/* A file's content, which goes with the fixture. */
const char *scratch_text(fixture *f, const char *path);

/* Saves a listing of profile sources, and reads it back. */
etwperf_error *scratch_read_listing(byte_span listing, source_list *out);

#endif
