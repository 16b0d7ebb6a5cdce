#include "symbols/pdb/pdb.h"
#include "support/symbol_file.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    os_file *file = fuzz_open(data, size);
    store_key key;
    error_free(pdb_read_key(file, &key));
    fuzz_answers(pdb_answer, file, size);
    fuzz_il_answers(pdb_answer_il, file, size);
    os_file_close(file);
    return 0;
}

void fuzz_write_seeds(void) {
    seed_symbol_files("pdb");
}
