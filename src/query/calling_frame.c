#include "query/calling_frame.h"

/* What lies between a program's call and the scheduler. Going by module needs no symbols. */
static const char *const system_modules[] = {
    "ntoskrnl.exe", "ntkr*.exe",   "hal.dll",    "win32k*.sys",    "ntdll.dll",   "kernelbase.dll",
    "kernel32.dll", "win32u.dll",  "user32.dll", "wow64*.dll",     "xtajit*.dll", "ucrtbase*.dll",
    "msvcrt.dll",   "msvcr1*.dll", "msvcp*.dll", "vcruntime*.dll",
};

static const char *const wait_calls[] = {
    "Ki*",
    "SwapContext*",
    "Nt*",
    "Zw*",
    "Ke*Wait*",
    "KeDelay*",
    "KeRemove*",
    "IoRemoveIoCompletion",
    "Ob*Wait*",
    "Rtl*Wait*",
    "Rtl*Sleep*",
    "RtlDelay*",
    "Wait*",
    "*MsgWait*",
    "Sleep*",
    "GetMessage*",
    "GetQueuedCompletionStatus*",
    "SignalObjectAndWait",
};

static bool matches_any(const char *text, const char *const *patterns, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (text_matches_glob(text, patterns[i]))
            return true;
    return false;
}

/* `locations` are one half of a stack, leaf first: the user half if there is one. `count` is not 0. */
static uint32_t pick_frame(const stack_profile *p, const uint32_t *locations, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const profile_module *module = p->locations.items[locations[i]].module;
        if (!module || !matches_any(module->name, system_modules, COUNT_OF(system_modules)))
            return locations[i];
    }
    /* The system's own threads, such as a pool's idle workers, have no other frames. */
    for (size_t i = 0; i < count; i++) {
        const profile_location *l = &p->locations.items[locations[i]];
        if (!matches_any(l->lines[l->line_count - 1].function, wait_calls, COUNT_OF(wait_calls)))
            return locations[i];
    }
    return locations[count - 1];
}

/* A thread of a program waits in the program's code, whatever the kernel then does for it. */
uint32_t calling_frame(frame_resolver *r, const stack_profile *p, const model_stack *stack, location_list *scratch) {
    model_stack half = *stack;
    if (half.user)
        half.kernel = 0;
    scratch->count = 0;
    frame_resolver_append_stack(r, &half, NULL, scratch);
    return scratch->count ? pick_frame(p, scratch->items, scratch->count) : NO_LOCATION;
}
