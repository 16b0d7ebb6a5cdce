#include "analysis/wakeups/frames.h"

#include "symbols/search/symbol_path.h"

#define CHROMIUM_SYMBOL_SERVER "https://chromium-browser-symsrv.commondatastorage.googleapis.com"

uint32_t wakeup_frames_waiting(wakeup_frames *f, const model_stack *woken) {
    return calling_frame(&f->callers, f->resolver, f->profile, woken);
}

static bool runs_dpcs(const profile_location *l) {
    const char *function = l->lines[l->line_count - 1].function;
    return text_equal(function, "KiRetireDpcList") || text_equal(function, "KiExecuteDpc");
}

void wakeup_frames_append_waker(wakeup_frames *f, const waker_key *key, location_list *out) {
    size_t first = out->count;
    frame_resolver_append_stack(f->resolver, &key->stack, out);
    if (key->waker != WAKER_DPC)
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
    uint32_t location = wakeup_frames_waiting(f, stack);
    if (location == NO_LOCATION)
        return 0;
    frame_resolver_weigh(f->resolver, location, count);
    return count;
}

static void ask_for_waiting(wakeup_frames *f, const model_stack *woken, uint64_t wakeups, stack_coverage *coverage) {
    coverage->wakeups += wakeups;
    coverage->woken_stacks += weigh_stack(f, woken, wakeups);
}

static void ask_for_stacks(wakeup_frames *f, stack_coverage *coverage) {
    for (tally_cursor at = {0}; wakeup_tally_next(f->tally, &f->tally->woken_stacks.entries, &at);) {
        frame_resolver_node(f->resolver, at.key, NULL);
        ask_for_waiting(f, at.key, ((const stack_counts *)at.value)->all, coverage);
    }
    for (tally_cursor at = {0}; wakeup_tally_next(f->tally, &f->tally->waker_stacks.entries, &at);) {
        const waker_key *key = at.key;
        const stack_counts *counts = at.value;
        if (f->tally->parts & TALLY_JOINED) {
            frame_resolver_node(f->resolver, &key->woken, NULL);
            ask_for_waiting(f, &key->woken, counts->all, coverage);
        }
        coverage->wakers += key->waker == WAKER_NONE ? 0 : counts->all;
        frame_resolver_node(f->resolver, &key->stack, NULL);
        coverage->waker_stacks += weigh_stack(f, &key->stack, counts->all);
        if (key->dpc_routine)
            frame_resolver_address(f->resolver, &key->stack, key->dpc_routine);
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

static void warn_of_chromium_symbols(const frame_resolver *r, warnings *w) {
    if (frame_resolver_lacks_symbols(r, "chrome.dll") || frame_resolver_lacks_symbols(r, "chrome_child.dll"))
        warnings_add(w, "symbols_missing",
                     "Chromium's symbols are missing. For Google's builds, set _NT_SYMBOL_PATH to "
                     "srv*" CHROMIUM_SYMBOL_SERVER ";srv*" MICROSOFT_SYMBOL_SERVER);
}

etwperf_error *wakeup_frames_resolve(wakeup_frames *f, analysis_task *task, const wakeup_tally *tally,
                                     symbol_detail detail, const symbolizer_options *settings) {
    f->tally = tally;
    f->profile = task->query.wants & WANT_STACKS ? result_add_profile(task->result, "wakeups") : &f->own_profile;
    etwperf_error *error = frame_resolver_create(task, f->profile, &f->resolver);
    if (error)
        return error;

    /* The stacks hold every frame that the causes do. */
    stack_coverage coverage = {0};
    if (tally->parts & TALLY_STACKS)
        ask_for_stacks(f, &coverage);
    else
        for (tally_cursor at = {0}; wakeup_tally_next(tally, &tally->causes.entries, &at);)
            ask_for_waiting(f, at.key, ((const wakeup_totals *)at.value)->wakeups, &coverage);
    warn_of_missing_stacks(&task->result->warnings, &coverage);

    error = frame_resolver_resolve(f->resolver, detail, "stacks", settings);
    if (!error)
        warn_of_chromium_symbols(f->resolver, &task->result->warnings);
    return error ? error : memory_check();
}

void wakeup_frames_free(wakeup_frames *f) {
    frame_resolver_destroy(f->resolver);
    stack_profile_free(&f->own_profile);
    array_free(&f->callers.modules);
}
