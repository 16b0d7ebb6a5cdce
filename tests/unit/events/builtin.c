/* The events that need no schema. The payloads are laid out as Windows' own descriptions of them say.
 * tests/outside/traceevent has TraceEvent judge every kind, version and pointer size. */
#include "events/describe/catalog.h"
#include "events/providers.h"
#include "os/system.h"
#include "support/described.h"

/* A piece of a payload: a little-endian number of so many bytes, a pointer, or a string of such characters. */
typedef struct {
    size_t size;
    uint64_t number;
    const char *text;
} part;

// clang-format off
#define U8(n) {1, n, NULL}
#define U16(n) {2, n, NULL}
#define U32(n) {4, n, NULL}
#define U64(n) {8, n, NULL}
#define PTR(n) {0, n, NULL}
#define STR(s) {1, 0, s}
#define WSTR(s) {2, 0, s}
#define WIN32K {0x8c416c79, 0xd49b, 0x4f01, {0xa4, 0x67, 0xe5, 0x6d, 0x3a, 0xa8, 0x23, 0x4c}}
#define MULTI_MAIN {0x231cf54b, 0x22a0, 0x49e4, {0xa5, 0x9a, 0x47, 0x05, 0x2a, 0x30, 0xff, 0xed}}
// clang-format on

static void add(fixture *f, etl_record_spec record, const part *parts, size_t count) {
    buffer *out = etl_writer_begin_payload(f->writer);
    for (const part *p = parts; p < parts + count; p++) {
        for (size_t i = 0; p->text && i <= strlen(p->text); i++)
            buffer_append(out, &(uint16_t){(uint8_t)p->text[i]}, p->size);
        if (!p->text)
            buffer_append(out, &p->number, p->size ? p->size : etl_writer_settings(f->writer)->pointer_size);
    }
    etl_writer_add_payload(f->writer, record);
}

#define PARTS(...) (const part[]){__VA_ARGS__}, sizeof((const part[]){__VA_ARGS__}) / sizeof(part)
#define KERNEL_EVENT(f, hook_id, v, ...) \
    add(f, (etl_record_spec){.kind = ETL_HEADER_PERFINFO, .hook = (hook_id), .version = (v)}, PARTS(__VA_ARGS__))
#define EVENT(f, from, event_id, v, ...) \
    add(f, (etl_record_spec){.kind = ETL_HEADER_EVENT, .provider = from, .id = (event_id), .version = (v)}, \
        PARTS(__VA_ARGS__)) // NOLINT(bugprone-macro-parentheses)

TEST(a_disk_request_has_its_response_time_in_seconds) {
    for (uint8_t width = 4; width <= 8; width += 4) {
        fixture *f = FIXTURE(.pointer_size = width, .qpc_frequency = 2000000);
        KERNEL_EVENT(f, 0x010A, 1, U32(1), U32(0x43), U32(4096), U32(9), U64(512), PTR(0xF0), U64(3000));
        KERNEL_EVENT(f, 0x010B, 3, U32(1), U32(0x43), U32(4096), U32(9), U64(512), PTR(0xF0), PTR(0xA0), U64(0),
                     U32(8));
        KERNEL_EVENT(f, 0x010C, 2, PTR(0xA0));
        check_described(f,
                        "Kernel|DiskIo/Read {'disk':1,'irp_flags':'0x43','size':4096,'offset':512,'file_key':'0xf0',"
                        "'response_time_s':0.0015}\n"
                        "Kernel|DiskIo/Write {'disk':1,'irp_flags':'0x43','size':4096,'offset':512,'file_key':'0xf0',"
                        "'irp':'0xa0','response_time_s':0.0,'tid':8}\n"
                        "Kernel|DiskIo/ReadInit {'irp':'0xa0'}\n");
    }
}

