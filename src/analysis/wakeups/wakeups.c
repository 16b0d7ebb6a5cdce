/* Who wakes idle CPUs, and who wakes them. */
#include "analysis/wakeups/profile.h"
#include "analysis/wakeups/tables.h"

/* The options that are the analysis's own. */
typedef struct {
    bool is_joined;
    bool has_ids;
    size_t sample_type;
} wakeup_settings;

typedef struct {
    wakeup_settings settings;
    wakeup_tally tally;
    wakeup_frames frames;
} wakeups_state;

static const option_spec wakeup_options[] = {
    {"joined", 0, OPTION_FLAG, NULL, "In stacks, put the waker's under the one that it woke"},
    {"ids", 0, OPTION_FLAG, NULL, "In stacks, keep processes and threads apart by their ids"},
    {"sample-type", 0, OPTION_TEXT, "TYPE",
     "What folded stacks count and pprof opens on: woken_all (default), woken_dpc, woken_no_dpc, waker_all, "
     "waker_dpc or waker_no_dpc"},
    {0},
};

static etwperf_error *choose_sample_type(const char *name, bool is_joined, size_t *out) {
    size_t count = is_joined ? WAKER_ALL : WAKEUP_SAMPLE_TYPES;
    buffer known = {0};
    for (*out = 0; *out < count && !text_equal_nocase(name, wakeup_sample_types[*out]); ++*out)
        text_join(&known, ", ", wakeup_sample_types[*out]);
    etwperf_error *error = NULL;
    if (*out == count)
        error = error_new(ETWPERF_ERROR_USAGE, "--sample-type: '%s' is none of %s%s", name, buffer_text(&known),
                          is_joined ? ", which are all that --joined has" : "");
    buffer_free(&known);
    return error;
}

static etwperf_error *read_options(const options *o, unsigned wants, wakeup_settings *out) {
    for (const option_spec *spec = wakeup_options; spec->name; spec++)
        if (!(wants & WANT_STACKS) && options_have(o, spec->name))
            return error_new(ETWPERF_ERROR_USAGE, "--%s is about stacks: add -o FILE.pb.gz or --format folded",
                             spec->name);
    *out = (wakeup_settings){.is_joined = options_have(o, "joined"), .has_ids = options_have(o, "ids")};
    const char *type_name = options_text(o, "sample-type", wakeup_sample_types[WOKEN_ALL]);
    return choose_sample_type(type_name, out->is_joined, &out->sample_type);
}

static etwperf_error *start(analysis_job *job) {
    wakeups_state *s = job->state;
    etwperf_error *error = read_options(job->options, job->wants, &s->settings);
    unsigned parts = job->wants & WANT_TABLES ? wakeup_tables_needs(&job->keys) : 0;
    if (job->wants & WANT_STACKS)
        parts |= TALLY_STACKS | (s->settings.is_joined ? TALLY_JOINED : 0);
    return error ? error : wakeup_tally_listen(&s->tally, job, parts);
}

static symbol_detail detail_of(const analysis_job *job) {
    if (job->wants & WANT_STACKS)
        return SYMBOL_INLINES;
    return job->keys.bits & KEY_BIT(KEY_LINE) ? SYMBOL_LINES : SYMBOL_FUNCTIONS;
}

static void add_stacks(const analysis_job *job, wakeups_state *s) {
    bool has_ids = s->settings.has_ids;
    wakeup_profile_fill(&s->frames, &(wakeup_labels){.has_pids = has_ids, .has_tids = has_ids, .has_roles = true});
    stack_profile *p = s->frames.profile;
    p->default_type = s->settings.sample_type;
    stack_profile_comment(p, "Exported by etwperf " ETWPERF_VERSION);
    stack_profile_comment(p, "ETL file: %s", job->trace->name);
    stack_profile_comment(p, "Idle wakeups: %llu", (unsigned long long)s->tally.selected.wakeups);
}

static etwperf_error *finish(analysis_job *job) {
    wakeups_state *s = job->state;
    etwperf_error *error = wakeup_tally_finish(&s->tally);
    if (!error && s->tally.parts & (TALLY_STACKS | TALLY_WAIT_STACKS))
        error = wakeup_frames_resolve(&s->frames, job, &s->tally, detail_of(job), NULL);
    if (error)
        return error;
    if (job->wants & WANT_TABLES)
        wakeup_tables_fill(job, &s->tally, &s->frames,
                           options_have(job->options, "top") || options_have(job->options, "table"));
    if (job->wants & WANT_STACKS)
        add_stacks(job, s);
    return NULL;
}

static void destroy(analysis_job *job) {
    wakeups_state *s = job->state;
    wakeup_frames_free(&s->frames);
    wakeup_tally_free(&s->tally);
}

const analysis_kind wakeups_analysis = {
    .name = "wakeups",
    .menu = {{wakeup_options, COMMON_OPTIONS}},
    .shapes = WANT_TABLES | WANT_STACKS,
    .allowed_keys = KEYS_OF_THREAD | KEYS_OF_CPU | KEYS_OF_CODE | KEY_BIT(KEY_WAKER) | KEY_BIT(KEY_CSTATE),
    .default_keys = "process",
    .state_size = sizeof(wakeups_state),
    .start = start,
    .finish = finish,
    .destroy = destroy,
};
