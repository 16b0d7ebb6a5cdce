/* A listing of profile sources, and the plans and checklist that are made from it. */
#include "base/utf.h"
#include "record/plan/checklist.h"
#include "record/plan/text.h"
#include "support/fuzz.h"

static void make_plan(const source_list *sources, const record_request *request) {
    warnings decisions = {0};
    warnings problems = {0};
    record_plan plan = {0};
    record_plan_make(request, &(plan_context){.sources = sources, .warnings = &decisions, .problems = &problems},
                     &plan);
    for (size_t i = 0; i < plan.sampled.count; i++) {
        planned_sample sample = plan.sampled.items[i];
        fuzz_require(sample.interval >= sample.source->min_interval && sample.interval <= sample.source->max_interval,
                     "an interval is within its source's range");
    }
    buffer text = {0};
    plan_append_summary(&text, &plan);
    plan_append_xperf(&text, &plan);
    plan_append_wprp(&text, &plan);
    buffer_free(&text);
    record_plan_free(&plan);
    warnings_free(&decisions);
    warnings_free(&problems);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    source_list sources = {0};
    etwperf_error *error = source_list_read(fuzz_file(data, size), &sources);
    checklist list;
    if (!error && checklist_init(&list, &sources, NULL, true)) {
        /* Its names are as good a request as any, and its last bytes as good as any keys. */
        const char *last = sources.list.items[sources.list.count - 1].name;
        make_plan(&sources, &(record_request){.output = "t.etl", .presets = "ipc,cache,branches", .count_usual = true});
        make_plan(&sources,
                  &(record_request){.output = last, .count = last, .sample = last, .providers = last, .kernel = last});
        buffer screen = {0};
        for (size_t i = size - MIN_OF(size, 16); i < size; i++)
            checklist_press(&list, data[i]);
        checklist_draw(&list, data[0], data[size - 1], &screen);
        buffer_free(&screen);
        checklist_free(&list);
    }
    error_free(error);
    source_list_free(&sources);
    return 0;
}

void fuzz_write_seeds(void) {
    static const char listing[] = "Maximum selectable profile sources: 9.\r\n\r\nId Name Interval Min Max\r\n----\r\n"
                                  "  0 Timer 10000 1221 1000000\r\n 19 TotalCycles 65536 4096 2147483647\r\n"
                                  "  2 TotalIssues 65536 4096 2147483647\r\n 40 Timer:4:0x10:stack,cycles:9 1 1 2\r\n";
    fuzz_seed(listing, strlen(listing));
    buffer wide = {0};
    buffer_append_le16(&wide, 0xFEFF);
    utf16_append_utf8(&wide, listing);
    fuzz_seed(wide.data, wide.size);
    buffer_free(&wide);
}
