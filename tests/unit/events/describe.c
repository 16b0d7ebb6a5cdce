/* Names and fields of records. */
#include "events/describe/describe.h"
#include "events/describe/builtin_events.h"
#include "events/describe/catalog.h"
#include "support/described.h"
#include "support/descriptions.h"
#include "support/fixture.h"

// clang-format off
#define ACME {0x01020304, 0x0506, 0x0708, {9, 10, 11, 12, 13, 14, 15, 16}}
// clang-format on
#define ADD_EVENT(f, ...) ADD_RECORD(f, .kind = ETL_HEADER_EVENT, .provider = ACME, __VA_ARGS__)
#define ADD_FIELDS(f, ...) \
    ADD(f, tracelogging, .provider_name = "Acme", .name = "E", .fields = LIST_OF(tracelogging_field, __VA_ARGS__))

static void check_layouts(event_catalog *catalog, const builtin_event *event, schema_key key) {
    for (; event->name; event++) {
        for (key.version = 0; key.version <= 5; key.version++) {
            event_schema schema = {0};
            key.id = event->id;
            schema_from_tables(&catalog->store, &key, &schema);
            assert_contains(schema.name, event->name);
            assert_int_equal(schema.status, event->layout ? FIELDS_DECODED : FIELDS_UNKNOWN);
        }
    }
}

TEST(every_built_in_layout_parses) {
    event_catalog *catalog;
    assert_ok(event_catalog_create(&catalog));
    for (const builtin_event *const *family = builtin_kernel_families; *family; family++)
        check_layouts(catalog, *family, (schema_key){.kind = KEY_KERNEL});
    for (const builtin_provider *p = builtin_providers; p->name; p++)
        check_layouts(catalog, p->events,
                      (schema_key){.provider = p->id, .kind = p->is_classic ? KEY_CLASSIC : KEY_EVENT});
    event_catalog_destroy(catalog);
}

static void check_kernel_payloads(uint8_t pointer_size) {
    fixture *f = FIXTURE(.pointer_size = pointer_size);
    for (uint8_t version = 1; version <= 5; version++) {
        ADD(f, process, .version = version, .pid = 7, .name = "a.exe", .no_sid = version == 3);
        ADD(f, thread, .version = MIN_OF(version, 4), .pid = 7, .tid = 8, .name = "main");
        ADD(f, image, .layout = version % 4, .pid = 7, .base = 0x1000, .size = 32, .path = "C:\\a.dll",
            .pdb_name = "a.pdb");
        ADD(f, switch, .version = MAX_OF(version, 2), .from = 8, .wait_reason = 15, .counters = VALUES(5, 6));
    }
    ADD(f, ready, .tid = 8, .from_dpc = true, .by_tid = 4, .stack = VALUES(0x10, 0x20));
    ADD(f, counter_config, .names = {"A", "B"});
    ADD(f, interval, .source = 19, .interval = 4096, .name = "A");
    ADD(f, sample, .source = 19, .tid = 8, .ip = 0x1234);
    ADD(f, dpc, .hook = HOOK_MESSAGE_INTERRUPT, .entry_ticks = MS(250), .routine = 0x99, .vector = 300);
    ADD(f, stack_key, .key = 0x77, .frames = VALUES(1));
    ADD(f, cpu_config, .computer_name = "PC");
    ADD(f, volume, .nt_prefix = "n", .dos_prefix = "d");
    ADD(f, dotnet_method, .address = 0x5000, .size = 16, .class_name = "C", .name = "M");
    ADD(f, dotnet_module, .phase = PHASE_DC_END, .il_path = "m.dll");
    const char *text = describe(f);
    static const char *const wanted[] = {
        "'exit_status':259,'user':'S-1-5-18','image_name':'a.exe'}",
        "'user':'','image_name':'a.exe','command_line':'a.exe'}",
        "Kernel|Thread/Start {'pid':7,'tid':8}",
        "'name':'main'}",
        "Kernel|Image/Load {'base':'0x1000','size':32,'path':'C:\\\\a.dll'}",
        "'age':0,'pdb_name':'a.pdb'}",
        "'old_wait_reason':'WrQueue','flags':0,'old_state':'Waiting'",
        "'counters':[5,6]}",
        "{'tid':8,'adjust_reason':'Unwait','adjust_increment':0,'flags':1}",
        "{'event_time_s':0.0,'pid':0,'tid':4,'frames':['0x10','0x20']}",
        "{'count':2,'names':['A','B']}",
        "{'source':19,'interval':4096,'old_interval':4096,'source_name':'A'}",
        "{'ip':'0x1234','tid':8,'source':19}",
        "{'entry_time_s':0.25,'routine':'0x99','claimed':1,'vector':300,'message':0}",
        "StackWalk/KeyDelete {'key':'0x77','frames':['0x1']}",
        "'computer_name':'PC'",
        "VolumeMapping {'nt_prefix':'n','dos_prefix':'d'}",
        "'MethodNamespace':'C','MethodName':'M'",
        "DotNETRuntimeRundown|CLRLoaderRundown/ModuleDCEnd",
    };
    for (size_t i = 0; i < COUNT_OF(wanted); i++)
        assert_contains(text, wanted[i]);
    assert_null(strstr(text, "undecoded"));
    assert_null(strstr(text, "malformed"));
    fixture_destroy(f);
}

