/* The prepared JSON of flat records, against visiting their fields one by one. */
#include "events/describe/flat.h"
#include "support/fixture.h"

typedef struct {
    event_catalog *catalog;
    const etl_record *record;
    size_t depth;
    buffer json;
} rebuilder;

static void add_member(void *context, const event_field *field) {
    rebuilder *r = context;
    if (!r->depth) {
        buffer_printf(&r->json, "%s\"%s\":", r->json.size > 1 ? "," : "", field->name);
        event_catalog *other;
        assert_ok(event_catalog_create(&other));
        event_catalog_set_clock(other, r->catalog->start_ticks, r->catalog->ticks_per_s);
        event_append_field_json(other, r->record, field->name, &r->json);
        event_catalog_destroy(other);
    }
    r->depth += field->type == FIELD_ARRAY || field->type == FIELD_STRUCT;
    r->depth -= field->type == FIELD_END;
}

/* Returns whether the record took the short way. */
static bool check_record(event_catalog *catalog, const etl_record *record) {
    rebuilder r = {.catalog = catalog, .record = record};
    buffer_append_u8(&r.json, '{');
    fields_status status = event_visit_fields(catalog, record, &(field_visitor){add_member, &r});
    buffer_append_u8(&r.json, '}');
    buffer got = {0};
    assert_int_equal(event_append_fields_json(catalog, record, &got), status);
    assert_string_equal(buffer_text(&got), buffer_text(&r.json));
    bool is_flat = flat_append_json(catalog, catalog_schema_of(catalog, record), record, &got);
    buffer_free(&got);
    buffer_free(&r.json);
    return is_flat;
}

TEST(a_payload_of_any_length_gives_what_the_visitor_does) {
    enum { HOOK_OF_ISR = 0x0F43, LONGEST = 40 };
    static const uint16_t hooks[] = {HOOK_SWITCH, HOOK_STACK, HOOK_OF_ISR};
    uint8_t payload[LONGEST];
    for (size_t i = 0; i < LONGEST; i++)
        payload[i] = (uint8_t)(i % 3 ? 251 - i : 5);
    fixture *f = FIXTURE(0);
    for (size_t i = 0; i < COUNT_OF(hooks); i++)
        for (uint8_t width = 4; width <= 8; width += 4)
            for (size_t size = 0; size <= LONGEST; size++)
                ADD_RECORD(f, .kind = ETL_HEADER_PERFINFO, .hook = hooks[i], .version = 2, .pointer_size = width,
                           .payload = {payload, size});
    record_list records = fixture_read_records(f, fixture_finish(f, MS(1)));
    event_catalog *catalog;
    assert_ok(event_catalog_create(&catalog));
    event_catalog_set_clock(catalog, 1000, 3579545);
    size_t flat = 0;
    for (size_t i = 0; i < records.count; i++)
        flat += check_record(catalog, &records.items[i]);
    /* At each width a switch has one length and an interrupt two. A stack has up to 6 narrow frames, or 3 wide ones. */
    assert_int_equal(flat, 2 * (1 + 2) + 7 + 4);
    event_catalog_destroy(catalog);
    fixture_destroy(f);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_payload_of_any_length_gives_what_the_visitor_does),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
