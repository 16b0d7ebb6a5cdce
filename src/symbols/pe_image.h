/* A PE file, read by the addresses that it has once loaded. Failure sticks in `error`. */
#ifndef SYMBOLS_PE_IMAGE_H
#define SYMBOLS_PE_IMAGE_H

#include "base/arena.h"
#include "os/file.h"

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

#endif