TEST(every_payload_that_we_write_decodes_to_its_last_byte) {
    check_kernel_payloads(4);
    check_kernel_payloads(8);
}

TEST(a_batch_lists_its_switches) {
    fixture *f = FIXTURE(0);
    ADD(f, switch_batch, .ticks = MS(600),
        .switches = LIST_OF(compact_switch, {.ticks = MS(250)}, {.ticks = MS(500), .from = 8}));
    check_described(
        f, "Kernel|Thread/CompactCSwitch {'switches':[{'time_s':0.25,'old_tid':0},{'time_s':0.5,'old_tid':8}]}\n");
}

TEST(a_sid_behind_zeroed_pointers_is_found) {
    fixture *f = FIXTURE(.pointer_size = 4);
    ADD_RECORD(f, .hook = HOOK_PROCESS_START, .version = 1,
               .payload = BYTES("0123456789abcdefghij\0\0\0\0\0\0\0\0\1\1\0\0\0\0\0\5\22\0\0\0x.exe\0"));
    assert_contains(describe(f), "'user':'S-1-5-18','image_name':'x.exe'}");
    fixture_destroy(f);
}

TEST(what_cannot_be_decoded_comes_as_hex) {
    fixture *f = FIXTURE(0);
    ADD_RECORD(f, .hook = HOOK_THREAD_NAME, .payload = BYTES("\7\0\0\0\1\2"));
    ADD_RECORD(f, .hook = HOOK_PROCESS_TERMINATE, .version = 99, .payload = BYTES("\7\0\0\0\xAB"));
    ADD_RECORD(f, .hook = 0x0963, .payload = BYTES("\1"));
    ADD_RECORD(f, .hook = 0x7701);
    ADD_RECORD(f, .kind = ETL_HEADER_WPP, .provider = ACME, .id = 3);
    ADD_EVENT(f, .id = 3, .flags = ETL_EVENT_STRING_ONLY, .payload = BYTES("h\0i\0\0\0"),
              .items = LIST_OF(etl_item, {ETL_ITEM_STACK_32, BYTES("matchid.\1\0\0\0\2\0\0\0")}));
    check_described(f, "Kernel|Thread/SetName {'pid':7,'undecoded':'0102'} malformed\n"
                       "Kernel|Process/Terminate {'pid':7,'undecoded':'ab'}\n"
                       "Kernel|Registry/Opcode 99 {'undecoded':'01'} unknown\n"
                       "Kernel|Group 119/Opcode 1 {} unknown\n"
                       "01020304-0506-0708-090a-0b0c0d0e0f10|Message 3 {} unknown\n"
                       "01020304-0506-0708-090a-0b0c0d0e0f10|Event 3 {'message':'hi','stack':['0x1','0x2']}\n");
}

