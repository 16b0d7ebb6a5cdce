#include "result/saved.h"

#include "base/text.h"
#include "result/first_release.h"

#include <json.h>

enum { MAX_TEXT_MIB = 256, MAX_TABLES = 64, MAX_COLUMNS = 1024, MAX_CELLS = 20000000, MAX_WARNINGS = 10000 };

static const char schema_key[] = "\"schema\"";
static const char depth_advice[] = "in PowerShell, give ConvertTo-Json a -Depth of 4";

bool saved_result_is_in(text_reader *text) {
    size_t matched = 0;
    for (byte_span piece; (piece = text_reader_peek(text)).size; text_reader_skip(text, piece.size)) {
        for (size_t i = 0; i < piece.size; i++) {
            if (!piece.data[i])
                return false;
            matched = piece.data[i] == (uint8_t)schema_key[matched] ? matched + 1 : piece.data[i] == '"';
            if (!schema_key[matched])
                return true;
        }
    }
    return false;
}

static etwperf_error *read_text(text_reader *text, buffer *out) {
    for (byte_span piece; (piece = text_reader_peek(text)).size; text_reader_skip(text, piece.size)) {
        if (out->size + piece.size > (size_t)MAX_TEXT_MIB << 20)
            return error_new(ETWPERF_ERROR_INPUT, "a saved result may be at most %d MiB; save it with a coarser --by",
                             MAX_TEXT_MIB);
        buffer_append(out, piece.data, piece.size);
    }
    return out->failed ? error_no_memory() : text_reader_take_error(text);
}

static etwperf_error *error_at(const buffer *text, size_t offset, const char *cause) {
    text_position at = {.line = 1, .column = 1};
    text_position_advance(&at, (byte_span){text->data, offset});
    return error_new(ETWPERF_ERROR_INPUT, "line %llu, column %llu: %s", (unsigned long long)at.line,
                     (unsigned long long)at.column, cause);
}

static etwperf_error *parse_from(const buffer *text, size_t start, json_object **out) {
    json_tokener *tokener = json_tokener_new();
    if (!tokener)
        return error_no_memory();
    *out = json_tokener_parse_ex(tokener, buffer_text(text) + start, (int)(text->size - start));
    enum json_tokener_error cause = json_tokener_get_error(tokener);
    size_t end = MIN_OF(start + json_tokener_get_parse_end(tokener), text->size);
    json_tokener_free(tokener);
    if (cause == json_tokener_continue)
        return error_at(text, end, "the JSON ends too early; the file was cut short");
    if (cause != json_tokener_success)
        return error_wrap(error_at(text, end, json_tokener_error_desc(cause)), "broken JSON");
    const char *another = strstr(buffer_text(text) + end, schema_key);
    return another ? error_at(text, (size_t)(another - buffer_text(text)),
                              "a second result starts here; save each run in a file of its own")
                   : NULL;
}

/* We write the schema first. A tool that reorders the keys writes nothing before the object. No key in "columns"
 * is a column's name, so sorting that member to the front cannot put another "schema" key first. */
static etwperf_error *parse_document(const buffer *text, json_object **out) {
    const char *start = buffer_text(text);
    const char *key = strstr(start, schema_key);
    if (!key)
        return error_new(ETWPERF_ERROR_INPUT, text->size ? "not a result saved by etwperf" : "the file is empty");
    const char *before = key;
    while (before > start && strchr(" \t\r\n", before[-1]))
        before--;
    return parse_from(text, before > start && before[-1] == '{' ? (size_t)(before - 1 - start) : 0, out);
}

/* NULL unless it is there and of this type. */
static json_object *member(json_object *object, const char *name, json_type type) {
    json_object *found = NULL;
    return json_object_object_get_ex(object, name, &found) && json_object_is_type(found, type) ? found : NULL;
}

static etwperf_error *check_schema(json_object *document) {
    json_object *schema = member(document, "schema", json_type_int);
    if (!schema)
        schema = member(document, "schema", json_type_double);
    double version = schema ? json_object_get_double(schema) : 0;
    if (version > SAVED_SCHEMA)
        return error_new(ETWPERF_ERROR_INPUT,
                         "saved by a newer etwperf, in schema %.20s; this one reads schema %d, so upgrade it",
                         json_object_get_string(schema), SAVED_SCHEMA);
    if (version != SAVED_SCHEMA)
        return error_new(ETWPERF_ERROR_INPUT, "not a result saved by etwperf: \"schema\" is not %d", SAVED_SCHEMA);
    return NULL;
}

