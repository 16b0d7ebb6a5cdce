/* Writing the records of disks, files and marks. As in kernel.h, zero means the default. */
#ifndef SIMULATE_EVENTS_ACTIVITY_H
#define SIMULATE_EVENTS_ACTIVITY_H

#include "simulate/events/kernel.h"

typedef struct {
    int64_t ticks; /* It completed at this time. */
    uint16_t cpu;
    uint8_t version; /* The versions are 2 and 3, which is the default. */
    bool is_write;
    uint32_t disk;
    uint32_t bytes;
    uint64_t file_object;
    uint64_t irp;
    int64_t response_ticks;
    uint32_t pid; /* These two are the issuer's. */
    uint32_t tid;
} disk_io_spec;

typedef struct {
    int64_t ticks;
    uint16_t cpu;
    bool is_write;
    uint64_t irp;
    uint32_t pid;
    uint32_t tid;
    value_list stack;
} disk_request_spec;

typedef struct {
    int64_t ticks; /* It ended at this time. */
    uint16_t cpu;
    int64_t start_ticks;
    uint64_t file_object;
    uint32_t bytes;
    uint32_t pid; /* The stack's records name this process. */
    uint32_t tid;
    value_list stack;
} hard_fault_spec;

typedef struct {
    int64_t ticks;
    uint16_t cpu;
    uint16_t hook; /* The default is HOOK_FILE_RUNDOWN. */
    uint64_t file_object;
    const char *path;
} file_name_spec;

typedef struct {
    int64_t ticks; /* The delay ended at this time. */
    uint16_t cpu;
    uint32_t pid;
    uint32_t tid;
    uint32_t milliseconds;
} ui_delay_spec;

void write_disk_io(etl_writer *writer, const disk_io_spec *spec);
void write_disk_request(etl_writer *writer, const disk_request_spec *spec);
void write_hard_fault(etl_writer *writer, const hard_fault_spec *spec);
void write_file_name(etl_writer *writer, const file_name_spec *spec);
void write_ui_delay(etl_writer *writer, const ui_delay_spec *spec);

#endif