TEST(a_file_operation_has_its_thread_where_its_version_puts_it) {
    for (uint8_t width = 4; width <= 8; width += 4) {
        fixture *f = FIXTURE(.pointer_size = width);
        KERNEL_EVENT(f, 0x0443, 2, U64(5), PTR(1), PTR(8), PTR(2), PTR(3), U32(64), U32(4));
        KERNEL_EVENT(f, 0x0443, 3, U64(5), PTR(1), PTR(2), PTR(3), U32(8), U32(64), U32(4));
        KERNEL_EVENT(f, 0x0440, 3, PTR(1), PTR(2), U32(8), U32(0x60), U32(0x80), U32(7), WSTR("a.txt"));
        check_described(
            f, "Kernel|FileIo/Read {'offset':5,'irp':'0x1','tid':8,'file_object':'0x2','file_key':'0x3','size':64,"
               "'irp_flags':'0x4'}\n"
               "Kernel|FileIo/Read {'offset':5,'irp':'0x1','file_object':'0x2','file_key':'0x3','tid':8,'size':64,"
               "'irp_flags':'0x4'}\n"
               "Kernel|FileIo/Create {'irp':'0x1','file_object':'0x2','tid':8,'options':'0x60','attributes':'0x80',"
               "'share_access':'0x7','path':'a.txt'}\n");
    }
}

TEST(addresses_and_ports_are_in_network_order) {
    fixture *f = FIXTURE(0);
    KERNEL_EVENT(f, 0x060B, 0, U32(0x0100000A), U32(0x0200000A), U16(0x5000), U16(1), U32(99), U32(7));
    KERNEL_EVENT(f, 0x060B, 1, U32(7), U32(99), U32(0x0100000A), U32(0x0200000A), U16(0x5000), U16(1), PTR(3), U32(4));
    KERNEL_EVENT(f, 0x081A, 2, U32(7), U32(99), U64(0x80FE), U64(UINT64_C(1) << 56), U64(0), U64(0), U16(0x3500),
                 U16(1), U32(4), PTR(3));
    check_described(f, "Kernel|TcpIp/Recv {'destination':'10.0.0.1','source':'10.0.0.2','destination_port':80,"
                       "'source_port':256,'size':99,'pid':7}\n"
                       "Kernel|TcpIp/Recv {'pid':7,'size':99,'destination':'10.0.0.1','source':'10.0.0.2',"
                       "'destination_port':80,'source_port':256,'connection':'0x3','sequence':4}\n"
                       "Kernel|UdpIp/SendIPV6 {'pid':7,'size':99,'destination':'fe80::1','source':'::',"
                       "'destination_port':53,'source_port':256,'sequence':4,'connection':'0x3'}\n");
}

TEST(memory_registry_priority_and_system_call_events_are_decoded) {
    fixture *f = FIXTURE(0);
    uint64_t start = (uint64_t)etl_writer_settings(f->writer)->start_ticks;
    KERNEL_EVENT(f, 0x0262, 2, PTR(0x10000), PTR(8192), U32(7), U32(0x20103001));
    KERNEL_EVENT(f, 0x0220, 2, U64(start + MS(500)), U64(4096), PTR(0x1000), PTR(0xF0), U32(8), U32(512));
    KERNEL_EVENT(f, 0x0910, 2, U64(start + MS(250)), U32(0xC0000034), U32(2), PTR(0xE0), WSTR("Path"));
    KERNEL_EVENT(f, 0x0910, 1, PTR(5), PTR(0xE0), U64(MS(1)), U32(2), WSTR(""));
    KERNEL_EVENT(f, 0x0530, 3, U32(8), U8(9), U8(15), U16(0));
    KERNEL_EVENT(f, HOOK_SYSCALL_EXIT, 2, U32(0x103));
    KERNEL_EVENT(f, 0x0F22, 0, STR("step 1"), U16(0));
    check_described(
        f,
        "Kernel|Memory/VirtualAlloc {'base':'0x10000','size':8192,'pid':7,"
        "'flags':'Commit|Reserve|TopDown|LargePages|0x1'}\n"
        "Kernel|Memory/HardFault {'start_time_s':0.5,'offset':4096,'address':'0x1000','file_key':'0xf0','tid':8,"
        "'size':512}\n"
        "Kernel|Registry/QueryValue {'start_time_s':0.25,'status':'0xc0000034','index':2,'key':'0xe0','name':'Path'}\n"
        "Kernel|Registry/QueryValue {'status':'0x5','key':'0xe0','elapsed_s':0.001,'index':2,'name':''}\n"
        "Kernel|Thread/SetPriority {'tid':8,'old_priority':9,'new_priority':15}\n"
        "Kernel|PerfInfo/SysClExit {'status':'0x103'}\n"
        "Kernel|PerfInfo/Mark {'text':'step 1'}\n");
}

