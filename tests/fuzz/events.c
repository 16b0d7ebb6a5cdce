/* Payloads and the descriptions of events. An input is records end to end, without padding. */
#include "events/describe/describe.h"
#include "events/providers.h"
#include "support/descriptions.h"
#include "support/fixture.h"
#include "support/fuzz.h"

static void track_depth(void *context, const event_field *field) {
    int *depth = context;
    *depth += (field->type == FIELD_STRUCT || field->type == FIELD_ARRAY) - (field->type == FIELD_END);
    fuzz_require(*depth >= 0, "only what is open is closed");
}

static void describe(event_catalog *catalog, const etl_record *record) {
    event_name name = event_name_of(catalog, record);
    fuzz_require(*name.provider && *name.name, "every record has a name");
    int depth = 0;
    event_visit_fields(catalog, record, &(field_visitor){track_depth, &depth});
    fuzz_require(depth == 0, "all that is opened is closed");
    buffer json = {0};
    event_append_fields_json(catalog, record, &json);
    buffer_free(&json);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    event_catalog *catalog;
    assert_ok(event_catalog_create(&catalog));
    event_catalog_set_clock(catalog, 1000, 10000000);
    etl_record record = {0};
    for (size_t at = 0; etl_record_parse(data + at, size - at, &record); at += record.size) {
        /* A copy of its own shows a read past its end, or of a record that is gone. */
        uint8_t *copy = malloc(record.size);
        record.bytes = memcpy(copy, record.bytes, record.size);
        assert_ok(event_catalog_learn(catalog, &record));
        describe(catalog, &record);
        free(copy);
    }
    event_catalog_destroy(catalog);
    return 0;
}

static void seed_with(fixture *f) {
    record_list read = fixture_read_records(f, fixture_finish(f, 1));
    buffer seed = {0};
    for (size_t i = 0; i < read.count; i++)
        if (read.items[i].hook != HOOK_EXPANDED_SWITCH)
            buffer_append(&seed, read.items[i].bytes, read.items[i].size);
    fuzz_seed(seed.data, seed.size);
    buffer_free(&seed);
    fixture_destroy(f);
}

static void seed_tracelogging(void) {
    for (in_type type = IN_NULL; type < IN_TYPE_COUNT; type++) {
        fixture *f = FIXTURE(0);
        ADD(f, tracelogging, .provider_name = "P", .name = "E",
            .fields = LIST_OF(tracelogging_field, {"s", IN_STRUCT, 1, SHAPE_ARRAY, .count = 1},
                              {"a", type, .number = 1, .text = "text"},
                              {"b", IN_BINARY, OUT_IPV6, .bytes = BYTES("0123456789abcdef")}));
        seed_with(f);
    }
}

void fuzz_write_seeds(void) {
    seed_tracelogging();
    fixture *f = FIXTURE(0);
    ADD(f, merged_schema, .provider_name = "P", .task = "T", .opcode = "win:Start", .top_count = 3,
        .fields = LIST_OF(merged_field, {"n", IN_U8, .map = "M"}, {"s", 3, 1, .flags = 5}, {"b", IN_BINARY, .flags = 2},
                          {"t", IN_STR, .length = 2}));
    ADD(f, merged_map, .name = "M", .is_bits = true, .texts = {"A", "B"});
    ADD_RECORD(f, .kind = ETL_HEADER_EVENT, .payload = BYTES("\2abcdef"));
    seed_with(f);

    f = FIXTURE(0);
    ADD(f, manifest_chunk, .chunks = 2,
        .xml =
            "<!-- c --><provider name='P&amp;&#x41;'><bitMap name='M'><map value='1' message='$(string.s)'/></bitMap>"
            "<event value='0' version='0' task='T' opcode='win:Stop' template='T'/>");
    ADD(f, manifest_chunk, .chunks = 2, .chunk = 1,
        .xml = "<template tid='T'><data name='n' inType='win:UInt8' map='M'/><struct name='s' count='n'>"
               "<data name='b' inType='win:Binary' length='2'/></struct></template><string id='s' value='v'/>");
    ADD_RECORD(f, .kind = ETL_HEADER_EVENT, .payload = BYTES("\1ab"));
    seed_with(f);

    f = FIXTURE(0);
    ADD(f, process, .name = "a.exe");
    ADD(f, image, .path = "a.dll", .pdb_name = "a.pdb");
    ADD(f, switch, .counters = VALUES(1), .stack = VALUES(2));
    ADD(f, switch_batch, .switches = LIST_OF(compact_switch, {.from = 8}, {.ticks = 1}));
    ADD(f, counter_config, .names = {"A"});
    ADD(f, dotnet_method, .name = "M");
    ADD_RECORD(f, .kind = ETL_HEADER_WPP);
    seed_with(f);

    f = FIXTURE(0);
    ADD_RECORD(f, .hook = 0x010A, .version = 3,
               .payload = BYTES("diskflagsize....offset..file keyirp.....responsetid."));
    ADD_RECORD(f, .hook = 0x081A, .version = 2, .payload = BYTES("pid.sizedestination.....source..........portseq."));
    ADD_RECORD(f, .kind = ETL_HEADER_EVENT, .provider = PROVIDER_DOTNET_RUNTIME, .id = 15,
               .payload = BYTES("\1\0\0\0\6\0type id.module..name\10\0\0\0\22L\0\0\0\1\0\0\0argument"));
    seed_with(f);
}
