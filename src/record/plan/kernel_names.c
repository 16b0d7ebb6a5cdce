/* Bits, hook ids and class GUIDs are as in phnt's ntwmi.h and the SDK's evntrace.h. Names are as in
 * `xperf -providers KF`, `xperf -help stackwalk` and WPR's schema. */
#include "record/plan/kernel_names.h"

#include "base/text.h"

enum { WORD_SHIFT = 29, BITS_IN_WORD = (1 << WORD_SHIFT) - 1 };

/* The flags that stack-walk events depend on. */
enum {
    DISK_IO_INIT = 0x400,
    ALL_FAULTS = 0x1000,
    HARD_FAULTS = 0x2000,
    VIRT_ALLOC = 0x4000,
    VAMAP = 0x8000,
    REGISTRY = 0x20000,
    SYSCALL = 0x80,
    ALPC = 0x100000,
    SPLIT_IO = 0x200000,
    FILE_IO = 0x02000000,
    FILE_IO_INIT = 0x04000000,
    POOL = 0x20000040,
    PRIORITY = 0x20002000,
    REFSET = 0x20000020,
    DPC_QUEUE = 0x20040000,
    CONTMEMGEN = 0x20100000,
    KQUEUE = 0x21000000,
    TIMER = 0x40020000,
    REG_HIVE = 0x41000000,
};
#define OB_HANDLE UINT32_C(0x80000040)
#define OB_OBJECT UINT32_C(0x80000080)
#define CC UINT32_C(0x80020000)
#define FLT_IO_INIT UINT32_C(0x80080000)
#define CACHE_FLUSH UINT32_C(0x84000000)

static const kernel_flag flags[] = {
    {"PROC_THREAD", "ProcessThread", KERNEL_PROC_THREAD},
    {"LOADER", "Loader", KERNEL_LOADER},
    {"CSWITCH", "CSwitch", KERNEL_CSWITCH},
    {"COMPACT_CSWITCH", "CompactCSwitch", KERNEL_COMPACT_CSWITCH},
    {"DISPATCHER", "ReadyThread", KERNEL_DISPATCHER},
    {"PROFILE", "SampledProfile", KERNEL_PROFILE},
    {"PMC_PROFILE", "PmcProfile", KERNEL_PMC_PROFILE},
    {"DPC", "DPC", 0x20},
    {"INTERRUPT", "Interrupt", 0x40},
    {"SYSCALL", "SystemCall", SYSCALL},
    {"PERF_COUNTER", "ProcessCounter", 0x8},
    {"DISK_IO", "DiskIO", 0x300},
    {"DISK_IO_INIT", "DiskIOInit", DISK_IO_INIT},
    {"FILENAME", "Filename", 0x200},
    {"FILE_IO", "FileIO", FILE_IO},
    {"FILE_IO_INIT", "FileIOInit", FILE_IO_INIT},
    {"SPLIT_IO", "SplitIO", SPLIT_IO},
    {"ALL_FAULTS", "AllFaults", ALL_FAULTS},
    {"HARD_FAULTS", "HardFaults", HARD_FAULTS},
    {"VIRT_ALLOC", "VirtualAllocation", VIRT_ALLOC},
    {"VAMAP", "VAMap", VAMAP},
    {"NETWORKTRACE", "NetworkTrace", 0x10000},
    {"REGISTRY", "Registry", REGISTRY},
    {"ALPC", "Alpc", ALPC},
    {"DRIVERS", "Drivers", 0x800000},
    {"MEMORY", "Memory", 0x20000001},
    {"FOOTPRINT", "FootPrint", 0x20000008},
    {"REFSET", "ReferenceSet", REFSET},
    {"POOL", "Pool", POOL},
    {"PRIORITY", "ThreadPriority", PRIORITY},
    {"SPINLOCK", "SpinLock", 0x20010000},
    {"DPC_QUEUE", "DPCQueue", DPC_QUEUE},
    {"MEMINFO", "MemoryInfo", 0x20080000},
    {"CONTMEMGEN", "ContiguousMemorygeneration", CONTMEMGEN},
    {"SESSION", "Session", 0x20400000},
    {"MEMINFO_WS", "MemoryInfoWS", 0x20800000},
    {"KQUEUE", "KernelQueue", KQUEUE},
    {"IDLE_STATES", "IdleStates", 0x40008000},
    {"CPU_CONFIG", "CpuConfig", 0x40010000},
    {"TIMER", "Timer", TIMER},
    {"CLOCKINT", "ClockInterrupt", 0x40040000},
    {"IPI", "InterProcessorInterrupt", 0x40400000},
    {"REG_HIVE", "RegistryHive", REG_HIVE},
    {"OPTICAL_IO", "OpticalIO", 0x80000001},
    {"OPTICAL_IO_INIT", "OpticalIOInit", 0x80000002},
    {"OB_HANDLE", "Handle", OB_HANDLE},
    {"OB_OBJECT", "Object", OB_OBJECT},
    {"POWER", "Power", 0x80008000},
    {"CC", "CC", CC},
    {"FLT_IO_INIT", "FilterIOInit", FLT_IO_INIT},
    {"FLT_IO", "FilterIO", 0x80100000},
    {"FLT_FASTIO", "FilterIOFastIO", 0x80200000},
    {"FLT_IO_FAILURE", "FilterIOFailure", 0x80400000},
    {"WDF_DPC", "WDFDPC", 0x81000000},
    {"WDF_INTERRUPT", "WDFInterrupt", 0x82000000},
    {"CACHE_FLUSH", "CacheFlush", CACHE_FLUSH},
    {"HIBERRUNDOWN", "HiberRundown", 0xA0000001},
};

