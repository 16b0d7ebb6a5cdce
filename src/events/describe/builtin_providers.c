/* Providers other than the kernel. builtin_events.h explains the layouts. */
#include "events/describe/builtin_events.h"
#include "events/providers.h"
#include "events/windowsperf.h"

static const char pdb_id[] = "base:ptr pid:u32 guid:guid age:u32 pdb_name:str";

static const builtin_event image_id[] = {
    {0, "ImageID", "base:ptr size:size pid:u32 timestamp:hex32 original_name:wstr"},
    {32, "DbgID_None", "base:ptr pid:u32"},
    {35, "DbgID_NB10", "base:ptr pid:u32 -:u32 signature:hex32 age:u32 pdb_name:str"},
    {36, "DbgID_RSDS", pdb_id},
    {37, "DbgID_ILRSDS", pdb_id},
    {38, "DbgID_Version", "base:ptr pid:u32 timestamp:hex32 major:u16 minor:u16"},
    {40, "DbgID_Reproducible", "base:ptr pid:u32"},
    {64, "FileVersion",
     "size:u32 timestamp:hex32 original_name:wstr description:wstr file_version:wstr binary_version:wstr "
     "language:wstr product:wstr company:wstr product_version:wstr file_id:wstr? program_id:wstr?"},
    {0},
};

static const builtin_event system_info[] = {
    {32, "BuildInfo", "install_utc:filetime build:wstr product:wstr"},
    {33, "SystemPaths", "system_folder:wstr windows_folder:wstr"},
    {35, "VolumeMapping", "nt_prefix:wstr dos_prefix:wstr"},
    {0},
};

static const builtin_event event_metadata[] = {
    {32, "EventInfo", "provider:guid -:guid id:u16 version:u8 channel:u8 level:u8 opcode:u8 task:u16 keywords:hex64"},
    {33, "EventMapInfo", "provider:guid"},
    {0},
};

static const builtin_event no_events[] = {{0}};

static const builtin_event losses[] = {{32, "EventsLost", ""}, {33, "BuffersLost", ""}, {34, "FileLost", ""}, {0}};

/* Windows 7 has only the first two of Win32k's events, and ends them before the window's class. */
#define UI_FLAGS \
    "Flags:u32{|Thread had input messages,Thread had visible windows,Thread has new input," \
    "Thread has visible windows,Thread has windows,Thread has ghosted windows,Thread is being destroyed," \
    "Thread pumped per-window messages,Thread has input messages,Thread is spinning making windowing API calls," \
    "Thread has window focus,Thread is foreground} "
#define UI_INPUT "TimeSinceInputRemoveMs:u32 TimeSinceOldestInputMs:u32 ClassName:wstr? TopLevelClassName:wstr "
#define UI_MESSAGE " MessageId:u32? WParam:u64"

static const builtin_event win32k[] = {
    {37, "InputProcessDelay", UI_FLAGS UI_INPUT "ImagePath:wstr?" UI_MESSAGE},
    {38, "MessageCheckDelay", UI_FLAGS "DelayTimeMs:u32 " UI_INPUT "ImagePath:wstr?" UI_MESSAGE},
    {172, "ImmersiveInputProcessDelay", UI_FLAGS UI_INPUT "PackageMoniker:wstr AppUserModelId:wstr" UI_MESSAGE},
    {173, "ImmersiveMessageCheckDelay",
     UI_FLAGS "DelayTimeMs:u32 " UI_INPUT "PackageMoniker:wstr AppUserModelId:wstr" UI_MESSAGE},
    {0},
};

static const char whole_mark[] = "Description:str Data1:i32? Data2:i32? Data3:i32? Data4:i32?";
static const char real_mark[] = "Description:str Data1:f32 Data2:f32? Data3:f32? Data4:f32?";

static const builtin_event uiforetw[] = {
    {102, "Block/Mark", "Description:str"},
    {104, "Block/Mark", whole_mark},
    {105, "Block/Mark", whole_mark},
    {106, "Block/Mark", real_mark},
    {107, "Block/Mark", real_mark},
    {114, "Block/Mark", "Description:wstr"},
    {116, "Block/Mark", real_mark},
    {117, "Block/Mark", real_mark},
    {118, "Block/Mark", whole_mark},
    {119, "Block/Mark", whole_mark},
    {0},
};

static const char js_method[] =
    "ScriptContextID:ptr MethodStartAddress:ptr MethodSize:u64 MethodID:u32 MethodFlags:u16 "
    "MethodAddressRangeID:u16 SourceID:u64 Line:u32 Column:u32 MethodName:wstr";
static const char js_script[] = "SourceID:u64 ScriptContextID:ptr SourceFlags:u32 Url:wstr";

static const builtin_event jscript[] = {
    {5, "MethodRundown/MethodDCStart", js_method},
    {6, "MethodRundown/MethodDCEnd", js_method},
    {9, "MethodRuntime/MethodLoad", js_method},
    {10, "MethodRuntime/MethodUnload", js_method},
    {39, "ScriptContextRundown/SourceDCStart", js_script},
    {40, "ScriptContextRundown/SourceDCEnd", js_script},
    {41, "ScriptContextRuntime/SourceLoad", js_script},
    {42, "ScriptContextRuntime/SourceUnload", js_script},
    {0},
};

static const builtin_event windowsperf_driver[] = {
    {WINDOWSPERF_READ_EVENT, "ReadGPC", "Core:u64 Event:u32 GPCIdx:u32 Value:u64"},
    {0},
};

static const builtin_event windowsperf_app[] = {
    {WINDOWSPERF_READ_EVENT, "ReadGPC", "Core:u64 Event:wstr EventIdx:u32 EventNote:wstr Value:u64"},
    {0},
};

const builtin_provider builtin_providers[] = {
    {PROVIDER_IMAGE_ID, "KernelTraceControl/ImageID", true, image_id},
    {PROVIDER_SYSTEM_INFO, "KernelTraceControl/SystemInfo", true, system_info},
    {PROVIDER_EVENT_METADATA, "KernelTraceControl/MetaData", true, event_metadata},
    {{0xed54dff8, 0xc409, 0x4cf6, {0xbf, 0x83, 0x05, 0xe1, 0xe6, 0x1a, 0x09, 0xc4}},
     "KernelTraceControl/WinSAT",
     true,
     no_events},
    {{0x6a399ae0, 0x4bc6, 0x4de9, {0x87, 0x0b, 0x36, 0x57, 0xf8, 0x94, 0x7e, 0x7e}}, "LostEvent", true, losses},
    {PROVIDER_DOTNET_RUNTIME, "Microsoft-Windows-DotNETRuntime", false, builtin_dotnet_runtime_events},
    {PROVIDER_DOTNET_RUNDOWN, "Microsoft-Windows-DotNETRuntimeRundown", false, builtin_dotnet_rundown_events},
    {PROVIDER_WIN32K_OF_WINDOWS_7, "Microsoft-Windows-Win32k", false, win32k},
    {PROVIDER_WIN32K, "Microsoft-Windows-Win32k", false, win32k},
    {PROVIDER_UIFORETW, "Multi-Main", false, uiforetw},
    {PROVIDER_JSCRIPT, "Microsoft-JScript", false, jscript},
    {PROVIDER_WINDOWSPERF_DRIVER, "WindowsPerf Driver", false, windowsperf_driver},
    {PROVIDER_WINDOWSPERF_APP, "WindowsPerf App", false, windowsperf_app},
    {{0}, NULL, false, NULL},
};
