#include "query/tally_answer.h"

#include "base/choices.h"
#include "base/number.h"
#include "query/calling_frame.h"
#include "query/shown_owners.h"

const option_spec sample_type_options[] = {
    {"sample-type", 0, OPTION_TEXT, "TYPE", "What folded stacks weigh, and what pprof opens on"},
    {0},
};

etwperf_error *tally_type_read(const options *o, const query *q, const tally_type *types, size_t count,
                               size_t *choice) {
    const char *name = options_text(o, "sample-type", NULL);
    if (!name)
        return NULL;
    if (!(q->wants & WANT_STACKS))
        return error_new(ETWPERF_ERROR_USAGE, "--sample-type is about stacks: add -o FILE.pb.gz or --format folded");
    for (*choice = 0; *choice < count; ++*choice)
        if (text_equal_nocase(name, types[*choice].type.name))
            return NULL;
    choice_list known = {.nearest.typed = name};
    for (size_t i = 0; i < count; i++)
        choices_offer(&known, types[i].type.name);
    return choices_explain(&known, "types", error_new(ETWPERF_ERROR_USAGE, "--sample-type: there is no '%s'", name));
}

unsigned query_code_needs(const query *q) {
    return query_needs_code(q) ? NEED_MODULES | frame_resolver_line_needs(q) : 0;
}

typedef struct {
    analysis_task *task;
    const tally_answer *answer;
    size_t value_count;
    stack_profile own_profile;
    stack_profile *profile;
    frame_resolver *resolver; /* NULL if no code is shown. */
    bool is_by_caller;        /* The table is flat, and a stack counts for one frame. */
    calling_frames callers;
    shown_owners shown;
    ARRAY(uint32_t) nodes; /* By entry, where its whole stack ends in the profile, or NO_LOCATION if not shown. */
    uint64_t *totals;      /* These are the values of all selected entries together. */
    uint64_t without_stack;
} answer_builder;

static const model_stack *stack_at(const answer_builder *b, size_t index) {
    return row_map_key(&b->answer->tally->entries, index);
}

static const uint64_t *values_at(const answer_builder *b, size_t index) {
    return row_map_value(&b->answer->tally->entries, index);
}

static bool describe(const answer_builder *b, size_t index, tally_item *item) {
    const model_stack *stack = stack_at(b, index);
    *item = (tally_item){.facts = {.thread = model_thread(b->task->model, stack->thread), .cstate = NO_CSTATE}};
    return b->answer->describe(b->answer->context, stack, values_at(b, index), item);
}

static void weigh_stack(answer_builder *b, const model_stack *stack, const tally_item *item, uint64_t count) {
    uint32_t location = b->answer->is_by_caller ? calling_frame(&b->callers, b->resolver, b->profile, stack)
                                                : frame_resolver_walk(b->resolver, stack, item->ip).location;
    if (location != NO_LOCATION)
        frame_resolver_weigh(b->resolver, location, count);
    b->without_stack += stack->kernel || stack->user ? 0 : count;
}

static void rank_owners(answer_builder *b) {
    const tally_answer *a = b->answer;
    shown_owners_begin(&b->shown, b->task, &a->view, &a->keys);
    tally_item item;
    for (size_t i = 0; b->shown.limit && i < a->tally->entries.count; i++)
        if (describe(b, i, &item))
            shown_owners_weigh(&b->shown, &item.facts, values_at(b, i)[a->columns[a->order].value - 1]);
    shown_owners_choose(&b->shown);
}

static void select_entries(answer_builder *b) {
    bool needs_nodes = b->resolver && (!b->is_by_caller || b->task->query.wants & WANT_STACKS);
    for (size_t i = 0; i < b->answer->tally->entries.count && !memory_failed(); i++) {
        tally_item item;
        bool is_selected = describe(b, i, &item);
        uint32_t node = is_selected && shown_owners_admit(&b->shown, &item.facts) ? 0 : NO_LOCATION;
        (void)array_push(&b->nodes,
                         !node && needs_nodes ? frame_resolver_node(b->resolver, stack_at(b, i), item.ip) : node);
        if (is_selected && b->resolver)
            weigh_stack(b, stack_at(b, i), &item, values_at(b, i)[0]);
        if (is_selected)
            values_merge(b->answer->tally->rules, b->value_count, b->totals, values_at(b, i));
    }
}

static void warn_of_missing_stacks(const answer_builder *b) {
    const tally_answer *a = b->answer;
    if (a->how_to_record_stacks && b->without_stack && b->without_stack >= b->totals[0] / 20)
        warnings_add(&b->task->result->warnings, "no_stacks", "%s of the %s have no stack. Record them with: %s",
                     number_share((double)b->without_stack, (double)b->totals[0]).text, a->things,
                     a->how_to_record_stacks);
}