/* Each group also has PROC_THREAD and LOADER, as every recording does. */
static const struct {
    const char *name;
    const char *flags;
} groups[] = {
    {"Base", "DISK_IO+HARD_FAULTS+PROFILE+MEMINFO+MEMINFO_WS"},
    {"Diag", "DISK_IO+HARD_FAULTS+DPC+INTERRUPT+CSWITCH+PERF_COUNTER+COMPACT_CSWITCH"},
    {"DiagEasy", "DISK_IO+HARD_FAULTS+DPC+INTERRUPT+CSWITCH+PERF_COUNTER"},
    {"Latency", "DISK_IO+HARD_FAULTS+DPC+INTERRUPT+CSWITCH+PROFILE"},
    {"FileIO", "DISK_IO+HARD_FAULTS+FILE_IO+FILE_IO_INIT"},
    {"IOTrace", "DISK_IO+HARD_FAULTS+CSWITCH"},
    {"ResumeTrace", "DISK_IO+HARD_FAULTS+PROFILE+POWER"},
    {"SysProf", "PROFILE"},
    {"ResidentSet", "DISK_IO+HARD_FAULTS+MEMORY+MEMINFO+VAMAP+SESSION+VIRT_ALLOC"},
    {"ReferenceSet", "HARD_FAULTS+MEMORY+FOOTPRINT+VIRT_ALLOC+MEMINFO+VAMAP+SESSION+REFSET+MEMINFO_WS"},
    {"Network", "NETWORKTRACE"},
};

