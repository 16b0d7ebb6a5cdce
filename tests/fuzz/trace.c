/* A whole file, through the reader, the model, the analyses and the formats. */
#include "output/format.h"
#include "support/fuzz.h"
#include "support/random_trace.h"
#include "support/run_analysis.h"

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
    {&wakeups_analysis, {"no-symbols", "by=thread,waker,cstate"}},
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

static void add_other_records(fixture *f) {
    ADD(f, cpu_config, .computer_name = "PC");
    ADD(f, volume, .nt_prefix = "\\Device\\X\\", .dos_prefix = "C:\\");
    ADD(f, image, .pid = 100, .base = 0x9000, .size = 0x100, .path = "\\Device\\X\\a.dll", .pdb_name = "a.pdb");
    ADD(f, process, .pid = 4, .name = "chrome.exe", .command_line = "chrome --type=gpu");
    ADD(f, thread_name, .pid = 100, .tid = 200, .name = "main");
    ADD(f, dotnet_method, .pid = 100, .address = 0x5000, .size = 64, .class_name = "C", .name = "M");
    ADD(f, js_script, .pid = 100, .script = 1, .name = "https://a/b.js?c");
    ADD(f, js_method, .pid = 100, .script = 1, .address = 0x6000, .size = 64, .line = 2, .name = "f");
    ADD(f, js_method, .phase = PHASE_DC_END, .pid = 100, .script = 1, .address = 0x9000, .size = 64, .name = "");
    ADD(f, sample, .pid = 100, .tid = 200, .stack = VALUES(0x6010, 0x9010));
    ADD(f, tracelogging, .provider_name = "P", .name = "E",
        .fields = LIST_OF(tracelogging_field, {"a", IN_U8, .number = 1}));
    ADD(f, dpc, .routine = KERNEL);
    ADD(f, switch, .to = 200, .pid = 100, .stack = VALUES(KERNEL + 8, 0x5010));
}

void fuzz_write_seeds(void) {
    static const etl_compression formats[] = {ETL_PLAIN,  ETL_PLAIN, ETL_PLAIN,         ETL_PLAIN,
                                              ETL_XPRESS, ETL_LZNT1, ETL_XPRESS_HUFFMAN};
    for (uint32_t seed = 0; seed < COUNT_OF(formats); seed++) {
        fixture *f = FIXTURE(.buffer_size = 1024, .compressor = compressor_for(formats[seed]),
                             .pointer_size = seed == 2 ? 4 : 8, .circular_buffers = seed == 3 ? 8 : 0);
        add_other_records(f);
        trace_truth truth = random_trace_add(f, seed, 30, seed == 1);
        size_t size;
        const uint8_t *bytes = fixture_read_file(f, fixture_finish(f, truth.end_ticks), &size);
        for (size_t cut = 0; cut < COUNT_OF(questions); cut++)
            fuzz_seed(bytes, size - cut);
        fixture_destroy(f);
    }
}
