/* Proves at compile time that os/etw.h agrees with the system's headers. */
#include "os/etw.h"

#include <windows.h>

#include <evntprov.h>
#include <evntrace.h>

#define SAME_SIZE(ours, theirs) _Static_assert(sizeof(ours) == sizeof(theirs), #theirs)
#define SAME_VALUE(ours, theirs) _Static_assert((long long)(ours) == (long long)(theirs), #theirs)
#define SAME_FIELD(ours, our_field, theirs, their_field) \
    _Static_assert(offsetof(ours, our_field) == offsetof(theirs, their_field) && \
                       sizeof(((ours *)0)->our_field) == sizeof(((theirs *)0)->their_field), \
                   #theirs "." #their_field)
#define SAME_PROPERTY(our_field, their_field) SAME_FIELD(etw_properties, our_field, EVENT_TRACE_PROPERTIES, their_field)

SAME_SIZE(guid, GUID);
SAME_SIZE(uint16_t, WCHAR);
SAME_SIZE(uint32_t, ULONG);

SAME_VALUE(offsetof(etw_properties, session_name), sizeof(EVENT_TRACE_PROPERTIES));
SAME_PROPERTY(size, Wnode.BufferSize);
SAME_PROPERTY(handle, Wnode.HistoricalContext);
SAME_PROPERTY(id, Wnode.Guid);
SAME_PROPERTY(clock, Wnode.ClientContext);
SAME_PROPERTY(flags, Wnode.Flags);
SAME_PROPERTY(buffer_kb, BufferSize);
SAME_PROPERTY(min_buffers, MinimumBuffers);
SAME_PROPERTY(max_buffers, MaximumBuffers);
SAME_PROPERTY(max_file_mb, MaximumFileSize);
SAME_PROPERTY(mode, LogFileMode);
SAME_PROPERTY(flush_s, FlushTimer);
SAME_PROPERTY(enable_flags, EnableFlags);
SAME_PROPERTY(events_lost, EventsLost);
SAME_PROPERTY(buffers_written, BuffersWritten);
SAME_PROPERTY(buffers_lost, LogBuffersLost);
SAME_PROPERTY(file_name_at, LogFileNameOffset);
SAME_PROPERTY(session_name_at, LoggerNameOffset);

SAME_SIZE(etw_event_id, CLASSIC_EVENT_ID);
SAME_FIELD(etw_event_id, type, CLASSIC_EVENT_ID, Type);

SAME_SIZE(etw_interval, TRACE_PROFILE_INTERVAL);
SAME_FIELD(etw_interval, interval, TRACE_PROFILE_INTERVAL, Interval);

SAME_VALUE(ETW_SOURCE_ID_AT, offsetof(PROFILE_SOURCE_INFO, Source));
SAME_VALUE(ETW_SOURCE_MIN_AT, offsetof(PROFILE_SOURCE_INFO, MinInterval));
SAME_VALUE(ETW_SOURCE_MAX_AT, offsetof(PROFILE_SOURCE_INFO, MaxInterval));
SAME_VALUE(ETW_SOURCE_NAME_AT, offsetof(PROFILE_SOURCE_INFO, Description));

SAME_SIZE(etw_enable_parameters, ENABLE_TRACE_PARAMETERS);
SAME_FIELD(etw_enable_parameters, properties, ENABLE_TRACE_PARAMETERS, EnableProperty);
SAME_FIELD(etw_enable_parameters, filter_count, ENABLE_TRACE_PARAMETERS, FilterDescCount);

SAME_SIZE(etw_filter, EVENT_FILTER_DESCRIPTOR);
SAME_FIELD(etw_filter, size, EVENT_FILTER_DESCRIPTOR, Size);
SAME_FIELD(etw_filter, kind, EVENT_FILTER_DESCRIPTOR, Type);
#ifdef EVENT_FILTER_TYPE_PID
SAME_VALUE(ETW_FILTER_PIDS, EVENT_FILTER_TYPE_PID);
SAME_VALUE(ETW_MAX_FILTER_PIDS, MAX_EVENT_FILTER_PID_COUNT);
#endif

SAME_SIZE(etw_event_descriptor, EVENT_DESCRIPTOR);
SAME_FIELD(etw_event_descriptor, channel, EVENT_DESCRIPTOR, Channel);
SAME_FIELD(etw_event_descriptor, level, EVENT_DESCRIPTOR, Level);
SAME_FIELD(etw_event_descriptor, keywords, EVENT_DESCRIPTOR, Keyword);

SAME_SIZE(etw_event_data, EVENT_DATA_DESCRIPTOR);
SAME_FIELD(etw_event_data, size, EVENT_DATA_DESCRIPTOR, Size);
SAME_FIELD(etw_event_data, kind, EVENT_DATA_DESCRIPTOR, Reserved);

SAME_VALUE(ETW_TRACED_GUID, WNODE_FLAG_TRACED_GUID);
SAME_VALUE(ETW_CONTROL_QUERY, EVENT_TRACE_CONTROL_QUERY);
SAME_VALUE(ETW_CONTROL_STOP, EVENT_TRACE_CONTROL_STOP);
SAME_VALUE(ETW_PROVIDER_ENABLE, EVENT_CONTROL_CODE_ENABLE_PROVIDER);
SAME_VALUE(ETW_PROVIDER_DISABLE, EVENT_CONTROL_CODE_DISABLE_PROVIDER);
SAME_VALUE(ETW_PROVIDER_CAPTURE_STATE, EVENT_CONTROL_CODE_CAPTURE_STATE);
SAME_VALUE(ETW_FLAG_NO_INVENTORY, EVENT_TRACE_FLAG_NO_SYSCONFIG);
SAME_VALUE(ETW_ENABLE_VERSION, ENABLE_TRACE_PARAMETERS_VERSION_2);
SAME_VALUE(ETW_INFO_STACK_EVENTS, TraceStackTracingInfo);
SAME_VALUE(ETW_INFO_GROUP_MASKS, TraceSystemTraceEnableFlagsInfo);
SAME_VALUE(ETW_INFO_INTERVAL, TraceSampledProfileIntervalInfo);
SAME_VALUE(ETW_INFO_SAMPLED_SOURCES, TraceProfileSourceConfigInfo);
SAME_VALUE(ETW_INFO_SOURCE_LIST, TraceProfileSourceListInfo);
SAME_VALUE(ETW_INFO_COUNTING_EVENTS, TracePmcEventListInfo);
SAME_VALUE(ETW_INFO_COUNTED_SOURCES, TracePmcCounterListInfo);
SAME_VALUE(ETW_BAD_LENGTH, ERROR_BAD_LENGTH);
SAME_VALUE(ETW_BUSY, ERROR_BUSY);
SAME_VALUE(ETW_MORE_DATA, ERROR_MORE_DATA);
SAME_VALUE(ETW_NOT_IMPLEMENTED, ERROR_CALL_NOT_IMPLEMENTED);
SAME_VALUE(ETW_NO_SUCH_SESSION, ERROR_WMI_INSTANCE_NOT_FOUND);
SAME_VALUE(ETW_ALREADY_ENABLED, ERROR_WMI_ALREADY_ENABLED);
