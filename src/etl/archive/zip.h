/* Unpacking a zip's members, for the code that lists them. */
#ifndef ETL_ARCHIVE_ZIP_H
#define ETL_ARCHIVE_ZIP_H

#include "etl/archive/archive.h"

/* `member->start` is where its packed bytes are. Also gives how many of them it took. */
etwperf_error *zip_unpack(const archive *a, const archive_member *member, archive_sink *to, uint64_t *packed_size);

#endif
