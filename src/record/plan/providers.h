/* The user-mode providers of a recording. */
#ifndef RECORD_PLAN_PROVIDERS_H
#define RECORD_PLAN_PROVIDERS_H

#include "base/buffer.h"
#include "base/warnings.h"
#include "os/host.h"

typedef struct {
    const char *name; /* This is the name as the user typed it. */
    guid id;
    bool id_is_guess; /* There was no Windows to ask whether a manifest gives this name another id. */
    bool with_stacks;
    uint8_t level;
    uint64_t keywords;
} planned_provider;

/* Zero one to start. */
typedef struct {
    ARRAY(planned_provider) list;
    buffer installed; /* This holds Windows' list of providers, once it has been asked for. */
    arena memory;
} provider_set;

/* Adds "PROVIDER[:LEVEL[:KEYWORDS[:stack]]],...". One that is there already gets the higher level and both sets of
 * keywords. `host` may be NULL. */
void provider_set_parse(provider_set *set, const os_host *host, const char *text, warnings *w, warnings *problems);

void provider_set_free(provider_set *set);

/* Returns the GUID that TraceLogging and .NET's EventSource derive from a provider's name. */
guid provider_id_from_name(const char *name);

#endif
