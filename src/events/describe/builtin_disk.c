/* The kernel's disk requests, and their way through drivers. builtin_events.h explains the layouts. */
#include "events/describe/builtin_events.h"

/* The hidden number is a coarse response time, which is mostly 0. */
static const char transfer[] = "disk:u32 irp_flags:hex32 size:u32 -:u32 offset:u64 file_key:ptr irp:ptr@2 "
                               "response_time_s:duration@1 tid:u32@3";
static const char flush[] = "disk:u32 irp_flags:hex32 response_time_s:duration irp:ptr tid:u32@3";
static const char issue[] = "irp:ptr tid:u32@3";
static const char completion[] = "routine:ptr irp:ptr match_id:u32";

const builtin_event builtin_disk_events[] = {
    {0x010A, "Read", transfer},
    {0x010B, "Write", transfer},
    {0x010C, "ReadInit", issue},
    {0x010D, "WriteInit", issue},
    {0x010E, "FlushBuffers", flush},
    {0x010F, "FlushInit", issue},
    {0x0110, "RedirectedInit", "irp:ptr file_key:ptr"},
    {0x0122, "DriverMajorFunctionCall",
     "match_id:u32@0-1 routine:ptr@0-1 irp:ptr@0-1 major_function:u32 minor_function:u32 routine:ptr@2 "
     "file_object:ptr irp:ptr@2 match_id:u32@2"},
    {0x0123, "DriverMajorFunctionReturn", "match_id:u32@0-1 irp:ptr match_id:u32@2"},
    {0x0125, "DriverCompletionRoutine", completion},
    {0x0134, "DriverCompleteRequest", completion},
    {0x0135, "DriverCompleteRequestReturn", "irp:ptr match_id:u32"},
    {0x0137, "OpticalRead", transfer},
    {0x0138, "OpticalWrite", transfer},
    {0x0139, "OpticalFlushBuffers", flush},
    {0x013A, "OpticalReadInit", issue},
    {0x013B, "OpticalWriteInit", issue},
    {0x013C, "OpticalFlushInit", issue},
    {0},
};
