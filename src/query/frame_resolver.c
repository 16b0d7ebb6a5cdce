#include "query/frame_resolver.h"

#include "base/number.h"
#include "model/code_views.h"
#include "query/managed_lines.h"
#include "symbols/identity.h"

enum { SMALLEST_CACHE = 1 << 12, LARGEST_CACHE = 1 << 15, MISSING_NAMED = 5 };

typedef struct {
    profile_module *shown;
    const code_module *code;     /* NULL for [jit] and [unknown]. */
    const profile_line *unnamed; /* All its locations share this line until they are named. */
    ARRAY(uint64_t) locations;   /* The upper half of each is its RVA, and the lower half its index. */
    uint32_t assembly;
    uint64_t weight;
    uint64_t named_weight; /* The part of it in methods that the trace names. */
    bool needs_symbols;    /* The trace does not name all of its locations. */
    bool is_missing;
} named_module;

typedef struct {
    uint64_t address;
    epoch_span steady;
    uint32_t owner; /* It is twice the process's index, plus 1 for a return address. */
    uint32_t location;
} cached_address;

/* Where a frame of the model's stacks, with its callers, stands in the profile when seen through one view. */
typedef struct {
    uint32_t view;
    uint32_t node;
} named_frame;

struct frame_resolver {
    analysis_task *task;
    stack_profile *profile;
    code_map *code;
    ARRAY(named_module *) modules; /* They have the same indexes as in the profile. */
    id_map module_by_code;
    named_module *jit;
    named_module *unknown;
    dict location_by_place;
    row_map location_by_rva; /* This smaller one serves the addresses in an image that are in no known method. */
    code_views views;
    named_frame *named_frames;
    ARRAY(uint32_t) unnamed_frames;
    managed_lines managed;
    bool uses_il_maps;
    ARRAY(profile_stack) thread_stacks; /* By thread. */
    buffer text;
    arena memory;
    size_t cache_mask;
    cached_address cache[];
};

static named_module *add_module(frame_resolver *r, const code_module *code, const char *name) {
    stack_profile *p = r->profile;
    named_module *module = arena_alloc(&r->memory, sizeof *module);
    profile_module *shown = module ? stack_profile_add_module(p, name, code != NULL) : NULL;
    if (!shown || !array_push(&r->modules, module))
        return NULL;
    if (code) {
        const module_identity *identity = &code->identity;
        buffer_truncate(&r->text, 0);
        if (*identity->pdb_path)
            text_append_lower(&r->text, store_key_of_pdb(&identity->pdb_guid, identity->pdb_age).text);
        shown->build_id = stack_profile_intern(p, buffer_text(&r->text));
        shown->path = stack_profile_intern(p, identity->path);
        shown->size = identity->size;
    }
    buffer_truncate(&r->text, 0);
    buffer_printf(&r->text, code ? "[%s]" : "%s", name);
    *module = (named_module){shown, code, .unnamed = stack_profile_line(p, buffer_text(&r->text), NULL, 0)};
    module->assembly = code ? stack_profile_add_assembly(p, code->assembly) : 0;
    return module;
}

/* `place` and `il_offset` tell the location from the module's others. */
static uint32_t location_in(frame_resolver *r, named_module *module, uint64_t place, const code_method *method,
                            uint32_t il_offset) {
    uint64_t key[] = {(uint64_t)(il_offset + 1) << 32 | module->shown->index << 1 | (method != NULL), place};
    uint32_t *index_plus_one =
        method || place > UINT32_MAX
            ? dict_put_value(&r->location_by_place, key, sizeof key)
            : row_map_put_value(&r->location_by_rva, &(uint64_t){(uint64_t)module->shown->index << 32 | place});
    if (!index_plus_one || *index_plus_one)
        return index_plus_one ? *index_plus_one - 1 : 0;
    const profile_line *line = module->unnamed;
    if (method) {
        buffer_truncate(&r->text, 0);
        code_method_append_name(&r->text, method);
        const char *url = method->script ? method->script->url : NULL;
        line = stack_profile_line(r->profile, buffer_text(&r->text), url && *url ? url : NULL, method->line);
        module->shown->has_lines |= method->line != 0;
    }
    module->needs_symbols |= !method;
    profile_location location = {module->shown, .rva = module->code ? (uint32_t)place : 0, .is_named = method != NULL};
    /* An image also holds other assemblies' generic methods, for its own types. */
    const char *assembly = method ? dotnet_module_assembly(method->module) : NULL;
    location.assembly = assembly ? stack_profile_add_assembly(r->profile, assembly) : module->assembly;
    uint32_t index = stack_profile_add_location(r->profile, location, line);
    (void)array_push(&module->locations, (uint64_t)location.rva << 32 | index);
    if (method && r->uses_il_maps)
        managed_lines_add(&r->managed, index, method, il_offset);
    *index_plus_one = index + 1;
    return index;
}