static cell cell_of(json_object *value) {
    switch (json_object_get_type(value)) {
    case json_type_boolean:
        return cell_boolean(json_object_get_boolean(value));
    case json_type_int:
        return json_object_get_int64(value) < 0 ? cell_real(json_object_get_double(value))
                                                : cell_count(json_object_get_uint64(value));
    case json_type_double:
        return cell_real(json_object_get_double(value));
    case json_type_string:
        return cell_text(json_object_get_string(value));
    default:
        return cell_null();
    }
}

typedef struct {
    table *t;
    dict names; /* It numbers the columns as `t` does. A value says whether any row has that column. */
    size_t cell_limit;
    warnings *warnings;
} table_reader;

/* Finds the column, or declares it. */
static etwperf_error *find_column(table_reader *r, const column_spec *spec, dict_entry **out) {
    *out = dict_put(&r->names, spec->name, strlen(spec->name));
    if (dict_count(&r->names) > MAX_COLUMNS || dict_count(&r->names) * r->t->row_count > r->cell_limit)
        return error_new(ETWPERF_ERROR_INPUT, "a saved result may have at most %d columns and %d cells", MAX_COLUMNS,
                         MAX_CELLS);
    bool is_there = *out && ((*out)->index < r->t->columns.count || table_declare_column(r->t, spec) != NO_COLUMN);
    return is_there ? NULL : error_no_memory();
}

/* The place of the member's text among `words`, or `count`. */
static size_t find_word(json_object *meaning, const char *name, const char *const *words, size_t count) {
    const char *text = json_object_get_string(member(meaning, name, json_type_string));
    size_t at = 0;
    while (at < count && !(text && words[at] && text_equal(words[at], text)))
        at++;
    return at;
}

/* A later release may know words that this one does not. Such a column is kept, but never compared. */
static etwperf_error *read_meaning(table_reader *r, json_object *meaning) {
    column_spec spec = {.name = json_object_get_string(member(meaning, "name", json_type_string))};
    if (!spec.name || dict_find(&r->names, spec.name, strlen(spec.name)))
        return error_new(ETWPERF_ERROR_INPUT, "its \"name\" is missing or repeated; %s", depth_advice);
    size_t type = find_word(meaning, "type", column_type_words, COUNT_OF(column_type_words));
    size_t merge = find_word(meaning, "merge", column_merge_words, COUNT_OF(column_merge_words));
    size_t better = find_word(meaning, "better", column_better_words, COUNT_OF(column_better_words));
    bool is_known = type <= CELL_JSON && merge <= MERGE_FORMULA && better < COUNT_OF(column_better_words) &&
                    (merge < MERGE_SUM || type <= CELL_REAL);
    for (size_t i = 0; i < COLUMN_TEXT_COUNT; i++) {
        *column_text(&spec, i) = json_object_get_string(member(meaning, column_text_words[i], json_type_string));
        is_known &= *column_text(&spec, i) || !json_object_object_get(meaning, column_text_words[i]);
    }
    for (size_t i = 0; i < COLUMN_SAVED_FLAG_COUNT; i++)
        if (json_object_get_boolean(json_object_object_get(meaning, column_flag_words[i])))
            spec.flags |= COLUMN_ANY_CASE << i;
    spec.type = (cell_kind)type;
    spec.merge = (merge_rule)merge;
    spec.formula = merge == MERGE_FORMULA ? spec.formula : NULL;
    spec.better = (better_direction)((int)better + BETTER_LOWER);
    if (!is_known) {
        spec = (column_spec){spec.name, .type = CELL_JSON};
        warnings_add(r->warnings, "input_ignored",
                     "this etwperf does not know the meaning of '%s' in the table '%s', so it leaves that column out",
                     spec.name, r->t->name);
    }
    dict_entry *entry;
    return find_column(r, &spec, &entry);
}

static etwperf_error *read_row(table_reader *r, json_object *row) {
    if (!json_object_is_type(row, json_type_object))
        return error_new(ETWPERF_ERROR_INPUT, "not an object; %s", depth_advice);
    size_t index = table_add_row(r->t);
    struct json_object_iterator at = json_object_iter_begin(row), end = json_object_iter_end(row);
    for (; !json_object_iter_equal(&at, &end); json_object_iter_next(&at)) {
        const char *name = json_object_iter_peek_name(&at);
        json_object *value = json_object_iter_peek_value(&at);
        dict_entry *entry;
        etwperf_error *error = find_column(r, &(column_spec){.name = name}, &entry);
        if (error)
            return error;
        /* A sum that passed over such a cell would be too low. */
        if (r->t->columns.items[entry->index].merge >= MERGE_SUM && value && isnan(cell_number(cell_of(value))))
            return error_new(ETWPERF_ERROR_INPUT, "'%s' must be a number or null", name);
        *(bool *)dict_value(entry) = true;
        table_set(r->t, index, entry->index, cell_of(value));
    }
    return NULL;
}

