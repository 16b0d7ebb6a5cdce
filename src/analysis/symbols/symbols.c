/* Each module's identity, whether its symbols can be found, and how much that matters. */
#include "base/number.h"
#include "query/frame_resolver.h"
#include "query/selection.h"

static const option_spec symbols_options[] = {
    {"fetch", 0, OPTION_FLAG, NULL, "Download what the path's servers have, for work offline"},
    {"all", 0, OPTION_FLAG, NULL, "Also the modules that no sample or stack touches"},
    {0},
};

static const char *const state_names[] = {
    [SYMBOLS_MISSING] = "missing",         [SYMBOLS_NO_IDENTITY] = "no identity",
    [SYMBOLS_MISMATCHED] = "mismatched",   [SYMBOLS_DAMAGED] = "damaged",
    [SYMBOLS_NOT_FETCHED] = "not fetched", [SYMBOLS_EXPORTS] = "exports",
    [SYMBOLS_BREAKPAD] = "breakpad",       [SYMBOLS_PDB] = "pdb",
};

static const column_spec columns[] = {
    {"module", COLUMN_KEY, .drop_rank = 0},
    {"samples", COLUMN_SHARE, .drop_rank = 0},
    {"state", 0, .drop_rank = 0},
    {"pdb", COLUMN_KEY, .drop_rank = 2},
    {"pdb_key", COLUMN_KEY, .drop_rank = 1},
    {"file", COLUMN_KEY, .drop_rank = 3},
    {"detail", COLUMN_KEY, .drop_rank = 1},
    {"path", COLUMN_KEY | COLUMN_NOT_IN_TEXT, .drop_rank = 0},
    {"size", COLUMN_NOT_IN_TEXT, .drop_rank = 0},
    {"timestamp", COLUMN_ID | COLUMN_NOT_IN_TEXT, .drop_rank = 0},
};

typedef struct {
    model_stack stack;
    uint64_t ip; /* 0 for a wakeup's stack. */
} stack_use;

typedef struct {
    const code_module *module;
    uint64_t samples;
    bool is_touched;
} module_use;

typedef struct {
    stack_tally tally; /* Of samples. */
    time_window window;
    ARRAY(module_use) modules; /* By index. */
    bool has_uses;
    bool failed;
} usage_state;

static void count_use(usage_state *s, int64_t ticks, stack_use use, uint64_t samples) {
    uint64_t *count = window_holds(&s->window, ticks) ? dict_put_value(&s->tally.entries, &use, sizeof use) : NULL;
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

static etwperf_error *start(analysis_job *job) {
    usage_state *s = job->state;
    s->tally = stack_tally_of_counts(1);
    s->window = job->window;
    unsigned needs = NEED_MODULES | NEED_SAMPLE_STACKS | NEED_WAKEUP_STACKS |
                     (selection_wants_idle(job->options) ? NEED_IDLE_SAMPLES : 0);
    etwperf_error *error = model_listen(
        job->model, &(model_listener){.context = s, .needs = needs, .on_sample = on_sample, .on_wakeup = on_wakeup});
    return error ? error : model_add_tally(job->model, &s->tally);
}

static void touch(analysis_job *job, code_image *image, bool is_use, uint64_t samples) {
    usage_state *s = job->state;
    const code_module *module = image ? code_map_module(model_code(job->model), image) : NULL;
    if (!module)
        return;
    if (!array_extend_to(&s->modules, module->index + 1u)) {
        s->failed = true;
        return;
    }
    module_use *use = &s->modules.items[module->index];
    *use = (module_use){module, use->samples + samples, use->is_touched || is_use};
    s->has_uses |= is_use;
}

static void find_uses(analysis_job *job, selection *selected) {
    const usage_state *s = job->state;
    code_map *code = model_code(job->model);
    for (size_t i = 0; i < dict_count(&s->tally.entries); i++) {
        const stack_use *use = dict_key(dict_at(&s->tally.entries, i));
        uint64_t samples = *(const uint64_t *)dict_value(dict_at(&s->tally.entries, i));
        const process *p = model_thread(job->model, use->stack.thread)->process;
        /* A DPC's stack is that of whichever thread it interrupted, the idle one as often as not. */
        if (!selection_admits(selected, p, (double)samples) && (samples || p->pid))
            continue;
        touch(job, code_map_image_at(code, p, use->ip, use->stack.epoch), true, samples);
        for (size_t half = 0; half < 2; half++) {
            frame_list frames =
                stack_store_frames(model_stacks(job->model), half ? use->stack.user : use->stack.kernel);
            for (size_t frame = 0; frame < frames.count; frame++)
                touch(job, code_map_image_at(code, p, frames.items[frame] - 1, use->stack.epoch), true, 0);
        }
    }
    for (size_t i = 0; i < code->images.count; i++)
        if (!code->images.items[i]->process || selection_admits(selected, code->images.items[i]->process, 0))
            touch(job, code->images.items[i], false, 0);
}

static etwperf_error *add_rows(analysis_job *job, symbolizer *finder, table *t) {
    const usage_state *s = job->state;
    bool lists_all = options_have(job->options, "all") || !s->has_uses;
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
        TABLE_APPEND(t, cell_text(identity->name), cell_count(use->samples), cell_text(state_names[status.state]),
                     cell_text_if_any(status.pdb_name), cell_text_if_any(status.pdb_key), cell_text_if_any(status.file),
                     cell_text_if_any(status.detail), cell_text(identity->path), cell_count(identity->size),
                     cell_count_if_known(identity->timestamp));
    }
    if (unfetched)
        result_note(job->result, "--fetch asks the symbol servers for the %s not fetched.",
                    number_of(unfetched, "module", NULL).text);
    if (untouched)
        result_note(job->result, "--all adds %s that no sample or stack touches.",
                    number_of(untouched, "module", NULL).text);
    return NULL;
}

static etwperf_error *finish(analysis_job *job) {
    const usage_state *s = job->state;
    if (!model_code(job->model)->images.count)
        return error_new(ETWPERF_ERROR_NO_DATA, "%s: the trace lists no modules. Record them with: etwperf record",
                         job->trace->name);
    selection selected;
    etwperf_error *error = selection_init(&selected, model_identities(job->model), job->options);
    if (error)
        return error;
    find_uses(job, &selected);
    selection_finish(&selected, &job->result->warnings);
    if (s->failed || code_map_failed(model_code(job->model)))
        return error_no_memory();

    table *t = result_add_table(job->result, "symbols", 0);
    table_add_columns(t, columns, COUNT_OF(columns));
    symbolizer_options settings = {.symbol_path = options_text(job->options, "symbols", NULL),
                                   .offline = !options_have(job->options, "fetch"),
                                   .retry_misses = options_have(job->options, "fetch")};
    symbolizer *finder = NULL;
    error = namer_create_symbolizer(job, &settings, &finder);
    if (!error)
        error = add_rows(job, finder, t);
    symbolizer_destroy(finder);
    table_sort(t, table_find_column(t, "samples"), true);
    return error;
}

static void destroy(analysis_job *job) {
    usage_state *s = job->state;
    dict_free(&s->tally.entries);
    array_free(&s->modules);
}

const analysis_kind symbols_analysis = {
    .name = "symbols",
    .menu = {{symbols_options, selection_options, window_options, table_options, symbol_options, reading_options}},
    .shapes = WANT_TABLES,
    .state_size = sizeof(usage_state),
    .start = start,
    .finish = finish,
    .destroy = destroy,
};
