/* Our merged file has what the merged files of Microsoft's tools have. One check judges both. */
#include "base/utf.h"
#include "events/code_metadata.h"
#include "fake_windows/stand_in/check.h"
#include "os/folder.h"
#include "os/system.h"
#include "record/merge/raw_trace.h"

/* Offsets in a buffer's header. */
enum { SIZE_AT = 0, TIME_AT = 16, FLAGS_AT = 52, HEADER_SIZE = 72 };

static void check_buffers(const etl_session *session) {
    int64_t previous_time = session->header.start_time;
    for (uint64_t at = 0, size; at < session->index.file_size; at += size) {
        uint8_t header[HEADER_SIZE];
        size_t got;
        assert_ok(os_file_read_at(session->file, at, header, sizeof header, &got));
        size = load_le32(header + SIZE_AT);
        assert_int_equal(load_le16(header + FLAGS_AT) & 1, at == 0 || at + size == session->index.file_size);
        if (at == 0) {
            assert_int_equal(load_le64(header + TIME_AT), 0);
            assert_int_equal(load_le16(header + FLAGS_AT), 1);
        } else {
            assert_true((int64_t)load_le64(header + TIME_AT) >= previous_time);
            previous_time = (int64_t)load_le64(header + TIME_AT);
        }
    }
}

typedef struct {
    int64_t start_ticks;
    buffer paths; /* A line for each record of paths: "FIRST>SECOND". */
} record_facts;

static bool check_record(void *context, const etl_record *record) {
    record_facts *facts = context;
    assert_true(record->ticks >= facts->start_ticks);
    metadata_kind kind = record->hook == HOOK_NONE ? metadata_kind_of(record) : METADATA_OS_BUILD;
    if (kind == METADATA_SYSTEM_PATHS || kind == METADATA_VOLUME) {
        cursor c = etl_record_payload(record);
        buffer_append_text(&facts->paths, "\n");
        utf8_append_utf16(&facts->paths, cursor_wstr(&c));
        buffer_append_text(&facts->paths, ">");
        utf8_append_utf16(&facts->paths, cursor_wstr(&c));
    }
    return true;
}

static void check_merged(const char *path) {
    etl_trace *trace;
    assert_ok(etl_trace_open(&path, 1, &(progress){0}, &trace));
    const etl_logfile *header = trace->header;
    assert_int_equal(header->mode & ~(ETL_MODE_COMPRESSED | ETL_MODE_SEQUENTIAL), ETL_MODE_MERGED);
    assert_string_equal(header->session_name, "Relogger");
    assert_int_equal(load_le32(header->time_zone), 480);
    assert_int_not_equal(load_le16(header->time_zone + 4), 0);
    check_buffers(&trace->sessions.items[0]);
    record_facts facts = {.start_ticks = header->start_ticks};
    warnings found = {0};
    assert_ok(raw_trace_read(trace, NULL, 0, check_record, &facts, &found));
    buffer_append_text(&facts.paths, "\n");
    const char *paths = buffer_text(&facts.paths);
    assert_contains(paths,
                    "\nC:\\Windows\\system32>C:\\Windows\\\n\\??\\>\n\\SystemRoot\\>C:\\Windows\\\n\\Device\\Hard");
    assert_contains(paths, "\\\n\\Device\\LanmanRedirector\\>\\\\\n\\Device\\Mup\\>\\\\\n");
    assert_contains(paths, "\n\\\\>\\\\\n");
    buffer_free(&facts.paths);
    warnings_free(&found);
    etl_trace_close(trace);
}

TEST(real_merged_files_pass_the_check) {
    static const char *const names[] = {"perfview-net452-x64.etl", "msbuild-clr-x86.etl", "woo-1.etl.zip",
                                        "randomascii-slowppt.etl.zip"};
    arena memory = {0};
    const char *shared = os_environment(&memory, "ETWPERF_SHARED");
    size_t checked = 0;
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *path = arena_printf(&memory, "%s/traces/%s", shared ? shared : "../../../../../shared", names[i]);
        if (os_path_kind_of(path) == OS_PATH_FILE) {
            check_merged(path);
            checked++;
        }
    }
    arena_free(&memory);
    if (!checked)
        skip();
}

TEST(ours_passes_it) {
    machine *m = BOOT(0);
    assert_ok(machine_record(m, (record_request){.sample = "cycles:200000", .stacks = true}, (workload_request){APP}));
    check_merged(m->output);
    machine_shut_down(m);
}

/* The ring's first buffers are those of the busy CPUs, so the record of the command's start outlives them. */
TEST(so_does_a_ring_that_has_wrapped) {
    machine *m = BOOT(.app_ms = 200);
    assert_ok(machine_record(m,
                             (record_request){.sample = "cycles:30000", .ring_mb = 1, .providers = STAND_IN_PROVIDER},
                             (workload_request){APP}));
    assert_true(warnings_have(&m->warnings, "ring_wrapped"));
    check_merged(m->output);
    machine_shut_down(m);
}

TEST(an_unload_that_is_larger_than_its_load_is_the_same_image) {
    machine *m = BOOT(.build = 26100);
    assert_ok(machine_record(m, (record_request){.presets = "cpu"}, (workload_request){APP}));
    assert_int_equal(m->warnings.list.count, 0);
    record_list records = fixture_read_records(m->files, m->output);
    size_t id_count = 0;
    for (const etl_record *record = records.items; record < records.items + records.count; record++) {
        if (record->hook == HOOK_NONE && metadata_kind_of(record) == METADATA_IMAGE_ID) {
            assert_int_equal(load_le64(record->bytes + record->payload_at + 8), 0x3000); /* It is the file's size. */
            id_count++;
        }
    }
    assert_int_equal(id_count, 2);
    machine_shut_down(m);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(real_merged_files_pass_the_check),
        cmocka_unit_test(ours_passes_it),
        cmocka_unit_test(so_does_a_ring_that_has_wrapped),
        cmocka_unit_test(an_unload_that_is_larger_than_its_load_is_the_same_image),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