TEST(the_runtimes_events_read_as_with_its_manifest) {
    fixture *f = FIXTURE(.pointer_size = 4);
    EVENT(f, PROVIDER_DOTNET_RUNTIME, 10, 3, U32(16), U32(1), U16(6), U64(16), PTR(0xC0), WSTR("T"), U32(0), PTR(0xD0));
    EVENT(f, PROVIDER_DOTNET_RUNTIME, 80, 1, WSTR("E"), WSTR("m"), PTR(1), U32(0x80070002), U16(0x14), U16(6));
    EVENT(f, PROVIDER_DOTNET_RUNTIME, 91, 1, U8(0), U16(6), U64(0x3FF8000000000000));
    EVENT(f, PROVIDER_DOTNET_RUNTIME, 15, 0, U32(1), U16(6), U64(1), U64(2), U32(3), U32(8), U8(18), WSTR("L"), U32(2),
          U64(4), U64(5));
    EVENT(f, PROVIDER_DOTNET_RUNTIME, 205, 1, U64(1), U32(1), U32(2), U32(0), U32(1), U32(20), U16(6));
    check_described(
        f, "Microsoft-Windows-DotNETRuntime|GarbageCollection/GCAllocationTick {'AllocationAmount':'0x10',"
           "'AllocationKind':'Large','ClrInstanceID':6,'AllocationAmount64':'0x10','TypeID':'0xc0','TypeName':'T',"
           "'HeapIndex':0,'Address':'0xd0'}\n"
           "Microsoft-Windows-DotNETRuntime|Exception/Start {'ExceptionType':'E','ExceptionMessage':'m',"
           "'ExceptionEIP':'0x1','ExceptionHRESULT':'0x80070002','ExceptionFlags':'ReThrown|CLSCompliant',"
           "'ClrInstanceID':6}\n"
           "Microsoft-Windows-DotNETRuntime|Contention/Stop {'ContentionFlags':'Managed','ClrInstanceID':6,"
           "'DurationNs':1.5}\n"
           "Microsoft-Windows-DotNETRuntime|Type/BulkType {'Count':1,'ClrInstanceID':6,'Values':[{'TypeID':'0x1',"
           "'ModuleID':'0x2','TypeNameID':3,'Flags':'Array','CorElementType':18,'Name':'L','TypeParameterCount':2,"
           "'TypeParameters':['0x4','0x5']}]}\n"
           "Microsoft-Windows-DotNETRuntime|GarbageCollection/GCGlobalHeapHistory {'FinalYoungestDesired':'0x1',"
           "'NumHeaps':1,'CondemnedGeneration':2,'Gen0ReductionCount':0,'Reason':1,'GlobalMechanisms':20,"
           "'ClrInstanceID':6}\n");
}

