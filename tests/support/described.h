/* A fixture's records in words. */
#ifndef TESTS_SUPPORT_DESCRIBED_H
#define TESTS_SUPPORT_DESCRIBED_H

#include "support/fixture.h"

/* A line for each record but the descriptions, with ' for ". Each is named before anything is learned, too. */
const char *describe(fixture *f);

/* Destroys the fixture too. */
void check_described(fixture *f, const char *wanted);

#endif
