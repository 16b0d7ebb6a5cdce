/* What names managed code and Visual Studio's traces: a portable PDB, bare or embedded, and a symbols.bin. */
#include "support/symbol_file.h"
#include "symbols/managed/portable_pdb.h"
#include "symbols/vspx/saved_symbols.h"

static etwperf_error *answer_from_portable(const os_file *file, lookup *l, il_queries queries) {
    buffer pdb = {0};
    etwperf_error *error =
        portable_pdb_is(file) ? portable_pdb_load(file, &pdb) : portable_pdb_load_embedded(file, &pdb);
    error = error ? error : portable_pdb_read_guid((byte_span){pdb.data, pdb.size}, &(guid){0});
    error = error ? error : portable_pdb_answer((byte_span){pdb.data, pdb.size}, l, queries);
    buffer_free(&pdb);
    return error;
}

static etwperf_error *answer_from_saved(const os_file *file, lookup *l) {
    saved_symbols saved;
    etwperf_error *error = saved_symbols_read(file, &saved);
    for (size_t i = 0; !error && i < saved.modules.count; i++)
        saved_symbols_answer(&saved, &saved.modules.items[i], l);
    saved_symbols_free(&saved);
    return error;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    os_file *file = fuzz_open(data, size);
    if (size && data[0])
        fuzz_il_answers(answer_from_portable, file, size);
    else
        fuzz_answers(answer_from_saved, file, size);
    os_file_close(file);
    return 0;
}

void fuzz_write_seeds(void) {
    seed_symbol_files("managed");
}
