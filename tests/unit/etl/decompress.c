/* The decompressors on streams that no code of ours wrote: the examples of MS-XCA, and ones worked out by hand. */
#include "etl/decompress/decompress.h"
#include "base/buffer.h"
#include "support/check.h"

#include <stdlib.h>

typedef size_t decompressor(byte_span packed, uint8_t *out, size_t out_size);

#define BYTES(text) ((byte_span){(const uint8_t *)(text), sizeof(text) - 1})

/* Asked for `asked` bytes, it gives `wanted` and no more. */
static void assert_gives(decompressor *decompress, byte_span packed, size_t asked, byte_span wanted) {
    uint8_t *out = malloc(asked + ETL_DECOMPRESS_SLACK);
    assert_non_null(out);
    assert_int_equal(decompress(packed, out, asked), wanted.size);
    assert_memory_equal(out, wanted.data, wanted.size);
    free(out);
}

static void assert_repeats(decompressor *decompress, byte_span packed, const char *pattern, size_t size) {
    buffer wanted = {0};
    while (wanted.size < size)
        buffer_append_text(&wanted, pattern);
    assert_gives(decompress, packed, size, (byte_span){wanted.data, size});
    buffer_free(&wanted);
}

TEST(xpress_reads_the_examples_of_the_specification) {
    assert_repeats(etl_xpress_decompress, BYTES("\x3F\0\0\0abcdefghijklmnopqrstuvwxyz"), "abcdefghijklmnopqrstuvwxyz",
                   26);
    assert_repeats(etl_xpress_decompress, BYTES("\xFF\xFF\xFF\x1F\x61\x62\x63\x17\x00\x0F\xFF\x26\x01"), "abc", 300);
}

TEST(xpress_reads_every_form_of_a_length) {
    /* One literal, then a match at distance 1 whose length goes on in a nibble, a byte, and four bytes. */
    assert_repeats(etl_xpress_decompress, BYTES("\0\0\0\x40x\x06\0"), "x", 1 + 9);
    assert_repeats(etl_xpress_decompress, BYTES("\0\0\0\x40x\x07\0\x0E"), "x", 1 + 24);
    assert_repeats(etl_xpress_decompress, BYTES("\0\0\0\x40x\x07\0\x0F\xFE"), "x", 1 + 25 + 254);
    assert_repeats(etl_xpress_decompress, BYTES("\0\0\0\x40x\x07\0\x0F\xFF\0\0\0\0\x02\0"), "x", 1 + 3 + 0x20000);
    /* Two matches share the byte 0x21: 10 + 1 and 10 + 2. */
    assert_repeats(etl_xpress_decompress, BYTES("\0\0\0\x60x\x07\0\x21\x07\0"), "x", 1 + 11 + 12);
}

TEST(lznt1_reads_the_example_of_the_specification) {
    assert_gives(
        etl_lznt1_decompress,
        BYTES("\x38\xB0\x88\x46\x23\x20\x00\x20\x47\x20\x41\x00\x10\xA2\x47\x01\xA0\x45\x20\x44\x00\x08\x45\x01"
              "\x50\x79\x00\xC0\x45\x20\x05\x24\x13\x88\x05\xB4\x02\x4A\x44\xEF\x03\x58\x02\x8C\x09\x16\x01\x48"
              "\x45\x00\xBE\x00\x9E\x00\x04\x01\x18\x90\x00"),
        142,
        BYTES("F# F# G A A G F# E D D E F# F# E E F# F# G A A G F# E D D E F# E D D E E F# D E F# G F# D E F# "
              "G F# E D E A F# F# G A A G F# E D D E F# E D D\0"));
}

TEST(lznt1_reads_a_stored_chunk_after_a_full_one) {
    /* A literal and a match of 4,095 fill the first chunk. */
    assert_repeats(etl_lznt1_decompress, BYTES("\x03\xB0\x02x\xFC\x0F\x02\x30xxx"), "x", 4096 + 3);
}

/* A block in which 'a' has the code 0, and the match with this symbol the code 1. */
static void append_block(buffer *out, unsigned match_symbol, byte_span stream) {
    uint8_t lengths[256] = {0};
    lengths['a' / 2] = 0x10;
    lengths[match_symbol / 2] = match_symbol % 2 ? 0x10 : 0x01;
    buffer_append(out, lengths, sizeof lengths);
    buffer_append(out, stream.data, stream.size);
}

TEST(huffman_goes_on_across_blocks) {
    /* Symbol 271 is distance 1 with a long length. The first block is 'a' and 65,532 + 3 more. The second starts with
     * a match into the first, of 15 + 2 + 3. */
    buffer packed = {0};
    append_block(&packed, 271, BYTES("\0\x40\0\0\xFF\xFC\xFF"));
    append_block(&packed, 271, BYTES("\0\x80\0\0\x02"));
    assert_repeats(etl_huffman_decompress, (byte_span){packed.data, packed.size}, "a", 65536 + 20);
    buffer_free(&packed);
}

TEST(a_match_that_leaves_the_output_ends_the_stream) {
    /* First one that starts before the output, then one that runs past its end. */
    assert_gives(etl_xpress_decompress, BYTES("\0\0\0\x40x\x08\0"), 100, BYTES("x"));
    assert_gives(etl_xpress_decompress, BYTES("\0\0\0\x40x\x06\0"), 9, BYTES("x"));
    assert_gives(etl_lznt1_decompress, BYTES("\x03\xB0\x02x\x00\x10"), 100, BYTES("x"));
    assert_gives(etl_lznt1_decompress, BYTES("\x03\xB0\x02x\x06\x00"), 9, BYTES("x"));
    buffer packed = {0};
    append_block(&packed, 256 + 16, BYTES("\0\x40\0\0"));
    assert_gives(etl_huffman_decompress, (byte_span){packed.data, packed.size}, 100, BYTES("a"));
    buffer_truncate(&packed, 0);
    append_block(&packed, 256 + 6, BYTES("\0\x40\0\0"));
    assert_gives(etl_huffman_decompress, (byte_span){packed.data, packed.size}, 9, BYTES("a"));
    buffer_free(&packed);
}

TEST(huffman_refuses_more_codes_than_there_are) {
    uint8_t packed[300];
    memset(packed, 0x11, sizeof packed);
    assert_gives(etl_huffman_decompress, (byte_span){packed, sizeof packed}, 10, BYTES(""));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(xpress_reads_the_examples_of_the_specification),
        cmocka_unit_test(xpress_reads_every_form_of_a_length),
        cmocka_unit_test(lznt1_reads_the_example_of_the_specification),
        cmocka_unit_test(lznt1_reads_a_stored_chunk_after_a_full_one),
        cmocka_unit_test(huffman_goes_on_across_blocks),
        cmocka_unit_test(a_match_that_leaves_the_output_ends_the_stream),
        cmocka_unit_test(huffman_refuses_more_codes_than_there_are),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
