/* The kernel's events, under the names that Windows' tools give them. Those about disks, files, memory, the network and
 * the registry have files of their own. */
#include "base/compiler.h"
#include "etl/format.h"
#include "events/activity.h"
#include "events/describe/builtin_events.h"

const char *builtin_kernel_group(uint8_t group) {
    static const char *const names[] = {
        [0x00] = "EventTrace",   [0x01] = "DiskIo", [0x02] = "Memory",    [0x03] = "Process", [0x04] = "FileIo",
        [0x05] = "Thread",       [0x06] = "TcpIp",  [0x07] = "Job",       [0x08] = "UdpIp",   [0x09] = "Registry",
        [0x0B] = "SystemConfig", [0x0E] = "Pool",   [0x0F] = "PerfInfo",  [0x10] = "Heap",    [0x11] = "Object",
        [0x12] = "Power",        [0x14] = "Image",  [0x18] = "StackWalk", [0x1A] = "ALPC",
    };
    return group < COUNT_OF(names) ? names[group] : NULL;
}

static const char logfile_header[] =
    "buffer_size:u32 os_major:u8 os_minor:u8 -:u16 os_build:u32 cpus:u32 end_utc:filetime clock_tick_100ns:u32 "
    "max_file_mb:u32 mode:hex32 buffers_written:u32 -:u32 pointer_size:u32 events_lost:u32 cpu_mhz:u32 -:ptr -:ptr "
    "time_zone_bias_min:i32 -:bin(172) boot_utc:filetime qpc_frequency:i64 start_utc:filetime "
    "clock:u32{Default,QPC,SystemTime,Cycles} buffers_lost:u32 session_name:wstr? file_name:wstr?";

static const char group_masks[] = "masks:hex32[8] kernel_version:u32?";

static const char process[] =
    "object:ptr pid:u32 parent_pid:u32 session_id:u32 exit_status:i32 page_directory:ptr@3 flags:hex32@4 user:sid "
    "image_name:str command_line:wstr@2 package:wstr@4 application_id:wstr@4 exit_utc:filetime@5?";

static const char process_memory[] =
    "pid:u32 page_faults:u32 handles:u32 -:u32 peak_virtual_size:size peak_working_set:size peak_pagefile_usage:size "
    "peak_paged_pool:size peak_nonpaged_pool:size virtual_size:size working_set:size pagefile_usage:size "
    "paged_pool:size nonpaged_pool:size private_size:size";

static const char thread[] =
    "pid:u32 tid:u32 stack_base:ptr@2 stack_limit:ptr@2 user_stack_base:ptr@2 user_stack_limit:ptr@2 "
    "kernel_start_address:ptr@2-2 affinity:ptr@3 start_address:ptr@2 teb:ptr@2 service_tag:u32@2 base_priority:u8@3 "
    "page_priority:u8@3 io_priority:u8@3 flags:u8@3 name:wstr@3?";

static const char image[] =
    "base:ptr size:u32@0-0 size:size@1 pid:u32@1 checksum:hex32@2 timestamp:hex32@2 -:u16@2-2 "
    "signature_level:u8@3 signature_type:u8@3 -:u16@2 preferred_base:ptr@2 -:bin(16)@2 path:wstr";

static const char context_switch[] =
    "new_tid:u32 old_tid:u32 new_priority:i8 old_priority:i8 previous_cstate:u8 priority_decrement:i8 "
    "old_wait_reason:u8{" WAIT_REASON_NAMES
    "} flags:u8 old_state:u8{Initialized,Ready,Running,Standby,Terminated,Waiting,Transition,DeferredReady,"
    "GateWait,WaitingForProcessInSwap} old_ideal_cpu:u8 new_wait_ticks:u32 old_remaining_quantum:i32 -:u32@5?";

static const char cpu_config[] =
    "mhz:u32 cpus:u32 memory_mb:u32 page_size:u32 allocation_granularity:u32 computer_name:wstr(256) "
    "domain:wstr(134) hyperthreading_mask:ptr highest_user_address:ptr@3 architecture:u16@3 family:u16@3 "
    "revision:u16@3 -:u16@3 memory_speed:u32@3";

static const char interval[] = "source:u32 interval:u32 old_interval:u32 source_name:wstr@3?";
static const char dpc[] = "entry_time_s:time routine:ptr";
static const char interrupt[] = "entry_time_s:time routine:ptr claimed:u8 vector:u16 -:u8 message:u32?";
static const char routine[] = "routine:ptr";
static const char priority[] = "tid:u32 old_priority:u8 new_priority:u8 -:u16";
static const char stack_use[] = "event_time_s:time pid:u32 tid:u32 key:ptr";
static const char stack_key[] = "key:ptr frames:ptr[]";

