/* Warns of sampled stacks that lack their outer frames. It reads the finished sums, so it costs a record nothing. */
#include "base/number.h"
#include "base/text.h"
#include "model/tracker.h"

enum {
    WINDOWS_MAX_FRAMES = 192,
    /* Sound recordings have a few of each: up to 2% lack a user half, mostly those that the trace's end cuts off. */
    CUT_PERCENT_WARNED = 1,
    LACKING_PERCENT_WARNED = 5,
};

typedef struct {
    uint64_t stacks;
    uint64_t cut;
    uint64_t lacking_user_half;
    size_t longest_half;
    const uint16_t *depths; /* By frame, how many the half has that ends in it. */
} stack_gaps;

static bool has_user_mode(const process *p) {
    static const char *const minimal[] = {"MemCompression", "Memory Compression", "Registry", "Secure System", "vmmem",
                                          "vmmemWSL"};
    for (size_t i = 0; i < COUNT_OF(minimal); i++)
        if (text_equal(p->name, minimal[i]))
            return false;
    return p->pid != SYSTEM_PID;
}

static void add_stack(stack_gaps *gaps, const model *m, const model_stack *stack, uint64_t count) {
    const thread *t = model_thread(m, stack->thread);
    if ((!stack->kernel && !stack->user) || thread_is_idle(t) || t == m->ids.interrupts_thread)
        return;
    size_t kernel = gaps->depths[stack->kernel];
    size_t user = gaps->depths[stack->user];
    gaps->stacks += count;
    gaps->longest_half = MAX_OF(gaps->longest_half, MAX_OF(kernel, user));
    /* The limit is on a record, which holds either half or both. */
    if (kernel == WINDOWS_MAX_FRAMES || user == WINDOWS_MAX_FRAMES || kernel + user == WINDOWS_MAX_FRAMES)
        gaps->cut += count;
    else if (!user && has_user_mode(t->process))
        gaps->lacking_user_half += count;
}

static void warn_of_share(const model *m, warnings *w, uint64_t part, uint64_t whole, unsigned percent,
                          const char *what_happened) {
    if (part && 100 * part >= percent * whole)
        warnings_add(w, "stacks_incomplete", "%s: %s of %s (%s) %s, so callers' totals are low", m->trace->name,
                     number_grouped(part).text, number_of(whole, "stack", NULL).text,
                     number_share((double)part, (double)whole).text, what_happened);
}

void stacks_warn_of_gaps(const model *m, warnings *w) {
    const frame_tree *halves = &m->stacks.halves;
    uint16_t *depths = memory_zeroed(halves->frames.count, sizeof *depths);
    for (uint32_t frame = 1; depths && frame < halves->frames.count; frame++)
        depths[frame] = (uint16_t)(depths[frame_tree_caller(halves, frame)] + 1);
    stack_gaps gaps = {.depths = depths};
    /* Two analyses of one run add up the same samples, so one tally is enough. */
    for (size_t t = 0; depths && t < m->stacks.tallies.count && !gaps.stacks; t++) {
        const stack_tally *tally = m->stacks.tallies.items[t];
        for (size_t i = 0; tally->counts_samples && i < tally->entries.count; i++)
            add_stack(&gaps, m, row_map_key(&tally->entries, i), *(const uint64_t *)row_map_value(&tally->entries, i));
    }
    free(depths);
    /* A longer half shows that this system has another limit. */
    if (gaps.longest_half <= WINDOWS_MAX_FRAMES)
        warn_of_share(m, w, gaps.cut, gaps.stacks, CUT_PERCENT_WARNED, "were cut at Windows' limit of 192 frames");
    warn_of_share(m, w, gaps.lacking_user_half, gaps.stacks, LACKING_PERCENT_WARNED, "lack their user half");
}
