/* The TraceLogging events of etwperf's own provider. They are in users' traces, so fields are only ever appended. */
#ifndef EVENTS_OWN_EVENTS_H
#define EVENTS_OWN_EVENTS_H

#define OWN_PROVIDER_NAME "etwperf"

/* The name's hash, as TraceLogging makes it. */
// clang-format off
#define OWN_PROVIDER {0x1a31eeae, 0xd15b, 0x5afa, {0xd5, 0xa0, 0x77, 0x11, 0xb0, 0x1c, 0x5b, 0xf6}}
// clang-format on

/* One for each CPU, at the start of a trace that `record` made.
 *
 *     u32 cpu
 *     u32 efficiency_class   0 is the most frugal
 *     str name               "P-core", "E-core"; "core" where all are alike
 *     str processor          its name; older traces end before this
 *     str computer           its name
 */
#define OWN_EVENT_CORE_KIND "CoreKind"

/* What one process counted in one span of time, from `stat --etw`. It is logged after the run, so its header's time
 * says nothing about the span.
 *
 *     u64 start     FILETIME
 *     u64 end       FILETIME
 *     str process   the image name, in UTF-8
 *     u32 pid
 *     str name      the counter's, such as "TotalCycles"
 *     u64 value     the count within the span; not a running total
 */
#define OWN_EVENT_READING "Reading"

#endif
