/* Writes a simulated trace of one .NET process from a script. Each of its lines is a record, with tabs between fields.
 *
 *     tool_dotnet_trace PATH < SCRIPT
 *
 *     image   BASE SIZE PATH PDB_PATH GUID
 *     module  ID PATH PDB_PATH GUID AGE
 *     method  load|start|end TID ID MODULE_ID ADDRESS SIZE TOKEN NAME
 *     map     load|start|end TID ID [IL_OFFSET CODE_OFFSET]...
 *     sample  ADDRESS... */
#include "base/text.h"
#include "support/fixture.h"

#include <stdio.h>

enum { PID = 100, TID = 8 };

static const char *take_text(char **at) {
    char *field = *at;
    size_t size = strcspn(field, "\t\r\n");
    *at += size + (field[size] == '\t');
    field[size] = 0;
    return field;
}

static uint64_t take_number(char **at) {
    return strtoull(take_text(at), NULL, 0);
}

static guid take_guid(char **at) {
    guid id;
    assert_true(guid_parse(take_text(at), &id));
    return id;
}

static life_phase take_phase(char **at) {
    const char *word = take_text(at);
    return text_equal(word, "load") ? PHASE_START : text_equal(word, "start") ? PHASE_DC_START : PHASE_DC_END;
}

static void add_image(fixture *f, int64_t ticks, char *at) {
    image_spec spec = {.ticks = ticks, .pid = PID, .pdb_age = 1};
    spec.base = take_number(&at);
    spec.size = take_number(&at);
    spec.path = take_text(&at);
    spec.pdb_name = take_text(&at);
    spec.pdb_guid = take_guid(&at);
    write_image(f->writer, &spec);
}

static void add_module(fixture *f, int64_t ticks, char *at) {
    dotnet_module_spec spec = {.ticks = ticks, .pid = PID};
    spec.module_id = take_number(&at);
    spec.il_path = take_text(&at);
    spec.pdb_path = take_text(&at);
    spec.pdb_guid = take_guid(&at);
    spec.pdb_age = (uint32_t)take_number(&at);
    write_dotnet_module(f->writer, &spec);
}

static void add_method(fixture *f, int64_t ticks, char *at) {
    dotnet_method_spec spec = {.ticks = ticks, .phase = take_phase(&at), .pid = PID, .class_name = ""};
    spec.tid = (uint32_t)take_number(&at);
    spec.method_id = take_number(&at);
    spec.module_id = take_number(&at);
    spec.address = take_number(&at);
    spec.size = (uint32_t)take_number(&at);
    spec.token = (uint32_t)take_number(&at);
    spec.name = take_text(&at);
    write_dotnet_method(f->writer, &spec);
}

/* Both a map and a sample end in any number of numbers. */
static void add_with_numbers(fixture *f, int64_t ticks, bool is_map, char *at) {
    il_map_spec map = {.ticks = ticks, .pid = PID};
    if (is_map) {
        map.phase = take_phase(&at);
        map.tid = (uint32_t)take_number(&at);
        map.method_id = take_number(&at);
    }
    ARRAY(uint64_t) numbers = {0};
    while (*at)
        assert_true(array_push(&numbers, take_number(&at)));
    map.pairs.items = numbers.items;
    map.pairs.count = numbers.count;
    if (is_map)
        write_il_map(f->writer, &map);
    else
        ADD(f, sample, .ticks = ticks, .pid = PID, .tid = TID, .stack = map.pairs);
    array_free(&numbers);
}

int main(int argc, char **argv) {
    if (argc != 2) {
        fputs("usage: tool_dotnet_trace PATH < SCRIPT\n", stderr);
        return 2;
    }
    fixture *f = FIXTURE(0);
    fixture_process(f, PID, "app.exe");
    fixture_thread(f, PID, TID, "main");
    fixture_image(f, PID, "C:\\app.exe", 0x1000, 0x1000);
    ADD(f, interval, .interval = 10000);
    static char line[1 << 18];
    int64_t ticks = 1;
    for (; fgets(line, sizeof line, stdin); ticks++) {
        char *at = line;
        const char *kind = take_text(&at);
        if (text_equal(kind, "image"))
            add_image(f, ticks, at);
        else if (text_equal(kind, "module"))
            add_module(f, ticks, at);
        else if (text_equal(kind, "method"))
            add_method(f, ticks, at);
        else
            add_with_numbers(f, ticks, text_equal(kind, "map"), at);
    }
    size_t size;
    const uint8_t *bytes = fixture_read_file(f, fixture_finish(f, ticks), &size);
    FILE *out = fopen(argv[1], "wb");
    assert_true(out && fwrite(bytes, 1, size, out) == size && fclose(out) == 0);
    fixture_destroy(f);
    return 0;
}
