/* The fuzz target of one compression format. An input is the expanded size as a u32, and a stream. */
#ifndef TESTS_FUZZ_SUPPORT_COMPRESSION_H
#define TESTS_FUZZ_SUPPORT_COMPRESSION_H

#include "base/random.h"
#include "etl/decompress/decompress.h"
#include "fuzz.h"
#include "simulate/compress/compress.h"

#include <stdlib.h>

typedef void packer(byte_span plain, buffer *out);
typedef size_t unpacker(byte_span packed, uint8_t *out, size_t out_size);

/* Enough for a third Huffman block. */
enum { LARGEST_EXPANSION = 140000 };

/* The stream must stay in bounds, and taken as plain bytes it must survive packing. */
static inline int fuzz_compression(packer *pack, unpacker *unpack, const uint8_t *data, size_t size) {
    if (size <= 4)
        return 0;
    byte_span stream = {data + 4, size - 4};
    size_t out_size = load_le32(data) % LARGEST_EXPANSION;
    uint8_t *out = malloc(out_size + ETL_DECOMPRESS_SLACK);
    fuzz_require(unpack(stream, out, out_size) <= out_size, "no more comes out than was asked for");
    free(out);

    buffer packed = {0};
    pack(stream, &packed);
    out = malloc(stream.size + ETL_DECOMPRESS_SLACK);
    fuzz_require(unpack((byte_span){packed.data, packed.size}, out, stream.size) == stream.size &&
                     memcmp(out, stream.data, stream.size) == 0,
                 "what was packed comes back");
    free(out);
    buffer_free(&packed);
    return 0;
}

static inline void seed_compression(packer *pack) {
    random_source random = {1};
    for (uint32_t size = 8; size < LARGEST_EXPANSION; size *= 4) {
        buffer plain = {0};
        while (plain.size < size)
            buffer_fill(&plain, (uint8_t)random_below(&random, 5), 1 + random_below(&random, 1 + size / 64));
        buffer seed = {0};
        buffer_append_le32(&seed, (uint32_t)plain.size);
        pack((byte_span){plain.data, plain.size}, &seed);
        fuzz_seed(seed.data, seed.size);
        buffer_free(&seed);
        buffer_free(&plain);
    }
}

#endif
