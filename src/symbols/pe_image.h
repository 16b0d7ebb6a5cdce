/* A PE file, read by the addresses that it has once loaded. Failure sticks in `error`. */
#ifndef SYMBOLS_PE_IMAGE_H
#define SYMBOLS_PE_IMAGE_H

#include "os/file.h"
#include "symbols/lookup.h"

enum { PE_EXPORTS = 0, PE_FUNCTIONS = 3, PE_DEBUG = 6, PE_DIRECTORIES = 7 };
enum { PE_MACHINE_X86 = 0x14C, PE_MACHINE_X64 = 0x8664, PE_MACHINE_ARM64 = 0xAA64 };

typedef struct {
    uint32_t rva;
    uint32_t size;
} pe_range;

typedef struct {
    pe_range loaded;
    uint32_t file_offset;
    uint32_t file_size;
    bool is_code;
} pe_section;

typedef struct {
    const os_file *file;
    uint64_t file_size;
    arena memory;
    uint32_t machine;
    uint32_t timestamp;
    uint32_t size;
    uint32_t checksum;
    uint32_t symbols_offset; /* The COFF symbol table lies here in the file. */
    uint32_t symbol_count;
    byte_span functions; /* The table for unwinding is read on first use. */
    pe_range directories[PE_DIRECTORIES];
    pe_section *sections;
    size_t section_count;
    etwperf_error *error;
} pe_image;

void pe_image_open(pe_image *image, const os_file *file);

/* Frees the image and returns its `error`, which the caller then owns. */
etwperf_error *pe_image_close(pe_image *image);

/* Returns NULL if no section holds the address. */
const pe_section *pe_section_of(const pe_image *image, uint32_t rva);

/* Returns how many bytes were read, which is fewer than `size` if the section ends first. */
size_t pe_image_read(pe_image *image, uint32_t rva, void *to, size_t size);

/* Reads exactly these bytes, which last as long as the image. The span is empty on failure. */
byte_span pe_image_load(pe_image *image, uint32_t rva, uint64_t size);

/* Does the same for a table that is in the file but in no section. */
byte_span pe_image_load_from_file(pe_image *image, uint64_t offset, uint64_t size);

typedef struct {
    uint64_t floor; /* The function starts here or later. */
    bool is_listed; /* The table for unwinding has it, so it starts exactly there. */
} pe_function;

pe_function pe_function_around(pe_image *image, uint32_t rva);

/* Each returns false, and answers nothing, if the image has no such names of functions. */
bool pe_answer_from_symbol_table(pe_image *image, lookup *l);
bool pe_answer_from_exports(pe_image *image, lookup *l);

#endif
