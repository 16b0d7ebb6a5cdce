/* The compression of the streams in an OLE .diagsession. A stream is blocks, and a block is chunks with checksums. */
#ifndef ETL_ARCHIVE_CHUNKS_H
#define ETL_ARCHIVE_CHUNKS_H

#include "etl/archive/archive.h"

/* The heads of the first block and of its first chunk. */
enum { CHUNKS_START_SIZE = 24 };

/* Nothing marks a stream as compressed, but the sizes that it starts with must fit each other and the stream. */
bool chunks_are_in(byte_span start, uint64_t stream_size);

typedef struct {
    /* Gives the stream's next bytes. If it gives fewer, it has set the sink's health or kept an error. */
    size_t (*read)(void *context, uint8_t *to, size_t size);
    void *context;
    uint64_t size;
} chunk_source;

/* A chunk with a wrong checksum becomes zeros, so that those after it keep their place. */
etwperf_error *chunks_unpack(chunk_source from, archive_sink *to);

#endif
