#include "query/calling_frame.h"

enum { OF_SYSTEM = 1, OF_PROGRAM };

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

static bool is_of_system(calling_frames *c, const profile_module *module) {
    if (!module || !array_extend_to(&c->modules, (size_t)module->index + 1))
        return false;
    uint8_t *known = &c->modules.items[module->index];
    if (!*known)
        *known = matches_any(module->name, system_modules, COUNT_OF(system_modules)) ? OF_SYSTEM : OF_PROGRAM;
    return *known == OF_SYSTEM;
}

uint32_t calling_frame(calling_frames *c, frame_resolver *r, const stack_profile *p, const model_stack *stack) {
    /* A thread of a program waits in the program's code, whatever the kernel then does for it. */
    model_stack half = *stack;
    if (half.user)
        half.kernel = 0;
    const stack_walk start = frame_resolver_walk(r, &half, NULL);
    for (stack_walk walk = start; walk.location != NO_LOCATION; stack_walk_step(&walk))
        if (!is_of_system(c, p->locations.items[walk.location].module))
            return walk.location;
    /* The system's own threads, such as a pool's idle workers, have no other frames. */
    uint32_t outermost = NO_LOCATION;
    for (stack_walk walk = start; walk.location != NO_LOCATION; stack_walk_step(&walk)) {
        const profile_location *l = &p->locations.items[outermost = walk.location];
        if (!matches_any(l->lines[l->line_count - 1].function, wait_calls, COUNT_OF(wait_calls)))
            break;
    }
    return outermost;
}
