/* On x64 and Arm64 the table for unwinding tells where functions start and end. */
#include "symbols/pe_image.h"

enum { UNWIND_IS_CHAINED = 4, MAX_CHAIN = 32 };

static uint32_t word_at(pe_image *image, uint32_t rva) {
    uint8_t bytes[4] = {0};
    pe_image_read(image, rva, bytes, sizeof bytes);
    return load_le32(bytes);
}

static uint64_t function_end(pe_image *image, const uint8_t *entry) {
    uint32_t second = load_le32(entry + 4);
    if (image->machine == PE_MACHINE_X64)
        return second;
    uint32_t instructions = second & 3 ? second >> 2 & 0x7FF : word_at(image, second) & 0x3FFFF;
    return load_le32(entry) + 4 * (uint64_t)instructions;
}

/* On x64, the entry of a function's later part leads to that of its first. */
static uint32_t function_start(pe_image *image, const uint8_t *entry) {
    uint32_t start = load_le32(entry);
    uint32_t unwind = image->machine == PE_MACHINE_X64 ? load_le32(entry + 8) : 0;
    for (int step = 0; unwind && step < MAX_CHAIN; step++) {
        uint32_t earlier = unwind - 1;
        if (!(unwind & 1)) {
            uint32_t header = word_at(image, unwind);
            if (!(header >> 3 & UNWIND_IS_CHAINED))
                break;
            uint32_t codes = header >> 16 & 0xFF;
            earlier = unwind + 4 + 2 * (codes + codes % 2);
        }
        start = word_at(image, earlier);
        unwind = word_at(image, earlier + 8);
    }
    return start;
}

pe_function pe_function_around(pe_image *image, uint32_t rva) {
    pe_range table = image->directories[PE_FUNCTIONS];
    if (!image->functions.size && table.size &&
        (image->machine == PE_MACHINE_X64 || image->machine == PE_MACHINE_ARM64))
        image->functions = pe_image_load(image, table.rva, table.size);
    size_t entry_size = image->machine == PE_MACHINE_X64 ? 12 : 8;
    size_t before =
        sorted_count_below(image->functions.data, image->functions.size / entry_size, entry_size, 4, (uint64_t)rva + 1);
    if (!before)
        return (pe_function){0};
    const uint8_t *entry = image->functions.data + (before - 1) * entry_size;
    uint64_t end = function_end(image, entry);
    /* A function that calls none and saves nothing has no entry, and starts after the last that has. */
    return rva < end ? (pe_function){function_start(image, entry), true} : (pe_function){end, false};
}
