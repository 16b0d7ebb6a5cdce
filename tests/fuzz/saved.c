/* Saved results, and their comparison. An input is up to four of them with a form feed between; the first is old. */
#include "result/saved.h"
#include "output/format.h"
#include "support/compared.h"
#include "support/fuzz.h"

enum { MAX_RUNS = 4 };

static void compare_and_write(const compare_input *inputs, size_t count, const char *const *assignments) {
    options o = compare_options_of(assignments);
    result *r;
    gate_outcome outcome;
    error_free(compare_results(inputs, count, &o, &r, &outcome));
    if (r) {
        fuzz_require(outcome == GATE_PASSED || r->warnings.list.count, "a gate that does not pass says why");
        sink out = {0};
        assert_ok(output_write(&markdown_format, r, &(output_settings){.text_rows = 25}, &out));
        sink_close(&out);
    }
    result_destroy(r);
    options_free(&o);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    compare_input inputs[MAX_RUNS];
    size_t count = 0;
    for (size_t at = 0; at < size && count < MAX_RUNS;) {
        const uint8_t *end = memchr(data + at, '\f', size - at);
        size_t length = end ? (size_t)(end - data) - at : size - at;
        text_reader text = text_reader_of_bytes(data + at, length);
        inputs[count] = (compare_input){.name = "run", .side = count % 2 ? SIDE_NEW : SIDE_OLD, .is_saved = true};
        error_free(saved_result_read(&text, &inputs[count].result));
        count += inputs[count].result != NULL;
        text_reader_free(&text);
        at += length + 1;
    }
    if (count > 1) {
        compare_and_write(inputs, count, LIST("fail-if=cycles>5%", "fail-if=ipc<-1", "fail-if=wakeups>+1"));
        compare_and_write(inputs, count, LIST("by=name", "process=a*,4", "metric=m=1/cycles", "sort=noise"));
    }
    while (count)
        result_destroy(inputs[--count].result);
    return 0;
}

#define MEANING(name, type, merge, more) \
    "{\"name\":\"" name "\",\"type\":\"" type "\",\"merge\":\"" merge "\",\"better\":\"lower\"" more "}"

static void write_seed_with_meanings(void) {
    static const char *const meanings[] = {
        MEANING("process", "text", "key", ",\"any_case\":true"),
        MEANING("via", "text", "key", ",\"alternatives\":true"),
        MEANING("id", "count", "id", ""),
        MEANING("n", "count", "sum", ",\"unit\":\"samples\",\"samples\":\"n\",\"overlaps\":\"via,id\""),
        MEANING("cycles", "count", "sum", ",\"samples\":\"n\",\"scaled\":\"e\",\"spread\":\"e\",\"repeats\":\"id\""),
        MEANING("e", "real", "maximum", ",\"supporting\":true"),
        MEANING("w", "real", "mean", ",\"unit\":\"s\",\"weight\":\"n\""),
        MEANING("ipc", "real", "formula", ",\"formula\":\"n/cycles\""),
    };
    buffer seed = {0};
    for (int run = 1; run <= 3; run++) {
        buffer_append_text(&seed, "{\"schema\":1,\"command\":\"c\",\"columns\":{\"c\":[");
        for (size_t i = 0; i < COUNT_OF(meanings); i++)
            buffer_printf(&seed, "%s%s", i ? "," : "", meanings[i]);
        buffer_append_text(&seed, "]},\"tables\":{\"c\":[");
        for (int row = 1; row <= 2; row++)
            buffer_printf(
                &seed,
                "{\"process\":\"a\",\"via\":\"v\",\"id\":%d,\"n\":%d,\"cycles\":90,\"e\":1.5,\"w\":2,\"ipc\":1}%s", row,
                run, row == 1 ? "," : "]}}\f");
    }
    fuzz_seed(seed.data, seed.size);
    buffer_free(&seed);
}

void fuzz_write_seeds(void) {
    write_seed_with_meanings();
    static const char *const tables[] = {
        "\"counters\":[{\"process\":\"a\",\"pid\":4,\"role\":null,\"runs\":3,\"cycles\":%d,\"cycles.spread_pct\":1.5,"
        "\"instructions\":7,\"ipc\":0.5}],\"run\":[{\"processor\":\"p\",\"cpus\":2,\"duration_s\":1,\"events_lost\":1}"
        "]",
        "\"profile\":[{\"process\":\"a\",\"module\":\"m\",\"function\":\"f\",\"line\":3,\"cycles.samples\":%d,"
        "\"cycles.total\":9,\"cycles.events\":9000}],\"sources\":[{\"name\":\"cycles\",\"interval\":1000}]",
        "\"wakeups\":[{\"process\":\"a\",\"pid\":1,\"wakeups\":%d,\"mean_wait_s\":0.1,\"max_wait_s\":0.2},"
        "{\"process\":\"a\",\"pid\":2,\"wakeups\":5,\"mean_wait_s\":0.3,\"max_wait_s\":0.4}]",
        "\"regions\":[{\"region\":\"r\",\"calls\":9,\"operations\":9,\"cycles\":90,\"cycles.per_op\":%d,"
        "\"cycles.spread_pct\":2}]",
    };
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        buffer seed = {0};
        for (int run = 1; run <= 3; run++) {
            buffer_append_text(&seed,
                               "{\"schema\":1,\"command\":\"c\",\"warnings\":[{\"code\":\"c\",\"message\":\"m\"}],"
                               "\"tables\":{");
            buffer_printf(&seed, tables[i], 10 * run);
            buffer_append_text(&seed, "}}\f");
        }
        fuzz_seed(seed.data, seed.size);
        buffer_free(&seed);
    }
}
