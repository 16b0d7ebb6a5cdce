#include "query/per_operation.h"

#include "base/bits.h"
#include "base/number.h"

typedef struct {
    const found_span *first;
    uint64_t operations;
    size_t spans;
    const char *obstacle; /* It says why the operations cannot be told, or is NULL. */
} operation_count;

static operation_count count_operations(const analysis_task *task, const named_spans *spans) {
    operation_count count = {0};
    bool has_any = false;
    for (size_t i = 0; i < spans->found.count; i++) {
        const found_span *found = &spans->found.items[i];
        int64_t inside = window_overlap(&task->window, found->span.from_ticks, found->span.to_ticks);
        if (!inside ||
            !selection_matches(&(process){.name = found->process, .pid = found->pid}, task->query.processes.patterns))
            continue;
        count.first = count.first ? count.first : found;
        has_any |= found->operations != 0;
        if (!found->operations)
            count.obstacle = "some of the spans do not say how many operations they ran";
        else if (inside < found->span.to_ticks - found->span.from_ticks)
            count.obstacle = "--from or --to cuts a span";
        else if (found->pid != count.first->pid)
            count.obstacle = "the spans are of several processes; choose one with -p";
        count.operations = saturating_add(count.operations, found->operations);
        count.spans++;
    }
    return has_any ? count : (operation_count){0};
}

static bool is_cost(const column *c) {
    return c->merge == MERGE_SUM && c->better == BETTER_LOWER && !(c->flags & COLUMN_SUPPORTING) &&
           !column_has_unit(c, "samples") && !text_equal(c->name, "Timer.events") &&
           !text_equal(c->name, "Timer.total_events");
}

static void add_column(table *t, size_t from, double operations) {
    const column *cost = &t->columns.items[from];
    int stem = (int)column_heading_size(cost);
    const char *name = arena_printf(&t->memory, "%.*s_per_op%s", stem, cost->name, cost->name + stem);
    if (!name)
        return;
    size_t index =
        TABLE_COLUMN(t, name, .flags = cost->flags & COLUMN_SAMPLED ? COLUMN_METRIC : 0,
                     .drop_rank = MIN_OF(cost->drop_rank, 1), .type = CELL_REAL, .unit = cost->unit, .merge = MERGE_SUM,
                     .better = BETTER_LOWER, .samples = cost->samples, .overlaps = cost->overlaps);
    for (size_t row = 0; row < t->row_count; row++) {
        cell total = table_get(t, row, from);
        cell each = cell_real(cell_number(total) / operations);
        each.is_rough = total.is_rough;
        table_set(t, row, index, each);
    }
}

void per_operation_add_columns(analysis_task *task, const named_spans *spans) {
    operation_count count = count_operations(task, spans);
    if (count.obstacle)
        warnings_add(&task->result->warnings, "not_measured", "there are no figures per operation, since %s",
                     count.obstacle);
    if (!count.first || count.obstacle || !task->result->tables.count)
        return;
    table *t = task->result->tables.items[0];
    for (size_t i = 0, costs = t->columns.count; i < costs && !memory_failed(); i++)
        if (is_cost(&t->columns.items[i]))
            add_column(t, i, (double)count.operations);
    result_note(task->result, "Figures per operation divide by %s, which %s ran in %s.",
                number_of(count.operations, "operation", NULL).text, count.first->process,
                number_of(count.spans, "span", NULL).text);
}
