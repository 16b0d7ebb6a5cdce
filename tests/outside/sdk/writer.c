/* The fields of the logfile header that the writer fills in last. */
#include "etl/write/writer.c"

#include "same.h"

SAME_OFFSET(END_TIME_AT - HEADER_AT, TRACE_LOGFILE_HEADER64, EndTime);
SAME_OFFSET(WRITTEN_AT - HEADER_AT, TRACE_LOGFILE_HEADER64, BuffersWritten);
SAME_OFFSET(EVENTS_LOST_AT - HEADER_AT, TRACE_LOGFILE_HEADER64, EventsLost);
