#include "support/scratch.h"

#include "os/folder.h"

fixture *scratch_create(void) {
    fixture *f = FIXTURE(0);
    fixture_finish(f, MS(1));
    return f;
}

static void count_name(void *count, const char *name) {
    (void)name;
    ++*(size_t *)count;
}

size_t scratch_count_files(const char *folder) {
    size_t count = 0;
    os_folder_list(folder, count_name, &count);
    return count;
}

const char *scratch_text(fixture *f, const char *path) {
    size_t size;
    return (const char *)fixture_read_file(f, path, &size);
}

etwperf_error *scratch_read_listing(byte_span listing, source_list *out) {
    fixture *f = scratch_create();
    etwperf_error *error = source_list_read(fixture_write_file(f, "listing", listing.data, listing.size), out);
    fixture_destroy(f);
    return error;
}
