#include "query/frame_resolver.h"

#include "base/number.h"

enum { CACHE_SIZE = 1 << 12, MISSING_NAMED = 5 };

typedef struct {
    profile_module *shown;
    const code_module *code; /* NULL for [jit] and [unknown]. */
    profile_line unnamed;
    ARRAY(uint32_t) locations;
    uint64_t weight;
    bool is_missing;
} named_module;

typedef struct {
    uint64_t address;
    uint64_t context; /* The process's index plus 1, above the epoch. */
    uint32_t location;
} cached_address;

struct namer {
    analysis_job *job;
    stack_profile *profile;
    code_map *code;
    ARRAY(named_module *) modules; /* By the index of what is shown, less `first_module`. */
    size_t first_module;
    id_map module_by_code;
    named_module *jit;
    named_module *unknown;
    dict location_by_place;
    dict roots_by_thread;
    buffer text;
    arena memory;
    cached_address cache[CACHE_SIZE];
};

static const char *build_id_of(namer *n, const module_identity *identity) {
    if (!*identity->pdb_path)
        return "";
    char text[GUID_TEXT_SIZE];
    guid_format(&identity->pdb_guid, text);
    buffer_truncate(&n->text, 0);
    for (const char *digit = text; *digit; digit++)
        buffer_append(&n->text, digit, *digit != '-');
    buffer_printf(&n->text, "%x", (unsigned)identity->pdb_age);
    return stack_profile_intern(n->profile, buffer_text(&n->text));
}

static named_module *add_module(namer *n, const code_module *code, const char *name) {
    stack_profile *p = n->profile;
    named_module *module = arena_alloc(&n->memory, sizeof *module);
    profile_module *shown = arena_alloc(&p->memory, sizeof *shown);
    if (!module || !shown || !array_push(&n->modules, module) || !array_push(&p->modules, shown)) {
        p->memory.failed = true;
        return NULL;
    }
    *shown = (profile_module){.name = stack_profile_intern(p, name),
                              .path = stack_profile_intern(p, code ? code->identity.path : name),
                              .build_id = code ? build_id_of(n, &code->identity) : "",
                              .size = code ? code->identity.size : 0,
                              .index = (uint32_t)p->modules.count - 1,
                              .is_file = code != NULL};
    buffer_truncate(&n->text, 0);
    buffer_printf(&n->text, code ? "[%s]" : "%s", name);
    *module = (named_module){shown, code, .unnamed = {.function = stack_profile_intern(p, buffer_text(&n->text))}};
    return module;
}

/* `place` tells it from the module's other locations. */
static uint32_t location_in(namer *n, named_module *module, uint64_t place, const code_method *method) {
    stack_profile *p = n->profile;
    uint64_t key[] = {module->shown->index, place};
    uint32_t *index_plus_one = dict_put_value(&n->location_by_place, key, sizeof key);
    if (index_plus_one && *index_plus_one)
        return *index_plus_one - 1;
    profile_line *line = arena_copy(&p->memory, &module->unnamed, sizeof module->unnamed);
    profile_location location = {.module = module->shown, .lines = line, .line_count = 1, .is_named = method != NULL};
    location.rva = module->code ? (uint32_t)place : 0;
    if (!index_plus_one || !line || !array_push(&module->locations, (uint32_t)p->locations.count) ||
        !array_push(&p->locations, location)) {
        p->memory.failed = true;
        return 0;
    }
    if (method) {
        buffer_truncate(&n->text, 0);
        code_method_append_name(&n->text, method);
        line->function = stack_profile_intern(p, buffer_text(&n->text));
    }
    *index_plus_one = (uint32_t)p->locations.count;
    return *index_plus_one - 1;
}

static NEVER_INLINE uint32_t look_up(namer *n, const process *owner, uint32_t epoch, uint64_t address) {
    code_image *image = code_map_image_at(n->code, owner, address, epoch);
    if (!image) {
        const code_method *method = code_map_method_at(owner, address, epoch);
        return location_in(n, method ? n->jit : n->unknown, (uintptr_t)method, method);
    }
    const code_module *code = code_map_module(n->code, image);
    named_module *module = code ? id_map_get(&n->module_by_code, code->index) : NULL;
    if (code && !module)
        module = add_module(n, code, code->identity.name);
    if (!module || !id_map_set(&n->module_by_code, code->index, module)) {
        n->profile->memory.failed = true;
        return 0;
    }
    return location_in(n, module, address - image->range.base, NULL);
}

static inline uint32_t locate(namer *n, const process *owner, uint32_t epoch, uint64_t address) {
    /* Kernel code is the same in every process, and all epochs since the kernel last unmapped any are alike. */
    if (address >> 63) {
        owner = n->code->ids->idle_process;
        epoch = MIN_OF(epoch, n->code->kernel_epoch);
    }
    uint64_t context = (uint64_t)(owner->index + 1) << 32 | epoch;
    cached_address *cached = &n->cache[((address + owner->index) * 0x9E3779B97F4A7C15u) >> 40 & (CACHE_SIZE - 1)];
    if (cached->address != address || cached->context != context)
        *cached = (cached_address){address, context, look_up(n, owner, epoch, address)};
    return cached->location;
}

