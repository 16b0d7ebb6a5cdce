/* The fuzz target of one kind of symbol file. */
#ifndef TESTS_FUZZ_SUPPORT_SYMBOL_FILE_H
#define TESTS_FUZZ_SUPPORT_SYMBOL_FILE_H

#include "fuzz.h"
#include "symbols/managed/il_lookup.h"

static inline os_file *fuzz_open(const uint8_t *data, size_t size) {
    os_file *file = NULL;
    fuzz_require(!os_file_open(fuzz_file(data, size), &file), "the input can be opened");
    return file;
}

static inline void fuzz_answers(etwperf_error *(*reader)(const os_file *, lookup *), const os_file *file, size_t size) {
    static const uint32_t rvas[] = {0,      0x1000, 0x1004, 0x1009, 0x1010, 0x1013, 0x1019, 0x1020,  0x1030,    0x1041,
                                    0x1062, 0x1100, 0x1210, 0x1400, 0x1802, 0x1804, 0x2000, 0x20000, UINT32_MAX};
    symbol_query queries[COUNT_OF(rvas)];
    for (size_t i = 0; i < COUNT_OF(rvas); i++)
        queries[i].rva = rvas[i];
    arena memory = {0};
    dict strings = {0};
    lookup l = {.queries = queries, .count = COUNT_OF(queries), .memory = &memory, .strings = &strings};
    for (l.detail = SYMBOL_FUNCTIONS; l.detail <= SYMBOL_INLINES; l.detail++) {
        lookup_restart(&l, size);
        l.work_left = MIN_OF(l.work_left, 1 << 18); /* Keeps each input quick. */
        error_free(reader(file, &l));
        for (size_t i = 0; i < l.count; i++) {
            fuzz_require(queries[i].frame_count <= (l.detail == SYMBOL_INLINES ? LOOKUP_MAX_FRAMES : 1),
                         "an address has no more frames than were asked for");
            for (uint32_t depth = 0; depth < queries[i].frame_count; depth++)
                fuzz_require(strlen(queries[i].frames[depth].function) <= 2 * (size_t)LOOKUP_MAX_TEXT,
                             "a name is within the limit");
        }
    }
    buffer_free(&l.scratch);
    dict_free(&strings);
    arena_free(&memory);
}

static inline void fuzz_il_answers(etwperf_error *(*reader)(const os_file *, lookup *, il_queries), const os_file *file,
                                   size_t size) {
    il_query queries[16];
    for (uint32_t i = 0; i < COUNT_OF(queries); i++)
        queries[i] = (il_query){.place = il_place(0x06000001 + i / 4, i % 4 * (i % 4) * 40)};
    arena memory = {0};
    dict strings = {0};
    lookup l = {.memory = &memory, .strings = &strings};
    lookup_restart(&l, size);
    l.work_left = MIN_OF(l.work_left, 1 << 18);
    error_free(reader(file, &l, (il_queries){queries, COUNT_OF(queries)}));
    for (size_t i = 0; i < COUNT_OF(queries); i++)
        fuzz_require(!queries[i].file || (queries[i].line && strlen(queries[i].file) <= 2 * (size_t)LOOKUP_MAX_TEXT),
                     "a file comes with a line, and is within the limit");
    buffer_free(&l.scratch);
    dict_free(&strings);
    arena_free(&memory);
}

/* The writers of these files are in Python. */
static inline void seed_symbol_files(const char *kind) {
    buffer command = {0};
    buffer_printf(&command, "python3 '%.*spy' %s", (int)strlen(__FILE__) - 1, __FILE__, kind);
    fuzz_require(system(buffer_text(&command)) == 0, "the seeds can be written");
    buffer_free(&command);
}

#endif