static const stack_event stack_events[] = {
    {"Profile", 0x0F2E, KERNEL_PROFILE, "SampledProfile"},
    {"PmcInterrupt", 0x0F2F, KERNEL_PMC_PROFILE, NULL},
    {"CSwitch", 0x0524, KERNEL_CSWITCH, NULL},
    {"ReadyThread", 0x0532, KERNEL_DISPATCHER, NULL},
    {"SyscallEnter", 0x0F33, SYSCALL, "SystemCallEnter"},
    {"SyscallExit", 0x0F34, SYSCALL, "SystemCallExit"},
    {"ProcessCreate", 0x0301, KERNEL_PROC_THREAD, NULL},
    {"ProcessDelete", 0x0302, KERNEL_PROC_THREAD, NULL},
    {"ThreadCreate", 0x0501, KERNEL_PROC_THREAD, NULL},
    {"ThreadDelete", 0x0502, KERNEL_PROC_THREAD, NULL},
    {"ThreadSetPriority", 0x0530, PRIORITY, NULL},
    {"ThreadSetBasePriority", 0x0531, PRIORITY, NULL},
    {"ImageLoad", 0x030A, KERNEL_LOADER, NULL}, /* The kernel logs it among the processes' events. */
    {"ImageUnload", 0x1402, KERNEL_LOADER, NULL},
    {"DiskReadInit", 0x010C, DISK_IO_INIT, NULL},
    {"DiskWriteInit", 0x010D, DISK_IO_INIT, NULL},
    {"DiskFlushInit", 0x010F, DISK_IO_INIT, NULL},
    {"SplitIO", 0x1B20, SPLIT_IO, NULL},
    {"PagefaultTransition", 0x020A, ALL_FAULTS, NULL},
    {"PagefaultDemandZero", 0x020B, ALL_FAULTS, NULL},
    {"PagefaultCopyOnWrite", 0x020C, ALL_FAULTS, NULL},
    {"PagefaultGuard", 0x020D, ALL_FAULTS, NULL},
    {"PagefaultHard", 0x020E, ALL_FAULTS, NULL},
    {"PagefaultAV", 0x020F, ALL_FAULTS, NULL},
    {"HardFault", 0x0220, HARD_FAULTS, NULL},
    {"VirtualAlloc", 0x0262, VIRT_ALLOC, "VirtualAllocation"},
    {"VirtualFree", 0x0263, VIRT_ALLOC, NULL},
    {"MapFile", 0x0425, VAMAP, NULL},
    {"UnMapFile", 0x0426, VAMAP, NULL},
    {"FileCreate", 0x0440, FILE_IO_INIT, NULL},
    {"FileCleanup", 0x0441, FILE_IO_INIT, NULL},
    {"FileClose", 0x0442, FILE_IO_INIT, NULL},
    {"FileRead", 0x0443, FILE_IO_INIT, NULL},
    {"FileWrite", 0x0444, FILE_IO_INIT, NULL},
    {"FileSetInformation", 0x0445, FILE_IO_INIT, NULL},
    {"FileDelete", 0x0446, FILE_IO_INIT, NULL},
    {"FileRename", 0x0447, FILE_IO_INIT, NULL},
    {"FileDirEnum", 0x0448, FILE_IO_INIT, NULL},
    {"FileFlush", 0x0449, FILE_IO_INIT, NULL},
    {"FileQueryInformation", 0x044A, FILE_IO_INIT, NULL},
    {"FileFSCTL", 0x044B, FILE_IO_INIT, NULL},
    {"FileOpEnd", 0x044C, FILE_IO, NULL},
    {"FileDirNotify", 0x044D, FILE_IO_INIT, NULL},
    {"RegCreateKey", 0x090A, REGISTRY, "RegistryCreateKey"},
    {"RegOpenKey", 0x090B, REGISTRY, "RegistryOpenKey"},
    {"RegDeleteKey", 0x090C, REGISTRY, "RegistryDeleteKey"},
    {"RegQueryKey", 0x090D, REGISTRY, "RegistryQueryKey"},
    {"RegSetValue", 0x090E, REGISTRY, "RegistrySetValue"},
    {"RegDeleteValue", 0x090F, REGISTRY, "RegistryDeleteValue"},
    {"RegQueryValue", 0x0910, REGISTRY, "RegistryQueryValue"},
    {"RegEnumerateKey", 0x0911, REGISTRY, "RegistryEnumerateKey"},
    {"RegEnumerateValueKey", 0x0912, REGISTRY, "RegistryEnumerateValueKey"},
    {"RegQueryMultipleValue", 0x0913, REGISTRY, "RegistryQueryMultipleValue"},
    {"RegSetInformation", 0x0914, REGISTRY, "RegistrySetInformation"},
    {"RegFlush", 0x0915, REGISTRY, "RegistryFlush"},
    {"RegKcbCreate", 0x0916, REGISTRY, "RegistryKcbCreate"},
    {"RegKcbDelete", 0x0917, REGISTRY, "RegistryKcbDelete"},
    {"RegVirtualize", 0x091A, REGISTRY, "RegistryVirtualize"},
    {"RegCloseKey", 0x091B, REGISTRY, "RegistryCloseKey"},
    {"PoolAlloc", 0x0E20, POOL, "PoolAllocation"},
    {"PoolAllocSession", 0x0E21, POOL, "PoolAllocationSession"},
    {"PoolFree", 0x0E22, POOL, NULL},
    {"PoolFreeSession", 0x0E23, POOL, NULL},
    {"HandleCreate", 0x1120, OB_HANDLE, NULL},
    {"HandleClose", 0x1121, OB_HANDLE, NULL},
    {"HandleDuplicate", 0x1122, OB_HANDLE, NULL},
    {"AlpcSendMessage", 0x1A21, ALPC, NULL},
    {"AlpcReceiveMessage", 0x1A22, ALPC, NULL},
    {"AlpcWaitForReply", 0x1A23, ALPC, NULL},
    {"AlpcWaitForNewMessage", 0x1A24, ALPC, NULL},
    {"AlpcUnwait", 0x1A25, ALPC, NULL},
    {"AlpcConnectRequest", 0x1A26, ALPC, NULL},
    {"AlpcConnectSuccess", 0x1A27, ALPC, NULL},
    {"AlpcConnectFail", 0x1A28, ALPC, NULL},
    {"AlpcClosePort", 0x1A29, ALPC, NULL},
    {"KernelQueueEnqueue", 0x053E, KQUEUE, NULL},
    {"KernelQueueDequeue", 0x053F, KQUEUE, NULL},
    {"DpcEnqueue", 0x0F64, DPC_QUEUE, NULL},
    {"DpcExecute", 0x0F65, DPC_QUEUE, NULL},
    {"TimerSetPeriodic", 0x0F52, TIMER, "TimerPeriodic"},
    {"TimerSetOneShot", 0x0F53, TIMER, "TimerOneShot"},
    {"CacheFlush", 0x0F63, CACHE_FLUSH, NULL},
    {"PagefileMappedSectionCreate", 0x0249, REFSET, NULL},
    {"PagefileMappedSectionDelete", 0x024F, REFSET, NULL},
    {"PageAccess", 0x0276, REFSET, NULL},
    {"PageRelease", 0x0277, REFSET, NULL},
    {"PageRangeAccess", 0x0278, REFSET, NULL},
    {"PageRangeRelease", 0x0279, REFSET, NULL},
    {"PageAccessEx", 0x0282, REFSET, NULL},
    {"PageRemovedfromWorkingSet", 0x0283, REFSET, NULL},
    {"ContiguousMemoryGeneration", 0x0271, CONTMEMGEN, NULL},
    {"MiniFilterPreOpInit", 0x0460, FLT_IO_INIT, NULL},
    {"MiniFilterPostOpInit", 0x0461, FLT_IO_INIT, NULL},
    {"RegHiveInit", 0x0924, REG_HIVE, NULL},
    {"RegHiveDestroy", 0x0925, REG_HIVE, NULL},
    {"RegHiveLink", 0x0926, REG_HIVE, NULL},
    {"RegHiveDirty", 0x0928, REG_HIVE, NULL},
    {"ObjectCreate", 0x1130, OB_OBJECT, NULL},
    {"ObjectDelete", 0x1131, OB_OBJECT, NULL},
    {"ObjectReference", 0x1132, OB_OBJECT, NULL},
    {"ObjectDeReference", 0x1133, OB_OBJECT, NULL},
    {"CcWorkitemEnqueue", 0x1600, CC, NULL},
    {"CcWorkitemDequeue", 0x1601, CC, NULL},
    {"CcWorkitemComplete", 0x1602, CC, NULL},
    {"CcReadAhead", 0x1603, CC, NULL},
    {"CcWriteBehind", 0x1604, CC, NULL},
    {"CcLazyWriteScan", 0x1605, CC, NULL},
    {"CcCanIWriteFail", 0x1606, CC, NULL},
    {"CcFlushCache", 0x1609, CC, NULL},
    {"CcFlushSection", 0x160A, CC, NULL},
};