static NEVER_INLINE uint32_t look_up(frame_resolver *r, const process *owner, uint32_t epoch, bool is_caller,
                                     cached_address *cached) {
    code_place place = code_map_find(r->code, owner, cached->address, epoch);
    cached->steady = place.steady;
    code_image *image = place.image;
    const code_method *method = place.is_unloaded && !is_caller ? NULL : place.method;
    uint32_t il_offset = NO_IL_OFFSET;
    if (method && method->il_map && r->uses_il_maps)
        il_offset =
            il_map_find(method->il_map, (uint32_t)(cached->address - method->range.base), (uint32_t)method->range.size);
    if (!image)
        return location_in(r, method ? r->jit : r->unknown, (uintptr_t)method, method, il_offset);
    const code_module *code = code_map_module(r->code, image);
    named_module *module = code ? id_map_get(&r->module_by_code, code->index) : NULL;
    if (code && !module && (module = add_module(r, code, code->identity.name)) != NULL)
        (void)id_map_set(&r->module_by_code, code->index, module);
    return module ? location_in(r, module, cached->address - image->range.base, method, il_offset) : 0;
}

static inline uint32_t locate(frame_resolver *r, const process *owner, uint32_t epoch, uint64_t address,
                              bool is_caller) {
    /* Kernel code is the same in every process. */
    if (address >> 63)
        owner = r->code->ids->idle_process;
    uint32_t key = 2 * owner->index + is_caller;
    cached_address *cached = &r->cache[((address + owner->index) * 0x9E3779B97F4A7C15u) >> 40 & r->cache_mask];
    if (cached->address != address || cached->owner != key || epoch < cached->steady.first ||
        epoch >= cached->steady.end) {
        cached->address = address;
        cached->owner = key;
        cached->location = look_up(r, owner, epoch, is_caller, cached);
    }
    return cached->location;
}

etwperf_error *frame_resolver_create(analysis_task *task, stack_profile *profile, frame_resolver **out) {
    size_t cache_size = SMALLEST_CACHE;
    while (cache_size < LARGEST_CACHE && 4 * cache_size < model_stacks(task->model)->halves.frames.count)
        cache_size *= 2;
    frame_resolver *r = *out = memory_zeroed(1, sizeof *r + cache_size * sizeof *r->cache);
    if (!r)
        return error_no_memory();
    r->cache_mask = cache_size - 1;
    r->task = task;
    r->profile = profile;
    r->code = model_code(task->model);
    r->uses_il_maps = r->code->keeps_il_maps && frame_resolver_line_needs(&task->query) & NEED_LINES;
    r->location_by_place.value_size = sizeof(uint32_t);
    r->location_by_rva = (row_map){.key_size = sizeof(uint64_t), .value_size = sizeof(uint64_t)};
    r->unknown = add_module(r, NULL, unknown_name);
    r->jit = add_module(r, NULL, "[jit]");
    /* This is UNKNOWN_LOCATION. Any lookup gives it when memory has run out, so it must exist. */
    if (r->unknown && r->jit)
        location_in(r, r->unknown, 0, NULL, NO_IL_OFFSET);
    return memory_check();
}

static code_view view_of(frame_resolver *r, const model_stack *stack) {
    return code_views_find(&r->views, r->code, model_thread(r->task->model, stack->thread)->process, stack->epoch);
}

uint32_t frame_resolver_address(frame_resolver *r, const model_stack *stack, uint64_t address) {
    code_view view = view_of(r, stack);
    return locate(r, view.process, view.epoch, address, false);
}

