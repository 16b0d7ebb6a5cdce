/* The kernel's file names and operations. builtin_events.h explains the layouts.
 *
 * A `file_key` stands for a file, and the name records give its path. A `file_object` stands for one opening of it.
 * Version 3 made the thread id 32 bits wide, and moved it behind the pointers. */
#include "events/describe/builtin_events.h"

#define REQUEST "irp:ptr tid:size@0-2 file_object:ptr file_key:ptr "
#define INFORMATION REQUEST "extra_info:ptr tid:u32@3 info_class:u32"
#define FILTER "routine:ptr file_object:ptr file_key:ptr irp:ptr callback_data:ptr major_function:u32"

static const char name[] = "file_key:ptr path:wstr";
static const char view[] = "base:ptr file_key:ptr misc_info:hex64 size:size offset:u64@3 pid:u32";
static const char simple[] = REQUEST "tid:u32@3";
static const char transfer[] = "offset:u64 " REQUEST "tid:u32@3 size:u32 irp_flags:hex32 extra_flags:hex32@3?";
static const char information[] = INFORMATION;
static const char with_path[] = INFORMATION " path:wstr";
static const char listing[] = REQUEST "tid:u32@3 size:u32 info_class:u32 file_index:u32 pattern:wstr";
static const char filter_start[] = FILTER;
static const char filter_end[] = "start_time_s:time " FILTER;
static const char filter_failure[] = FILTER " status:hex32";

const builtin_event builtin_file_events[] = {
    {0x0400, "Name", name},
    {0x0420, "FileCreate", name},
    {0x0423, "FileDelete", name},
    {0x0424, "FileRundown", name},
    {0x0425, "MapFile", view},
    {0x0426, "UnmapFile", view},
    {0x0427, "MapFileDCStart", view},
    {0x0428, "MapFileDCEnd", view},
    {0x0440, "Create",
     "irp:ptr tid:size@0-2 file_object:ptr tid:u32@3 options:hex32 attributes:hex32 share_access:hex32 path:wstr"},
    {0x0441, "Cleanup", simple},
    {0x0442, "Close", simple},
    {0x0443, "Read", transfer},
    {0x0444, "Write", transfer},
    {0x0445, "SetInfo", information},
    {0x0446, "Delete", information},
    {0x0447, "Rename", information},
    {0x0448, "DirEnum", listing},
    {0x0449, "Flush", simple},
    {0x044A, "QueryInfo", information},
    {0x044B, "FSControl", information},
    {0x044C, "OperationEnd", "irp:ptr extra_info:ptr status:hex32"},
    {0x044D, "DirNotify", listing},
    {0x044F, "DeletePath", with_path},
    {0x0450, "RenamePath", with_path},
    {0x0451, "SetLinkPath", with_path},
    {0x0460, "PreOpInit", filter_start},
    {0x0461, "PostOpInit", filter_start},
    {0x0462, "PreOpCompletion", filter_end},
    {0x0463, "PostOpCompletion", filter_end},
    {0x0464, "PreOpFailure", filter_failure},
    {0x0465, "PostOpFailure", filter_failure},
    {0},
};
