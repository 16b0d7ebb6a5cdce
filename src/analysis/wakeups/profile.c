#include "analysis/wakeups/profile.h"

const char *const wakeup_sample_types[WAKEUP_SAMPLE_TYPES] = {
    "woken_all", "woken_dpc", "woken_no_dpc", "waker_all", "waker_dpc", "waker_no_dpc",
};

typedef struct {
    wakeup_frames *frames;
    stack_profile *profile;
    const wakeup_labels *labels;
    location_list stack;
    buffer label;
    ARRAY(profile_stack) thread_stacks; /* By thread. */
} profile_builder;

static void push(profile_builder *b, uint32_t location) {
    (void)array_push(&b->stack, location);
}

static void push_label(profile_builder *b, location_kind kind, const char *owner, const char *label) {
    push(b, stack_profile_label(b->profile, kind, owner, label));
}

static void push_built_label(profile_builder *b, location_kind kind, const char *owner) {
    push_label(b, kind, owner, buffer_text(&b->label));
    buffer_truncate(&b->label, 0);
}

static void append_id(buffer *label, uint32_t id) {
    buffer_printf(label, " (%u)", id == ETL_NO_ID ? 0 : (unsigned)id);
}

static void push_thread(profile_builder *b, const char *prefix, const thread *t, bool has_tid) {
    buffer_printf(&b->label, "%s%s", prefix, *t->name ? t->name : "anonymous");
    if (has_tid)
        append_id(&b->label, t->tid);
    push_built_label(b, LOCATION_THREAD, t->process->name);
}

static void push_process(profile_builder *b, const process *p) {
    buffer_append_text(&b->label, p->name);
    if (b->labels->has_roles && (p->role || (b->labels->has_empty_roles && text_equal_nocase(p->name, "chrome.exe"))))
        buffer_printf(&b->label, " (%s)", p->role ? p->role : "");
    if (b->labels->has_pids)
        append_id(&b->label, p->pid);
    push_built_label(b, LOCATION_PROCESS, p->name);
}

static const thread *woken_thread(const profile_builder *b, const model_stack *woken) {
    return model_thread(b->frames->tally->task->model, woken->thread);
}

static void push_woken(profile_builder *b, const model_stack *woken) {
    const thread *t = woken_thread(b, woken);
    size_t before = b->stack.count;
    frame_resolver_append_stack(b->frames->resolver, woken, &b->stack);
    if (b->stack.count == before)
        push_label(b, LOCATION_MARKER, t->process->name, no_stack_name);
    push_thread(b, "", t, b->labels->has_tids);
    push_process(b, t->process);
}

static void push_waker(profile_builder *b, const waker_key *key) {
    const thread *t = wakeup_tally_waker(b->frames->tally, (uint32_t)key->waker);
    const char *owner = t ? t->process->name : key->waker == WAKER_DPC ? "DPC" : "Unknown";
    size_t before = b->stack.count;
    wakeup_frames_append_waker(b->frames, key, &b->stack);
    if (b->stack.count == before)
        push_label(b, LOCATION_MARKER, owner, key->waker == WAKER_NONE ? "[no ReadyThread]" : no_stack_name);
    if (t) {
        push_thread(b, "", t, b->labels->has_tids);
        push_process(b, t->process);
        return;
    }
    if (key->dpc_routine)
        push(b, frame_resolver_address(b->frames->resolver, &key->stack, key->dpc_routine));
    else
        push_label(b, LOCATION_THREAD, owner, key->waker == WAKER_DPC ? "[unknown routine]" : "[unknown thread]");
    push_label(b, LOCATION_PROCESS, owner, owner);
}

static uint32_t take_outermost(profile_builder *b, location_kind kind) {
    bool is_there = b->stack.count && b->profile->locations.items[b->stack.items[b->stack.count - 1]].kind == kind;
    return is_there ? b->stack.items[--b->stack.count] : NO_LOCATION;
}

/* Empties the stack that was built. */
static profile_stack take_stack(profile_builder *b) {
    profile_stack stack = {.process = take_outermost(b, LOCATION_PROCESS)};
    stack.thread = take_outermost(b, LOCATION_THREAD);
    stack.node = stack_profile_node(b->profile, 0, b->stack.items, b->stack.count);
    b->stack.count = 0;
    return stack;
}

/* Most stacks are just one thread's frames under its labels, and those need not be built frame by frame. */
static profile_stack plain_stack(profile_builder *b, const thread *t, const model_stack *frames) {
    if (!array_extend_to(&b->thread_stacks, (size_t)t->index + 1))
        return (profile_stack){0};
    if (!b->thread_stacks.items[t->index].thread) {
        push_thread(b, "", t, b->labels->has_tids);
        push_process(b, t->process);
        b->thread_stacks.items[t->index] = take_stack(b);
    }
    profile_stack stack = b->thread_stacks.items[t->index];
    stack.node = frame_resolver_node(b->frames->resolver, frames, NULL);
    uint32_t marker =
        stack.node ? 0 : stack_profile_label(b->profile, LOCATION_MARKER, t->process->name, no_stack_name);
    stack.node = stack.node ? stack.node : stack_profile_node(b->profile, 0, &marker, 1);
    return stack;
}

/* Counts the stack under three types: all, DPC and the rest. */
static void add_stack(profile_builder *b, profile_stack stack, size_t first_type, const stack_counts *counts) {
    uint64_t *values = stack_profile_values(b->profile, stack);
    if (!values)
        return;
    values[first_type] += counts->all;
    values[first_type + 1] += counts->dpc;
    values[first_type + 2] += counts->all - counts->dpc;
}

void wakeup_profile_fill(wakeup_frames *frames, const wakeup_labels *labels) {
    const wakeup_tally *tally = frames->tally;
    profile_builder b = {.frames = frames, .profile = frames->profile, .labels = labels};
    bool is_joined = tally->parts & TALLY_JOINED;
    size_t type_count = is_joined ? WAKER_ALL : WAKEUP_SAMPLE_TYPES;
    for (size_t i = 0; i < type_count; i++)
        stack_profile_add_type(b.profile, wakeup_sample_types[i], "count");
    b.profile->default_type = WOKEN_ALL;

    for (tally_cursor at = {0}; wakeup_tally_next(tally, &tally->woken_stacks.entries, &at);)
        add_stack(&b, plain_stack(&b, woken_thread(&b, at.key), at.key), WOKEN_ALL, at.value);
    for (tally_cursor at = {0}; wakeup_tally_next(tally, &tally->waker_stacks.entries, &at);) {
        const waker_key *key = at.key;
        const thread *woken = woken_thread(&b, &key->woken);
        const thread *waker = wakeup_tally_waker(tally, (uint32_t)key->waker);
        if (waker && !is_joined && !labels->has_woken_thread) {
            add_stack(&b, plain_stack(&b, waker, &key->stack), WAKER_ALL, at.value);
            continue;
        }
        push_waker(&b, key);
        if (is_joined) {
            push_label(&b, LOCATION_MARKER, woken->process->name, "[woken by]");
            push_woken(&b, &key->woken);
        } else if (labels->has_woken_thread) {
            push_thread(&b, "[!] ", woken, true);
        }
        add_stack(&b, take_stack(&b), is_joined ? WOKEN_ALL : WAKER_ALL, at.value);
    }
    array_free(&b.stack);
    array_free(&b.thread_stacks);
    buffer_free(&b.label);
}
