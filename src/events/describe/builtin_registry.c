/* The kernel's registry events. builtin_events.h explains the layouts. */
#include "events/describe/builtin_events.h"

/* `name` is a value's, or a path below `key`. The KCB records give each key's whole path. */
static const char operation[] = "start_time_s:time@2 status:hex32@2 index:u32@2 status:ptr@0-1 key:ptr "
                                "elapsed_s:duration@0-1 index:u32@1-1 name:wstr";
static const char transaction[] = "transaction:guid status:hex32 units_of_work:u32 operation_time:u64 hive_path:wstr";

const builtin_event builtin_registry_events[] = {
    {0x090A, "Create", operation},
    {0x090B, "Open", operation},
    {0x090C, "Delete", operation},
    {0x090D, "Query", operation},
    {0x090E, "SetValue", operation},
    {0x090F, "DeleteValue", operation},
    {0x0910, "QueryValue", operation},
    {0x0911, "EnumerateKey", operation},
    {0x0912, "EnumerateValueKey", operation},
    {0x0913, "QueryMultipleValue", operation},
    {0x0914, "SetInformation", operation},
    {0x0915, "Flush", operation},
    {0x0916, "KCBCreate", operation},
    {0x0917, "KCBDelete", operation},
    {0x0918, "KCBRundownBegin", operation},
    {0x0919, "KCBRundownEnd", operation},
    {0x091A, "Virtualize", operation},
    {0x091B, "Close", operation},
    {0x091C, "SetSecurity", operation},
    {0x091D, "QuerySecurity", operation},
    {0x091E, "TxRCommit", transaction},
    {0x091F, "TxRPrepare", transaction},
    {0x0920, "TxRRollback", transaction},
    {0x0922, "Counters", "values:u64[]"},
    {0x0923, "Config", "control_set:u32"},
    {0x0924, "HiveInit", "hive:ptr operation:u32 pool_tag:hex32 size:u32 path:wstr"},
    {0x0925, "HiveDestroy", "hive:ptr path:wstr name:wstr"},
    {0x0926, "HiveLink", "hive:ptr name:wstr"},
    {0x0927, "HiveDCEnd", "size:u64 hive:ptr loaded_keys:u32 path:wstr name:wstr"},
    {0x0928, "HiveDirty", "hive:ptr name:wstr reason:u32"},
    {0x0930, "ChangeNotify", "notification:ptr key:ptr type:u8 watches_subtree:u8 is_primary:u8"},
    {0},
};
