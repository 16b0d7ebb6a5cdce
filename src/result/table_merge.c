#include "result/table_merge.h"

#include "base/bits.h"
#include "base/dict.h"
#include "base/number.h"
#include "result/metric.h"

/* Null and "" give the same key, and so do 1 and 1.0, since a script may have rewritten one as the other. */
static void append_key(buffer *key, cell part, bool ignores_case) {
    if (part.kind == CELL_TEXT && ignores_case)
        text_append_lower(key, part.text);
    else if (cell_has_text(part))
        buffer_append_text(key, part.text);
    else if (part.kind == CELL_REAL && (part.real != floor(part.real) || part.real < 0 || part.real > 1e19))
        number_append_real(key, part.real);
    else if (part.kind != CELL_NULL)
        number_append_u64(key, part.kind == CELL_REAL ? (uint64_t)part.real : part.count);
    buffer_append_u8(key, 0);
}

void table_match_rows(table *out, const merge_source *sources, size_t count, bool ignores_case) {
    dict rows = {0};
    buffer key = {0};
    size_t *columns = memory_zeroed(out->columns.count + 1, sizeof *columns);
    for (const merge_source *s = sources; columns && s < sources + count; s++) {
        for (size_t i = 0; i < out->columns.count; i++)
            columns[i] = table_find_column(s->from, out->columns.items[i].name);
        for (size_t row = 0; s->row_of && row < s->from->row_count; row++) {
            if (s->row_of[row] == NO_ROW)
                continue;
            buffer_truncate(&key, 0);
            for (size_t i = 0; i < out->columns.count; i++)
                if (out->columns.items[i].merge == MERGE_KEY)
                    append_key(&key, table_get(s->from, row, columns[i]),
                               ignores_case || out->columns.items[i].flags & COLUMN_ANY_CASE);
            const dict_entry *entry = dict_put(&rows, buffer_text(&key), key.size);
            s->row_of[row] = entry ? entry->index : NO_ROW;
        }
    }
    out->row_count = dict_count(&rows);
    free(columns);
    buffer_free(&key);
    dict_free(&rows);
}

cell cell_sum(cell a, cell b) {
    if (isnan(cell_number(a)) || isnan(cell_number(b)))
        return isnan(cell_number(a)) ? b : a;
    cell sum = a.kind == CELL_COUNT && b.kind == CELL_COUNT ? cell_count(saturating_add(a.count, b.count))
                                                            : cell_real(cell_number(a) + cell_number(b));
    sum.is_rough = a.is_rough || b.is_rough;
    return sum;
}

typedef struct {
    cell value;
    double weight; /* The summed weight of the rows that are in a mean so far. */
    bool is_started;
} merged_cell;

bool cells_agree(cell a, cell b) {
    if (a.kind != b.kind || a.kind == CELL_REAL)
        return cell_number(a) == cell_number(b);
    return cell_has_text(a) ? text_equal(a.text, b.text) : a.count == b.count;
}

static void merge_mean(merged_cell *m, cell next, double weight) {
    double mean = m->weight > 0 ? cell_number(m->value) : 0;
    bool is_rough = m->value.is_rough || next.is_rough;
    m->weight += weight;
    m->value = cell_real(weight > 0      ? mean + (cell_number(next) - mean) * weight / m->weight
                         : m->weight > 0 ? mean
                                         : NAN);
    m->value.is_rough = is_rough && m->value.kind != CELL_NULL;
}

static void merge_cell(merged_cell *m, merge_rule rule, cell next, double weight) {
    weight = weight > 0 && !isnan(cell_number(next)) ? weight : 0;
    if (!m->is_started)
        *m = (merged_cell){next, weight, true};
    else if (rule == MERGE_SUM)
        m->value = cell_sum(m->value, next);
    else if (rule == MERGE_MEAN)
        merge_mean(m, next, weight);
    else if (rule == MERGE_MAXIMUM)
        m->value = m->value.kind == CELL_NULL || cell_number(next) > cell_number(m->value) ? next : m->value;
    else if (rule == MERGE_FORMULA || (rule != MERGE_KEY && !cells_agree(m->value, next)))
        m->value = cell_null();
}

static void merge_column(table *out, size_t index, const merge_source *sources, size_t count) {
    const column *c = &out->columns.items[index];
    merged_cell *merged = memory_zeroed(out->row_count + 1, sizeof *merged);
    bool was_measured = false;
    for (const merge_source *s = sources; merged && s < sources + count; s++) {
        size_t own = table_find_column(s->from, c->name), weight = table_find_column(s->from, c->weight);
        size_t scaled = table_find_column(s->from, c->scaled);
        for (size_t row = 0; row < s->from->row_count; row++) {
            cell next = table_get(s->from, row, isnan(cell_number(table_get(s->from, row, scaled))) ? own : scaled);
            size_t into = s->row_of ? s->row_of[row] : 0;
            was_measured |= next.kind != CELL_NULL;
            if (into < out->row_count)
                merge_cell(&merged[into], c->merge, next, cell_number(table_get(s->from, row, weight)));
        }
    }
    cell absent = was_measured && c->merge == MERGE_SUM ? cell_count(0) : cell_null();
    for (size_t row = 0; merged && row < out->row_count; row++)
        table_set(out, row, index, merged[row].is_started ? merged[row].value : absent);
    free(merged);
}

void table_merge(table *out, const merge_source *sources, size_t count) {
    for (size_t i = 0; i < out->columns.count; i++)
        merge_column(out, i, sources, count);
    table_fill_formulas(out);
}

void table_copy(table *out, const table *from) {
    table_add_columns_of(out, from);
    out->row_count = from->row_count;
    for (size_t i = 0; i < from->columns.count; i++)
        for (size_t row = 0; row < from->row_count; row++)
            table_set(out, row, i, table_get(from, row, i));
}
