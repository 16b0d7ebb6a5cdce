/* The decompressors against other people's code. wimlib compresses for Huffman. No packaged library compresses the
 * other two formats, so there our compressor's stream counts only once libfwnt has read the same bytes from it. */
#include "etl/decompress/decompress.h"
#include "simulate/compress/compress.h"
#include "support/check.h"

#include <libfwnt.h>
#include <stdlib.h>
#include <wimlib.h>

enum { LARGEST = 65536 };

typedef struct {
    size_t (*decompress)(byte_span packed, uint8_t *out, size_t out_size);
    void (*compress)(byte_span plain, buffer *out);
} format;

static uint32_t random_below(uint32_t limit) {
    static uint64_t state = 1;
    state = state * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)(state >> 33) % limit;
}

/* Literals so uneven that some codes are long, and matches of every order of length and distance. */
static void fill(uint8_t *plain, size_t size) {
    for (size_t at = 0; at < size;) {
        if (at == 0 || random_below(3)) {
            plain[at++] = (uint8_t)random_below(1u << random_below(1 + random_below(9)));
            continue;
        }
        size_t distance = 1 + random_below(1u << random_below(16)) % at;
        for (size_t length = 3 + random_below(1u << random_below(1 + random_below(11))); length && at < size;
             length--) {
            plain[at] = plain[at - distance];
            at++;
        }
    }
}

static void compress_with_wimlib(byte_span plain, buffer *out) {
    static const unsigned levels[] = {10, 50, 100}; /* Its greedy, lazy and near-optimal parsers. */
    struct wimlib_compressor *compressor;
    assert_int_equal(
        wimlib_create_compressor(WIMLIB_COMPRESSION_TYPE_XPRESS, LARGEST, levels[random_below(3)], &compressor), 0);
    size_t room = plain.size + 1024;
    buffer_truncate(out, wimlib_compress(plain.data, plain.size, buffer_extend(out, room), room, compressor));
    wimlib_free_compressor(compressor);
    assert_int_not_equal(out->size, 0);
}

static void assert_peer_reads(int (*peer)(const uint8_t *, size_t, uint8_t *, size_t *, libfwnt_error_t **),
                              const buffer *packed, byte_span plain) {
    static uint8_t out[2 * LARGEST];
    size_t size = sizeof out;
    assert_int_equal(peer(packed->data, packed->size, out, &size, NULL), 1);
    assert_int_equal(size, plain.size);
    assert_memory_equal(out, plain.data, plain.size);
}

static void compress_xpress(byte_span plain, buffer *out) {
    etl_xpress_compress(plain, out);
    assert_peer_reads(libfwnt_lzxpress_decompress, out, plain);
}

static void compress_lznt1(byte_span plain, buffer *out) {
    etl_lznt1_compress(plain, out);
    assert_peer_reads(libfwnt_lznt1_decompress, out, plain);
}

/* Input and output have no byte to spare, so that AddressSanitizer sees any step outside them. Returns how many bytes
 * came out, after comparing them with `plain` unless that is NULL. */
static size_t expand(const format *f, const uint8_t *stream, size_t stream_size, const uint8_t *plain, size_t size) {
    uint8_t *packed = malloc(stream_size);
    uint8_t *out = malloc(size + ETL_DECOMPRESS_SLACK);
    assert_true(packed && out);
    memcpy(packed, stream, stream_size);
    size_t produced = f->decompress((byte_span){packed, stream_size}, out, size);
    assert_in_range(produced, 0, size);
    assert_true(!plain || memcmp(out, plain, produced) == 0);
    free(packed);
    free(out);
    return produced;
}

static void check_format(const format *f) {
    static const size_t sizes[] = {30, 700, 769, 4095, 4096, 4097, 8192, 9000, 20000, 65535, LARGEST};
    static uint8_t plain[LARGEST];
    for (size_t round = 0; round < 3 * COUNT_OF(sizes); round++) {
        size_t size = sizes[round % COUNT_OF(sizes)];
        buffer packed = {0};
        fill(plain, size);
        f->compress((byte_span){plain, size}, &packed);
        assert_int_equal(expand(f, packed.data, packed.size, plain, size), size);
        assert_in_range(expand(f, packed.data, packed.size / 2, plain, size), size >= 8192, size - 1);
        for (int i = 0; i < 20; i++) {
            expand(f, packed.data, 1 + random_below((uint32_t)packed.size), plain, size);
            expand(f, packed.data, packed.size, plain, random_below((uint32_t)size));
        }
        for (int i = 0; i < 20; i++) {
            packed.data[random_below((uint32_t)packed.size)] = (uint8_t)random_below(256);
            expand(f, packed.data, packed.size, NULL, size);
        }
        buffer_free(&packed);
    }
}

TEST(huffman_streams_whole_cut_and_damaged) {
    check_format(&(format){etl_huffman_decompress, compress_with_wimlib});
}

TEST(xpress_streams_whole_cut_and_damaged) {
    check_format(&(format){etl_xpress_decompress, compress_xpress});
}

TEST(lznt1_streams_whole_cut_and_damaged) {
    check_format(&(format){etl_lznt1_decompress, compress_lznt1});
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(huffman_streams_whole_cut_and_damaged),
        cmocka_unit_test(xpress_streams_whole_cut_and_damaged),
        cmocka_unit_test(lznt1_streams_whole_cut_and_damaged),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
