/* Each module's identity, whether its symbols can be found, and how much that matters. */
#include "base/number.h"
#include "query/frame_resolver.h"

static const option_spec symbols_options[] = {
    {"fetch", 0, OPTION_FLAG, NULL, "Download what the path's servers have, for work offline"},
    {"all", 0, OPTION_FLAG, NULL, "Also the modules that no sample or stack touches"},
    {0},
};

static const char *const state_names[] = {
    [SYMBOLS_MISSING] = "missing",
    [SYMBOLS_NO_IDENTITY] = "no identity",
    [SYMBOLS_MISMATCHED] = "mismatched",
    [SYMBOLS_DAMAGED] = "damaged",
    [SYMBOLS_NOT_FETCHED] = "not fetched",
    [SYMBOLS_EXPORTS] = "exports",
    [SYMBOLS_BREAKPAD] = "breakpad",
    [SYMBOLS_PDB] = "pdb",
    [SYMBOLS_SAVED] = "saved",
    [SYMBOLS_TABLE] = "symbol table",
};

static const column_spec columns[] = {
    {"module", KEY_TEXT},
    {"samples", COST_COUNT, .flags = COLUMN_SHARE},
    {"state", FACT_TEXT},
    {"pdb", KEY_TEXT, .drop_rank = 2},
    {"pdb_key", KEY_TEXT, .drop_rank = 1},
    {"file", KEY_TEXT, .drop_rank = 3},
    {"detail", KEY_TEXT, .drop_rank = 1},
    {"path", KEY_TEXT, .flags = COLUMN_NOT_IN_TEXT},
    {"size", FACT_COUNT, .unit = "bytes", .flags = COLUMN_NOT_IN_TEXT},
    {"timestamp", FACT_COUNT, .flags = COLUMN_ID | COLUMN_NOT_IN_TEXT},
};

enum { COLUMNS_OF_DOTNET = 8 }; /* The runtime tells neither a size nor a time stamp. */

typedef struct {
    model_stack stack;
    uint64_t ip; /* It is 0 for a wakeup's stack. */
} stack_use;

typedef struct {
    const code_module *module;
    uint64_t samples;
    bool is_touched;
} module_use;

typedef struct {
    const dotnet_module *module;
    uint64_t samples;
} dotnet_use;

typedef struct {
    stack_tally tally; /* It counts samples. */
    time_window window;
    ARRAY(module_use) modules; /* A module's index is its place here. */
    dict dotnet;               /* From the paths and the identity of a PDB to a dotnet_use. */
    bool has_uses;
} usage_state;

typedef struct {
    bool fetches;
    bool lists_all;
} symbols_settings;

static etwperf_error *read_options(const options *o, query *q, void *settings) {
    (void)q;
    *(symbols_settings *)settings = (symbols_settings){options_have(o, "fetch"), options_have(o, "all")};
    return NULL;
}

static void count_use(usage_state *s, int64_t ticks, stack_use use, uint64_t samples) {
    uint64_t *count = window_holds(&s->window, ticks) ? row_map_put_value(&s->tally.entries, &use) : NULL;
    if (count)
        *count += samples;
}

static void on_sample(void *context, const model_sample *event) {
    count_use(context, event->ticks, (stack_use){event->stack, event->ip}, 1);
}

static void on_wakeup(void *context, const model_wakeup *event) {
    count_use(context, event->ticks, (stack_use){event->woken, 0}, 0);
    if (event->ready)
        count_use(context, event->ticks, (stack_use){event->waker, event->dpc_routine}, 0);
}

static etwperf_error *start(analysis_task *task) {
    usage_state *s = task->state;
    s->tally = stack_tally_of_samples(sizeof(stack_use));
    s->dotnet.value_size = sizeof(dotnet_use);
    s->window = task->window;
    unsigned needs = NEED_MODULES | NEED_ASSEMBLIES | NEED_SAMPLE_STACKS | NEED_WAKEUP_STACKS |
                     (selection_wants_idle(&task->query.processes) ? NEED_IDLE_SAMPLES : 0);
    etwperf_error *error = model_listen(
        task->model, &(model_listener){.context = s, .needs = needs, .on_sample = on_sample, .on_wakeup = on_wakeup});
    return error ? error : model_add_tally(task->model, &s->tally);
}

