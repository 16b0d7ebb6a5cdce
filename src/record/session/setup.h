/* The calls that put a plan into effect, in the order that Windows needs. The caller undoes them after an error. */
#ifndef RECORD_SESSION_SETUP_H
#define RECORD_SESSION_SETUP_H

#include "record/session/recorder.h"

/* Saves the undo list, and only then changes anything. */
etwperf_error *session_set_up(recorder *r);

/* Stops measuring, and has .NET's runtimes list their code in the session. A failure is only a warning. */
void session_run_dotnet_rundown(recorder *r);

#endif
