/* Writes a simulated trace in which little repeats: bench_churn CPUS THREADS STACKS OUT.etl
 *
 * Short threads take turns on the CPUs under reused ids. Every sample has a stack of its own, under one of a few reused
 * keys, and an image is replaced every so often. */
#include "events/write/metadata.h"
#include "simulate/events/kernel.h"

#include <stdio.h>
#include <stdlib.h>

enum { PID = 1000, THREAD_IDS = 4096, STACK_KEYS = 64, FRAMES = 16, THREADS_PER_RELOAD = 1000, IMAGE_SIZE = 1 << 24 };

#define APP_BASE UINT64_C(0x140000000)
#define PLUGIN_BASE UINT64_C(0x180000000)

typedef struct {
    etl_writer *writer;
    int64_t ticks;
    uint16_t cpu;
    uint64_t stacks;
} churn;

static void add_image(churn *c, life_phase phase, uint64_t base, const char *path) {
    write_image(c->writer, &(image_spec){.ticks = ++c->ticks,
                                         .cpu = c->cpu,
                                         .phase = phase,
                                         .pid = PID,
                                         .base = base,
                                         .size = IMAGE_SIZE,
                                         .path = path});
}

/* The stack's serial number, in base 4, picks each frame from four places. */
static void add_sample(churn *c, uint32_t tid) {
    uint64_t frames[FRAMES];
    for (uint64_t i = 0; i < FRAMES; i++)
        frames[i] = (i ? APP_BASE : PLUGIN_BASE) + 0x1000 * (i + 1) + 0x10 * (c->stacks >> 2 * i & 3);
    uint64_t key = 0x10000 + 8 * (c->stacks++ % STACK_KEYS);
    int64_t ticks = c->ticks += 10;
    write_sample(c->writer, &(sample_spec){.ticks = ticks, .cpu = c->cpu, .tid = tid, .ip = frames[0]});
    write_stack(c->writer, &(stack_spec){.ticks = ticks, .cpu = c->cpu, .pid = PID, .tid = tid, .user_key = key});
    write_stack_key(c->writer,
                    &(stack_key_spec){.ticks = ++c->ticks, .cpu = c->cpu, .key = key, .frames = {frames, FRAMES}});
}

static void add_thread(churn *c, uint32_t tid, uint64_t stacks_by_its_end) {
    write_thread(c->writer, &(thread_spec){.ticks = ++c->ticks, .cpu = c->cpu, .pid = PID, .tid = tid});
    write_switch(c->writer, &(switch_spec){.ticks = ++c->ticks, .cpu = c->cpu, .from = 0, .to = tid});
    while (c->stacks < stacks_by_its_end)
        add_sample(c, tid);
    write_thread(c->writer,
                 &(thread_spec){.ticks = ++c->ticks, .cpu = c->cpu, .phase = PHASE_END, .pid = PID, .tid = tid});
    write_switch(c->writer, &(switch_spec){.ticks = ++c->ticks, .cpu = c->cpu, .from = tid, .to = 0});
}

static etwperf_error *write_churn(os_file *file, uint32_t cpus, uint64_t threads, uint64_t stacks) {
    churn c = {0};
    etwperf_error *error = etl_writer_create(file, &(etl_writer_options){.cpus = cpus}, &c.writer);
    if (error)
        return error;
    write_process(c.writer, &(process_spec){.pid = PID, .name = "churn.exe"});
    write_interval(c.writer, &(interval_spec){.interval = 10000});
    add_image(&c, PHASE_START, APP_BASE, "C:\\churn.exe");
    char plugin[40] = "";
    for (uint64_t i = 0; i < threads; i++) {
        c.cpu = (uint16_t)(i % cpus);
        if (i % THREADS_PER_RELOAD == 0) {
            if (i)
                add_image(&c, PHASE_END, PLUGIN_BASE, plugin);
            snprintf(plugin, sizeof plugin, "C:\\plugin%u.dll", (unsigned)(i / THREADS_PER_RELOAD));
            add_image(&c, PHASE_START, PLUGIN_BASE, plugin);
        }
        add_thread(&c, 2000 + 4 * (uint32_t)(i % THREAD_IDS), stacks * (i + 1) / threads);
    }
    error = etl_writer_finish(c.writer, ETL_END_AT_LAST_RECORD);
    etl_writer_destroy(c.writer);
    return error;
}

int main(int argc, char **argv) {
    uint32_t cpus = argc == 5 ? (uint32_t)strtoul(argv[1], NULL, 10) : 0;
    if (!cpus) {
        fputs("usage: bench_churn CPUS THREADS STACKS OUT.etl\n", stderr);
        return 2;
    }
    os_file *file = NULL;
    etwperf_error *error = os_file_create_replacement(argv[4], &file);
    if (!error)
        error = write_churn(file, cpus, strtoull(argv[2], NULL, 10), strtoull(argv[3], NULL, 10));
    if (!error)
        error = os_file_commit(file);
    os_file_close(file);
    if (error)
        fprintf(stderr, "%s\n", error->message);
    int status = error ? 1 : 0;
    error_free(error);
    return status;
}