static void touch(analysis_task *task, code_image *image, bool is_use, uint64_t samples) {
    usage_state *s = task->state;
    const code_module *module = image ? code_map_module(model_code(task->model), image) : NULL;
    if (!module || !array_extend_to(&s->modules, module->index + 1u))
        return;
    module_use *use = &s->modules.items[module->index];
    *use = (module_use){module, use->samples + samples, use->is_touched || is_use};
    s->has_uses |= is_use;
}

static void touch_address(analysis_task *task, const process *p, uint64_t address, uint32_t epoch, uint64_t samples) {
    usage_state *s = task->state;
    code_map *code = model_code(task->model);
    touch(task, code_map_image_at(code, p, address, epoch), true, samples);
    const dotnet_module *module = code_map_dotnet_at(code, p, address, epoch);
    if (!module || !module->path || !*module->pdb_path)
        return;
    uint64_t key[5] = {(uintptr_t)module->path, (uintptr_t)module->pdb_path, module->pdb_age};
    memcpy(&key[3], &module->pdb_guid, sizeof module->pdb_guid);
    dotnet_use *use = dict_put_value(&s->dotnet, key, sizeof key);
    if (use)
        *use = (dotnet_use){module, use->samples + samples};
}

static void touch_all(analysis_task *task, const address_space *images) {
    for (size_t i = 0; i < images->all.count; i++)
        touch(task, code_image_in(images, i), false, 0);
}

static void find_uses(analysis_task *task) {
    selection *selected = &task->selection;
    const usage_state *s = task->state;
    code_map *code = model_code(task->model);
    for (size_t i = 0; i < s->tally.entries.count; i++) {
        const stack_use *use = row_map_key(&s->tally.entries, i);
        uint64_t samples = *(const uint64_t *)row_map_value(&s->tally.entries, i);
        const thread *t = model_thread(task->model, use->stack.thread);
        const process *p = t->process;
        /* A DPC's stack is that of whichever thread it interrupted, the idle one as often as not. */
        if (!selection_admits_thread(selected, t, (double)samples) && (samples || p->pid))
            continue;
        touch_address(task, p, use->ip, use->stack.epoch, samples);
        const stack_store *store = model_stacks(task->model);
        for (size_t half = 0; half < 2; half++)
            for (uint32_t at = half ? use->stack.user : use->stack.kernel; at; at = stack_store_caller(store, at))
                touch_address(task, p, stack_store_address(store, at) - 1, use->stack.epoch, 0);
    }
    touch_all(task, &code->kernel);
    for (size_t i = 0; i < code->ids->processes.count; i++)
        if (code->ids->processes.items[i]->images.all.count &&
            selection_admits(selected, code->ids->processes.items[i], 0))
            touch_all(task, &code->ids->processes.items[i]->images);
}

static void add_row(table *t, const module_identity *identity, uint64_t samples, const symbols_status *status) {
    const cell cells[] = {cell_text(identity->name),
                          cell_count(samples),
                          cell_text(state_names[status->state]),
                          cell_text_if_any(status->pdb_name),
                          cell_text_if_any(status->pdb_key),
                          cell_text_if_any(status->file),
                          cell_text_if_any(status->detail),
                          cell_text(identity->path),
                          cell_count(identity->size),
                          cell_count_if_known(identity->timestamp)};
    table_append(t, cells, MIN_OF(t->columns.count, COUNT_OF(cells)));
}

