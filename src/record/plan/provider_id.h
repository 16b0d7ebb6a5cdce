/* The GUID that TraceLogging and .NET's EventSource derive from a provider's name. */
#ifndef RECORD_PLAN_PROVIDER_ID_H
#define RECORD_PLAN_PROVIDER_ID_H

#include "base/guid.h"

guid provider_id_from_name(const char *name);

#endif