TEST(tracelogging_scalars_show_as_their_types_ask) {
    fixture *f = FIXTURE(0);
    ADD_FIELDS(f, {"a", IN_I8, .number = 0xFE}, {"b", IN_I64, .number = UINT64_C(1) << 63},
               {"c", IN_HEX32, .number = 255}, {"d", IN_FLOAT, .real = 1.5}, {"e", IN_DOUBLE, .real = -0.25},
               {"f", IN_BOOL32, .number = 2});
    ADD_FIELDS(f, {"a", IN_WSTR, .text = "é\n"}, {"b", IN_COUNTED_STR, .text = "xy"},
               {"c", IN_U8, OUT_STRING, .number = 'M'}, {"d", IN_BINARY, .bytes = BYTES("\1\xFF")},
               {"e", IN_FILETIME, .number = 116444736000000000},
               {"f", IN_SYSTEMTIME, .bytes = BYTES("\xE8\7\5\0\5\0\21\0\11\0\36\0\1\0\2\0")});
    ADD_FIELDS(f, {"a", IN_U32, OUT_IPV4, .number = 0x0100007F}, {"b", IN_U16, OUT_PORT, .number = 0x5000},
               {"c", IN_BINARY, OUT_IPV6, .bytes = BYTES("\xFE\x80\0\0\0\0\0\0\0\0\0\0\0\0\0\1")},
               {"d", IN_BINARY, OUT_SOCKET_ADDRESS, .bytes = BYTES("\2\0\1\0\12\0\0\1")},
               {"e", IN_I32, OUT_HRESULT, .number = 0x80070005});
    check_described(f, "Acme|E {'a':-2,'b':-9223372036854775808,'c':'0xff','d':1.5,'e':-0.25,'f':true}\n"
                       "Acme|E {'a':'é\\n','b':'xy','c':'M','d':'01ff','e':'1970-01-01T00:00:00.0000000Z',"
                       "'f':'2024-05-17T09:30:01.002'}\n"
                       "Acme|E {'a':'127.0.0.1','b':80,'c':'fe80::1','d':'10.0.0.1:256','e':'0x80070005'}\n");
}

TEST(tracelogging_arrays_and_structs_nest_and_names_stay_unique) {
    fixture *f = FIXTURE(0);
    ADD_FIELDS(f, {"s", IN_STRUCT, 2, SHAPE_ARRAY, 2, .bytes = BYTES("\1\2\3\4")}, {"x", IN_U8, .no_value = true},
               {"x", IN_U8, .no_value = true}, {"x", IN_U16, 0, SHAPE_FIXED_ARRAY, 2, .bytes = BYTES("\5\0\6\0")},
               {"c", IN_U8, 0, SHAPE_CUSTOM, .bytes = BYTES("\7")}, {"none", IN_STR, .shape = SHAPE_ARRAY});
    ADD(f, tracelogging, .provider_name = "Other", .name = "E", .opcode = 1);
    ADD(f, tracelogging, .provider_name = "Other", .name = "E", .opcode = 2);
    ADD_FIELDS(f, {"undecoded", IN_U8, .number = 1}, {"future", 30, .bytes = BYTES("\2")});
    check_described(f, "Acme|E {'s':[{'x':1,'x_2':2},{'x':3,'x_2':4}],'x':[5,6],'c':'07','none':[]}\n"
                       "Other|E/Start {}\n"
                       "Other|E/Stop {}\n"
                       "Acme|E {'undecoded':1,'undecoded_0':'02'} malformed\n");
}

