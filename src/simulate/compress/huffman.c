#include "simulate/compress/compress.h"
#include "simulate/compress/match_finder.h"

enum { BLOCK_SIZE = 65536, SYMBOLS = 512, FIRST_MATCH = 256, MAX_CODE_BITS = 15, MAX_DISTANCE = 0xFFFF };

typedef struct {
    uint16_t symbol;
    uint16_t extra_length; /* This is the match's length less MATCH_MIN_LENGTH. */
    uint16_t distance;     /* This is 0 for a literal byte. */
} token;

typedef struct {
    match_finder finder;
    token tokens[BLOCK_SIZE + 1];
    size_t token_count;
    uint32_t weights[SYMBOLS];
    uint8_t lengths[SYMBOLS];
    uint16_t codes[SYMBOLS];
} block;

/* The reader is two words ahead of the bits it uses, so two slots are kept open before any length bytes. */
typedef struct {
    buffer *out;
    size_t slots[2];
    uint32_t bits;
    unsigned bit_count;
} bit_writer;

static void add_token(block *b, token t) {
    b->tokens[b->token_count++] = t;
    b->weights[t.symbol]++;
}

static void find_tokens(block *b, size_t pos, size_t end) {
    b->token_count = 0;
    memset(b->weights, 0, sizeof b->weights);
    while (pos < end) {
        match found = match_find(&b->finder, pos, end - pos, MAX_DISTANCE);
        if (!found.length) {
            add_token(b, (token){.symbol = b->finder.data[pos++]});
            continue;
        }
        uint32_t n = found.length - MATCH_MIN_LENGTH;
        uint32_t symbol = FIRST_MATCH + (match_bit_length(found.distance >> 1) << 4) + MIN_OF(n, 15);
        add_token(b, (token){(uint16_t)symbol, (uint16_t)n, (uint16_t)found.distance});
        pos += found.length;
    }
}

static int compare_u64(const void *a, const void *b) {
    return ORDER_OF(load_le64(a), load_le64(b));
}

/* This is Huffman's method with two queues: the sorted leaves, and the joined nodes, which are made in order. It
 * returns false if a code would be too long. */
static bool assign_lengths(block *b) {
    uint64_t leaves[SYMBOLS];
    size_t count = 0;
    for (size_t symbol = 0; symbol < SYMBOLS; symbol++)
        if (b->weights[symbol])
            leaves[count++] = (uint64_t)b->weights[symbol] << 16 | symbol;
    qsort(leaves, count, sizeof *leaves, compare_u64);

    uint64_t weights[2 * SYMBOLS] = {0};
    size_t parents[2 * SYMBOLS] = {0};
    for (size_t i = 0; i < count; i++)
        weights[i] = leaves[i] >> 16;
    for (size_t leaf = 0, joined = count, node = count; node + 1 < 2 * count; node++) {
        for (int side = 0; side < 2; side++) {
            bool take_leaf = leaf < count && (joined == node || weights[leaf] <= weights[joined]);
            size_t child = take_leaf ? leaf++ : joined++;
            weights[node] += weights[child];
            parents[child] = node;
        }
    }

    memset(b->lengths, 0, sizeof b->lengths);
    for (size_t i = 0; i < count; i++)
        for (size_t node = i; parents[node]; node = parents[node])
            if (++b->lengths[leaves[i] & 0xFFFF] > MAX_CODE_BITS)
                return false;
    return true;
}

static void assign_codes(block *b) {
    /* A complete code needs two symbols. */
    b->weights[0] |= 1;
    b->weights[FIRST_MATCH] |= 1;
    while (!assign_lengths(b))
        for (size_t symbol = 0; symbol < SYMBOLS; symbol++)
            b->weights[symbol] = (b->weights[symbol] + 1) / 2;
    uint32_t code = 0;
    for (unsigned length = 1; length <= MAX_CODE_BITS; length++, code <<= 1)
        for (size_t symbol = 0; symbol < SYMBOLS; symbol++)
            if (b->lengths[symbol] == length)
                b->codes[symbol] = (uint16_t)code++;
}

static void store_word(bit_writer *w, uint32_t word) {
    if (!w->out->failed)
        store_le16(w->out->data + w->slots[0], (uint16_t)word);
}

static void add_bits(bit_writer *w, uint32_t bits, unsigned count) {
    w->bits = w->bits << count | bits;
    w->bit_count += count;
    if (w->bit_count <= 16)
        return;
    w->bit_count -= 16;
    store_word(w, w->bits >> w->bit_count);
    w->slots[0] = w->slots[1];
    w->slots[1] = w->out->size;
    buffer_append_le16(w->out, 0);
}

static void write_block(const block *b, buffer *out) {
    for (size_t symbol = 0; symbol < SYMBOLS; symbol += 2)
        buffer_append_u8(out, (uint8_t)(b->lengths[symbol] | b->lengths[symbol + 1] << 4));
    bit_writer w = {.out = out, .slots = {out->size, out->size + 2}};
    buffer_append_le32(out, 0);
    for (size_t i = 0; i < b->token_count; i++) {
        token t = b->tokens[i];
        add_bits(&w, b->codes[t.symbol], b->lengths[t.symbol]);
        if (!t.distance)
            continue;
        if (t.extra_length >= 15)
            match_append_long_length(out, t.extra_length, 15);
        unsigned distance_bits = (t.symbol - FIRST_MATCH) >> 4;
        add_bits(&w, t.distance - (1u << distance_bits), distance_bits);
    }
    store_word(&w, w.bits << (16 - w.bit_count));
}

void etl_huffman_compress(byte_span plain, buffer *out) {
    block *b = memory_zeroed(1, sizeof *b);
    if (!b) {
        out->failed = true; /* The caller must not take the empty stream for the packed bytes. */
        return;
    }
    b->finder.data = plain.data;
    for (size_t start = 0; start < plain.size; start += BLOCK_SIZE) {
        size_t end = MIN_OF(plain.size, start + BLOCK_SIZE);
        find_tokens(b, start, end);
        if (end == plain.size)
            add_token(b, (token){.symbol = FIRST_MATCH}); /* Windows marks the end of the stream so. */
        assign_codes(b);
        write_block(b, out);
    }
    free(b);
}
