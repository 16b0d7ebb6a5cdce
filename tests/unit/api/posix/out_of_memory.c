/* Every allocation of an analysis fails in turn: alone, and with all that follow it. The call must then fail and leave
 * its output as it was, or else write exactly what it writes with enough memory. */
#include "base/text.h"
#include "etwperf/etwperf.h"
#include "os/folder.h"
#include "output/html_page.h"
#include "support/activity_scene.h"
#include "support/scratch.h"
#include "support/shortage.h"
#include "support/small_trace.h"

static const char counts_csv[] =
    "Multiplexing,FALSE\nEvent class,core\n\ncore 1,core 1,\ncycle,inst_retired,\n100,150,\n200,100,\n";

static etwperf_error *answer(text_list words, const char *const *paths, size_t path_count) {
    etwperf_result *r = NULL;
    etwperf_error *error = text_equal(words.items[0], "compare")
                               ? etwperf_compare(paths, 1, paths + 1, 1, words.items + 1, NULL, NULL, &r, NULL)
                               : etwperf_analyze(words.items[0], paths, path_count, words.items + 1, &r);
    etwperf_result_free(r);
    return error;
}

static void try_every_shortage(fixture *f, const char *question, const char *const *paths, size_t path_count) {
    const char *output = fixture_path(f, "output");
    const char *words[16] = {0};
    text_list asked = text_split(&f->memory, question, ' ');
    memcpy((void *)words, (const void *)asked.items, asked.count * sizeof *words);
    words[asked.count] = arena_printf(&f->memory, "output=%s", output);
    asked.items = words;
    assert_ok(answer(asked, paths, path_count));
    size_t size;
    const uint8_t *expected = fixture_read_file(f, output, &size);
    unsigned step = 0;
    for (bool was_refused = true; was_refused; step++) {
        os_file_remove(output);
        begin_shortage(step);
        etwperf_error *error = answer(asked, paths, path_count);
        was_refused = end_shortage();
        if (error &&
            (etwperf_error_get_code(error) != ETWPERF_ERROR_NO_MEMORY || os_path_kind_of(output) != OS_PATH_NOTHING))
            fail_msg("%s, step %u: %s, or an output was left", question, step, etwperf_error_message(error));
        size_t size_now = size;
        const uint8_t *written = error ? expected : fixture_read_file(f, output, &size_now);
        if (size_now != size || memcmp(written, expected, size) != 0)
            fail_msg("%s, step %u: the output differs, and nothing says so", question, step);
        etwperf_error_free(error);
    }
    assert_true(step > 20);
}

TEST(analyses_of_activity) {
    static const char *const questions[] = {
        "waits",
        "waits by=reason,function format=json",
        "waits tid=900 chain",
        "waits longest=2 process=90",
        "waits format=folded",
        "interrupts by=thread,address",
        "io by=path,function",
        "io format=pprof",
        "events by=thread,field:label,module sum=totalOperations",
        "marks",
        "counters during=Work",
        "timeline during=*",
    };
    fixture *f = FIXTURE(0);
    activity_scene_add(f, 1);
    fixture_finish(f, MS(1));
    for (size_t i = 0; i < COUNT_OF(questions); i++)
        try_every_shortage(f, questions[i], &f->path, 1);
    fixture_destroy(f);
}

TEST(analyses_of_a_trace) {
    static const char *const questions[] = {
        "info images format=json",
        "counters by=thread,cpu metric=cpi=1/ipc sort=cpi",
        "counters format=trace-event",
        "profile by=line inline format=csv",
        "profile tree",
        "profile callers=parse format=markdown",
        "profile format=pprof",
        "wakeups",
        "wakeups by=function format=jsonl",
        "wakeups joined format=folded",
        "timeline interval=2ms",
        "timeline wide by=cpu format=csv",
        "symbols",
        "dump",
    };
    fixture *f = small_trace_create();
    for (size_t i = 0; i < COUNT_OF(questions); i++)
        try_every_shortage(f, questions[i], &f->path, 1);
    try_every_shortage(f, html_bundled_page.before_title ? "report" : "report format=json", &f->path, 1);
    fixture_destroy(f);
}

TEST(other_inputs_and_compare) {
    fixture *f = small_trace_create();
    const char *paths[] = {fixture_write_file(f, "counts.csv", counts_csv, strlen(counts_csv)), f->path};
    try_every_shortage(f, "counters metric=twice=2*cycle", paths, 1);
    try_every_shortage(f, "timeline round=1 format=json", paths, 2);
    paths[0] = fixture_path(f, "saved.json");
    etwperf_result *r;
    assert_ok(etwperf_analyze("counters", &f->path, 1, (const char *[]){"to=5ms", NULL}, &r));
    assert_ok(etwperf_result_write(r, paths[0], NULL));
    etwperf_result_free(r);
    try_every_shortage(f, "compare fail-if=ipc<-3%", paths, 2);
    fixture_destroy(f);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(analyses_of_activity),
        cmocka_unit_test(analyses_of_a_trace),
        cmocka_unit_test(other_inputs_and_compare),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
