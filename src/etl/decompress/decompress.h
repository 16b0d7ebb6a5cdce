/* The three formats of a compressed buffer. */
#ifndef ETL_DECOMPRESS_DECOMPRESS_H
#define ETL_DECOMPRESS_DECOMPRESS_H

#include "base/bytes.h"

/* Matches are copied in wide words, so this many bytes after the output must be there to be scribbled on. */
enum { ETL_DECOMPRESS_SLACK = 64 };

/* Each expands `packed` into `out_size` bytes at `out`, and returns how many of them it produced. Fewer than
 * `out_size` means that the stream is damaged or cut; of a cut stream, what was produced is right. */
size_t etl_xpress_decompress(byte_span packed, uint8_t *out, size_t out_size);
size_t etl_lznt1_decompress(byte_span packed, uint8_t *out, size_t out_size);
size_t etl_huffman_decompress(byte_span packed, uint8_t *out, size_t out_size);

#endif