etw_event_id kernel_event_id(uint16_t hook) {
    static const guid classes[] = {
        [0x01] = {0x3d6fa8d4, 0xfe05, 0x11d0, {0x9d, 0xda, 0x00, 0xc0, 0x4f, 0xd7, 0xba, 0x7c}},
        [0x02] = {0x3d6fa8d3, 0xfe05, 0x11d0, {0x9d, 0xda, 0x00, 0xc0, 0x4f, 0xd7, 0xba, 0x7c}},
        [0x03] = {0x3d6fa8d0, 0xfe05, 0x11d0, {0x9d, 0xda, 0x00, 0xc0, 0x4f, 0xd7, 0xba, 0x7c}},
        [0x04] = {0x90cbdc39, 0x4a3e, 0x11d1, {0x84, 0xf4, 0x00, 0x00, 0xf8, 0x04, 0x64, 0xe3}},
        [0x05] = {0x3d6fa8d1, 0xfe05, 0x11d0, {0x9d, 0xda, 0x00, 0xc0, 0x4f, 0xd7, 0xba, 0x7c}},
        [0x09] = {0xae53722e, 0xc863, 0x11d2, {0x86, 0x59, 0x00, 0xc0, 0x4f, 0xa3, 0x21, 0xa1}},
        [0x0E] = {0x0268a8b6, 0x74fd, 0x4302, {0x9d, 0xd0, 0x6e, 0x8f, 0x17, 0x95, 0xc0, 0xcf}},
        [0x0F] = {0xce1dbfb4, 0x137e, 0x4da6, {0x87, 0xb0, 0x3f, 0x59, 0xaa, 0x10, 0x2c, 0xbc}},
        [0x11] = {0x89497f50, 0xeffe, 0x4440, {0x8c, 0xf2, 0xce, 0x6b, 0x1c, 0xdc, 0xac, 0xa7}},
        [0x14] = {0x2cb15d1d, 0x5fc1, 0x11d2, {0xab, 0xe1, 0x00, 0xa0, 0xc9, 0x11, 0xf5, 0x18}},
        [0x16] = {0x7687a439, 0xf752, 0x45b8, {0xb7, 0x41, 0x32, 0x1a, 0xec, 0x0f, 0x8d, 0xf9}},
        [0x1A] = {0x45d8cccd, 0x539f, 0x4b72, {0xa8, 0xb7, 0x5c, 0x68, 0x31, 0x42, 0x60, 0x9a}},
        [0x1B] = {0xd837ca92, 0x12b9, 0x44a5, {0xad, 0x6a, 0x3a, 0x65, 0xb3, 0x57, 0x8a, 0xa8}},
    };
    return (etw_event_id){.class_id = classes[hook >> 8], .type = (uint8_t)hook};
}

