/* Packing a buffer in each of the three formats. The compressors are greedy, since speed matters more than size. */
#ifndef SIMULATE_COMPRESS_COMPRESS_H
#define SIMULATE_COMPRESS_COMPRESS_H

#include "etl/write/writer.h"

/* Each appends one stream to `out`. `plain` is at most 16 MiB. */
void etl_xpress_compress(byte_span plain, buffer *out);
void etl_lznt1_compress(byte_span plain, buffer *out);
void etl_huffman_compress(byte_span plain, buffer *out);

/* Returns the compressor that a writer needs for this format, or NULL for ETL_PLAIN. */
static inline const etl_compressor *compressor_for(etl_compression format) {
    static const etl_compressor all[] = {
        {ETL_XPRESS, etl_xpress_compress}, {ETL_LZNT1, etl_lznt1_compress}, {ETL_XPRESS_HUFFMAN, etl_huffman_compress}};
    for (size_t i = 0; i < COUNT_OF(all); i++)
        if (all[i].format == format)
            return &all[i];
    return NULL;
}

#endif