etwperf_error *namer_create(analysis_job *job, stack_profile *profile, namer **out) {
    namer *n = *out = memory_zeroed(1, sizeof *n);
    if (!n)
        return error_no_memory();
    n->job = job;
    n->profile = profile;
    n->code = model_code(job->model);
    n->first_module = profile->modules.count;
    n->location_by_place.value_size = sizeof(uint32_t);
    n->roots_by_thread.value_size = 2 * sizeof(uint32_t);
    n->unknown = add_module(n, NULL, unknown_name);
    n->jit = add_module(n, NULL, "[jit]");
    /* Location 0 is what any lookup gives when memory has run out, so it must exist. */
    if (n->unknown && n->jit)
        location_in(n, n->unknown, 0, NULL);
    if (!memory_failed())
        return NULL;
    namer_destroy(n);
    *out = NULL;
    return error_no_memory();
}

uint32_t namer_address(namer *n, const model_stack *stack, uint64_t address) {
    return locate(n, model_thread(n->job->model, stack->thread)->process, stack->epoch, address);
}

void namer_append_stack(namer *n, const model_stack *stack, const uint64_t *ip, location_list *out) {
    const stack_store *store = model_stacks(n->job->model);
    const process *owner = model_thread(n->job->model, stack->thread)->process;
    frame_list halves[] = {stack_store_frames(store, stack->kernel), stack_store_frames(store, stack->user)};
    if (!array_reserve(out, out->count + 1 + halves[0].count + halves[1].count)) {
        n->profile->memory.failed = true;
        return;
    }
    frame_list *inner = &halves[!halves[0].count];
    uint32_t *next = out->items + out->count;
    if (ip || inner->count) {
        uint64_t leaf = ip ? *ip : inner->items[0];
        *next++ = locate(n, owner, stack->epoch, leaf);
        if (inner->count && inner->items[0] == leaf)
            *inner = (frame_list){inner->items + 1, inner->count - 1};
    }
    /* A return address can be the first byte of the next line, function or module. */
    for (size_t half = 0; half < COUNT_OF(halves); half++)
        for (size_t i = 0; i < halves[half].count; i++)
            *next++ = locate(n, owner, stack->epoch, halves[half].items[i] - 1);
    out->count = (size_t)(next - out->items);
}

static void append_label(namer *n, location_kind kind, const process *owner, uint32_t id, location_list *out) {
    if (id != ETL_NO_ID)
        buffer_printf(&n->text, " (%u)", (unsigned)id);
    uint32_t label = stack_profile_label(n->profile, kind, owner->name, buffer_text(&n->text));
    n->profile->memory.failed |= !array_push(out, label);
}

void namer_append_roots(namer *n, const thread *t, location_list *out) {
    uint64_t key = t->index;
    uint32_t *roots = dict_put_value(&n->roots_by_thread, &key, sizeof key);
    if (!roots) {
        n->profile->memory.failed = true;
        return;
    }
    if (roots[0]) {
        n->profile->memory.failed |= !array_push(out, roots[0]) || !array_push(out, roots[1]);
        return;
    }
    buffer_truncate(&n->text, 0);
    buffer_append_text(&n->text, *t->name ? t->name : "thread");
    append_label(n, LOCATION_THREAD, t->process, t->tid, out);
    buffer_truncate(&n->text, 0);
    buffer_append_text(&n->text, t->process->name);
    if (t->process->role)
        buffer_printf(&n->text, " (%s)", t->process->role);
    append_label(n, LOCATION_PROCESS, t->process, t->process->pid, out);
    if (!n->profile->memory.failed)
        memcpy(roots, out->items + out->count - 2, 2 * sizeof *roots);
}

void namer_weigh(namer *n, uint32_t location, uint64_t weight) {
    const profile_module *shown = n->profile->locations.items[location].module;
    if (shown && shown->index >= n->first_module && shown->index - n->first_module < n->modules.count)
        n->modules.items[shown->index - n->first_module]->weight += weight;
}

etwperf_error *namer_create_symbolizer(analysis_job *job, const symbolizer_options *settings, symbolizer **out) {
    symbolizer_options chosen =
        settings ? *settings : (symbolizer_options){.symbol_path = options_text(job->options, "symbols", NULL)};
    chosen.trace_paths = job->trace->paths.items;
    chosen.archives = job->trace->containers.items;
    chosen.trace_count = job->trace->paths.count;
    chosen.on_progress = job->trace->on_progress;
    chosen.warnings = &job->result->warnings;
    return symbolizer_create(&chosen, out);
}

