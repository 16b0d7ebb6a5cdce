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

static etwperf_error *read_options(const options *o, query *q, void *settings) {
    wakeup_settings *out = settings;
    for (const option_spec *spec = wakeup_options; spec->name; spec++)
        if (!(q->wants & WANT_STACKS) && options_have(o, spec->name))
            return error_new(ETWPERF_ERROR_USAGE, "--%s is about stacks: add -o FILE.pb.gz or --format folded",
                             spec->name);
    *out = (wakeup_settings){.is_joined = options_have(o, "joined"), .has_ids = options_have(o, "ids")};
    const char *type_name = options_text(o, "sample-type", wakeup_sample_types[WOKEN_ALL]);
    return choose_sample_type(type_name, out->is_joined, &out->sample_type);
}

static etwperf_error *start(analysis_task *task) {
    wakeups_state *s = task->state;
    const wakeup_settings *asked = task->query.settings;
    unsigned parts = task->query.wants & WANT_TABLES ? wakeup_tables_needs(&task->query.keys) : 0;
    if (task->query.wants & WANT_STACKS)
        parts |= TALLY_STACKS | (asked->is_joined ? TALLY_JOINED : 0);
    return wakeup_tally_listen(&s->tally, task, parts);
}

static void add_stacks(const analysis_task *task, wakeups_state *s) {
    const wakeup_settings *asked = task->query.settings;
    bool has_ids = asked->has_ids;
    wakeup_profile_fill(&s->frames, &(wakeup_labels){.has_pids = has_ids, .has_tids = has_ids, .has_roles = true});
    stack_profile *p = s->frames.profile;
    p->default_type = asked->sample_type;
    stack_profile_comment(p, "Exported by etwperf " ETWPERF_VERSION);
    stack_profile_comment(p, "ETL file: %s", task->trace->name);
    stack_profile_comment(p, "Idle wakeups: %llu", (unsigned long long)s->tally.selected.wakeups);
}

static etwperf_error *finish(analysis_task *task) {
    wakeups_state *s = task->state;
    etwperf_error *error = wakeup_tally_finish(&s->tally);
    if (!error && s->tally.parts & (TALLY_STACKS | TALLY_WAIT_STACKS))
        error = wakeup_frames_resolve(&s->frames, task, &s->tally, frame_resolver_detail(&task->query, false), NULL);
    if (error)
        return error;
    if (task->query.wants & WANT_TABLES)
        wakeup_tables_fill(task, &s->tally, &s->frames);
    if (task->query.wants & WANT_STACKS)
        add_stacks(task, s);
    return NULL;
}

static void destroy(analysis_task *task) {
    wakeups_state *s = task->state;
    wakeup_frames_free(&s->frames);
    wakeup_tally_free(&s->tally);
}

static const analysis_ability abilities[] = {
    {"idle wakeups", "etwperf record --preset wakeups", {{CONTENT_SWITCHES}}},
    {"wakers", "etwperf record --preset wakeups", {{CONTENT_SWITCHES}, {HOOK_READY_THREAD}}},
    {0},
};

static const report_part report_parts[] = {
    {INPUT_TRACE, WANT_TABLES | WANT_STACKS,
     .tables = {{"wakeups", "wakeups", NULL},
                {"timers", "wakeups_timers", NULL},
                {"wakers", "wakeups_wakers", NULL},
                {"cstates", "wakeups_cstates", NULL}}},
    {INPUT_TRACE, WANT_TABLES, KEY_BIT(KEY_THREAD), .is_second_view = true,
     .tables = {{"wakeups", "wakeups_by_thread", "Wakeups by thread"}}},
    {0},
};

const analysis_kind wakeups_analysis = {
    .name = "wakeups",
    .summary = "Who wakes idle CPUs, and who wakes them",
    .description = "Counts idle wakeups: switches from the idle thread to any other. Without --by it shows who wakes "
                   "most, who wakes them, from which C-states, and the threads that wake at a steady period. The key "
                   "`function` is where a thread was waiting.",
    .examples =
        {
            {"wakeups t.etl", "The overview"},
            {"wakeups t.etl -p chrome --by thread,waker", "Who wakes each thread of Chrome"},
            {"wakeups t.etl --by name,function", "Where the woken threads were waiting"},
            {"wakeups t.etl -o w.pb.gz", "The stacks of woken threads and of wakers, for pprof"},
            {"wakeups t.etl --joined -o w.folded", "Each waker's stack under the one that it woke"},
        },
    .menu = {{wakeup_options, COMMON_OPTIONS}},
    .shapes = WANT_TABLES | WANT_STACKS,
    .allowed_keys = KEYS_OF_THREAD | KEYS_OF_CPU | KEYS_OF_CODE | KEY_BIT(KEY_WAKER) | KEY_BIT(KEY_CSTATE),
    .default_keys = KEY_BIT(KEY_PROCESS),
    .is_comparable = true,
    .abilities = abilities,
    .report_parts = report_parts,
    .settings_size = sizeof(wakeup_settings),
    .read_options = read_options,
    .state_size = sizeof(wakeups_state),
    .start = start,
    .finish = finish,
    .destroy = destroy,
};