static table *add_table(answer_builder *b) {
    const tally_answer *a = b->answer;
    stack_view *view =
        stack_view_create(&(stack_view_spec){a->view, a->keys, .model = b->task->model, .profile = b->profile,
                                             .value_count = b->value_count, .rules = a->tally->rules});
    for (size_t i = 0; i < b->nodes.count; i++) {
        profile_stack stack = {.node = b->nodes.items[i]};
        tally_item item;
        if (stack.node == NO_LOCATION || !describe(b, i, &item))
            continue;
        if (b->is_by_caller && a->keys.bits & KEYS_OF_CODE) {
            uint32_t caller = calling_frame(&b->callers, b->resolver, b->profile, stack_at(b, i));
            stack.node = caller == NO_LOCATION ? 0 : stack_profile_node(b->profile, 0, &caller, 1);
        }
        stack_view_add(view, &stack, &item.facts, values_at(b, i));
    }
    table *t = stack_view_add_table(view, b->task->result, a->name);
    view_column *columns = arena_copy(&t->memory, a->columns, a->column_count * sizeof *columns);
    for (view_column *c = columns; columns && c < columns + a->column_count; c++) {
        c->is_total |= a->view.kind != VIEW_FLAT;
        if (c->is_total && c->spec.merge == MERGE_SUM)
            c->spec.overlaps = "module,function,line";
        if (c->spec.flags & COLUMN_SHARE && c->value && !c->cell_of)
            c->whole = (double)b->totals[c->value - 1] / (c->spec.type == CELL_REAL ? c->per : 1);
    }
    stack_view_finish(view, t, columns ? columns : a->columns, a->column_count, a->order);
    table_leave_out_trees(t, b->shown.left_out);
    return t;
}

static void add_stack(answer_builder *b, const tally_item *item, uint32_t node, const uint64_t *values) {
    stack_profile *p = b->profile;
    const char *owner = item->label ? item->label : item->facts.thread->process->name;
    profile_stack stack = {.process = NO_LOCATION, .thread = NO_LOCATION};
    if (item->label)
        stack.process = stack_profile_label(p, LOCATION_PROCESS, owner, item->label);
    else
        stack = frame_resolver_thread_stack(b->resolver, item->facts.thread);
    uint32_t marker = node ? 0 : stack_profile_label(p, LOCATION_MARKER, owner, no_stack_name);
    stack.node = node ? node : stack_profile_node(p, 0, &marker, 1);
    uint64_t *sums = stack_profile_values(p, stack);
    double nanoseconds_per_tick = 1e9 / (double)b->task->trace->ticks_per_s;
    for (size_t i = 0; sums && i < b->answer->type_count; i++) {
        uint64_t value = values[b->answer->types[i].value - 1];
        if (text_equal(b->answer->types[i].type.unit, "nanoseconds"))
            value = (uint64_t)fmin(round((double)value * nanoseconds_per_tick), 0x1p62);
        sums[i] = saturating_add(sums[i], value);
    }
}

static void add_stacks(answer_builder *b) {
    const tally_answer *a = b->answer;
    stack_profile *p = b->profile;
    for (size_t i = 0; i < a->type_count; i++)
        stack_profile_add_type(p, a->types[i].type.name, a->types[i].type.unit);
    p->default_type = a->default_type;
    for (size_t i = 0; i < b->nodes.count && !memory_failed(); i++) {
        const uint64_t *values = values_at(b, i);
        tally_item item;
        if (b->nodes.items[i] != NO_LOCATION && values[0] && describe(b, i, &item))
            add_stack(b, &item, b->nodes.items[i], values);
    }
    stack_profile_comment(p, "Made by etwperf from %s", text_file_name(b->task->trace->name));
    for (size_t i = 0; i < b->task->result->warnings.list.count; i++)
        stack_profile_comment(p, "Warning: %s", b->task->result->warnings.list.items[i].message);
}

etwperf_error *tally_answer_fill(analysis_task *task, const tally_answer *answer, table **out) {
    unsigned wants = task->query.wants;
    answer_builder b = {task, answer, answer->tally->entries.value_size / sizeof(uint64_t),
                        .is_by_caller = answer->is_by_caller && answer->view.kind == VIEW_FLAT};
    *out = NULL;
    b.profile = wants & WANT_STACKS ? result_add_profile(task->result, answer->name) : &b.own_profile;
    b.totals = memory_zeroed(b.value_count, sizeof *b.totals);
    etwperf_error *error = memory_check();
    if (!error && (wants & WANT_STACKS || answer->keys.bits & KEYS_OF_CODE))
        error = frame_resolver_create(task, b.profile, &b.resolver);
    if (!error && b.totals) {
        rank_owners(&b);
        select_entries(&b);
        warn_of_missing_stacks(&b);
    }
    if (!error && (wants & WANT_STACKS || answer->keys.bits & KEYS_OF_FUNCTION))
        error = frame_resolver_resolve(b.resolver, frame_resolver_detail(&task->query, answer->view.shows_inlines),
                                       answer->things, NULL);
    error = error ? error : memory_check();
    if (!error && b.totals && wants & WANT_TABLES)
        *out = add_table(&b);
    if (!error && wants & WANT_STACKS)
        add_stacks(&b);
    frame_resolver_destroy(b.resolver);
    stack_profile_free(&b.own_profile);
    array_free(&b.callers.modules);
    shown_owners_free(&b.shown);
    array_free(&b.nodes);
    free(b.totals);
    return error;
}
