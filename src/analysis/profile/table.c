/* A profile's samples as a table: flat, a function's callers or callees, or the call tree. Each view decides which rows
 * a stack passes through and which one it ends in; the sums and columns are the same for all. */
#include "analysis/profile/call_tree.h"
#include "analysis/profile/samples.h"
#include "query/grouping.h"
#include "result/metric.h"

typedef struct {
    uint64_t samples;
    uint64_t total;
    uint64_t events;
    bool lacks_interval;
} source_sums;

/* A function on a stack: one line of a location. */
typedef struct {
    uint32_t location;
    uint32_t line;
} stack_frame;

typedef struct {
    sample_set *set;
    stack_profile *code;
    grouping groups;
    ARRAY(source_sums) sums;           /* By row, then source. */
    ARRAY(size_t) last_group_plus_one; /* By row: a sample counts once in a row, however often it passes. */
    ARRAY(stack_frame) frames;         /* Of the current group, leaf first. */
    const sample_group *group;
    bool shows_inlines;
    bool is_of_calls;  /* Then events are of the whole call, since most callers have none of their own. */
    const char *focus; /* Of --callers or --callees. */
    bool has_found_focus;
    id_map is_focus;
    call_tree tree;
    struct {
        uint64_t place;
        uint32_t frame_line;
        uint32_t cpu;
        size_t row_plus_one;
    } rows[1 << 12];
    bool failed;
} table_builder;

static void list_frames(table_builder *b) {
    b->frames.count = 0;
    samples_locate(b->set, b->group);
    for (size_t i = 0; i < b->set->locations.count; i++) {
        uint32_t location = b->set->locations.items[i];
        uint32_t lines = b->code->locations.items[location].line_count;
        for (uint32_t line = b->shows_inlines ? 0 : lines - 1; line < lines; line++)
            b->failed |= !array_push(&b->frames, ((stack_frame){location, line}));
    }
}

static row_facts owner_facts(const table_builder *b) {
    return (row_facts){.thread = model_thread(b->set->job->model, b->group->stack.thread), .cpu = b->group->cpu};
}

static size_t row_of_label(table_builder *b, const char *label) {
    row_facts facts = owner_facts(b);
    facts.function = stack_profile_intern(b->code, label);
    return grouping_row(&b->groups, &facts);
}

static inline size_t row_of_frame(table_builder *b, stack_frame frame) {
    const profile_location *location = &b->code->locations.items[frame.location];
    bool is_by_module = (b->groups.key_bits & KEYS_OF_CODE) == KEY_BIT(KEY_MODULE);
    uint64_t place = (uint64_t)b->group->stack.thread << 32 | (is_by_module ? location->module->index : frame.location);
    size_t slot = (size_t)((place * 0x9E3779B97F4A7C15u) >> 40) & (COUNT_OF(b->rows) - 1);
    if (b->rows[slot].row_plus_one && b->rows[slot].place == place && b->rows[slot].frame_line == frame.line &&
        b->rows[slot].cpu == b->group->cpu)
        return b->rows[slot].row_plus_one - 1;
    row_facts facts = owner_facts(b);
    facts.module = location->module->name;
    facts.function = location->lines[frame.line].function;
    facts.file = location->lines[frame.line].file;
    facts.line = location->lines[frame.line].line;
    b->rows[slot].place = place;
    b->rows[slot].frame_line = frame.line;
    b->rows[slot].cpu = b->group->cpu;
    b->rows[slot].row_plus_one = grouping_row(&b->groups, &facts) + 1;
    return b->rows[slot].row_plus_one - 1;
}

/* The current group passes through the row, and ends in it if `is_self`. */
static inline void credit(table_builder *b, size_t row, bool is_self) {
    size_t source_count = b->set->sources.count;
    if (!array_extend_to(&b->last_group_plus_one, row + 1) || !array_extend_to(&b->sums, (row + 1) * source_count)) {
        b->failed = true;
        return;
    }
    const sample_group *group = b->group;
    source_sums *sums = &b->sums.items[row * source_count + group->source];
    size_t stamp = (size_t)(group - b->set->groups.items) + 1;
    bool is_new = b->last_group_plus_one.items[row] != stamp;
    b->last_group_plus_one.items[row] = stamp;
    sums->total += is_new ? group->count : 0;
    sums->samples += is_self ? group->count : 0;
    if (b->is_of_calls ? !is_new : !is_self)
        return;
    sums->events += group->count * group->interval;
    sums->lacks_interval |= !group->interval;
}

