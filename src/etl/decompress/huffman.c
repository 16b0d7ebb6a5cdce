/* Xpress Huffman (MS-XCA): blocks of 65,536 bytes, each with its own canonical code for bytes and matches. */
#include "base/cursor.h"
#include "etl/decompress/copy_match.h"

enum {
    BLOCK_SIZE = 65536,
    SYMBOL_COUNT = 512,
    LONGEST_CODE = 15,
    QUICK_BITS = 11, /* Longer codes are rare, and a table for them costs more to fill than it saves. */
    SHORTEST_MATCH = 3,
};

/* An entry is a symbol times 16 plus its code's length, or 0 for none. */
typedef struct {
    uint16_t quick[1 << QUICK_BITS]; /* The index is the next bits of the stream. */
    uint16_t in_code_order[SYMBOL_COUNT];
    /* For each code length, these give where its entries start, and its first code, padded to LONGEST_CODE bits. */
    uint32_t first_entry[LONGEST_CODE + 2];
    uint32_t first_code[LONGEST_CODE + 2];
} code_table;

typedef struct {
    cursor bytes;
    uint32_t bits; /* The next bit to read is the highest. */
    int count;     /* Negative once more were taken than the stream had. */
} bit_reader;

static unsigned code_length(const uint8_t *lengths, unsigned symbol) {
    return (lengths[symbol / 2] >> (symbol % 2 * 4)) & 15u;
}

/* False if the lengths ask for more codes than there are. */
static bool build_table(const uint8_t *lengths, code_table *table) {
    uint32_t counts[LONGEST_CODE + 1] = {0};
    for (unsigned symbol = 0; symbol < SYMBOL_COUNT; symbol++)
        counts[code_length(lengths, symbol)]++;
    uint32_t next_entry[LONGEST_CODE + 1] = {0};
    table->first_entry[1] = table->first_code[1] = 0;
    for (unsigned length = 1; length <= LONGEST_CODE; length++) {
        next_entry[length] = table->first_entry[length];
        table->first_entry[length + 1] = table->first_entry[length] + counts[length];
        table->first_code[length + 1] = table->first_code[length] + (counts[length] << (LONGEST_CODE - length));
    }
    if (table->first_code[LONGEST_CODE + 1] > 1u << LONGEST_CODE)
        return false;
    for (unsigned symbol = 0; symbol < SYMBOL_COUNT; symbol++) {
        unsigned length = code_length(lengths, symbol);
        if (length)
            table->in_code_order[next_entry[length]++] = (uint16_t)(symbol << 4 | length);
    }
    size_t filled = 0;
    for (size_t i = 0; i < table->first_entry[QUICK_BITS + 1]; i++) {
        uint16_t entry = table->in_code_order[i];
        for (size_t end = filled + ((size_t)1 << (QUICK_BITS - (entry & 15))); filled < end; filled++)
            table->quick[filled] = entry;
    }
    memset(table->quick + filled, 0, (COUNT_OF(table->quick) - filled) * sizeof table->quick[0]);
    return true;
}

static NEVER_INLINE unsigned find_long_code(const code_table *table, uint32_t bits) {
    uint32_t code = bits >> (32 - LONGEST_CODE);
    for (unsigned length = QUICK_BITS + 1; length <= LONGEST_CODE; length++)
        if (code < table->first_code[length + 1]) {
            uint32_t rank = (code - table->first_code[length]) >> (LONGEST_CODE - length);
            return table->in_code_order[table->first_entry[length] + rank];
        }
    return 0;
}

/* False if the stream had fewer bits. The moment at which a word is loaded is part of the format, because long
 * lengths and the next table lie between the words. */
static ALWAYS_INLINE bool drop_bits(bit_reader *in, unsigned count) {
    in->bits <<= count;
    in->count -= (int)count;
    if (in->count >= 16)
        return true;
    uint32_t word = cursor_u16(&in->bytes);
    if (in->bytes.failed)
        return in->count >= 0;
    in->bits |= word << (16 - in->count);
    in->count += 16;
    return true;
}

/* 0 if the stream is cut. */
static ALWAYS_INLINE uint64_t read_long_length(cursor *bytes) {
    uint64_t length = 15u + cursor_u8(bytes);
    if (length == 15 + 255)
        length = cursor_u16(bytes);
    if (length == 0)
        length = cursor_u32(bytes);
    return bytes->failed ? 0 : length + SHORTEST_MATCH;
}

/* Returns the new count of bytes in `out`. A block's last match may run past its end. */
static size_t expand_block(const code_table *table, cursor *packed, uint8_t *out, size_t done, size_t out_size) {
    bit_reader in = {.bytes = *packed};
    for (; in.count < 32 && cursor_remaining(&in.bytes) >= 2; in.count += 16)
        in.bits |= (uint32_t)cursor_u16(&in.bytes) << (16 - in.count);
    if (in.count < 32)
        cursor_fail(&in.bytes);
    size_t block_end = done + MIN_OF(out_size - done, (size_t)BLOCK_SIZE);
    while (done < block_end) {
        unsigned entry = table->quick[in.bits >> (32 - QUICK_BITS)];
        if (!entry)
            entry = find_long_code(table, in.bits);
        if (!entry || !drop_bits(&in, entry & 15))
            break;
        unsigned symbol = entry >> 4;
        if (symbol < 256) {
            out[done++] = (uint8_t)symbol;
            continue;
        }
        uint64_t length = (symbol & 15) < 15 ? (symbol & 15) + SHORTEST_MATCH : read_long_length(&in.bytes);
        unsigned distance_bits = (symbol >> 4) & 15;
        size_t distance = (in.bits >> 1 | 0x80000000u) >> (31 - distance_bits);
        if (!drop_bits(&in, distance_bits) || distance > done || length - 1 >= out_size - done)
            break;
        copy_match(out + done, distance, (size_t)length);
        done += (size_t)length;
    }
    *packed = in.bytes;
    if (done < block_end)
        cursor_fail(packed);
    return done;
}

size_t etl_huffman_decompress(byte_span packed, uint8_t *out, size_t out_size) {
    cursor in = cursor_over(packed.data, packed.size);
    code_table table;
    size_t done = 0;
    while (done < out_size && cursor_remaining(&in) >= SYMBOL_COUNT / 2 &&
           build_table(cursor_bytes(&in, SYMBOL_COUNT / 2).data, &table))
        done = expand_block(&table, &in, out, done, out_size);
    return done;
}
