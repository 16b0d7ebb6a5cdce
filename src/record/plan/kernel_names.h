/* The kernel's flags and stack-walk events, under the names of xperf and of WPR profiles. */
#ifndef RECORD_PLAN_KERNEL_NAMES_H
#define RECORD_PLAN_KERNEL_NAMES_H

#include "base/buffer.h"
#include "base/warnings.h"
#include "os/etw.h"

/* The top three bits of a flag are its word in the mask. */
enum {
    KERNEL_PROC_THREAD = 0x3,
    KERNEL_LOADER = 0x4,
    KERNEL_CSWITCH = 0x10,
    KERNEL_DISPATCHER = 0x800,
    KERNEL_PROFILE = 0x01000000,
    KERNEL_PROFILE_IN_GROUP = 0x20000002, /* This is KERNEL_PROFILE as the kernel stores it. */
    KERNEL_COMPACT_CSWITCH = 0x20000100,
    KERNEL_PMC_PROFILE = 0x20000400,
};

typedef struct {
    uint32_t words[ETW_MASK_WORDS];
} kernel_mask;

void kernel_mask_add(kernel_mask *mask, uint32_t flag);
void kernel_mask_remove(kernel_mask *mask, uint32_t flag);
bool kernel_mask_has(const kernel_mask *mask, uint32_t flag);

/* Returns those of the flags that name things, or that make the kernel list something as a session stops. */
kernel_mask kernel_mask_for_stop(const kernel_mask *mask);

/* Adds the flags and groups that `text` names, joined by + or commas. */
void kernel_mask_parse(kernel_mask *mask, const char *text, warnings *problems);

typedef struct {
    const char *xperf_name;
    const char *wprp_name;
    uint32_t value;
} kernel_flag;

/* Steps through the flags of a mask. Pass NULL for the first; NULL comes back after the last. */
const kernel_flag *kernel_mask_next(const kernel_mask *mask, const kernel_flag *previous);

typedef struct {
    const char *xperf_name;
    uint16_t hook;
    uint32_t flag;         /* The event is logged only if this kernel flag is on. */
    const char *wprp_name; /* This is NULL if WPR uses xperf's name. */
} stack_event;

/* The events stay in the order added. Zero the set to start. */
typedef struct {
    const stack_event *items[ETW_MAX_STACK_EVENTS];
    size_t count;
} stack_event_set;

void stack_events_parse(stack_event_set *set, const char *text, warnings *problems);

/* Visits every name, with its kind ("flag", "group" or "stackwalk") and the flags that it turns on. */
void kernel_names_list(void (*visit)(void *context, const char *kind, const char *name, const char *implied),
                       void *context);

/* Returns the id by which ETW's calls know the event with this hook id. */
etw_event_id kernel_event_id(uint16_t hook);

#endif
