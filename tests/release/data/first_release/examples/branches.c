/* Counts the mispredicted branches of one loop on unsorted and on sorted data.
 *
 *     example_branches [RESULT.json] */
#include <etwperf/etwperf.h>

#include <stdio.h>
#include <stdlib.h>

enum { ITEMS = 1 << 18, REPEATS = 20 };

static unsigned char items[ITEMS];

/* Being volatile, it keeps the compiler from taking the branch out. */
static volatile unsigned long long sum;

static void add_up_large_items(void) {
    for (size_t i = 0; i < ITEMS; i++)
        if (items[i] >= 128)
            sum += items[i];
}

static int compare_items(const void *a, const void *b) {
    return *(const unsigned char *)a - *(const unsigned char *)b;
}

static void check(etwperf_error *error) {
    if (!error)
        return;
    fprintf(stderr, "error: %s\n", etwperf_error_message(error));
    etwperf_error_free(error);
    exit(EXIT_FAILURE);
}

static void measure(etwperf_regions *regions, const char *name) {
    for (int i = 0; i < REPEATS; i++) {
        check(etwperf_region_begin(regions, name));
        add_up_large_items();
        check(etwperf_region_end(regions, name, ITEMS));
    }
}

int main(int argc, char **argv) {
    for (size_t i = 0; i < ITEMS; i++)
        items[i] = (unsigned char)(rand() >> 4);

    etwperf_regions *regions;
    check(etwperf_regions_open("cycles,instructions,branches,branch-misses", NULL, &regions));
    measure(regions, "unsorted");
    qsort(items, ITEMS, sizeof *items, compare_items);
    measure(regions, "sorted");
    etwperf_result *result;
    check(etwperf_regions_finish(regions, &result));
    etwperf_regions_free(regions);

    for (size_t i = 0; i < etwperf_result_warning_count(result); i++)
        fprintf(stderr, "warning: %s\n", etwperf_result_warning_message(result, i));
    fflush(stderr);
    check(etwperf_result_write(result, NULL, NULL));
    if (argc > 1)
        check(etwperf_result_write(result, argv[1], NULL));
    etwperf_result_free(result);
    return EXIT_SUCCESS;
}
