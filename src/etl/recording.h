/* Which files belong to one recording, and the time axis that they share. */
#ifndef ETL_RECORDING_H
#define ETL_RECORDING_H

#include "etl/trace.h"

/* Returns NULL if they can be sessions of one recording, and otherwise why not. With `may_follow`, one of them may have
 * run a little after the other, as a rundown session does. */
const char *etl_sessions_differ(const etl_session *a, const etl_session *b, bool may_follow);

/* The leader is the largest kernel session, or the largest of all if there is none. */
const etl_session *etl_find_leader(const etl_trace *trace);

/* Links the consecutive files of each session, refuses files of other recordings, and sets the time axis. */
etwperf_error *etl_join_sessions(etl_trace *trace);

#endif
