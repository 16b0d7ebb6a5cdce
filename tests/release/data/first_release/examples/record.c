/* Records a piece of this program's own work, as a benchmark harness would. Run it as an administrator on Windows:
 *
 *     example_record work.etl [LISTING]
 *
 * With a saved listing of another machine's sources, it only checks that the recording would work there. */
#include <etwperf/record.h>

#include <stdio.h>

static int fail(etwperf_error *error) {
    fprintf(stderr, "%s\n", etwperf_error_message(error));
    etwperf_error_free(error);
    return 1;
}

static void work(void) {
    volatile unsigned sum = 0;
    for (unsigned i = 0; i < 100000000; i++)
        sum += i;
}

static int check_against(const char *listing, const etwperf_recording_options *options) {
    etwperf_sources *sources;
    etwperf_error *error = etwperf_sources_open(listing, &sources);
    if (!error)
        error = etwperf_recording_validate(options, sources);
    if (!error)
        printf("that machine counts instructions as %s\n", etwperf_sources_find(sources, "instructions")->name);
    etwperf_sources_close(sources);
    return error ? fail(error) : 0;
}

int main(int argc, char **argv) {
    if (argc < 2) {
        fprintf(stderr, "usage: example_record TRACE [LISTING]\n");
        return 2;
    }
    etwperf_recording_options options = {
        .struct_size = sizeof options, .output = argv[1], .count = "cycles,instructions"};
    if (argc > 2)
        return check_against(argv[2], &options);

    etwperf_recording *recording;
    etwperf_error *error = etwperf_recording_start(&options, &recording);
    if (error)
        return fail(error);
    work();
    error = etwperf_recording_stop(recording);
    for (size_t i = 0; i < etwperf_recording_warning_count(recording); i++)
        fprintf(stderr, "warning: %s\n", etwperf_recording_warning_message(recording, i));
    etwperf_recording_free(recording);
    if (error)
        return fail(error);
    printf("now run: etwperf counters %s\n", argv[1]);
    return 0;
}
