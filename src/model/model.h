/* What was true when. One pass over a trace hands finished slices, samples and wakeups to every listener. */
#ifndef MODEL_MODEL_H
#define MODEL_MODEL_H

#include "etl/trace.h"
#include "model/code_map.h"
#include "model/sources.h"
#include "model/stack_store.h"

typedef struct model model;

/* What the trace says of its machine. Strings are NULL if it does not. */
typedef struct {
    const char *computer;
    const char *processor;
    const char *os_name;
    bool is_hybrid; /* It has more than one kind of core. */
} machine_facts;

etwperf_error *model_create(etl_trace *trace, model **out);

/* Call these before model_run(). The listener is copied; the tally stays the caller's. */
etwperf_error *model_listen(model *m, const model_listener *listener);
etwperf_error *model_add_tally(model *m, stack_tally *tally);

/* Reads the trace, and warns of what it could not use. It fails soon after the trace's `on_progress` cancels or memory
 * runs out. With `*must_restart` set it stopped early, having learned that
 * the trace has compact switches: throw away what was heard, and run a new model. That happens once for a trace. */
etwperf_error *model_run(model *m, warnings *w, bool *must_restart);

/* These two are for listeners, during the pass. */

/* The thread that the record's header names, or else the one that runs on its CPU, given NEED_RUNNING_THREADS. */
const thread *model_running_thread(model *m, const etl_record *record);

/* The thread that a record of that time means by these ids, of which either may be ETL_NO_ID. It belongs to that
 * process even in a trace that describes no threads. */
const thread *model_named_thread(model *m, uint32_t pid, uint32_t tid, uint16_t cpu, int64_t ticks);

/* The rest is for after the pass. */

identities *model_identities(model *m);
code_map *model_code(model *m);
const stack_store *model_stacks(const model *m);
/* Frees the frames of all stacks, for a caller that knows that nobody will ask for them again. */
void model_drop_stacks(model *m);

const sample_sources *model_sources(const model *m);
const machine_facts *model_machine(const model *m);

const thread *model_thread(const model *m, uint32_t index);
sample_period model_period(const model *m, uint32_t period);

/* The names are distinct and never NULL. They are "Counter0" and so on if the trace has none. */
const char *model_counter_name(const model *m, size_t slot);

/* The path has a drive letter where the trace tells it. It is "[unknown]" if nothing names the file. */
const char *model_file_path(model *m, uint32_t file);

/* The kind of core, such as "P-core". NULL if the trace does not say. */
const char *model_cpu_class(const model *m, uint32_t cpu);

/* Accepts NULL. */
void model_destroy(model *m);

#endif