static void take_answer(stack_profile *p, named_module *module, uint32_t index, const symbol_query *query) {
    profile_line *lines = query->frame_count ? arena_alloc_array(&p->memory, query->frame_count, sizeof *lines) : NULL;
    if (!lines)
        return;
    for (size_t i = 0; i < query->frame_count; i++) {
        const symbol_frame *frame = &query->frames[i];
        lines[i] = (profile_line){stack_profile_intern(p, frame->function),
                                  frame->file ? stack_profile_intern(p, frame->file) : NULL, frame->line};
        module->shown->has_lines |= frame->line != 0;
    }
    module->shown->has_inlines |= query->frame_count > 1;
    profile_location *location = &p->locations.items[index];
    location->lines = lines;
    location->line_count = query->frame_count;
    location->is_named = true;
}

static int compare_words(const void *left, const void *right) {
    return ORDER_OF(*(const uint64_t *)left, *(const uint64_t *)right);
}

static etwperf_error *resolve_module(namer *n, symbolizer *s, named_module *module, symbol_detail detail) {
    size_t count = module->locations.count;
    uint64_t *order = memory_zeroed(count + 1, sizeof *order);
    symbol_query *queries = memory_zeroed(count + 1, sizeof *queries);
    etwperf_error *error = order && queries ? NULL : error_no_memory();
    if (order && queries) {
        for (size_t i = 0; i < count; i++)
            order[i] = (uint64_t)n->profile->locations.items[module->locations.items[i]].rva << 32 |
                       module->locations.items[i];
        qsort(order, count, sizeof *order, compare_words);
        for (size_t i = 0; i < count; i++)
            queries[i].rva = (uint32_t)(order[i] >> 32);
        symbols_status status = {0};
        error = symbolizer_resolve(s, &module->code->identity, detail, queries, count, &status);
        module->is_missing = status.state < SYMBOLS_BREAKPAD;
        for (size_t i = 0; !error && i < count; i++)
            take_answer(n->profile, module, (uint32_t)order[i], &queries[i]);
    }
    free(order);
    free(queries);
    return error;
}

static int compare_by_weight(const void *left, const void *right) {
    const named_module *a = *(named_module *const *)left;
    const named_module *b = *(named_module *const *)right;
    return a->weight != b->weight ? ORDER_OF(b->weight, a->weight) : ORDER_OF(a->shown->index, b->shown->index);
}

static void warn_of_missing(namer *n, const char *what) {
    ARRAY(named_module *) missing = {0};
    double all_weight = 0;
    double missing_weight = 0;
    for (size_t i = 0; i < n->modules.count; i++) {
        named_module *module = n->modules.items[i];
        all_weight += (double)module->weight;
        missing_weight += module->is_missing ? (double)module->weight : 0;
        n->memory.failed |= module->is_missing && !array_push(&missing, module);
    }
    array_sort(&missing, compare_by_weight);
    buffer names = {0};
    for (size_t i = 0; i < missing.count && i < MISSING_NAMED; i++)
        buffer_printf(&names, "%s%s (%s)", i ? ", " : "", missing.items[i]->shown->name,
                      number_share((double)missing.items[i]->weight, all_weight).text);
    if (missing.count)
        warnings_add(
            &n->job->result->warnings, "symbols_missing",
            "no symbols for %s with %s of the %s: %s%s. `etwperf symbols` says why; --symbols says where to look",
            number_of(missing.count, "module", NULL).text, number_share(missing_weight, all_weight).text, what,
            buffer_text(&names), missing.count > MISSING_NAMED ? " and more" : "");
    buffer_free(&names);
    array_free(&missing);
}

etwperf_error *namer_resolve(namer *n, symbol_detail detail, const char *what, const symbolizer_options *settings) {
    if (options_have(n->job->options, "no-symbols") || memory_failed())
        return NULL;
    symbolizer *s = NULL;
    etwperf_error *error = namer_create_symbolizer(n->job, settings, &s);
    for (size_t i = 0; !error && i < n->modules.count; i++)
        if (n->modules.items[i]->code)
            error = resolve_module(n, s, n->modules.items[i], detail);
    symbolizer_destroy(s);
    if (!error)
        warn_of_missing(n, what);
    return error;
}

bool namer_lacks_symbols(const namer *n, const char *module_name) {
    for (size_t i = 0; i < n->modules.count; i++)
        if (n->modules.items[i]->is_missing && text_equal_nocase(n->modules.items[i]->shown->name, module_name))
            return true;
    return false;
}

void namer_destroy(namer *n) {
    if (!n)
        return;
    n->profile->memory.failed |= n->memory.failed || n->text.failed || code_map_failed(n->code);
    for (size_t i = 0; i < n->modules.count; i++)
        array_free(&n->modules.items[i]->locations);
    array_free(&n->modules);
    id_map_free(&n->module_by_code);
    dict_free(&n->location_by_place);
    dict_free(&n->roots_by_thread);
    buffer_free(&n->text);
    arena_free(&n->memory);
    free(n);
}
