#include "support/described.h"

#include "events/describe/describe.h"

const char *describe(fixture *f) {
    static const char *const statuses[] = {"", " unknown", " malformed"};
    record_list read = fixture_read_records(f, fixture_finish(f, MS(1000)));
    event_catalog *catalog;
    assert_ok(event_catalog_create(&catalog));
    event_catalog_set_clock(catalog, read.header.start_ticks, read.header.ticks_per_s);
    for (size_t i = 0; i < read.count; i++) {
        assert_non_null(event_name_of(catalog, &read.items[i]).name);
        assert_ok(event_catalog_learn(catalog, &read.items[i]));
    }
    buffer out = {0};
    for (const etl_record *r = read.items; r < read.items + read.count; r++) {
        if (r->hook == HOOK_EXPANDED_SWITCH || event_is_description(r))
            continue;
        event_name name = event_name_of(catalog, r);
        buffer_printf(&out, "%s|%s ", name.provider, name.name);
        fields_status status = event_append_fields_json(catalog, r, &out);
        buffer_printf(&out, "%s\n", statuses[status]);
    }
    event_catalog_destroy(catalog);
    char *text = arena_strdup(&f->memory, buffer_text(&out));
    buffer_free(&out);
    for (char *quote = text; (quote = strchr(quote, '"'));)
        *quote = '\'';
    return text;
}

void check_described(fixture *f, const char *wanted) {
    assert_string_equal(describe(f), wanted);
    fixture_destroy(f);
}
