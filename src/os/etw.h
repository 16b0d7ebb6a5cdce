/* The structures and numbers of Windows' ETW calls, under names of our own: the recorder is portable, and older
 * headers lack half of them. windows/etw_layout.c checks them against the system's. */
#ifndef OS_ETW_H
#define OS_ETW_H

#include "base/guid.h"

/* Win32 error codes. */
enum {
    ETW_OK = 0,
    ETW_PATH_NOT_FOUND = 3,
    ETW_ACCESS_DENIED = 5,
    ETW_NO_MEMORY = 8,
    ETW_BAD_LENGTH = 24,
    ETW_NOT_SUPPORTED = 50,
    ETW_INVALID_PARAMETER = 87,
    ETW_DISK_FULL = 112,
    ETW_NOT_IMPLEMENTED = 120,
    ETW_INSUFFICIENT_BUFFER = 122,
    ETW_BAD_PATH = 161,
    ETW_BUSY = 170,
    ETW_ALREADY_EXISTS = 183,
    ETW_MORE_DATA = 234,
    ETW_NOT_ALL_ASSIGNED = 1300,
    ETW_PRIVILEGE_NOT_HELD = 1314,
    ETW_NO_RESOURCES = 1450,
    ETW_TIMEOUT = 1460,
    ETW_INCORRECT_SIZE = 1462,
    ETW_NO_SUCH_SESSION = 4201,
    ETW_ALREADY_ENABLED = 4206,
};

/* TRACE_QUERY_INFO_CLASS */
typedef enum {
    ETW_INFO_STACK_EVENTS = 3,
    ETW_INFO_GROUP_MASKS = 4,
    ETW_INFO_INTERVAL = 5,
    ETW_INFO_SAMPLED_SOURCES = 6,
    ETW_INFO_SOURCE_LIST = 7,
    ETW_INFO_COUNTING_EVENTS = 8,
    ETW_INFO_COUNTED_SOURCES = 9,
    ETW_INFO_MAX_COUNTERS = 22,
    ETW_INFO_COUNTER_OWNERS = 25,
    ETW_INFO_COUNTING_SESSIONS = 27,
} etw_info_class;

enum { ETW_CONTROL_QUERY = 0, ETW_CONTROL_STOP = 1 };
enum { ETW_PROVIDER_DISABLE = 0, ETW_PROVIDER_ENABLE = 1, ETW_PROVIDER_CAPTURE_STATE = 2 };

/* With this among a session's flags, its stop logs no inventory of the machine, which can take 25 s. */
enum { ETW_FLAG_NO_INVENTORY = 0x10000000 };

enum { ETW_TRACED_GUID = 0x20000, ETW_NAME_UNITS = 1024, ETW_MASK_WORDS = 8, ETW_MAX_STACK_EVENTS = 256 };

/* EVENT_TRACE_PROPERTIES, and room for its two names. */
typedef struct {
    uint32_t size;
    uint32_t provider_id;
    uint64_t handle; /* From a query. Its low 16 bits are the logger id. */
    int64_t timestamp;
    guid id;
    uint32_t clock;
    uint32_t flags;
    uint32_t buffer_kb;
    uint32_t min_buffers;
    uint32_t max_buffers;
    uint32_t max_file_mb;
    uint32_t mode;
    uint32_t flush_s;
    uint32_t enable_flags;
    int32_t age_limit;
    uint32_t buffers;
    uint32_t free_buffers;
    uint32_t events_lost;
    uint32_t buffers_written;
    uint32_t buffers_lost;
    uint32_t real_time_buffers_lost;
    void *logger_thread;
    uint32_t file_name_at;
    uint32_t session_name_at;
    _Alignas(8) uint16_t session_name[ETW_NAME_UNITS];
    uint16_t file_name[ETW_NAME_UNITS];
} etw_properties;

/* CLASSIC_EVENT_ID */
typedef struct {
    guid class_id;
    uint8_t type;
    uint8_t reserved[7];
} etw_event_id;

/* TRACE_PROFILE_INTERVAL */
typedef struct {
    uint32_t source;
    uint32_t interval;
} etw_interval;

/* Offsets in a PROFILE_SOURCE_INFO, which is one link of a chain. */
enum { ETW_SOURCE_ID_AT = 4, ETW_SOURCE_MIN_AT = 8, ETW_SOURCE_MAX_AT = 12, ETW_SOURCE_NAME_AT = 24 };

/* ETW_PMC_COUNTER_OWNER */
typedef struct {
    uint32_t kind;
    uint32_t source; /* With ETW_OWNER_WITH_SOURCE. */
    uint32_t tag;    /* Four letters. */
} etw_counter_owner;

enum { ETW_OWNER_NONE, ETW_OWNER_UNTAGGED, ETW_OWNER_TAGGED, ETW_OWNER_WITH_SOURCE, ETW_MAX_OWNERS = 64 };

/* ETW_PMC_COUNTER_OWNERSHIP_STATUS */
typedef struct {
    uint32_t cpu;
    uint32_t count;
    etw_counter_owner owners[ETW_MAX_OWNERS];
} etw_counter_owners;

/* EVENT_FILTER_DESCRIPTOR */
typedef struct {
    uint64_t address;
    uint32_t size;
    uint32_t kind;
} etw_filter;

/* From Windows 8.1 on, this filter's data is a list of the processes in which a provider is enabled. */
#define ETW_FILTER_PIDS UINT32_C(0x80000004)
enum { ETW_MAX_FILTER_PIDS = 8 };

/* ENABLE_TRACE_PARAMETERS */
typedef struct {
    uint32_t version;
    uint32_t properties;
    uint32_t control_flags;
    guid source;
    etw_filter *filters;
    uint32_t filter_count;
} etw_enable_parameters;

enum { ETW_ENABLE_VERSION = 2, ETW_ENABLE_STACKS = 4 };

/* EVENT_DESCRIPTOR */
typedef struct {
    uint16_t id;
    uint8_t version;
    uint8_t channel;
    uint8_t level;
    uint8_t opcode;
    uint16_t task;
    uint64_t keywords;
} etw_event_descriptor;

/* EVENT_DATA_DESCRIPTOR */
typedef struct {
    uint64_t address;
    uint32_t size;
    uint32_t kind;
} etw_event_data;

enum { ETW_DATA_VALUE = 0, ETW_DATA_EVENT_SCHEMA = 1, ETW_DATA_PROVIDER_TRAITS = 2, ETW_CHANNEL_TRACELOGGING = 11 };

/* A PROVIDER_ENUMERATION_INFO is a u32 count. From ETW_PROVIDERS_AT on, each provider has its GUID, a u32 that tells
 * whether it is classic, and the u32 offset of its name. */
enum { ETW_PROVIDERS_AT = 8 };

_Static_assert(sizeof(etw_event_id) == 24 && sizeof(etw_interval) == 8, "as Windows lays them out");
_Static_assert(sizeof(etw_counter_owner) == 12 && offsetof(etw_counter_owners, owners) == 8,
               "as Windows lays them out");
_Static_assert(offsetof(etw_properties, session_name) == 120, "EVENT_TRACE_PROPERTIES has 120 bytes");

#endif
