#include "support/symbol_file.h"
#include "symbols/pdb/msf.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    os_file *file = fuzz_open(data, size);
    msf container;
    msf_open(&container, file);
    msf_window window = {.container = &container};
    /* The second round comes back to chunks that have been let go. */
    for (uint32_t round = 0; round < 2; round++) {
        for (uint32_t stream = 0; stream < MIN_OF(container.stream_count, 64); stream++) {
            msf_window_move(&window, stream);
            uint32_t start = msf_stream_size(&container, stream) / 2 * round;
            uint32_t wanted = MIN_OF(msf_stream_size(&container, stream) - start, 1 << 16);
            cursor view = msf_view(&window, start, wanted);
            fuzz_require(view.failed ? container.error != NULL : view.size == wanted, "a view is whole, or an error");
        }
    }
    msf_window_free(&window);
    error_free(msf_close(&container));
    os_file_close(file);
    return 0;
}

void fuzz_write_seeds(void) {
    seed_symbol_files("msfz");
}