static const builtin_event core_events[] = {
    {HOOK_LOGFILE_HEADER, "Header", logfile_header},
    {HOOK_GROUP_MASKS, "Extension", group_masks},
    {0x0008, "RundownComplete", ""},
    {HOOK_GROUP_MASKS_END, "EndExtension", group_masks},
    {0x0040, "DbgIdRSDS", "guid:guid age:u32 pdb_name:str"},
    {0x0042, "BuildInfo", "build:str"},
    {0x0050, "PartitionInfo", NULL},
    {HOOK_PROCESS_START, "Start", process},
    {HOOK_PROCESS_END, "End", process},
    {HOOK_PROCESS_DC_START, "DCStart", process},
    {HOOK_PROCESS_DC_END, "DCEnd", process},
    {HOOK_PROCESS_TERMINATE, "Terminate", "pid:u32"},
    {0x0320, "PerfCtr", process_memory},
    {0x0321, "PerfCtrRundown", process_memory},
    {HOOK_PROCESS_DEFUNCT, "Defunct", process},
    {HOOK_THREAD_START, "Start", thread},
    {HOOK_THREAD_END, "End", thread},
    {HOOK_THREAD_DC_START, "DCStart", thread},
    {HOOK_THREAD_DC_END, "DCEnd", thread},
    {HOOK_SWITCH, "CSwitch", context_switch},
    {HOOK_SWITCH_BATCH, "CompactCSwitch", "switches:switches"},
    {0x0530, "SetPriority", priority},
    {0x0531, "SetBasePriority", priority},
    {HOOK_READY_THREAD, "ReadyThread",
     "tid:u32 adjust_reason:u8{None,Unwait,Boost} adjust_increment:i8 flags:u8 -:u8?"},
    {0x0533, "SetPagePriority", priority},
    {0x0534, "SetIoPriority", priority},
    {0x0535, "SetAffinity", "affinity:ptr tid:u32 group:u16 -:u16"},
    {0x053C, "AntiStarvationBoost", "tid:u32 cpu:u16 old_priority:u8 -:u8"},
    {0x053D, "Migration", "tid:u32 old_cpu:u16 new_cpu:u16 priority:u8 changes_ideal_cpu:u8 old_ideal_cpu:u16"},
    {0x0542, "AutoBoostSetFloor", "lock:ptr tid:u32 new_floor:u8 old_priority:u8 io_priorities:u8 flags:u8"},
    {0x0543, "AutoBoostClearFloor", "lock:ptr tid:u32 boosts:hex32"},
    {0x0544, "AutoBoostEntryExhaustion", "lock:ptr tid:u32"},
    {HOOK_THREAD_NAME, "SetName", "pid:u32 tid:u32 name:wstr"},
    {HOOK_CONFIG_CPU, "CPU", cpu_config},
    {0x0B0B, "PhysicalDisk", NULL},
    {0x0B0C, "LogicalDisk", NULL},
    {0x0B0D, "NIC", NULL},
    {0x0B0E, "Video", NULL},
    {0x0B0F, "Services", NULL},
    {0x0B10, "Power", NULL},
    {0x0B15, "IRQ", NULL},
    {0x0B16, "PnP", NULL},
    {HOOK_CONFIG_PROCESSOR, "Processor",
     "index:u32 features:hex32 mhz:u32 brand:wstr(64) identifier:wstr(128) vendor:wstr(16)"},
    {0x0F22, "Mark", "text:str -:bin?"},
    {HOOK_TIMER_SAMPLE, "SampledProfile", "ip:ptr tid:u32 count:u16 flags:u8 rank:u8"},
    {HOOK_COUNTER_SAMPLE, "PmcSample", "ip:ptr tid:u32 source:u16 -:u16?"},
    {HOOK_COUNTER_CONFIG, "PmcConfig", "count:u32 names:wstr[count]"},
    {HOOK_COUNTER_CORRUPTION, "PmcCorruption",
     "cpu:u32 count:u32 sources:struct[count] source:u32 last_good_time_s:time end"},
    {HOOK_MESSAGE_INTERRUPT, "MessageISR", interrupt},
    {HOOK_SYSCALL_ENTRY, "SysClEnter", routine},
    {HOOK_SYSCALL_EXIT, "SysClExit", "status:hex32"},
    {HOOK_THREADED_DPC, "ThreadedDPC", dpc},
    {HOOK_INTERRUPT, "ISR", interrupt},
    {HOOK_DPC, "DPC", dpc},
    {HOOK_TIMER_DPC, "TimerDPC", dpc},
    {0x0F46, "IOTimer", dpc},
    {HOOK_INTERVAL_SET, "SetInterval", interval},
    {HOOK_SAMPLING_START, "CollectionStart", interval},
    {HOOK_SAMPLING_END, "CollectionEnd", interval},
    {0x0F5C, "UnexpectedISR", "vector:u16"},
    {0x0F5F, "PassiveISR", interrupt},
    {0x0F60, "WdfISR", routine},
    {0x0F61, "WdfPassiveISR", routine},
    {0x0F62, "WdfDPC", routine},
    {0x0F67, "WdfWorkItem", routine},
    {HOOK_IMAGE_UNLOAD, "Unload", image},
    {HOOK_IMAGE_DC_START, "DCStart", image},
    {HOOK_IMAGE_DC_END, "DCEnd", image},
    {HOOK_IMAGE_LOAD_BY_CLASS, "Load", image},
    {0x1421, "KernelBase", "base:ptr"},
    {HOOK_STACK, "Stack", "event_time_s:time pid:u32 tid:u32 frames:ptr[]"},
    {HOOK_STACK_KEY_CREATED, "KeyCreate", stack_key},
    {HOOK_STACK_KEY_DROPPED, "KeyDelete", stack_key},
    {HOOK_STACK_KEY_RUNDOWN, "KeyRundown", stack_key},
    {HOOK_STACK_KERNEL_KEY, "KeyKernel", stack_use},
    {HOOK_STACK_USER_KEY, "KeyUser", stack_use},
    {0},
};

const builtin_event *const builtin_kernel_families[] = {
    core_events,
    builtin_disk_events,
    builtin_file_events,
    builtin_memory_events,
    builtin_network_events,
    builtin_registry_events,
    NULL,
};
