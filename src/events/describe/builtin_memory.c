/* The kernel's page faults, virtual memory and heap ranges. builtin_events.h explains the layouts. */
#include "events/describe/builtin_events.h"

static const char fault[] = "address:ptr ip:ptr";
static const char region[] =
    "base:ptr size:size pid:u32 flags:hex32{|Commit=0x1000,Reserve,Decommit,Release,Reset=0x80000,TopDown,WriteWatch,"
    "Physical,ResetUndo=0x1000000,LargePages=0x20000000} committed_size:size?";
static const char change[] = "base:ptr size:size flags:hex32";
static const char heap_range[] = "heap:ptr base:ptr size:size";

const builtin_event builtin_memory_events[] = {
    {0x020A, "TransitionFault", fault},
    {0x020B, "DemandZeroFault", fault},
    {0x020C, "CopyOnWrite", fault},
    {0x020D, "GuardPageFault", fault},
    {0x020E, "HardPageFault", fault},
    {0x020F, "AccessViolation", fault},
    {0x0220, "HardFault", "start_time_s:time offset:u64 address:ptr file_key:ptr tid:u32 size:u32"},
    {0x0262, "VirtualAlloc", region},
    {0x0263, "VirtualFree", region},
    {0x0264, "HeapRangeRundown",
     "heap:ptr flags:hex32 pid:u32 count:u32 -:u32@3-3 tag:hex64@4 ranges:struct[count] base:ptr size:size end"},
    {0x0265, "HeapRangeCreate", "heap:ptr size:size flags:hex32"},
    {0x0266, "HeapRangeReserve", heap_range},
    {0x0267, "HeapRangeRelease", heap_range},
    {0x0268, "HeapRangeDestroy", "heap:ptr"},
    {0x0269, "ImageLoadBacked", "file_key:ptr device_characteristics:hex32 file_characteristics:u16 flags:u16"},
    {0x027F, "VirtualRotate", change},
    {0x0280, "VirtualAllocDCStart", region},
    {0x0281, "VirtualAllocDCEnd", region},
    {0x0286, "MemResetInfo", change},
    {0},
};