TEST(a_schema_that_would_never_end_is_refused) {
    fixture *f = FIXTURE(0);
    tracelogging_field nested[40];
    for (size_t i = 0; i < COUNT_OF(nested); i++)
        nested[i] = (tracelogging_field){.name = "s", .type = IN_STRUCT, .out = 1};
    ADD(f, tracelogging, .provider_name = "Acme", .name = "Deep", .fields = {nested, COUNT_OF(nested)});
    ADD_FIELDS(f, {"a", IN_STRUCT, 1, SHAPE_FIXED_ARRAY, .count = 65535},
               {"b", IN_STRUCT, 0, SHAPE_FIXED_ARRAY, .count = 65535});
    ADD(f, merged_schema, .provider = ACME, .task = "Loop",
        .fields = LIST_OF(merged_field, {"self", 0, 1, .flags = 1}));
    ADD_EVENT(f, .id = 0);
    const char *text = describe(f);
    assert_contains(text, "Acme|Deep {} malformed\n");
    assert_contains(text, "{}]}]} malformed\n");
    assert_contains(text, "|Loop {} malformed\n");
    assert_true(strlen(text) < 100000);
    fixture_destroy(f);
}

TEST(a_merged_schema_and_its_maps_may_follow_the_event) {
    fixture *f = FIXTURE(0);
    ADD_EVENT(f, .id = 5,
              .payload = BYTES("\2\x0D"
                               "abc"
                               "\1\0\3\0"
                               "\xAA\xBB"));
    ADD_EVENT(f, .id = 6);
    ADD(f, merged_schema, .provider = ACME, .id = 5, .provider_name = "Acme ", .task = "Job", .opcode = "win:Start",
        .top_count = 5,
        .fields = LIST_OF(merged_field, {"n", IN_U8, .count = 1}, {"bits", IN_U8, .map = "Bits"},
                          {"tag", IN_STR, .length = 3}, {"rows", 5, 1, .flags = 5}, {"blob", IN_BINARY, .flags = 2},
                          {"kind", IN_U16, .map = "Kinds"}));
    ADD(f, merged_map, .provider = ACME, .name = "Bits", .is_bits = true, .texts = {"A ", "B ", "C "});
    ADD(f, merged_map, .provider = ACME, .name = "Kinds", .texts = {"One ", "Two "});
    check_described(
        f, "Acme|Job/Start {'n':2,'bits':'A|C|0x8','tag':'abc','rows':[{'kind':'One'},{'kind':3}],'blob':'aabb'}\n"
           "Acme|Event 6 {} unknown\n");
}

TEST(a_manifest_is_put_together_from_chunks_in_any_order) {
    fixture *f = FIXTURE(0);
    ADD_EVENT(f, .id = 1, .payload = BYTES("\1\0\0\0\2\xAA\xBBx\0\0\0"));
    ADD_EVENT(f, .id = 2, .version = 1);
    for (int copy = 0; copy < 2; copy++)
        ADD(f, manifest_chunk, .provider = ACME, .chunk = 1, .chunks = 2,
            .xml = "ta name='n' inType='win:UInt8'/><data name='b' inType='win:Binary' length='n'/>"
                   "<struct name='s'><data name='t' inType='win:UnicodeString'/></struct></template>"
                   "<string id='m.1' value='a &lt;&#x42;> c'/>");
    ADD(f, manifest_chunk, .provider = ACME, .chunks = 2,
        .xml =
            "<?xml version='1.0'?><!-- <provider name='No'> --><provider name=\"R&amp;D\">"
            "<valueMap name='M'><map value='0x1' message='$(string.m.1)'/></valueMap>"
            "<event value='1' task='Load' opcode='win:Stop' template='T'/><event value='2' version='1' symbol='Ping'/>"
            "<template tid='T'><data name='m' inType='win:UInt32' map='M'/><da");
    ADD(f, merged_schema, .provider = ACME, .id = 1, .task = "Poorer");
    check_described(f, "R&D|Load/Stop {'m':'a <B> c','n':2,'b':'aabb','s':{'t':'x'}}\nR&D|Ping {}\n");
}

#define PING_MANIFEST \
    "<provider name='Acme'><event value='1' task='Ping' template='T'/>" \
    "<template tid='T'><data name='n' inType='win:UInt8'/></template>"

