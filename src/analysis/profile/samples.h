/* A profile's samples once they are read, from a trace or from WindowsPerf's files, and the ways to show them. */
#ifndef ANALYSIS_PROFILE_SAMPLES_H
#define ANALYSIS_PROFILE_SAMPLES_H

#include "query/stack_views.h"

/* The options that are `profile`'s own. */
typedef struct {
    view_choice view;
    const char *source; /* NULL stands for the first one. */
} profile_settings;

/* A source that has samples somewhere in the input. */
typedef struct {
    const char *name;
    uint64_t samples; /* Only the selected ones are counted. */
    bool is_timer;
    bool lacks_interval;
    bool is_unmeasured; /* Another of several files has it, and the current one does not. */
    size_t first_type;  /* In the stack profile. */
} shown_source;

/* What many samples have in common. */
typedef struct {
    uint64_t interval; /* How many events a sample stands for, or 0 if that is unknown. */
    uint64_t times;    /* A group's count is multiplied by this. */
    uint32_t cpu;
    uint32_t source; /* An index into `sources`. */
} sample_kind;

/* Selected samples that are alike in all that the result can show. A busy trace has millions, so this is small. */
typedef struct {
    uint32_t node; /* In the profile's calls. */
    uint32_t owner;
    uint32_t kind;
    uint32_t count;
} sample_group;

typedef struct {
    const thread *thread;
    uint32_t process_label; /* These two are as in a profile_stack. */
    uint32_t thread_label;
} sample_owner;

typedef struct {
    const profile_settings *settings;
    const model *model; /* NULL for WindowsPerf's samples, which have no callers. */
    key_list keys;
    ARRAY(shown_source) sources;
    size_t main_source; /* It sets the order of rows, and the weight of folded stacks. */
    ARRAY(sample_group) groups;
    ARRAY(sample_kind) kinds;
    ARRAY(sample_owner) owners;
    stack_profile *profile; /* It is the result's if stacks are wanted, and otherwise `own_profile`. */
    stack_profile own_profile;
} sample_set;

/* The caller has set `settings` and `model`, and sets `keys` before it asks for a view. */
void samples_init(sample_set *set, result *r, unsigned wants);

/* The names of the sources, in `memory`. */
text_list samples_source_names(const sample_set *set, arena *memory);

/* Sets `main_source`. There must be a source. The error starts with `holder_has`. */
etwperf_error *samples_choose_source(sample_set *set, const char *holder_has);

/* Returns the group with this count, of any size. */
sample_group samples_with_count(sample_set *set, sample_group group, uint64_t count);

/* A view to which all the groups have been added. */
stack_view *samples_view(const sample_set *set);

/* Finishes the view into the empty table. Returns the column that ranks the rows. */
size_t samples_fill_table(const sample_set *set, stack_view *view, table *t);

/* Moves the groups to the profile's stacks, in tree order. The first call also gives the profile its types. */
void samples_add_stacks(sample_set *set, const char *input_name);

void samples_free(sample_set *set);

/* One file of `wperf sample` or `wperf record`. */
typedef struct {
    const input_file *source;
    wperf_reader *reader;
    const wperf_samples *samples;
    bool is_selected;
} sampled_run;

typedef struct {
    ARRAY(sampled_run) runs;
    sample_set set; /* It has the sources of all runs, and the groups of one at a time. */
} wperf_profile;

etwperf_error *wperf_profile_read(wperf_profile *p, analysis_task *task, input_file *source);

/* Fills the task's result from all the files that were read. */
etwperf_error *wperf_profile_show(wperf_profile *p, analysis_task *task);

void wperf_profile_free(wperf_profile *p);

#endif
