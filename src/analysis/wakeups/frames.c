#include "analysis/wakeups/frames.h"

#include "analysis/wakeups/waiting_frame.h"
#include "symbols/search/symbol_path.h"

#define CHROMIUM_SYMBOL_SERVER "https://chromium-browser-symsrv.commondatastorage.googleapis.com"

/* A thread of a program waits in the program's code, whatever the kernel then does for it. */
static bool find_waiting(wakeup_frames *f, const model_stack *woken, uint32_t *out) {
    model_stack half = *woken;
    if (half.user)
        half.kernel = 0;
    f->scratch.count = 0;
    namer_append_stack(f->namer, &half, NULL, &f->scratch);
    if (!f->scratch.count || memory_failed())
        return false;
    *out = waiting_frame(f->profile, f->scratch.items, f->scratch.count);
    return true;
}

const profile_location *wakeup_frames_waiting(wakeup_frames *f, const model_stack *woken) {
    uint32_t location;
    return find_waiting(f, woken, &location) ? &f->profile->locations.items[location] : NULL;
}

static bool runs_dpcs(const profile_location *l) {
    const char *function = l->lines[l->line_count - 1].function;
    return text_equal(function, "KiRetireDpcList") || text_equal(function, "KiExecuteDpc");
}

void wakeup_frames_append_waker(wakeup_frames *f, const waker_key *key, location_list *out) {
    size_t first = out->count;
    namer_append_stack(f->namer, &key->stack, NULL, out);
    if (key->waker != WAKER_DPC || memory_failed())
        return;
    for (size_t i = first; i < out->count; i++)
        if (runs_dpcs(&f->profile->locations.items[out->items[i]]))
            out->count = i + 1;
}

typedef struct {
    uint64_t wakeups;
    uint64_t woken_stacks;
    uint64_t wakers;
    uint64_t waker_stacks;
} stack_coverage;

/* Every leaf is in the kernel, so the first frame outside the system tells better whose symbols matter. Returns
 * `count`, or 0 without a stack. */
static uint64_t weigh_stack(wakeup_frames *f, const model_stack *stack, uint64_t count) {
    uint32_t location;
    if (!find_waiting(f, stack, &location))
        return 0;
    namer_weigh(f->namer, location, count);
    return count;
}

static void ask_for_waiting(wakeup_frames *f, const model_stack *woken, uint64_t wakeups, stack_coverage *coverage) {
    coverage->wakeups += wakeups;
    coverage->woken_stacks += weigh_stack(f, woken, wakeups);
}

static void ask_for_stack(wakeup_frames *f, const model_stack *stack) {
    f->scratch.count = 0;
    namer_append_stack(f->namer, stack, NULL, &f->scratch);
}

static void ask_for_stacks(wakeup_frames *f, stack_coverage *coverage) {
    const dict *woken = &f->tally->woken_stacks.entries;
    for (size_t i = 0; i < dict_count(woken); i++) {
        const model_stack *stack = dict_key(dict_at(woken, i));
        const stack_counts *counts = dict_value(dict_at(woken, i));
        if (!wakeup_tally_selects(f->tally, stack->thread))
            continue;
        ask_for_stack(f, stack);
        ask_for_waiting(f, stack, counts->all, coverage);
    }
    const dict *wakers = &f->tally->waker_stacks.entries;
    for (size_t i = 0; i < dict_count(wakers); i++) {
        const waker_key *key = dict_key(dict_at(wakers, i));
        const stack_counts *counts = dict_value(dict_at(wakers, i));
        if (!wakeup_tally_selects(f->tally, key->woken.thread))
            continue;
        if (f->tally->parts & TALLY_JOINED) {
            ask_for_stack(f, &key->woken);
            ask_for_waiting(f, &key->woken, counts->all, coverage);
        }
        coverage->wakers += key->waker == WAKER_NONE ? 0 : counts->all;
        ask_for_stack(f, &key->stack);
        coverage->waker_stacks += weigh_stack(f, &key->stack, counts->all);
        if (key->dpc_routine)
            namer_address(f->namer, &key->stack, key->dpc_routine);
    }
}

static void ask_for_causes(wakeup_frames *f, stack_coverage *coverage) {
    const dict *causes = &f->tally->causes.entries;
    for (size_t i = 0; i < dict_count(causes); i++) {
        const cause_key *key = dict_key(dict_at(causes, i));
        const wakeup_totals *totals = dict_value(dict_at(causes, i));
        if (wakeup_tally_selects(f->tally, key->woken.thread))
            ask_for_waiting(f, &key->woken, totals->wakeups, coverage);
    }
}

static void warn_of_missing_stacks(warnings *w, const stack_coverage *c) {
    if (c->wakeups && !c->woken_stacks)
        warnings_add(w, "no_stacks",
                     "no wakeup has a stack, so where threads waited is unknown. Record stacks "
                     "with " HOW_TO_RECORD_WAKEUPS);
    else if (c->wakers && !c->waker_stacks)
        warnings_add(w, "no_stacks", "no waker has a stack. Record them with " HOW_TO_RECORD_WAKEUPS);
}

static void warn_of_chromium_symbols(const namer *n, warnings *w) {
    if (namer_lacks_symbols(n, "chrome.dll") || namer_lacks_symbols(n, "chrome_child.dll"))
        warnings_add(w, "symbols_missing",
                     "Chromium's symbols are missing. For Google's builds, set _NT_SYMBOL_PATH to "
                     "srv*" CHROMIUM_SYMBOL_SERVER ";srv*" MICROSOFT_SYMBOL_SERVER);
}

etwperf_error *wakeup_frames_resolve(wakeup_frames *f, analysis_job *job, const wakeup_tally *tally,
                                     symbol_detail detail, const symbolizer_options *settings) {
    f->tally = tally;
    f->profile = job->wants & WANT_STACKS ? result_add_profile(job->result, "wakeups") : &f->own_profile;
    etwperf_error *error = namer_create(job, f->profile, &f->namer);
    if (error)
        return error;

    /* The stacks hold every frame that the causes do. */
    stack_coverage coverage = {0};
    if (tally->parts & TALLY_STACKS)
        ask_for_stacks(f, &coverage);
    else
        ask_for_causes(f, &coverage);
    warn_of_missing_stacks(&job->result->warnings, &coverage);

    error = namer_resolve(f->namer, detail, "stacks", settings);
    if (!error && memory_failed())
        error = error_no_memory();
    if (!error)
        warn_of_chromium_symbols(f->namer, &job->result->warnings);
    return error;
}

void wakeup_frames_free(wakeup_frames *f) {
    namer_destroy(f->namer);
    stack_profile_free(&f->own_profile);
    array_free(&f->scratch);
}