/* A return address can be the first byte of the next line, function or module. */
static inline uint32_t locate_caller(frame_resolver *r, code_view view, uint32_t frame) {
    return locate(r, view.process, view.epoch, stack_store_address(model_stacks(r->task->model), frame) - 1, true);
}

stack_walk frame_resolver_walk(frame_resolver *r, const model_stack *stack, const uint64_t *ip) {
    const stack_store *store = model_stacks(r->task->model);
    stack_walk walk = {r, view_of(r, stack), {stack->kernel, stack->user}, NO_LOCATION};
    uint32_t *inner = &walk.halves[!stack->kernel];
    if (!ip && !*inner)
        return walk;
    uint64_t leaf = ip ? *ip : stack_store_address(store, *inner);
    walk.location = locate(r, walk.view.process, walk.view.epoch, leaf, !ip);
    if (*inner && stack_store_address(store, *inner) == leaf)
        *inner = stack_store_caller(store, *inner);
    return walk;
}

void stack_walk_step(stack_walk *walk) {
    uint32_t *frame = &walk->halves[!walk->halves[0]];
    walk->location = *frame ? locate_caller(walk->resolver, walk->view, *frame) : NO_LOCATION;
    if (*frame)
        *frame = stack_store_caller(model_stacks(walk->resolver->task->model), *frame);
}

void frame_resolver_append_stack(frame_resolver *r, const model_stack *stack, location_list *out) {
    for (stack_walk walk = frame_resolver_walk(r, stack, NULL); walk.location != NO_LOCATION; stack_walk_step(&walk))
        (void)array_push(out, walk.location);
}

/* Returns the node of a frame and its callers, as called from the node `outer`. Those of the outermost half are
 * remembered, so most frames are named just once. */
static uint32_t node_of_callers(frame_resolver *r, code_view view, uint32_t frame, uint32_t outer) {
    const stack_store *store = model_stacks(r->task->model);
    named_frame *known = outer ? NULL : r->named_frames;
    r->unnamed_frames.count = 0;
    for (; frame && !(known && known[frame].view == view.id); frame = stack_store_caller(store, frame))
        (void)array_push(&r->unnamed_frames, frame);
    uint32_t node = frame ? known[frame].node : outer;
    for (size_t i = r->unnamed_frames.count; i-- > 0;) {
        frame = r->unnamed_frames.items[i];
        node = prefix_tree_child(&r->profile->calls, node, locate_caller(r, view, frame));
        if (known)
            known[frame] = (named_frame){view.id, node};
    }
    return node;
}

uint32_t frame_resolver_node(frame_resolver *r, const model_stack *stack, const uint64_t *ip) {
    if (!r->named_frames)
        r->named_frames = memory_zeroed(model_stacks(r->task->model)->halves.frames.count, sizeof *r->named_frames);
    stack_walk walk = frame_resolver_walk(r, stack, ip);
    if (walk.location == NO_LOCATION)
        return 0;
    uint32_t node = walk.halves[1] ? node_of_callers(r, walk.view, walk.halves[1], 0) : 0;
    node = walk.halves[0] ? node_of_callers(r, walk.view, walk.halves[0], node) : node;
    return prefix_tree_child(&r->profile->calls, node, walk.location);
}

void frame_resolver_end_stacks(frame_resolver *r) {
    free(r->named_frames);
    r->named_frames = NULL;
    row_map_free(&r->location_by_rva);
    dict_free(&r->location_by_place);
    code_views_free(&r->views);
    prefix_tree_compact(&r->profile->calls);
    if (r->task->is_last_to_finish)
        model_drop_stacks(r->task->model);
}

static uint32_t owner_label(frame_resolver *r, location_kind kind, const process *owner, const char *name,
                            const char *role, uint32_t id) {
    buffer_truncate(&r->text, 0);
    buffer_append_text(&r->text, name);
    if (role)
        buffer_printf(&r->text, " (%s)", role);
    if (id != ETL_NO_ID)
        buffer_printf(&r->text, " (%u)", (unsigned)id);
    return stack_profile_label(r->profile, kind, owner->name, buffer_text(&r->text));
}