/* A script may have taken a column out of the rows and left its meaning. */
static void drop_unused_columns(table_reader *r) {
    size_t kept = 0;
    for (size_t i = 0; i < MIN_OF(dict_count(&r->names), r->t->columns.count); i++)
        if (!r->t->row_count || *(bool *)dict_value(dict_at(&r->names, i)))
            r->t->columns.items[kept++] = r->t->columns.items[i];
    r->t->columns.count = kept;
}

static etwperf_error *read_table(table_reader *r, json_object *meanings, json_object *rows) {
    if (!json_object_is_type(rows, json_type_array))
        return error_new(ETWPERF_ERROR_INPUT, "not an array of rows");
    if (meanings && !json_object_is_type(meanings, json_type_array))
        return error_new(ETWPERF_ERROR_INPUT, "its \"columns\" are not an array; %s", depth_advice);
    etwperf_error *error = NULL;
    for (size_t i = 0; !error && meanings && i < json_object_array_length(meanings); i++)
        error = error_wrap(read_meaning(r, json_object_array_get_idx(meanings, i)), "column %zu", i + 1);
    for (size_t i = 0; !error && i < json_object_array_length(rows); i++)
        error = error_wrap(read_row(r, json_object_array_get_idx(rows, i)), "row %zu", i + 1);
    drop_unused_columns(r);
    first_release_infer(r->t);
    return error;
}

static etwperf_error *read_tables(json_object *tables, json_object *columns, result *r) {
    if (json_object_object_length(tables) > MAX_TABLES)
        return error_new(ETWPERF_ERROR_INPUT, "a saved result may have at most %d tables", MAX_TABLES);
    if (columns && !json_object_is_type(columns, json_type_object))
        return error_new(ETWPERF_ERROR_INPUT, "\"columns\" is not an object");
    size_t cells_left = MAX_CELLS;
    struct json_object_iterator at = json_object_iter_begin(tables), end = json_object_iter_end(tables);
    for (; !json_object_iter_equal(&at, &end); json_object_iter_next(&at)) {
        const char *name = json_object_iter_peek_name(&at);
        table_reader reader = {result_add_table(r, name, 0), {.value_size = sizeof(bool)}, cells_left, &r->warnings};
        etwperf_error *error = memory_check();
        if (!error)
            error = read_table(&reader, json_object_object_get(columns, name), json_object_iter_peek_value(&at));
        dict_free(&reader.names);
        if (error)
            return error_wrap(error, "table '%s'", name);
        cells_left -= MIN_OF(cells_left, reader.t->row_count * reader.t->columns.count);
    }
    return NULL;
}

static etwperf_error *read_warnings(json_object *list, result *r) {
    size_t count = list ? json_object_array_length(list) : 0;
    if (count > MAX_WARNINGS)
        return error_new(ETWPERF_ERROR_INPUT, "a saved result may have at most %d warnings", MAX_WARNINGS);
    for (size_t i = 0; i < count; i++) {
        json_object *code = member(json_object_array_get_idx(list, i), "code", json_type_string);
        json_object *message = member(json_object_array_get_idx(list, i), "message", json_type_string);
        if (!code || !message)
            return error_new(ETWPERF_ERROR_INPUT, "warning %zu lacks its \"code\" or \"message\"", i + 1);
        warnings_add(&r->warnings, json_object_get_string(code), "%s", json_object_get_string(message));
    }
    return NULL;
}

static etwperf_error *read_document(json_object *document, result **out) {
    etwperf_error *error = check_schema(document);
    if (error)
        return error;
    json_object *command = member(document, "command", json_type_string);
    json_object *tables = member(document, "tables", json_type_object);
    if (!command || !tables)
        return error_new(ETWPERF_ERROR_INPUT, "not a result saved by etwperf: it lacks \"%s\"",
                         command ? "tables" : "command");
    *out = result_create(json_object_get_string(command));
    error = *out ? read_warnings(member(document, "warnings", json_type_array), *out) : error_no_memory();
    error = error ? error : read_tables(tables, json_object_object_get(document, "columns"), *out);
    return error ? error : memory_check();
}

etwperf_error *saved_result_read(text_reader *text, result **out) {
    buffer whole = {0};
    json_object *document = NULL;
    result *r = NULL;
    etwperf_error *error = read_text(text, &whole);
    error = error ? error : parse_document(&whole, &document);
    buffer_free(&whole);
    error = error ? error : read_document(document, &r);
    json_object_put(document);
    if (error)
        result_destroy(r);
    else
        text_reader_warn(text, &r->warnings);
    *out = error ? NULL : r;
    return error;
}
