/* From raw stacks to the locations of a stack profile, and from those to functions and lines. For use after the pass:
 * first ask for every stack that the result needs, then name them all at once. Only their modules are loaded. */
#ifndef QUERY_FRAME_RESOLVER_H
#define QUERY_FRAME_RESOLVER_H

#include "model/code_views.h"
#include "query/analysis.h"

typedef struct frame_resolver frame_resolver;

typedef ARRAY(uint32_t) location_list;

/* What a listener adds to NEED_MODULES so that .NET code has its assembly and lines, if the query can show those. */
static inline unsigned frame_resolver_line_needs(const query *q) {
    if (!q->skips_symbols && (q->keys.bits & KEY_BIT(KEY_LINE) || q->wants & WANT_STACKS))
        return NEED_LINES;
    return q->keys.bits & (KEY_BIT(KEY_ASSEMBLY) | KEYS_OF_FUNCTION) ? NEED_ASSEMBLIES : 0;
}

/* Locations go into `profile`, which must have no modules yet. Destroy the resolver even after an error. */
etwperf_error *frame_resolver_create(analysis_task *task, stack_profile *profile, frame_resolver **out);

/* The location of every address that is in no known code. */
enum { UNKNOWN_LOCATION = 0 };

/* Returns the location of an address in the stack's process at its epoch. */
uint32_t frame_resolver_address(frame_resolver *r, const model_stack *stack, uint64_t address);

/* A stack's locations, leaf first. */
typedef struct {
    frame_resolver *resolver;
    code_view view;
    uint32_t halves[2]; /* The frames that are still to come. */
    uint32_t location;  /* It is NO_LOCATION at the end. */
} stack_walk;

/* `ip` is a sample's instruction pointer, which becomes the leaf. It is NULL for other events, and then a missing stack
 * has no location at all. */
stack_walk frame_resolver_walk(frame_resolver *r, const model_stack *stack, const uint64_t *ip);
void stack_walk_step(stack_walk *walk);

/* Appends all the locations of a walk without `ip`. */
void frame_resolver_append_stack(frame_resolver *r, const model_stack *stack, location_list *out);

/* Returns a walk's node in the profile's calls. That costs far less, since stacks share most of their frames. */
uint32_t frame_resolver_node(frame_resolver *r, const model_stack *stack, const uint64_t *ip);

/* Frees what the calls above need, which makes room for the names. None of them may follow. */
void frame_resolver_end_stacks(frame_resolver *r);

/* Returns a stack without calls, labelled with the thread as "Name (tid)" and its process as "app.exe (role) (pid)". */
profile_stack frame_resolver_thread_stack(frame_resolver *r, const thread *t);

/* Counts `weight` samples or wakeups against the location's module, for the warning symbols_missing. */
void frame_resolver_weigh(frame_resolver *r, uint32_t location, uint64_t weight);

static inline symbol_detail frame_resolver_detail(const query *q, bool shows_inlines) {
    if (q->wants & WANT_STACKS || shows_inlines)
        return SYMBOL_INLINES;
    return q->keys.bits & KEY_BIT(KEY_LINE) ? SYMBOL_LINES : SYMBOL_FUNCTIONS;
}

/* Until this is called, every function that the trace does not name is "[MODULE]". It honours --symbols and
 * --no-symbols, and warns of the modules without symbols by their share of the `what` ("samples"). `settings` may be
 * NULL; it overrides where to look. */
etwperf_error *frame_resolver_resolve(frame_resolver *r, symbol_detail detail, const char *what,
                                      const symbolizer_options *settings);

/* After frame_resolver_resolve(), this tells whether a module of this name was looked up, and has no symbols or only
 * exports. */
bool frame_resolver_lacks_symbols(const frame_resolver *r, const char *module_name);

/* Creates a symbolizer for the task's trace and options. `settings` is as above. */
etwperf_error *frame_resolver_create_symbolizer(analysis_task *task, const symbolizer_options *settings,
                                                symbolizer **out);

/* Accepts NULL. */
void frame_resolver_destroy(frame_resolver *r);

#endif
