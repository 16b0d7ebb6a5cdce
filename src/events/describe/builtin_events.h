/* The events that are known without any help from the trace. To add a provider, add a row to builtin_providers.
 *
 * A layout lists the fields, with spaces between, each as NAME:TYPE and then, in this order and if needed:
 *
 *     (N)      its length: characters of text, or bytes of `bin`
 *     [N]      an array of N; N may be the name of an earlier field, or nothing for the rest of the payload
 *     {A,B}    names for the values from 0; {|A,B} names the bits from the lowest; A=N gives a value to go on from
 *     @A-B     only in these versions; @A is from version A on
 *     ?        the payload may end before it
 *
 * TYPE is one of i8 u8 i16 u16 i32 u32 i64 u64 hex32 hex64 f32 f64 ptr size str wstr bin guid ipv4 ipv6 port filetime
 * time duration sid struct switches. `time` and `duration` are on the raw clock and come as seconds. A struct's members
 * follow it, up to the word `end`.
 * The NAME "-" hides a field. For example: "core:u64 count:u16 values:u64[count] note:wstr@2?" */
#ifndef EVENTS_DESCRIBE_BUILTIN_EVENTS_H
#define EVENTS_DESCRIBE_BUILTIN_EVENTS_H

#include "base/guid.h"

typedef struct {
    uint16_t id; /* Event id; opcode of a classic provider; hook id of the kernel. */
    const char *name;
    const char *layout; /* NULL if only the name is known. */
} builtin_event;

typedef struct {
    guid id;
    const char *name;
    bool is_classic;
    const builtin_event *events; /* The list ends with an entry that has no name. */
} builtin_provider;

/* The list ends with an entry that has no name. */
extern const builtin_provider builtin_providers[];

/* The lists of the kernel's events, up to a NULL. */
extern const builtin_event *const builtin_kernel_families[];

extern const builtin_event builtin_disk_events[];
extern const builtin_event builtin_file_events[];
extern const builtin_event builtin_memory_events[];
extern const builtin_event builtin_network_events[];
extern const builtin_event builtin_registry_events[];
extern const builtin_event builtin_dotnet_runtime_events[];
extern const builtin_event builtin_dotnet_rundown_events[];

/* NULL if unknown. */
const char *builtin_kernel_group(uint8_t group);

#endif
