/* Writes a simulated trace whose samples fall in a real binary: bench_samples BINARY STACKS OUT.etl
 *
 * Each line of STACKS is one sample: its source's number (0 for Timer), then the RVAs of its frames, innermost first,
 * all in hexadecimal. */
#include "base/text.h"
#include "events/write/metadata.h"
#include "simulate/events/kernel.h"
#include "symbols/pe.h"

#include <stdio.h>
#include <stdlib.h>

enum { PID = 1000, TID = 1004, MAX_FRAMES = 32, INTERVAL = 10000, SOURCE_TOTAL_CYCLES = 0x13 };

#define BASE UINT64_C(0x180000000)

static etwperf_error *add_image(etl_writer *writer, const char *path) {
    arena memory = {0};
    module_identity binary;
    os_file *file = NULL;
    etwperf_error *error = os_file_open(path, &file);
    if (!error)
        error = pe_read_identity(file, &memory, &binary);
    if (!error)
        write_image(writer, &(image_spec){.pid = PID,
                                          .base = BASE,
                                          .size = binary.size,
                                          .timestamp = binary.timestamp,
                                          .path = arena_printf(&memory, "C:\\bin\\%s", text_file_name(path)),
                                          .pdb_name = binary.pdb_path,
                                          .pdb_guid = binary.pdb_guid,
                                          .pdb_age = binary.pdb_age});
    os_file_close(file);
    arena_free(&memory);
    return error_wrap(error, "%s", path);
}

static void add_samples(etl_writer *writer, FILE *stacks) {
    char line[MAX_FRAMES * 10];
    for (int64_t ticks = INTERVAL; fgets(line, sizeof line, stacks); ticks += INTERVAL) {
        uint64_t frames[MAX_FRAMES];
        size_t count = 0;
        char *at = line;
        uint16_t source = (uint16_t)strtoul(at, &at, 16);
        while (*at == ' ' && count < MAX_FRAMES)
            frames[count++] = BASE + strtoull(at, &at, 16);
        write_sample(
            writer, &(sample_spec){.ticks = ticks, .source = source, .pid = PID, .tid = TID, .stack = {frames, count}});
    }
}

static etwperf_error *write_trace(os_file *file, const char *binary, FILE *stacks) {
    etl_writer *writer = NULL;
    etwperf_error *error = etl_writer_create(file, &(etl_writer_options){.cpus = 1}, &writer);
    if (error)
        return error;
    write_process(writer, &(process_spec){.pid = PID, .name = "host.exe"});
    write_thread(writer, &(thread_spec){.pid = PID, .tid = TID});
    write_interval(writer, &(interval_spec){.interval = INTERVAL});
    write_interval(writer, &(interval_spec){.source = SOURCE_TOTAL_CYCLES, .interval = 65536, .name = "TotalCycles"});
    error = add_image(writer, binary);
    add_samples(writer, stacks);
    if (!error)
        error = etl_writer_finish(writer, ETL_END_AT_LAST_RECORD);
    etl_writer_destroy(writer);
    return error;
}

int main(int argc, char **argv) {
    FILE *stacks = argc == 4 ? fopen(argv[2], "r") : NULL;
    if (!stacks) {
        fputs("usage: bench_samples BINARY STACKS OUT.etl\n", stderr);
        return 2;
    }
    os_file *file = NULL;
    etwperf_error *error = os_file_create_replacement(argv[3], &file);
    if (!error)
        error = write_trace(file, argv[1], stacks);
    if (!error)
        error = os_file_commit(file);
    os_file_close(file);
    fclose(stacks);
    if (error)
        fprintf(stderr, "%s\n", error->message);
    int status = error ? 1 : 0;
    error_free(error);
    return status;
}
