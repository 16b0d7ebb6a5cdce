#include "etwperf/result.h"

#include "base/text.h"
#include "result/table.h"

_Static_assert((int)MERGE_KEY == ETWPERF_MERGE_KEY && (int)MERGE_SUM == ETWPERF_MERGE_SUM &&
                   (int)MERGE_FORMULA == ETWPERF_MERGE_FORMULA,
               "a merge rule is its own public value");

const char *etwperf_table_name(const etwperf_table *t) {
    return t ? t->name : NULL;
}

size_t etwperf_table_row_count(const etwperf_table *t) {
    return t ? t->row_count : 0;
}

size_t etwperf_table_column_count(const etwperf_table *t) {
    return t ? t->columns.count : 0;
}

const char *etwperf_table_column_name(const etwperf_table *t, size_t index) {
    return index < etwperf_table_column_count(t) ? t->columns.items[index].name : NULL;
}

const char *etwperf_table_title(const etwperf_table *t) {
    return t ? t->title : NULL;
}

size_t etwperf_table_find_column(const etwperf_table *t, const char *name) {
    return t ? table_find_column(t, name) : NO_COLUMN;
}

static etwperf_cell_type public_type(cell_kind kind) {
    static const etwperf_cell_type types[] = {
        [CELL_NULL] = ETWPERF_CELL_NULL, [CELL_COUNT] = ETWPERF_CELL_COUNT,     [CELL_REAL] = ETWPERF_CELL_REAL,
        [CELL_TEXT] = ETWPERF_CELL_TEXT, [CELL_BOOLEAN] = ETWPERF_CELL_BOOLEAN, [CELL_JSON] = ETWPERF_CELL_TEXT,
    };
    return types[kind];
}

static column column_at(const table *t, size_t index) {
    return index < etwperf_table_column_count(t) ? t->columns.items[index] : (column){0};
}

etwperf_cell_type etwperf_column_type(const etwperf_table *t, size_t index) {
    return public_type(column_at(t, index).type);
}

etwperf_merge_rule etwperf_column_merge_rule(const etwperf_table *t, size_t index) {
    return (etwperf_merge_rule)column_at(t, index).merge;
}

int etwperf_column_direction(const etwperf_table *t, size_t index) {
    return column_at(t, index).better;
}

const char *etwperf_column_property(const etwperf_table *t, size_t index, const char *name) {
    column c = column_at(t, index);
    for (size_t i = 0; name && i < COLUMN_TEXT_COUNT; i++)
        if (text_equal(name, column_text_words[i]))
            return *column_text(&c, i);
    return NULL;
}

static cell cell_at(const table *t, size_t row, size_t index) {
    return t ? table_get(t, row, index) : cell_null();
}

etwperf_cell_type etwperf_cell_type_at(const etwperf_table *t, size_t row, size_t index) {
    return public_type(cell_at(t, row, index).kind);
}

uint64_t etwperf_cell_count_at(const etwperf_table *t, size_t row, size_t index) {
    cell found = cell_at(t, row, index);
    return found.kind == CELL_COUNT || found.kind == CELL_BOOLEAN ? found.count : 0;
}

double etwperf_cell_number_at(const etwperf_table *t, size_t row, size_t index) {
    return cell_number(cell_at(t, row, index));
}

const char *etwperf_cell_text_at(const etwperf_table *t, size_t row, size_t index) {
    cell found = cell_at(t, row, index);
    return found.kind == CELL_TEXT || found.kind == CELL_JSON ? found.text : NULL;
}

int etwperf_cell_is_rough_at(const etwperf_table *t, size_t row, size_t index) {
    return cell_at(t, row, index).is_rough;
}

etwperf_cell_type etwperf_cell_get_type(const etwperf_table *t, size_t row, const char *name) {
    return etwperf_cell_type_at(t, row, etwperf_table_find_column(t, name));
}

uint64_t etwperf_cell_count(const etwperf_table *t, size_t row, const char *name) {
    return etwperf_cell_count_at(t, row, etwperf_table_find_column(t, name));
}

double etwperf_cell_number(const etwperf_table *t, size_t row, const char *name) {
    return etwperf_cell_number_at(t, row, etwperf_table_find_column(t, name));
}

const char *etwperf_cell_text(const etwperf_table *t, size_t row, const char *name) {
    return etwperf_cell_text_at(t, row, etwperf_table_find_column(t, name));
}
