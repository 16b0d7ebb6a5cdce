/* A machine's profile sources: what it can count or sample. They come from Windows, or from a saved listing. */
#ifndef RECORD_PLAN_SOURCES_H
#define RECORD_PLAN_SOURCES_H

#include "base/warnings.h"
#include "etwperf/record.h"
#include "os/host.h"

enum { TIMER_SOURCE = 0 };

typedef etwperf_source profile_source;

/* Zero one to start, and free it even after an error. */
typedef struct etwperf_sources {
    ARRAY(profile_source) list;
    uint32_t limit;    /* No more sources than this can run at once. It is 0 if unknown. */
    warnings warnings; /* These are about the listing. */
    arena memory;
} source_list;

etwperf_error *source_list_query(const os_host *host, source_list *out);

/* Reads what `wpr -pmcsources`, `xperf -pmcsources` or `tracelog -profilesources Help` printed. The path "-" is
 * standard input. */
etwperf_error *source_list_read(const char *path, source_list *out);

/* Gives the sources whose ids are the same everywhere, for a plan that is meant for no particular machine. */
etwperf_error *source_list_typical(source_list *out);

/* Copies the name. False when out of memory. */
bool source_list_add(source_list *sources, profile_source source);

/* Both return NULL if there is no such source. */
const profile_source *source_with_id(const source_list *sources, uint32_t id);
const profile_source *source_with_name(const source_list *sources, const char *name);

/* Tells whether the source's interval is a time, in units of 100 ns, and not a number of events. */
bool source_is_timer(const profile_source *source);

/* Tells whether it has a counter of its own, and so takes none of the general ones. */
bool source_is_fixed(const profile_source *source);

bool source_list_has_counters(const source_list *sources);

void source_list_free(source_list *sources);

#endif
