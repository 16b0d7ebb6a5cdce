/* A table as the page reads it. */
#include "base/number.h"
#include "output/html_data.h"

#define LARGEST_EXACT_DOUBLE (UINT64_C(1) << 53)

typedef struct {
    unsigned kind_bits; /* Of cell_kind. */
    double largest;
} column_survey;

static const char *kind_of(const column *c, column_survey seen) {
    if (seen.kind_bits & (1u << CELL_TEXT | 1u << CELL_BOOLEAN | 1u << CELL_JSON))
        return "text";
    if (c->flags & (COLUMN_ID | COLUMN_KEY))
        return "id";
    return c->flags & COLUMN_METRIC ? "ratio" : "amount";
}

/* Shows three digits of the column's largest value, with at least two decimals, or three for seconds. */
static int decimals_of(const column *c, column_survey seen) {
    if (!(seen.kind_bits & 1u << CELL_REAL))
        return 0;
    int decimals = column_has_unit(c, "s") ? 3 : 2;
    while (seen.largest > 0 && decimals < 9 && seen.largest * pow(10, decimals) < 100)
        decimals++;
    return decimals;
}

static void append_column(buffer *out, const table *t, size_t index, size_t row_count) {
    const column *c = &t->columns.items[index];
    html_open(out, '{');
    html_append_member(out, "name", c->name);
    html_append_member(out, "unit", c->unit);
    buffer_append_text(out, ",\"rough\":[");
    column_survey seen = {0};
    for (size_t row = 0; row < row_count; row++) {
        cell value = table_get(t, row, index);
        seen.kind_bits |= 1u << value.kind;
        seen.largest = fmax(seen.largest, fabs(cell_number(value)));
        if (value.is_rough && !(c->flags & COLUMN_SAMPLED)) {
            html_separate(out);
            number_append_u64(out, row);
        }
    }
    bool is_minor = c->flags & COLUMN_NOT_IN_TEXT || (c->flags & COLUMN_KEY && seen.kind_bits == 1u << CELL_NULL);
    buffer_printf(out, "],\"kind\":\"%s\",\"key\":%s,\"minor\":%s,\"decimals\":%d}", kind_of(c, seen),
                  c->flags & COLUMN_KEY ? "true" : "false", is_minor ? "true" : "false", decimals_of(c, seen));
}

static void append_cell(buffer *out, cell value) {
    html_separate(out);
    if (value.kind == CELL_COUNT && value.count > LARGEST_EXACT_DOUBLE)
        buffer_printf(out, "\"%llu\"", (unsigned long long)value.count);
    else if (value.kind == CELL_BOOLEAN)
        json_append_text(out, value.count ? "yes" : "no");
    else
        json_append_cell(out, value.kind == CELL_JSON ? cell_text(value.text) : value);
}

void html_append_table(buffer *out, const table *t, size_t max_cells) {
    size_t row_count = MIN_OF(t->row_count, max_cells / MAX_OF(t->columns.count, 1));
    html_open(out, '{');
    html_append_member(out, "name", t->name);
    html_append_member(out, "title", t->title);
    buffer_printf(out, ",\"leftOut\":%zu,\"columns\":[", t->rows_left_out + t->row_count - row_count);
    for (size_t i = 0; i < t->columns.count; i++)
        append_column(out, t, i, row_count);
    buffer_append_text(out, "],\"rows\":[");
    for (size_t row = 0; row < row_count; row++) {
        html_open(out, '[');
        for (size_t i = 0; i < t->columns.count; i++)
            append_cell(out, table_get(t, row, i));
        buffer_append_u8(out, ']');
    }
    buffer_append_text(out, "]}");
}