TEST(a_manifest_gives_what_comes_before_its_fault) {
    static const char *const faulty[] = {
        PING_MANIFEST "<event value='2' task='Po",
        PING_MANIFEST "<string value='a & b'/><event value='2' task='Pong'/></provider>",
        PING_MANIFEST "</wrong><event value='2' task='Pong'/>",
        PING_MANIFEST "<a><a><a><a><a><a><a><a><a><a><a><a><a><a><a><event value='2' task='Pong'/>",
    };
    for (size_t i = 0; i < COUNT_OF(faulty); i++) {
        fixture *f = FIXTURE(0);
        ADD_EVENT(f, .id = 1, .payload = BYTES("\7"));
        ADD_EVENT(f, .id = 2);
        ADD(f, manifest_chunk, .provider = ACME, .chunks = 1, .xml = faulty[i]);
        check_described(f, "Acme|Ping {'n':7}\nAcme|Event 2 {} unknown\n");
    }
}

TEST(a_manifest_may_define_no_entities) {
    fixture *f = FIXTURE(0);
    ADD_EVENT(f, .id = 2);
    ADD(f, manifest_chunk, .provider = ACME, .chunks = 1, .xml = "<provider name='Acme'/>");
    ADD(f, manifest_chunk, .provider = ACME, .chunks = 1,
        .xml = "<!DOCTYPE event [<!ENTITY name 'Pong'>]><event value='2' task='&name;'/>");
    check_described(f, "Acme|Event 2 {} unknown\n");
}

TEST(the_fuller_of_a_manifest_and_a_merged_schema_is_used_in_either_order) {
    for (int merged_at = 0; merged_at < 2; merged_at++) {
        fixture *f = FIXTURE(0);
        ADD_EVENT(f, .id = 1, .payload = BYTES("\7\10"));
        for (int at = 0; at < 2; at++) {
            if (at == merged_at)
                ADD(f, merged_schema, .provider = ACME, .id = 1, .task = "Fuller",
                    .fields = LIST_OF(merged_field, {"a", IN_U8, .count = 1}, {"b", IN_U8, .count = 1}));
            else
                ADD(f, manifest_chunk, .provider = ACME, .chunks = 1, .xml = PING_MANIFEST);
        }
        check_described(f, "Acme|Fuller {'a':7,'b':8}\n");
    }
}

TEST(a_time_of_zero_is_null) {
    static const uint8_t zeros[16] = {0};
    fixture *f = FIXTURE(0);
    ADD_FIELDS(f, {"a", IN_FILETIME, .number = 0}, {"b", IN_SYSTEMTIME, .bytes = {zeros, sizeof zeros}});
    ADD_RECORD(f, .kind = ETL_HEADER_PERFINFO, .hook = HOOK_DPC, .version = 2, .payload = {zeros, sizeof zeros});
    const char *text = describe(f);
    assert_contains(text, "{'a':null,'b':null}");
    assert_contains(text, "_s':null");
    fixture_destroy(f);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_built_in_layout_parses),
        cmocka_unit_test(every_payload_that_we_write_decodes_to_its_last_byte),
        cmocka_unit_test(a_batch_lists_its_switches),
        cmocka_unit_test(a_sid_behind_zeroed_pointers_is_found),
        cmocka_unit_test(what_cannot_be_decoded_comes_as_hex),
        cmocka_unit_test(tracelogging_scalars_show_as_their_types_ask),
        cmocka_unit_test(tracelogging_arrays_and_structs_nest_and_names_stay_unique),
        cmocka_unit_test(a_schema_that_would_never_end_is_refused),
        cmocka_unit_test(a_merged_schema_and_its_maps_may_follow_the_event),
        cmocka_unit_test(a_manifest_is_put_together_from_chunks_in_any_order),
        cmocka_unit_test(a_manifest_gives_what_comes_before_its_fault),
        cmocka_unit_test(a_manifest_may_define_no_entities),
        cmocka_unit_test(the_fuller_of_a_manifest_and_a_merged_schema_is_used_in_either_order),
        cmocka_unit_test(a_time_of_zero_is_null),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
