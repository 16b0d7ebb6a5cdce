/* Every function of etwperf/record.h and etwperf/region.h, with NULL for each of its pointers. */
#include "etwperf/record.h"
#include "etwperf/region.h"
#include "fake_windows/stand_in/check.h"
#include "support/region_result.h"

#define assert_refused(call, words) assert_fails(call, ETWPERF_ERROR_USAGE, words)

TEST(sources) {
    machine *m = BOOT(.kind = MACHINE_ARM);
    assert_refused(etwperf_sources_open(NULL, NULL), "out is NULL");
    assert_refused(etwperf_sources_open("listing.txt", NULL), "out is NULL");
    assert_int_equal(etwperf_sources_count(NULL), 0);
    assert_int_equal(etwperf_sources_limit(NULL), 0);
    assert_null(etwperf_sources_at(NULL, 0));
    assert_null(etwperf_sources_find(NULL, "Timer"));
    assert_null(etwperf_sources_find(NULL, NULL));
    etwperf_sources_close(NULL);

    etwperf_sources *list;
    assert_ok(etwperf_sources_open(NULL, &list));
    assert_non_null(etwperf_sources_find(list, "Timer"));
    assert_null(etwperf_sources_find(list, NULL));
    assert_refused(etwperf_recording_validate(NULL, list), "options is NULL");
    /* Every text of the options is NULL here. */
    assert_ok(etwperf_recording_validate(&(etwperf_recording_options){.struct_size = sizeof(etwperf_recording_options)},
                                         list));
    etwperf_sources_close(list);
    machine_shut_down(m);
}

TEST(recordings) {
    machine *m = BOOT(0);
    etwperf_recording_options settings = {.struct_size = sizeof settings, .output = m->output};
    etwperf_recording *recording = (etwperf_recording *)m;
    assert_refused(etwperf_recording_validate(NULL, NULL), "options is NULL");
    assert_ok(etwperf_recording_validate(&settings, NULL));
    assert_refused(etwperf_recording_start(NULL, NULL), "out is NULL");
    assert_refused(etwperf_recording_start(&settings, NULL), "out is NULL");
    assert_refused(etwperf_recording_start(NULL, &recording), "options is NULL");
    assert_null(recording);
    assert_refused(etwperf_recording_stop(NULL), "recording is NULL");
    assert_int_equal(etwperf_recording_warning_count(NULL), 0);
    assert_null(etwperf_recording_warning_code(NULL, 0));
    assert_null(etwperf_recording_warning_message(NULL, 0));
    etwperf_recording_free(NULL);
    machine_shut_down(m);
}

TEST(regions) {
    machine *m = BOOT(0);
    etwperf_result *r = (etwperf_result *)m;
    assert_refused(etwperf_regions_open(NULL, NULL, NULL), "etwperf_regions_open needs `out`");
    assert_ok(etwperf_regions_validate(NULL, NULL));
    assert_refused(etwperf_region_begin(NULL, "a"), "etwperf_region_begin needs open regions");
    assert_refused(etwperf_region_begin(NULL, NULL), "etwperf_region_begin needs open regions");
    assert_refused(etwperf_region_end(NULL, "a", 1), "etwperf_region_end needs open regions");
    assert_refused(etwperf_region_end(NULL, NULL, 1), "etwperf_region_end needs open regions");
    assert_refused(etwperf_regions_finish(NULL, NULL), "etwperf_regions_finish needs `out`");
    assert_refused(etwperf_regions_finish(NULL, &r), "etwperf_regions_finish needs open regions");
    assert_null(r);
    etwperf_regions_free(NULL);

    etwperf_regions *set;
    assert_ok(etwperf_regions_open(NULL, NULL, &set));
    assert_refused(etwperf_region_begin(set, NULL), "a region needs a name");
    assert_ok(etwperf_region_begin(set, "a"));
    assert_refused(etwperf_region_end(set, NULL, 1), "a region needs a name");
    assert_refused(etwperf_regions_finish(set, NULL), "etwperf_regions_finish needs `out`");
    /* The refused calls have changed nothing. */
    assert_ok(etwperf_region_end(set, "a", 3));
    assert_ok(etwperf_regions_finish(set, &r));
    assert_near(region_number(r, "a", "operations"), 3);
    etwperf_result_free(r);
    etwperf_regions_free(set);
    machine_shut_down(m);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sources),
        cmocka_unit_test(recordings),
        cmocka_unit_test(regions),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
