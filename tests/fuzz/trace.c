/* A whole file, through the reader, the model, the analyses and the formats. */
#include "output/format.h"
#include "support/activity_scene.h"
#include "support/fuzz.h"
#include "support/random_trace.h"
#include "support/run_analysis.h"

#include <zlib.h>

static void write_in_one_format(const result *r, size_t pick) {
    const output_format *const *format = output_formats;
    for (size_t i = 0; i < pick; i++)
        format = format[1] ? format + 1 : output_formats;
    sink out = {0};
    error_free(output_write(*format, r, &(output_settings){.text_rows = 25, .columns = 80}, &out));
    sink_close(&out);
}

static void begin_rows(void *context, const table *heading) {
    (void)context;
    (void)heading;
}

static bool take_row(void *context, const cell *cells) {
    (void)context;
    return cells != NULL;
}

static etwperf_error *keep_il_maps(analysis_task *task) {
    return model_listen(task->model, &(model_listener){.needs = NEED_MODULES | NEED_LINES});
}

static etwperf_error *look_into_il_maps(analysis_task *task) {
    const identities *ids = model_identities(task->model);
    for (size_t i = 0; i < ids->processes.count; i++) {
        const address_space *methods = &ids->processes.items[i]->methods;
        for (size_t k = 0; k < methods->all.count; k++) {
            const code_method *method = (const code_method *)methods->all.items[k].code;
            for (uint32_t offset = 0; method->il_map && offset < 64; offset += 9)
                il_map_find(method->il_map, offset, (uint32_t)method->range.size);
        }
    }
    return NULL;
}

/* Without symbols, no real analysis keeps IL maps. */
static const analysis_kind il_analysis = {
    .name = "il", .state_size = 1, .start = keep_il_maps, .finish = look_into_il_maps};

/* Symbols stay off, so that no path in an input is ever opened. */
static const struct {
    const analysis_kind *analysis;
    const char *options[5];
} questions[] = {
    {&info_analysis, {NULL}},
    {&dump_analysis, {NULL}},
    {&counters_analysis, {"by=thread,cpu", "idle"}},
    {&counters_analysis, {"from=0.0001", "to=0.003", "process=p*"}},
    {&profile_analysis, {"no-symbols", "by=thread,function", "idle"}},
    {&profile_analysis, {"no-symbols", "by=module", "from=0.0001"}},
    {&profile_analysis, {"no-symbols", "by=assembly,line"}},
    {&il_analysis, {NULL}},
    {&wakeups_analysis, {"no-symbols", "by=thread,waker,cstate"}},
    {&waits_analysis, {"no-symbols"}},
    {&waits_analysis, {"no-symbols", "by=reason,waker,function", "during=*"}},
    {&waits_analysis, {"no-symbols", "tid=900", "chain"}},
    {&waits_analysis, {"no-symbols", "longest=3"}},
    {&interrupts_analysis, {"no-symbols", "by=thread,address"}},
    {&io_analysis, {"no-symbols", "by=path,disk,function"}},
    {&events_analysis, {"no-symbols", "by=thread,field:label,module", "sum=totalOperations"}},
    {&marks_analysis, {NULL}},
    {&counters_analysis, {"during=Work"}},
    {&timeline_analysis, {"during=*"}},
    {&timeline_analysis, {NULL}},
    {&report_analysis, {"no-symbols"}},
    {&schedule_analysis, {NULL}},
};

