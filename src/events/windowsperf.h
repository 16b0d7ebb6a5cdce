/* The event of each of WindowsPerf's two providers. They are known by GUID, since few traces carry their manifests. */
#ifndef EVENTS_WINDOWSPERF_H
#define EVENTS_WINDOWSPERF_H

#include "etl/record.h"

// clang-format off
#define PROVIDER_WINDOWSPERF_DRIVER {0x9b15b4b5, 0x6979, 0x4ba7, {0x9b, 0x26, 0x00, 0xc6, 0x30, 0xa4, 0xd7, 0xb3}}
#define PROVIDER_WINDOWSPERF_APP {0x6afccf81, 0x3a0c, 0x411e, {0xa4, 0xaa, 0xc4, 0xcf, 0x02, 0xeb, 0x84, 0x0d}}
// clang-format on

enum { WINDOWSPERF_READ_EVENT = 1, WINDOWSPERF_CYCLE_SLOT = 31 };

/* One counter of one core at a tick of the driver's timer. */
typedef struct {
    uint32_t core;
    uint32_t event_index;
    uint32_t slot;  /* It is at most WINDOWSPERF_CYCLE_SLOT. */
    uint64_t total; /* This is the count since the round began. */
} driver_reading;

/* One row of the round that just ended. */
typedef struct {
    uint32_t core;
    uint32_t event_index;
    byte_span name; /* UTF-16, as is the note. */
    byte_span note;
    uint64_t count;
} app_reading;

bool is_driver_reading(const etl_record *record);
bool is_app_reading(const etl_record *record);

/* False if the payload is too short, or names a core or counter that no machine has. */
bool decode_driver_reading(const etl_record *record, driver_reading *out);
bool decode_app_reading(const etl_record *record, app_reading *out);

#endif