void kernel_mask_add(kernel_mask *mask, uint32_t flag) {
    mask->words[flag >> WORD_SHIFT] |= flag & BITS_IN_WORD;
}

void kernel_mask_remove(kernel_mask *mask, uint32_t flag) {
    mask->words[flag >> WORD_SHIFT] &= ~(flag & BITS_IN_WORD);
}

bool kernel_mask_has(const kernel_mask *mask, uint32_t flag) {
    return (mask->words[flag >> WORD_SHIFT] & flag & BITS_IN_WORD) == (flag & BITS_IN_WORD);
}

kernel_mask kernel_mask_for_stop(const kernel_mask *mask) {
    static const char *const listing[] = {"PROC_THREAD", "LOADER",   "PERF_COUNTER", "FILENAME",  "VAMAP",
                                          "REGISTRY",    "REG_HIVE", "MEMORY",       "FOOTPRINT", "REFSET",
                                          "POOL",        "SESSION",  "OB_HANDLE",    "OB_OBJECT"};
    kernel_mask kept = {0};
    for (const kernel_flag *flag = NULL; (flag = kernel_mask_next(mask, flag)) != NULL;)
        for (size_t i = 0; i < COUNT_OF(listing); i++)
            if (text_equal(flag->xperf_name, listing[i]))
                kernel_mask_add(&kept, flag->value);
    return kept;
}

