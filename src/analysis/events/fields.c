#include "analysis/events/fields.h"

#include "base/number.h"

#include <json.h>

/* Only the fields that are in no struct or array have names that a user can give. */
static bool is_outermost(size_t *depth, const event_field *field) {
    bool is_outer = !*depth && field->name;
    *depth += field->type == FIELD_STRUCT || field->type == FIELD_ARRAY;
    *depth -= field->type == FIELD_END;
    return is_outer;
}

typedef struct {
    text_list names;
    field_sum *sums;
    size_t depth;
    unsigned seen; /* It has a bit for each name, since two fields may differ in letter case alone. */
} sum_visit;

static void add_number(field_sum *sum, const event_field *field) {
    if (field->type == FIELD_UNSIGNED || field->type == FIELD_HEX || field->type == FIELD_BOOLEAN) {
        sum->positive = saturating_add(sum->positive, field->unsigned_value);
        value_add_real(&sum->real, (double)field->unsigned_value);
    } else if (field->type == FIELD_SIGNED) {
        uint64_t *part = field->signed_value < 0 ? &sum->negative : &sum->positive;
        *part = saturating_add(*part, field->signed_value < 0 ? 0 - (uint64_t)field->signed_value
                                                              : (uint64_t)field->signed_value);
        value_add_real(&sum->real, (double)field->signed_value);
    } else if (field->type == FIELD_REAL && isfinite(field->real_value)) {
        sum->fractions++;
        sum->positive = saturating_add(sum->positive, (uint64_t)fmin(fmax(round(field->real_value), 0), 0x1p63));
        value_add_real(&sum->real, field->real_value);
    } else {
        return;
    }
    sum->numbers++;
}

static void add_field(void *context, const event_field *field) {
    sum_visit *visit = context;
    if (!is_outermost(&visit->depth, field))
        return;
    for (size_t i = 0; i < visit->names.count; i++) {
        if (visit->seen & 1u << i || !text_equal_nocase(field->name, visit->names.items[i]))
            continue;
        visit->seen |= 1u << i;
        add_number(&visit->sums[i], field);
    }
}

void field_sums_add(event_catalog *catalog, const etl_record *record, text_list names, field_sum *sums) {
    event_visit_fields(catalog, record, &(field_visitor){add_field, &(sum_visit){.names = names, .sums = sums}});
}

cell field_sum_cell(const uint64_t *values) {
    const field_sum *sum = (const field_sum *)values;
    if (!sum->numbers)
        return cell_null();
    if (sum->fractions || sum->positive == UINT64_MAX || sum->negative == UINT64_MAX)
        return cell_real(value_as_real(sum->real));
    return sum->positive >= sum->negative ? cell_count(sum->positive - sum->negative)
                                          : cell_real(-(double)(sum->negative - sum->positive));
}

uint32_t field_values_add(field_values *v, event_catalog *catalog, const etl_record *record, const char *name,
                          buffer *scratch) {
    buffer_truncate(scratch, 0);
    event_append_field_json(catalog, record, name, scratch);
    const dict_entry *entry = scratch->size ? dict_put(&v->texts, scratch->data, scratch->size) : NULL;
    return entry ? entry->index + 1 : 0;
}

static cell plain_cell(field_values *v, const char *json) {
    uint64_t number;
    if (text_equal(json, "null"))
        return cell_null();
    if (text_equal(json, "true") || text_equal(json, "false"))
        return cell_boolean(*json == 't');
    if (number_parse_u64(json, &number))
        return cell_count(number);
    json_object *parsed = *json == '"' || *json == '-' || is_digit(*json) ? json_tokener_parse(json) : NULL;
    cell value = {.text = json, .kind = CELL_JSON};
    if (parsed && *json == '"')
        value = cell_text(arena_strdup(&v->memory, json_object_get_string(parsed)));
    else if (parsed && (json_object_is_type(parsed, json_type_double) || json_object_get_double(parsed) > -0x1p53))
        value = cell_real(json_object_get_double(parsed));
    json_object_put(parsed);
    return value;
}

cell_kind field_values_finish(field_values *v) {
    unsigned kinds = 0;
    (void)array_add(&v->cells);
    for (size_t i = 0; i < dict_count(&v->texts); i++) {
        cell value = plain_cell(v, dict_key(dict_at(&v->texts, i)));
        kinds |= value.kind == CELL_NULL ? 0 : 1u << value.kind;
        (void)array_push(&v->cells, value);
    }
    for (cell_kind kind = CELL_COUNT; kind < CELL_JSON; kind++)
        if (kinds == 1u << kind)
            return kind;
    if (!kinds || kinds == (1u << CELL_COUNT | 1u << CELL_REAL))
        return kinds ? CELL_REAL : CELL_TEXT;
    /* Events can use one name for fields of different types. */
    for (size_t i = 1; i < v->cells.count; i++)
        if (v->cells.items[i].kind != CELL_NULL)
            v->cells.items[i] = (cell){.text = dict_key(dict_at(&v->texts, i - 1)), .kind = CELL_JSON};
    return CELL_JSON;
}

void field_values_free(field_values *v) {
    dict_free(&v->texts);
    array_free(&v->cells);
    arena_free(&v->memory);
}

typedef struct {
    dict *names;
    size_t depth;
} name_visit;

static void gather_name(void *context, const event_field *field) {
    name_visit *visit = context;
    if (is_outermost(&visit->depth, field))
        dict_intern(visit->names, field->name);
}

void field_names_gather(event_catalog *catalog, const etl_record *record, dict *names) {
    event_visit_fields(catalog, record, &(field_visitor){gather_name, &(name_visit){.names = names}});
}