profile_stack frame_resolver_thread_stack(frame_resolver *r, const thread *t) {
    if (!array_extend_to(&r->thread_stacks, t->index + (size_t)1))
        return (profile_stack){0};
    profile_stack *stack = &r->thread_stacks.items[t->index];
    const process *p = t->process;
    if (!stack->thread) {
        stack->thread = owner_label(r, LOCATION_THREAD, p, *t->name ? t->name : "thread", NULL, t->tid);
        stack->process = owner_label(r, LOCATION_PROCESS, p, p->name, p->role, p->pid);
    }
    return *stack;
}

void frame_resolver_weigh(frame_resolver *r, uint32_t location, uint64_t weight) {
    const profile_location *at = &r->profile->locations.items[location];
    if (!at->module || at->module->index >= r->modules.count)
        return;
    named_module *module = r->modules.items[at->module->index];
    module->weight += weight;
    module->named_weight += at->is_named ? weight : 0;
    if (r->uses_il_maps && at->is_named)
        managed_lines_weigh(&r->managed, location, weight);
}

static const module_identity *find_module(void *code, module_load load) {
    const code_module *module = code_map_module_loaded_as(code, load);
    return module ? &module->identity : NULL;
}

etwperf_error *frame_resolver_create_symbolizer(analysis_task *task, const symbolizer_options *settings,
                                                symbolizer **out) {
    symbolizer_options chosen = settings ? *settings : (symbolizer_options){.symbol_path = task->query.symbol_path};
    chosen.trace_paths = task->trace->paths.items;
    chosen.archives = task->trace->containers.items;
    chosen.trace_count = task->trace->paths.count;
    chosen.find_module = find_module;
    chosen.find_module_context = model_code(task->model);
    chosen.on_progress = task->trace->on_progress;
    chosen.warnings = &task->result->warnings;
    return symbolizer_create(&chosen, out);
}

static bool is_same_answer(const symbol_query *a, const symbol_query *b) {
    for (size_t i = 0; a->frame_count == b->frame_count && i < a->frame_count; i++)
        if (a->frames[i].function != b->frames[i].function || a->frames[i].file != b->frames[i].file ||
            a->frames[i].line != b->frames[i].line)
            return false;
    return a->frame_count == b->frame_count;
}

/* NULL if the symbols do not name it, or when out of memory. */
static const profile_line *keep_lines(stack_profile *p, named_module *module, const symbol_query *lookup) {
    profile_line *lines =
        lookup->frame_count ? arena_alloc_array(&p->memory, lookup->frame_count, sizeof *lines) : NULL;
    for (size_t i = 0; lines && i < lookup->frame_count; i++) {
        const symbol_frame *frame = &lookup->frames[i];
        lines[i] = (profile_line){stack_profile_intern(p, frame->function),
                                  frame->file ? stack_profile_intern(p, frame->file) : NULL, frame->line};
        module->shown->has_lines |= frame->line != 0;
    }
    module->shown->has_inlines |= lookup->frame_count > 1;
    return lines;
}

/* The queries are in order of address, so neighbours often share their answer. */
static void take_answers(stack_profile *p, named_module *module, const symbol_query *queries) {
    const profile_line *lines = NULL;
    for (size_t i = 0; i < module->locations.count; i++) {
        profile_location *location = &p->locations.items[(uint32_t)module->locations.items[i]];
        /* The nearest export is a worse name than the method that the trace gives. */
        if (module->is_missing && location->is_named)
            lines = NULL;
        else if (!lines || !is_same_answer(&queries[i], &queries[i - 1]))
            lines = keep_lines(p, module, &queries[i]);
        if (!lines)
            continue;
        location->lines = lines;
        location->line_count = queries[i].frame_count;
        location->is_named = true;
    }
}

static int compare_words(const void *left, const void *right) {
    return ORDER_OF(*(const uint64_t *)left, *(const uint64_t *)right);
}