static void credit_owner(table_builder *b) {
    row_facts facts = owner_facts(b);
    credit(b, grouping_row(&b->groups, &facts), true);
}

static void credit_flat(table_builder *b) {
    list_frames(b);
    for (size_t i = 0; i < b->frames.count; i++)
        credit(b, row_of_frame(b, b->frames.items[i]), i == 0);
}

/* By its name, or as MODULE!FUNCTION. */
static bool is_focus(table_builder *b, stack_frame frame) {
    static char no;
    uint64_t key = (uint64_t)frame.location << 32 | frame.line;
    void *known = id_map_get(&b->is_focus, key);
    if (known)
        return known != &no;
    const profile_location *location = &b->code->locations.items[frame.location];
    const char *function = location->lines[frame.line].function;
    buffer qualified = {0};
    buffer_printf(&qualified, "%s!%s", location->module->name, function);
    bool matches = text_matches_glob(function, b->focus) ||
                   (strchr(b->focus, '!') && text_matches_glob(buffer_text(&qualified), b->focus));
    buffer_free(&qualified);
    b->has_found_focus |= matches;
    b->failed |= !id_map_set(&b->is_focus, key, matches ? (void *)b : &no);
    return matches;
}

/* A caller's own samples are those that fall in the function itself when it calls it. */
static void credit_callers(table_builder *b) {
    list_frames(b);
    for (size_t i = 0; i < b->frames.count; i++)
        if (is_focus(b, b->frames.items[i]))
            credit(b,
                   i + 1 < b->frames.count ? row_of_frame(b, b->frames.items[i + 1]) : row_of_label(b, "[no caller]"),
                   i == 0);
}

static void credit_callees(table_builder *b) {
    list_frames(b);
    bool ends_in_focus = b->frames.count && is_focus(b, b->frames.items[0]);
    if (ends_in_focus)
        credit(b, row_of_label(b, "[self]"), true);
    for (size_t i = 1; i < b->frames.count; i++)
        if (is_focus(b, b->frames.items[i]))
            credit(b, row_of_frame(b, b->frames.items[i - 1]), i == 1 && !ends_in_focus);
}

/* Sums go by node here, and each node names the row that has its keys. */
static void credit_tree(table_builder *b) {
    list_frames(b);
    size_t node = call_tree_child(&b->tree, CALL_TREE_TOP, row_of_label(b, "[all]"));
    for (size_t i = b->frames.count; i-- > 0;) {
        credit(b, node, false);
        node = call_tree_child(&b->tree, node, row_of_frame(b, b->frames.items[i]));
    }
    credit(b, node, true);
}

static size_t add_source_column(table *t, const shown_source *shown, const char *ending, unsigned flags,
                                unsigned rank) {
    const char *name = arena_printf(&t->memory, "%s.%s", shown->source->name, ending);
    size_t index = table_add_column(t, name ? name : "", flags, rank);
    /* Shares are of all the selected samples, whichever of them the view shows. */
    if (index != NO_COLUMN && flags & COLUMN_SHARE)
        t->columns.items[index].whole = (double)shown->samples;
    return index;
}

static cell sampled(cell value, uint64_t samples) {
    value.is_rough = samples < FEW_SAMPLES;
    return value;
}

/* Returns the column of the source's samples; that of its total is the next. */
static size_t add_source(table_builder *b, table *t, size_t source, const size_t *sums_of_row) {
    const shown_source *shown = &b->set->sources.items[source];
    bool is_main = source == b->set->main_source;
    bool is_timer = shown->source->id == TIMER_SOURCE_ID;
    bool is_by_code = b->groups.key_bits & KEYS_OF_CODE;
    bool is_of_calls = b->is_of_calls;
    unsigned share = is_main ? COLUMN_SHARE : 0;
    size_t samples = add_source_column(t, shown, "samples", COLUMN_SAMPLED | share, is_main ? 0 : is_of_calls ? 5 : 3);
    size_t total = add_source_column(t, shown, "total", COLUMN_SAMPLED | (is_by_code ? share : COLUMN_NOT_IN_TEXT),
                                     is_main       ? 2 * !is_of_calls
                                     : is_of_calls ? 3
                                                   : 5);
    size_t events = add_source_column(t, shown, is_of_calls ? "total_events" : "events",
                                      COLUMN_SAMPLED | (is_timer ? COLUMN_NOT_IN_TEXT : 0), 6);
    size_t time =
        is_timer ? table_add_column(t, is_of_calls ? "total_time_s" : "cpu_time_s", COLUMN_SAMPLED, 4) : NO_COLUMN;
    for (size_t row = 0; row < t->row_count; row++) {
        size_t at = (sums_of_row ? sums_of_row[row] : row) * b->set->sources.count + source;
        source_sums sums = at < b->sums.count ? b->sums.items[at] : (source_sums){0};
        table_set(t, row, samples, sampled(cell_count(sums.samples), sums.samples));
        table_set(t, row, total, sampled(cell_count(sums.total), sums.total));
        uint64_t basis = is_of_calls ? sums.total : sums.samples;
        if (sums.lacks_interval || (shown->lacks_interval && !basis))
            continue;
        table_set(t, row, events, sampled(cell_count(sums.events), basis));
        table_set(t, row, time, sampled(cell_real((double)sums.events / TIMER_INTERVALS_PER_S), basis));
    }
    return samples;
}