TEST(delays_and_marks_need_no_schema) {
    fixture *f = FIXTURE(0);
    EVENT(f, WIN32K, 38, 0, U32(0x404), U32(1108), U32(2), U32(3));
    EVENT(f, WIN32K, 37, 0, U32(0), U32(2), U32(3), WSTR("Edit"), WSTR("Main"), WSTR("a.exe"), U32(256), U64(65));
    EVENT(f, MULTI_MAIN, 105, 0, STR("two"), U32(0xFFFFFFFF), U32(2));
    EVENT(f, MULTI_MAIN, 116, 0, STR("three"), U32(0x3FC00000), U32(0), U32(0));
    check_described(
        f, "Microsoft-Windows-Win32k|MessageCheckDelay {'Flags':'Thread has new input|Thread has window focus',"
           "'DelayTimeMs':1108,'TimeSinceInputRemoveMs':2,'TimeSinceOldestInputMs':3}\n"
           "Microsoft-Windows-Win32k|InputProcessDelay {'Flags':0,'TimeSinceInputRemoveMs':2,"
           "'TimeSinceOldestInputMs':3,'ClassName':'Edit','TopLevelClassName':'Main','ImagePath':'a.exe',"
           "'MessageId':256,'WParam':65}\n"
           "Multi-Main|Block/Mark {'Description':'two','Data1':-1,'Data2':2}\n"
           "Multi-Main|Block/Mark {'Description':'three','Data1':1.5,'Data2':0.0,'Data3':0.0}\n");
}

/* Returns how many records of the trace have fields both with its schemas and without them, all of which must agree. */
static size_t compare_with_schemas(const char *path) {
    fixture *f = FIXTURE(0);
    record_list read = fixture_read_records(f, path);
    event_catalog *with, *without;
    assert_ok(event_catalog_create(&with));
    assert_ok(event_catalog_create(&without));
    for (size_t i = 0; i < read.count; i++)
        assert_ok(event_catalog_learn(with, &read.items[i]));
    size_t compared = 0;
    buffer ours = {0}, theirs = {0};
    for (const etl_record *r = read.items; r < read.items + read.count; r++) {
        buffer_truncate(&ours, 0);
        buffer_truncate(&theirs, 0);
        if (catalog_schema_of(with, r)->origin != ORIGIN_MERGE ||
            event_append_fields_json(without, r, &ours) != FIELDS_DECODED)
            continue;
        assert_string_equal(event_name_of(without, r).provider, event_name_of(with, r).provider);
        assert_string_equal(event_name_of(without, r).name, event_name_of(with, r).name);
        event_append_fields_json(with, r, &theirs);
        /* The flags of methods and modules have always been in hex without a schema, and scripts may count on that. */
        if (!strstr(buffer_text(&ours), "\"MethodFlags\"") && !strstr(buffer_text(&ours), "\"ModuleFlags\""))
            assert_string_equal(buffer_text(&ours), buffer_text(&theirs));
        compared++;
    }
    buffer_free(&ours);
    buffer_free(&theirs);
    event_catalog_destroy(with);
    event_catalog_destroy(without);
    fixture_destroy(f);
    return compared;
}

TEST(real_traces_read_the_same_without_their_schemas) {
    static const char *const names[] = {"filtrace-threadtime.etl", "perfview-net452-x64.etl",
                                        "randomascii-slowppt.etl.zip"};
    arena memory = {0};
    const char *shared = os_environment(&memory, "ETWPERF_SHARED");
    shared = shared ? shared : "../../../../shared";
    bool is_there = os_path_kind_of(shared) == OS_PATH_FOLDER;
    for (size_t i = 0; is_there && i < COUNT_OF(names); i++)
        assert_true(compare_with_schemas(arena_printf(&memory, "%s/traces/%s", shared, names[i])) > 0);
    arena_free(&memory);
    if (!is_there)
        skip();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_disk_request_has_its_response_time_in_seconds),
        cmocka_unit_test(a_file_operation_has_its_thread_where_its_version_puts_it),
        cmocka_unit_test(addresses_and_ports_are_in_network_order),
        cmocka_unit_test(memory_registry_priority_and_system_call_events_are_decoded),
        cmocka_unit_test(the_runtimes_events_read_as_with_its_manifest),
        cmocka_unit_test(delays_and_marks_need_no_schema),
        cmocka_unit_test(real_traces_read_the_same_without_their_schemas),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