static etwperf_error *resolve_module(frame_resolver *r, symbolizer *s, named_module *module, symbol_detail detail) {
    size_t count = module->locations.count;
    symbol_query *queries = memory_zeroed(count + 1, sizeof *queries);
    if (!queries)
        return error_no_memory();
    array_sort(&module->locations, compare_words);
    for (size_t i = 0; i < count; i++)
        queries[i].rva = (uint32_t)(module->locations.items[i] >> 32);
    symbols_status status;
    etwperf_error *error = symbolizer_resolve(s, &module->code->identity, detail, queries, count, &status);
    module->is_missing = status.state <= SYMBOLS_EXPORTS;
    if (!error)
        take_answers(r->profile, module, queries);
    free(queries);
    return error;
}

static uint64_t unnamed_weight(const named_module *module) {
    return module->weight - module->named_weight;
}

static int compare_by_weight(const void *left, const void *right) {
    const named_module *a = *(named_module *const *)left;
    const named_module *b = *(named_module *const *)right;
    return unnamed_weight(a) != unnamed_weight(b) ? ORDER_OF(unnamed_weight(b), unnamed_weight(a))
                                                  : ORDER_OF(a->shown->index, b->shown->index);
}

static double weight_of_all(const frame_resolver *r) {
    double weight = 0;
    for (size_t i = 0; i < r->modules.count; i++)
        weight += (double)r->modules.items[i]->weight;
    return weight;
}

static void warn_of_missing(frame_resolver *r, const char *what) {
    ARRAY(named_module *) missing = {0};
    double all_weight = weight_of_all(r);
    double missing_weight = 0;
    for (size_t i = 0; i < r->modules.count; i++) {
        named_module *module = r->modules.items[i];
        missing_weight += module->is_missing ? (double)unnamed_weight(module) : 0;
        if (module->is_missing && module->needs_symbols)
            (void)array_push(&missing, module);
    }
    array_sort(&missing, compare_by_weight);
    buffer names = {0};
    for (size_t i = 0; i < missing.count && i < MISSING_NAMED; i++)
        buffer_printf(&names, "%s%s (%s)", i ? ", " : "", missing.items[i]->shown->name,
                      number_share((double)unnamed_weight(missing.items[i]), all_weight).text);
    if (missing.count)
        warnings_add(
            &r->task->result->warnings, "symbols_missing",
            "no symbols for %s with %s of the %s: %s%s. `etwperf symbols` says why; --symbols says where to look",
            number_of(missing.count, "module", NULL).text, number_share(missing_weight, all_weight).text, what,
            buffer_text(&names), missing.count > MISSING_NAMED ? " and more" : "");
    buffer_free(&names);
    array_free(&missing);
}

etwperf_error *frame_resolver_resolve(frame_resolver *r, symbol_detail detail, const char *what,
                                      const symbolizer_options *settings) {
    if (r->task->query.skips_symbols || memory_failed())
        return NULL;
    symbolizer *s = NULL;
    etwperf_error *error = frame_resolver_create_symbolizer(r->task, settings, &s);
    for (size_t i = 0; !error && i < r->modules.count; i++)
        if (r->modules.items[i]->code)
            error = resolve_module(r, s, r->modules.items[i], detail);
    if (!error)
        warn_of_missing(r, what);
    if (!error)
        error = managed_lines_resolve(&r->managed, r->task, s, r->profile, what, weight_of_all(r));
    symbolizer_destroy(s);
    return error;
}

bool frame_resolver_lacks_symbols(const frame_resolver *r, const char *module_name) {
    for (size_t i = 0; i < r->modules.count; i++)
        if (r->modules.items[i]->is_missing && text_equal_nocase(r->modules.items[i]->shown->name, module_name))
            return true;
    return false;
}

void frame_resolver_destroy(frame_resolver *r) {
    if (!r)
        return;
    for (size_t i = 0; i < r->modules.count; i++)
        array_free(&r->modules.items[i]->locations);
    array_free(&r->modules);
    id_map_free(&r->module_by_code);
    dict_free(&r->location_by_place);
    row_map_free(&r->location_by_rva);
    code_views_free(&r->views);
    free(r->named_frames);
    array_free(&r->unnamed_frames);
    managed_lines_free(&r->managed);
    array_free(&r->thread_stacks);
    buffer_free(&r->text);
    arena_free(&r->memory);
    free(r);
}