static etwperf_error *add_dotnet_table(analysis_task *task, symbolizer *finder) {
    const usage_state *s = task->state;
    table *t = result_add_table(task->result, "dotnet", 0);
    t->title = "The PDBs that give .NET methods their lines";
    table_add_columns(t, columns, COLUMNS_OF_DOTNET);
    for (size_t i = 0; i < dict_count(&s->dotnet); i++) {
        const dotnet_use *use = dict_value(dict_at(&s->dotnet, i));
        module_identity identity = dotnet_module_identity(use->module);
        symbols_status status;
        etwperf_error *error = symbolizer_resolve_il(finder, &identity, NULL, 0, &status);
        if (error)
            return error;
        add_row(t, &identity, use->samples, &status);
    }
    table_sort(t, table_find_column(t, "samples"), true);
    return NULL;
}

static etwperf_error *add_rows(analysis_task *task, symbolizer *finder, table *t) {
    const usage_state *s = task->state;
    bool lists_all = ((const symbols_settings *)task->query.settings)->lists_all || !s->has_uses;
    size_t untouched = 0;
    size_t unfetched = 0;
    for (size_t i = 0; i < s->modules.count; i++) {
        const module_use *use = &s->modules.items[i];
        untouched += use->module && !use->is_touched && !lists_all;
        if (!use->module || (!use->is_touched && !lists_all))
            continue;
        const module_identity *identity = &use->module->identity;
        symbols_status status;
        etwperf_error *error = symbolizer_resolve(finder, identity, SYMBOL_FUNCTIONS, NULL, 0, &status);
        if (error)
            return error;
        unfetched += status.state == SYMBOLS_NOT_FETCHED;
        add_row(t, identity, use->samples, &status);
    }
    if (unfetched)
        result_note(task->result, "--fetch asks the symbol servers for the %s not fetched.",
                    number_of(unfetched, "module", NULL).text);
    if (untouched)
        result_note(task->result, "--all adds %s that no sample or stack touches.",
                    number_of(untouched, "module", NULL).text);
    return NULL;
}

static etwperf_error *finish(analysis_task *task) {
    if (!dict_count(&model_code(task->model)->images))
        return error_new(ETWPERF_ERROR_NO_DATA, "%s: the trace lists no modules. Record them with: etwperf record",
                         task->trace->name);
    find_uses(task);
    selection_warn(&task->selection, &task->result->warnings);

    table *t = result_add_table(task->result, "symbols", 0);
    table_add_columns(t, columns, COUNT_OF(columns));
    bool fetches = ((const symbols_settings *)task->query.settings)->fetches;
    symbolizer_options settings = {
        .symbol_path = task->query.symbol_path, .offline = !fetches, .retry_misses = fetches};
    symbolizer *finder = NULL;
    etwperf_error *error = frame_resolver_create_symbolizer(task, &settings, &finder);
    if (!error)
        error = add_rows(task, finder, t);
    table_sort(t, table_find_column(t, "samples"), true);
    if (!error && dict_count(&((usage_state *)task->state)->dotnet))
        error = add_dotnet_table(task, finder);
    symbolizer_destroy(finder);
    return error;
}

static void destroy(analysis_task *task) {
    usage_state *s = task->state;
    row_map_free(&s->tally.entries);
    dict_free(&s->dotnet);
    array_free(&s->modules);
}

static const analysis_ability abilities[] = {
    {"PDB identities", "etwperf record, or xperf -merge", {{CONTENT_PDB_IDENTITIES}}},
    {0},
};

const analysis_kind symbols_analysis = {
    .name = "symbols",
    .summary = "Which modules have symbols, and why the others have none",
    .description = "Lists the modules that samples and stacks touch, each with the identity of its PDB and the file "
                   "that matches it, or the reason that none does. It uses the network only with --fetch.",
    .examples = {{"symbols trace.etl --symbols C:\\build\\out", "Why are there no function names?"},
                 {"symbols trace.etl --fetch", "Fill the cache from the servers in _NT_SYMBOL_PATH"}},
    .menu = {{symbols_options, selection_options, window_options, table_options, symbol_options, reading_options}},
    .shapes = WANT_TABLES,
    .abilities = abilities,
    .settings_size = sizeof(symbols_settings),
    .read_options = read_options,
    .state_size = sizeof(usage_state),
    .start = start,
    .finish = finish,
    .destroy = destroy,
};
