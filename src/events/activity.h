/* The payloads that tell why a thread left its CPU, of disks and files, and of marks. A decoder is false if the payload
 * is too short. Strings are views into the record. */
#ifndef EVENTS_ACTIVITY_H
#define EVENTS_ACTIVITY_H

#include "etl/record.h"

/* The kernel's wait reasons in order, with commas between. */
#define WAIT_REASON_NAMES \
    "Executive,FreePage,PageIn,PoolAllocation,DelayExecution,Suspended,UserRequest,WrExecutive,WrFreePage,WrPageIn," \
    "WrPoolAllocation,WrDelayExecution,WrSuspended,WrUserRequest,WrEventPair,WrQueue,WrLpcReceive,WrLpcReply," \
    "WrVirtualMemory,WrPageOut,WrRendezvous,WrKeyedEvent,WrTerminated,WrProcessInSwap,WrCpuRateControl," \
    "WrCalloutStack,WrKernel,WrResource,WrPushLock,WrMutex,WrQuantumEnd,WrDispatchInt,WrPreempted,WrYieldExecution," \
    "WrFastMutex,WrGuardedMutex,WrRundown,WrAlertByThreadId,WrDeferredPreempt,WrPhysicalFault,WrIoRing,WrMdlCache," \
    "WrRcu"

/* Why a thread left its CPU: one of the kernel's wait reasons, which are below 256, or one of the last three. */
typedef enum {
    REASON_QUEUE = 15,
    REASON_LPC_RECEIVE = 16,
    REASON_PREEMPTED = 256, /* It could have gone on. */
    REASON_UNKNOWN,
    REASON_TERMINATED,
} wait_reason;

/* `record` is a whole switch, or a compact one as the reader expands it. */
wait_reason decode_wait_reason(const etl_record *record, uint32_t os_build);

typedef struct {
    uint64_t file_object;
    uint64_t irp;           /* 0 if the version has none. */
    int64_t response_ticks; /* It is negative if the version has none. */
    uint32_t disk;
    uint32_t bytes;
    uint32_t tid; /* The issuer's, or ETL_NO_ID. */
} disk_io_payload;

bool decode_disk_io(const etl_record *record, disk_io_payload *out);

typedef struct {
    uint64_t irp;
} disk_init_payload;

bool decode_disk_init(const etl_record *record, disk_init_payload *out);

typedef struct {
    int64_t start_ticks;
    uint64_t file_object;
    uint32_t tid;
    uint32_t bytes;
} hard_fault_payload;

bool decode_hard_fault(const etl_record *record, hard_fault_payload *out);

typedef struct {
    uint64_t file_object;
    byte_span path; /* UTF-16 */
} file_name_payload;

bool decode_file_name(const etl_record *record, file_name_payload *out);

/* The frames of the .NET runtime's stack event, as whole pointers. */
bool decode_dotnet_stack(const etl_record *record, byte_span *frames);

#endif
