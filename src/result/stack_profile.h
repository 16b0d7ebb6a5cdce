/* Call stacks with their weights: what pprof, folded stacks and flame graphs show. */
#ifndef RESULT_STACK_PROFILE_H
#define RESULT_STACK_PROFILE_H

#include "base/dict.h"
#include "base/row_map.h"
#include "result/prefix_tree.h"

typedef struct {
    const char *name; /* The file name, "[jit]" or "[unknown]". Equal names have equal pointers. */
    const char *path;
    const char *build_id; /* The PDB's GUID and age in lower-case hex, or "". */
    uint32_t size;
    uint32_t index;
    bool is_file; /* False for [jit] and [unknown]. */
    bool has_lines;
    bool has_inlines;
} profile_module;

typedef struct {
    const char *function; /* Never NULL: code without symbols is "[MODULE]". Equal names have equal pointers. */
    const char *file;     /* NULL if unknown. */
    uint32_t line;        /* 0 if unknown. */
} profile_line;

typedef enum {
    LOCATION_CODE,
    LOCATION_THREAD,
    LOCATION_PROCESS,
    LOCATION_MARKER, /* Such as "[no stack]". */
} location_kind;

typedef struct {
    const profile_module *module; /* NULL unless it is code. */
    const char *owner;            /* The name of a label's process. NULL for code. */
    const profile_line *lines;    /* There is at least one. Inlined functions come first, and the real one last. */
    uint32_t line_count;
    uint32_t rva;      /* A return address is one byte early. */
    uint32_t assembly; /* For stack_profile_assembly(). It is 0 unless the code is of a .NET assembly. */
    uint8_t kind;      /* location_kind */
    bool is_named;     /* A symbol named it. */
} profile_location;

typedef struct {
    const char *name; /* "Timer.samples", "cpu" */
    const char *unit; /* "count", "nanoseconds" */
} sample_type;

#define NO_LOCATION UINT32_MAX

/* What is shown in place of a stack that was not recorded. */
extern const char no_stack_name[];

/* What tells a stack from the others. Its process and thread stay out of the tree, so that all share their calls. */
typedef struct {
    uint32_t node;    /* The innermost call, in `calls`. It is the root for a stack without calls. */
    uint32_t process; /* These two are labels' locations, or NO_LOCATION. */
    uint32_t thread;
    uint32_t bucket; /* It is 0 in a profile without time buckets. */
} profile_stack;

/* Zero it to start. */
typedef struct etwperf_profile {
    const char *name; /* It says what the stacks are of, such as "samples". */
    ARRAY(sample_type) types;
    size_t default_type; /* What pprof opens on, and the weight of folded stacks. */
    ARRAY(profile_module *) modules;
    ARRAY(profile_location) locations;
    prefix_tree calls;      /* A node's label is a location, and its parent is the caller. */
    row_map stacks;         /* From a profile_stack to a uint64_t for each type. */
    double bucket_start_s;  /* When bucket 0 begins, counted from the start of the trace. */
    double bucket_length_s; /* It is 0 if the stacks carry no times. */
    ARRAY(const char *) comments;
    dict assemblies;
    row_map labels;
    dict strings;
    arena memory;
} stack_profile;

/* Returns the type's index. Add all types before the first stack. */
size_t stack_profile_add_type(stack_profile *p, const char *name, const char *unit);

/* Returns the profile's own copy, so equal texts give equal pointers. */
const char *stack_profile_intern(stack_profile *p, const char *text);

/* Adds a module of which only the name is known so far. NULL when out of memory. */
profile_module *stack_profile_add_module(stack_profile *p, const char *name, bool is_file);

/* Finds or adds the assembly, and returns its number for a location. That is 0 if `name` is NULL. */
uint32_t stack_profile_add_assembly(stack_profile *p, const char *name);

/* The name of the assembly with this number, or NULL for 0. */
static inline const char *stack_profile_assembly(const stack_profile *p, uint32_t number) {
    return number ? dict_key(dict_at(&p->assemblies, number - 1)) : NULL;
}

/* Returns a line that the profile owns, or NULL when out of memory. `file` may be NULL. */
const profile_line *stack_profile_line(stack_profile *p, const char *function, const char *file, uint32_t line);

/* Adds a location with this one line. Returns its index, or 0 when out of memory. */
uint32_t stack_profile_add_location(stack_profile *p, profile_location location, const profile_line *line);

/* Finds or adds the location of a frame that is no code. Returns 0 when out of memory. */
uint32_t stack_profile_label(stack_profile *p, location_kind kind, const char *owner, const char *label);

/* Finds or adds the node of these locations, which are given leaf first, as called from the node `caller`. */
uint32_t stack_profile_node(stack_profile *p, uint32_t caller, const uint32_t *locations, size_t count);

/* Finds or adds the stack, and returns its values to add to, until the next is added. NULL when out of memory. */
uint64_t *stack_profile_values(stack_profile *p, profile_stack stack);

static inline size_t stack_profile_count(const stack_profile *p) {
    return p->stacks.count;
}

static inline const profile_stack *stack_profile_at(const stack_profile *p, size_t index) {
    return row_map_key(&p->stacks, index);
}

static inline const uint64_t *stack_profile_values_at(const stack_profile *p, size_t index) {
    return row_map_value(&p->stacks, index);
}

/* `node` must not be the root. */
static inline const profile_location *stack_profile_location_of(const stack_profile *p, uint32_t node) {
    return &p->locations.items[p->calls.nodes.items[node].label];
}

/* Tells for each node whether a stack passes through it. The caller frees the result. NULL when out of memory. */
bool *stack_profile_used_nodes(const stack_profile *p);

/* `text` must last as long as the profile. NULL adds nothing. */
void stack_profile_add_comment(stack_profile *p, const char *text);

#define stack_profile_comment(p, ...) stack_profile_add_comment(p, arena_printf(&(p)->memory, __VA_ARGS__))

void stack_profile_free(stack_profile *p);

#endif
