#include "output/text_cell.h"

#include "base/number.h"
#include "base/text.h"
#include "base/utf.h"

cell_style cell_style_of(const table *t, size_t column_index) {
    const column *c = &t->columns.items[column_index];
    cell_style style = {.unit = "",
                        .scale = 1,
                        .decimals = -1,
                        .is_id = c->flags & COLUMN_ID,
                        .is_signed = c->flags & COLUMN_SIGNED,
                        .is_mixed = c->flags & COLUMN_MIXED,
                        .is_key = c->flags & COLUMN_KEY,
                        .marks_rough = !(c->flags & COLUMN_SAMPLED)};
    double largest = 0;
    bool is_empty = t->row_count > 0;
    for (size_t row = 0; row < t->row_count; row++) {
        cell value = table_get(t, row, column_index);
        style.is_text |= value.kind > CELL_REAL;
        is_empty &= value.kind == CELL_NULL || (value.kind == CELL_TEXT && !*value.text);
        largest = fmax(largest, fabs(cell_number(value)));
    }
    style.is_shown = !(c->flags & COLUMN_NOT_IN_TEXT) && !(is_empty && style.is_key && column_index);
    if (c->flags & COLUMN_SHARE)
        style.whole = c->whole > 0 ? c->whole : table_sum(t, column_index);
    if (column_has_unit(c, "%")) {
        style.unit = "%";
        style.decimals = c->flags & COLUMN_METRIC || largest < 1 ? 2 : 1;
    } else if (column_has_unit(c, "s")) {
        /* A period or a wait keeps its milliseconds beside one of a few seconds. */
        bool is_long = largest >= (c->flags & COLUMN_METRIC ? 10 : 1) || largest == 0;
        style.unit = is_long ? " s" : largest >= 1e-3 ? " ms" : " us";
        style.scale = is_long ? 1 : largest >= 1e-3 ? 1e3 : 1e6;
        style.decimals = is_long ? 3 : largest >= 1e-3 ? 2 : 1;
    } else if (largest >= 1 && (c->flags & COLUMN_METRIC || column_has_unit(c, "/s"))) {
        style.decimals = largest >= 100 ? 1 : 2;
    }
    return style;
}

static void append_grouped(buffer *out, double value, int decimals) {
    buffer plain = {0};
    number_append_fixed(&plain, fabs(value), decimals);
    const char *digits = buffer_text(&plain);
    size_t whole = strcspn(digits, ".");
    buffer_append(out, "-", value < 0);
    for (size_t i = 0; i < whole; i++) {
        buffer_append(out, ",", i && (whole - i) % 3 == 0);
        buffer_append(out, digits + i, 1);
    }
    buffer_append_text(out, digits + whole);
    buffer_free(&plain);
}

static void append_compact(buffer *out, double value) {
    const char *prefix = "kMGTPE";
    for (value /= 1000; fabs(value) >= 999.5 && prefix[1]; prefix++)
        value /= 1000;
    number_append_fixed(out, value, fabs(value) >= 99.95 ? 0 : fabs(value) >= 9.995 ? 1 : 2);
    buffer_append(out, prefix, 1);
}

static void append_real(buffer *out, double value, const cell_style *style) {
    double size = fabs(value);
    int decimals = style->decimals;
    if (style->is_mixed && size > 0)
        decimals = (int)fmax(0, fmin(12, 3 - floor(log10(size))));
    else if (decimals < 0)
        decimals = size >= 1000 ? 0 : size >= 0.1 || size == 0 ? 2 : (int)fmin(9, 2 - floor(log10(size)));
    double smallest = pow(10, -decimals);
    if (size >= 1e21) {
        number_append_real(out, value);
    } else if (style->is_compact && size >= 1e5 && !*style->unit) {
        append_compact(out, value);
    } else if (value > 0 && size < smallest / 2) {
        /* A value above zero must not read as zero. */
        buffer_append_u8(out, '<');
        append_grouped(out, smallest, decimals);
    } else {
        buffer_append(out, "+", style->is_signed && value > 0);
        append_grouped(out, size < smallest / 2 ? 0 : value, decimals);
    }
}

void cell_append_readable(buffer *out, cell value, const cell_style *style) {
    if (value.is_rough && style->marks_rough)
        buffer_append_u8(out, '~');
    if (value.kind == CELL_NULL) {
        buffer_append_text(out, style->is_key ? "" : "-");
    } else if (value.kind == CELL_BOOLEAN) {
        buffer_append_text(out, value.count ? "yes" : "no");
    } else if (cell_has_text(value)) {
        text_append_printable(out, value.text);
    } else if (value.kind == CELL_REAL || *style->unit) {
        append_real(out, cell_number(value) * style->scale, style);
        buffer_append_text(out, style->unit);
    } else if (style->is_id) {
        number_append_u64(out, value.count);
    } else if (style->is_compact && value.count >= 100000) {
        append_compact(out, (double)value.count);
    } else {
        buffer_append_text(out, number_grouped(value.count).text);
    }
}

void column_append_heading(buffer *out, const column *c) {
    text_append_printable(out, c->name);
    if (!out->failed)
        buffer_truncate(out, out->size - (strlen(c->name) - column_heading_size(c)));
}

size_t text_width(const char *text) {
    size_t width = 0;
    for (const char *end = text + strlen(text); text < end;)
        width += (size_t)utf_width(utf8_next(&text, end));
    return width;
}

size_t text_append_cut(buffer *out, const char *text, size_t width, bool keeps_end) {
    static const char dots[] = "...";
    size_t left = text_width(text);
    if (left <= width) {
        buffer_append_text(out, text);
        return left;
    }
    size_t room = width - MIN_OF(width, strlen(dots));
    const char *end = text + strlen(text);
    const char *cut = text;
    size_t kept = 0;
    if (keeps_end) {
        for (kept = left; kept > room;)
            kept -= (size_t)utf_width(utf8_next(&cut, end));
        buffer_printf(out, "%s%s", dots, cut);
    } else {
        for (const char *next = cut; next < end; cut = next) {
            size_t more = (size_t)utf_width(utf8_next(&next, end));
            if (kept + more > room)
                break;
            kept += more;
        }
        buffer_printf(out, "%.*s%s", (int)(cut - text), text, dots);
    }
    return kept + strlen(dots);
}