const kernel_flag *kernel_mask_next(const kernel_mask *mask, const kernel_flag *previous) {
    for (const kernel_flag *flag = previous ? previous + 1 : flags; flag < flags + COUNT_OF(flags); flag++)
        if (kernel_mask_has(mask, flag->value))
            return flag;
    return NULL;
}

static text_list split_names(arena *memory, const char *text) {
    char *copy = arena_strdup(memory, text);
    for (char *plus = copy; plus && (plus = strchr(plus, '+')) != NULL;)
        *plus = ',';
    return copy ? text_split(memory, copy, ',') : (text_list){0};
}

static void report_unknown(warnings *problems, const char *kind, const suggestion *nearest) {
    buffer hint = {0};
    suggestion_append(&hint, nearest);
    warnings_add(problems, "unknown_name", "unknown %s '%s'%s; `etwperf list --kernel` shows all", kind, nearest->typed,
                 buffer_text(&hint));
    buffer_free(&hint);
}

static void add_flag_or_group(kernel_mask *mask, const char *name, warnings *problems) {
    suggestion nearest = {.typed = name};
    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        if (text_equal_nocase(name, flags[i].xperf_name)) {
            kernel_mask_add(mask, flags[i].value);
            return;
        }
        suggestion_offer(&nearest, flags[i].xperf_name);
    }
    for (size_t i = 0; i < COUNT_OF(groups); i++) {
        if (text_equal_nocase(name, groups[i].name)) {
            kernel_mask_parse(mask, groups[i].flags, problems);
            return;
        }
        suggestion_offer(&nearest, groups[i].name);
    }
    report_unknown(problems, "kernel flag", &nearest);
}

void kernel_mask_parse(kernel_mask *mask, const char *text, warnings *problems) {
    arena memory = {0};
    text_list names = split_names(&memory, text);
    for (size_t i = 0; i < names.count; i++)
        add_flag_or_group(mask, names.items[i], problems);
    arena_free(&memory);
}

static void add_stack_event(stack_event_set *set, const char *name, warnings *problems) {
    suggestion nearest = {.typed = name};
    for (const stack_event *event = stack_events; event < stack_events + COUNT_OF(stack_events); event++) {
        suggestion_offer(&nearest, event->xperf_name);
        if (!text_equal_nocase(name, event->xperf_name))
            continue;
        for (size_t i = 0; i < set->count; i++)
            if (set->items[i] == event)
                return;
        set->items[set->count++] = event;
        return;
    }
    report_unknown(problems, "stack-walk event", &nearest);
}

void stack_events_parse(stack_event_set *set, const char *text, warnings *problems) {
    _Static_assert(COUNT_OF(stack_events) <= ETW_MAX_STACK_EVENTS, "a set can hold them all");
    arena memory = {0};
    text_list names = split_names(&memory, text);
    for (size_t i = 0; i < names.count; i++)
        add_stack_event(set, names.items[i], problems);
    arena_free(&memory);
}

void kernel_names_list(void (*visit)(void *context, const char *kind, const char *name, const char *implied),
                       void *context) {
    for (size_t i = 0; i < COUNT_OF(flags); i++)
        visit(context, "flag", flags[i].xperf_name, flags[i].xperf_name);
    for (size_t i = 0; i < COUNT_OF(groups); i++)
        visit(context, "group", groups[i].name, groups[i].flags);
    for (size_t i = 0; i < COUNT_OF(stack_events); i++)
        for (size_t k = 0; k < COUNT_OF(flags); k++)
            if (flags[k].value == stack_events[i].flag)
                visit(context, "stackwalk", stack_events[i].xperf_name, flags[k].xperf_name);
}
