/* JSON, which holds a whole result, and JSON Lines, which holds the rows of one table. */
#include "base/json.h"
#include "base/number.h"
#include "output/format.h"

void json_append_cell(buffer *out, cell value) {
    if (value.kind == CELL_COUNT)
        number_append_u64(out, value.count);
    else if (value.kind == CELL_REAL)
        json_append_real(out, value.real);
    else if (value.kind == CELL_TEXT)
        json_append_text(out, value.text);
    else if (value.kind == CELL_JSON)
        buffer_append_text(out, value.text);
    else if (value.kind == CELL_NULL)
        buffer_append_text(out, "null");
    else
        buffer_append_text(out, value.count ? "true" : "false");
}

static void open_member(const table *t, size_t column_index, buffer *opening) {
    buffer_append(opening, ", ", column_index ? 2 : 0);
    json_append_text(opening, t->columns.items[column_index].name);
    buffer_append(opening, ": ", 2);
    (void)buffer_reserve(opening, JSON_SHORT_NAME);
}

static ALWAYS_INLINE void append_member(buffer *out, const buffer *opening, const cell *value) {
    uint8_t *to = opening->failed ? NULL : buffer_room(out, opening->size + NUMBER_ROOM);
    if (!to)
        return;
    to = json_write_prepared(to, opening->data, opening->size);
    if (value->kind == CELL_COUNT) {
        buffer_end_at(out, number_write_u64(to, value->count));
    } else if (value->kind == CELL_NULL) {
        buffer_end_at(out, json_write_null(to));
    } else {
        buffer_end_at(out, to);
        json_append_cell(out, *value);
    }
}

/* The values come from `cells`, or from the writer's table if that is NULL. */
static ALWAYS_INLINE void append_object(const row_writer *w, const cell *cells) {
    buffer *out = w->out;
    const buffer *openings = w->openings.items;
    buffer_append_u8(out, '{');
    for (size_t i = 0, count = w->openings.count; i < count; i++) {
        cell stored = cells ? cell_null() : table_get(w->heading, w->row_count, i);
        append_member(out, &openings[i], cells ? &cells[i] : &stored);
    }
    buffer_append_u8(out, '}');
}

static void append_opening(buffer *out, const char *command) {
    buffer_append_text(out, "{\n  \"schema\": 1,\n  \"command\": ");
    json_append_text(out, command);
}

void json_append_warnings(buffer *out, const warnings *w) {
    buffer_append_text(out, ",\n  \"warnings\": [");
    for (size_t i = 0; i < w->list.count; i++) {
        buffer_append_text(out, i ? ",\n    {\"code\": " : "\n    {\"code\": ");
        json_append_text(out, w->list.items[i].code);
        buffer_append_text(out, ", \"message\": ");
        json_append_text(out, w->list.items[i].message);
        buffer_append_u8(out, '}');
    }
    buffer_append_text(out, w->list.count ? "\n  ]" : "]");
}

static void append_table_opening(buffer *out, const table *t, bool is_first) {
    buffer_append_text(out, is_first ? "\n    " : ",\n    ");
    json_append_text(out, t->name);
    buffer_append_text(out, ": [");
}

static const char tables_opening[] = ",\n  \"tables\": {";

static const char *row_opening(size_t row) {
    return row ? ",\n      " : "\n      ";
}

static void append_meaning(buffer *out, column c) {
    buffer_append_text(out, "{\"name\": ");
    json_append_text(out, c.name);
    buffer_printf(out, ", \"type\": \"%s\", \"merge\": \"%s\", \"better\": \"%s\"", column_type_words[c.type],
                  column_merge_words[c.merge], column_better_words[c.better - BETTER_LOWER]);
    /* The unit, which comes first, is always written. */
    for (size_t i = 0; i < COLUMN_TEXT_COUNT; i++) {
        if (!i || *column_text(&c, i)) {
            buffer_printf(out, ", \"%s\": ", column_text_words[i]);
            json_append_cell(out, cell_text(*column_text(&c, i)));
        }
    }
    for (size_t i = 0; i < COLUMN_SAVED_FLAG_COUNT; i++)
        if (c.flags & COLUMN_ANY_CASE << i)
            buffer_printf(out, ", \"%s\": true", column_flag_words[i]);
    buffer_append_u8(out, '}');
}

/* A table's columns are an array, because tools that sort keys would lose their order. */
static void append_meanings(buffer *out, const table *const *tables, size_t count) {
    buffer_append_text(out, ",\n  \"columns\": {");
    for (size_t i = 0; i < count; i++) {
        append_table_opening(out, tables[i], !i);
        size_t written = 0;
        for (size_t k = 0; k < tables[i]->columns.count; k++) {
            if (tables[i]->columns.items[k].type == CELL_NULL)
                continue;
            buffer_append_text(out, row_opening(written++));
            append_meaning(out, tables[i]->columns.items[k]);
        }
        buffer_append_text(out, written ? "\n    ]" : "]");
    }
    buffer_append_text(out, "\n  }");
}

static void write_json(const result *r, const output_settings *settings, sink *out) {
    const table *named = output_main_table(r, settings);
    const table *const *tables = settings->table_name ? &named : (const table *const *)r->tables.items;
    size_t count = settings->table_name ? 1 : r->tables.count;
    append_opening(&out->pending, r->command);
    json_append_warnings(&out->pending, &r->warnings);
    buffer_append_text(&out->pending, tables_opening);
    for (size_t i = 0; i < count; i++) {
        const table *t = tables[i];
        append_table_opening(&out->pending, t, !i);
        row_writer w = {&json_format, r->command, t, .out = &out->pending};
        for (bool is_ready = row_writer_prepare(&w); is_ready && w.row_count < t->row_count && sink_drain(out);
             w.row_count++) {
            buffer_append_text(w.out, row_opening(w.row_count));
            append_object(&w, NULL);
        }
        row_writer_free(&w);
        buffer_append_text(&out->pending, t->row_count ? "\n    ]" : "]");
    }
    buffer_append_text(&out->pending, "\n  }");
    append_meanings(&out->pending, tables, count);
    buffer_append_text(&out->pending, "\n}\n");
}

static void begin_json_rows(const row_writer *w) {
    append_opening(w->out, w->command);
    append_meanings(w->out, &w->heading, 1);
    buffer_append_text(w->out, tables_opening);
    append_table_opening(w->out, w->heading, true);
}

static void write_json_row(const row_writer *w, const cell *cells) {
    buffer_append_text(w->out, row_opening(w->row_count));
    append_object(w, cells);
}

static void end_json_rows(const warnings *w, buffer *out) {
    buffer_append_text(out, "\n    ]\n  }");
    json_append_warnings(out, w);
    buffer_append_text(out, "\n}\n");
}

static void write_line(const row_writer *w, const cell *cells) {
    append_object(w, cells);
    buffer_append_u8(w->out, '\n');
}

const output_format json_format = {
    "json",
    {".json"},
    .shows_tables = true,
    .write = write_json,
    .open_cell = open_member,
    .begin_rows = begin_json_rows,
    .write_row = write_json_row,
    .end_rows = end_json_rows,
};

const output_format jsonl_format = {
    "jsonl", {".jsonl", ".ndjson"}, .shows_tables = true, .open_cell = open_member, .write_row = write_line};
