/* Windows' FILETIME: 100 ns units since 1601-01-01 UTC. */
#ifndef BASE_FILETIME_H
#define BASE_FILETIME_H

#include <stdint.h>

#define FILETIME_PER_SECOND INT64_C(10000000)
#define FILETIME_OF_1970 INT64_C(116444736000000000)

typedef struct {
    char text[40];
} filetime_text;

/* Returns text such as 2024-05-17T09:30:00.1234567Z. */
filetime_text filetime_format(uint64_t filetime);

#endif
