/* Which build each image of a trace is, read from the files while they are still there. Without that, nobody could
 * find their symbols. */
#ifndef RECORD_MERGE_IMAGE_IDS_H
#define RECORD_MERGE_IMAGE_IDS_H

#include "base/dict.h"
#include "base/warnings.h"
#include "etl/write/writer.h"
#include "os/host.h"

typedef struct {
    const char *nt_prefix;
    const char *path;
} volume;

typedef struct {
    ARRAY(volume) volumes;
    dict images;
    dict unknown_paths;
    const char *first_unknown;
    buffer key;
    arena memory;
} image_ids;

/* Starts `ids`, and writes which drive each volume is. */
void image_ids_init(image_ids *ids, const os_host *host, etl_writer *writer);

/* If this is an image's record, writes that image's identity. The record itself must follow at once. */
void image_ids_write(image_ids *ids, etl_writer *writer, const etl_record *record);

/* Warns of the files that had gone or changed, and frees `ids`. */
void image_ids_finish(image_ids *ids, warnings *w);

#endif