/* An input's size picks the question and the format, which keeps a run short. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    size_t pick = size % COUNT_OF(questions);
    const char *path = fuzz_file(data, size);
    options o = {0};
    const analysis_kind *kind = questions[pick].analysis;
    assert_ok(options_assign(&o, &kind->menu, questions[pick].options));
    result *r = NULL;
    etwperf_error *error =
        run_analysis(kind, &o, kind->shapes, (text_list){&path, 1}, &(row_stream){begin_rows, take_row, NULL}, &r);
    if (!error && kind->shapes)
        write_in_one_format(r, size / COUNT_OF(questions) % 16);
    error_free(error);
    result_destroy(r);
    options_free(&o);
    return 0;
}

static void add_dotnet_records(fixture *f) {
    ADD(f, dotnet_assembly, .pid = 100, .assembly_id = 2, .full_name = "A\\,B, Version=1");
    ADD(f, dotnet_module, .pid = 100, .module_id = 1, .assembly_id = 2, .il_path = "C:\\a.dll", .pdb_path = "a.pdb");
    ADD(f, dotnet_method, .pid = 100, .method_id = 3, .module_id = 1, .address = 0x5000, .size = 64, .class_name = "C",
        .name = "M");
    ADD(f, il_map, .pid = 100, .method_id = 3, .pairs = VALUES(UINT32_MAX - 1, 0, 0, 8, 5, 20, UINT32_MAX - 2, 50));
    ADD(f, il_map, .phase = PHASE_DC_END, .pid = 100, .method_id = 4, .pairs = VALUES(0, 0, UINT32_MAX, 9));
    ADD(f, dotnet_method, .phase = PHASE_DC_END, .pid = 100, .method_id = 4, .module_id = 5, .address = 0x5040,
        .size = 64, .class_name = "", .name = "N");
    ADD(f, dotnet_module, .phase = PHASE_DC_END, .pid = 100, .module_id = 5, .il_path = "b", .native_path = "b.ni.dll");
    ADD(f, sample, .pid = 100, .tid = 200, .stack = VALUES(0x5010, 0x5050));
}

static void add_other_records(fixture *f) {
    ADD(f, cpu_config, .computer_name = "PC");
    ADD(f, volume, .nt_prefix = "\\Device\\X\\", .dos_prefix = "C:\\");
    ADD(f, image, .pid = 100, .base = 0x9000, .size = 0x100, .path = "\\Device\\X\\a.dll", .pdb_name = "a.pdb");
    ADD(f, process, .pid = 4, .name = "chrome.exe", .command_line = "chrome --type=gpu");
    ADD(f, thread_name, .pid = 100, .tid = 200, .name = "main");
    add_dotnet_records(f);
    ADD(f, js_script, .pid = 100, .script = 1, .name = "https://a/b.js?c");
    ADD(f, js_method, .pid = 100, .script = 1, .address = 0x6000, .size = 64, .line = 2, .name = "f");
    ADD(f, js_method, .phase = PHASE_DC_END, .pid = 100, .script = 1, .address = 0x9000, .size = 64, .name = "");
    ADD(f, sample, .pid = 100, .tid = 200, .stack = VALUES(0x6010, 0x9010));
    ADD(f, tracelogging, .provider_name = "P", .name = "E",
        .fields = LIST_OF(tracelogging_field, {"a", IN_U8, .number = 1}));
    ADD(f, dpc, .routine = KERNEL);
    ADD(f, switch, .to = 200, .pid = 100, .stack = VALUES(KERNEL + 8, 0x5010));
}

enum { SECTOR = 512, STREAM_AT = 3 * SECTOR, PLAIN_PART = 4096 };

static void append_block(buffer *out, byte_span plain, byte_span stored) {
    const size_t words[] = {plain.size, stored.size + 16, crc32(0, plain.data, (uInt)plain.size), plain.size,
                            0,          stored.size};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        buffer_append_le32(out, (uint32_t)words[i]);
    buffer_append(out, stored.data, stored.size);
}

/* An OLE file of a header, one sector of its table, one of its directory, and then the trace in two blocks. */
static void seed_diagsession(byte_span trace) {
    buffer out = {0};
    buffer packed = {0};
    byte_span first = {trace.data, PLAIN_PART};
    byte_span rest = {trace.data + PLAIN_PART, trace.size - PLAIN_PART};
    etl_huffman_compress(rest, &packed);
    buffer_fill(&out, 0xFF, STREAM_AT);
    append_block(&out, first, first);
    append_block(&out, rest, (byte_span){packed.data, packed.size});
    for (uint32_t sector = 2; sector < SECTOR / 4; sector++)
        store_le32(out.data + SECTOR + 4 * (size_t)sector, sector + 1);
    const size_t root = 2 * (size_t)SECTOR;
    const size_t entry = root + 128;
    const size_t fields[][2] = {{0, 0xE011CFD0},
                                {4, 0xE11AB1A1},
                                {30, 9},
                                {44, 1},
                                {48, 1},
                                {76, 0},
                                {root + 76, 1},
                                {entry, 'E'},
                                {entry + 64, 4 | 2 << 16},
                                {entry + 116, 2},
                                {entry + 120, out.size - STREAM_AT}};
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        store_le32(out.data + fields[i][0], (uint32_t)fields[i][1]);
    for (size_t i = 0; i < COUNT_OF(questions); i++) {
        fuzz_seed(out.data, out.size);
        buffer_append_u8(&out, 0);
    }
    buffer_free(&packed);
    buffer_free(&out);
}

void fuzz_write_seeds(void) {
    static const etl_compression formats[] = {ETL_PLAIN,  ETL_PLAIN, ETL_PLAIN,         ETL_PLAIN,
                                              ETL_XPRESS, ETL_LZNT1, ETL_XPRESS_HUFFMAN};
    for (uint32_t seed = 0; seed < COUNT_OF(formats); seed++) {
        fixture *f = FIXTURE(.buffer_size = 1024, .compressor = compressor_for(formats[seed]),
                             .pointer_size = seed == 2 ? 4 : 8, .circular_buffers = seed == 3 ? 8 : 0);
        add_other_records(f);
        activity_scene_add(f, 1);
        trace_truth truth = random_trace_add(f, seed, 30, seed == 1);
        size_t size;
        const uint8_t *bytes = fixture_read_file(f, fixture_finish(f, truth.end_ticks), &size);
        for (size_t cut = 0; cut < COUNT_OF(questions); cut++)
            fuzz_seed(bytes, size - cut);
        if (!seed)
            seed_diagsession((byte_span){bytes, size});
        fixture_destroy(f);
    }
}