static size_t add_sources(table_builder *b, table *t, const size_t *sums_of_row) {
    size_t main_samples = add_source(b, t, b->set->main_source, sums_of_row);
    for (size_t source = 0; source < b->set->sources.count; source++)
        if (source != b->set->main_source)
            add_source(b, t, source, sums_of_row);
    metric_add_standard_columns(t);
    return main_samples;
}

static void finish_tree(table_builder *b, table *t) {
    size_t source_count = b->set->sources.count;
    for (size_t node = 0; !b->failed && node < call_tree_size(&b->tree); node++)
        call_tree_weigh(&b->tree, node, b->sums.items[node * source_count + b->set->main_source].total);
    size_t *node_of_row = b->failed ? NULL : call_tree_lay_out(&b->tree, b->groups.table, t);
    b->failed |= !node_of_row;
    if (node_of_row)
        t->weight_column = add_sources(b, t, node_of_row) + 1;
    free(node_of_row);
}

static void finish_list(table_builder *b, table *t) {
    size_t samples = add_sources(b, t, NULL);
    bool is_by_cpu = b->groups.key_bits == KEY_BIT(KEY_CPU);
    table_sort(t, is_by_cpu ? 0 : b->focus ? samples + 1 : samples, !is_by_cpu);
    if (b->focus && !b->has_found_focus)
        warnings_add(&b->set->job->result->warnings, "no_match",
                     "no function on a selected stack matches '%s'; try '*%s*', or see --by function", b->focus,
                     b->focus);
}

etwperf_error *profile_add_table(sample_set *set) {
    analysis_job *job = set->job;
    const options *o = job->options;
    table_builder *b = memory_zeroed(1, sizeof *b);
    if (!b)
        return error_no_memory();
    b->set = set;
    b->code = set->profile;
    b->shows_inlines = options_have(o, "inline");
    b->focus = options_text(o, "callers", options_text(o, "callees", NULL));
    bool is_tree = options_have(o, "tree");
    b->is_of_calls = is_tree || b->focus;
    bool is_callers = options_have(o, "callers");
    table *t = result_add_table(job->result,
                                is_tree      ? "tree"
                                : is_callers ? "callers"
                                : b->focus   ? "callees"
                                             : "profile",
                                is_tree ? TABLE_IS_TREE : 0);
    if (b->focus)
        t->title = arena_printf(&t->memory, "%s %s", is_callers ? "Callers of" : "Called by", b->focus);

    table tree_keys = {0};
    key_list keys = grouping_keys(job, metric_allows_ipc(set->source_names));
    grouping_init(&b->groups, job->model, &keys, is_tree ? &tree_keys : t);
    void (*view)(table_builder *) = is_tree                    ? credit_tree
                                    : is_callers               ? credit_callers
                                    : b->focus                 ? credit_callees
                                    : keys.bits & KEYS_OF_CODE ? credit_flat
                                                               : credit_owner;
    for (size_t i = 0; i < set->groups.count; i++) {
        b->group = &set->groups.items[i];
        view(b);
    }
    grouping_finish(&b->groups);
    (is_tree ? finish_tree : finish_list)(b, t);

    bool failed = b->failed || tree_keys.memory.failed;
    table_free(&tree_keys);
    call_tree_free(&b->tree);
    id_map_free(&b->is_focus);
    array_free(&b->sums);
    array_free(&b->last_group_plus_one);
    array_free(&b->frames);
    free(b);
    return failed ? error_no_memory() : NULL;
}
