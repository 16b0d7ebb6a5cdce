/* Writing the records that merging adds to a trace. */
#ifndef EVENTS_WRITE_METADATA_H
#define EVENTS_WRITE_METADATA_H

#include "etl/write/writer.h"

/* In every spec, zero means the default, and `ticks` counts from the trace's start. */
typedef struct {
    int64_t ticks;
    uint16_t cpu;
    uint32_t pid;
    uint64_t base;
    uint64_t size;
    uint32_t timestamp;
    const char *path;
    const char *pdb_name;
    guid pdb_guid;
    uint32_t pdb_age;
} image_id_spec;

/* Both belong just before the image's own record, with its time. */
void write_image_id(etl_writer *writer, const image_id_spec *spec);
void write_pdb_id(etl_writer *writer, const image_id_spec *spec);

typedef struct {
    int64_t ticks;
    uint16_t cpu;
    const char *nt_prefix;  /* \Device\HarddiskVolume2\ and so on. */
    const char *dos_prefix; /* C:\ and so on. */
} volume_spec;

void write_volume(etl_writer *writer, const volume_spec *spec);

typedef struct {
    int64_t ticks;
    uint16_t cpu;
    const char *system_folder;
    const char *windows_folder;
} system_paths_spec;

void write_system_paths(etl_writer *writer, const system_paths_spec *spec);

typedef struct {
    int64_t ticks;
    uint16_t cpu;
    const char *names[ETL_MAX_COUNTERS];
} counter_config_spec;

typedef struct {
    int64_t ticks;
    uint16_t cpu;
    uint16_t hook; /* HOOK_SAMPLING_START, or else HOOK_SAMPLING_END or HOOK_INTERVAL_SET. */
    uint32_t source;
    uint32_t interval;
    uint32_t old_interval; /* By default `interval`. */
    const char *name;      /* Makes a start or end record version 3. */
} interval_spec;

void write_counter_config(etl_writer *writer, const counter_config_spec *spec);
void write_interval(etl_writer *writer, const interval_spec *spec);

#endif
