/* Runs the symbolizer alone, for tests and the benchmark.
 *
 *   tool_symbolize [OPTION VALUE]... MODULE... < RVAS
 *   tool_symbolize --demangle < NAMES
 *
 * A MODULE is "@BINARY", or "PATH|SIZE|TIMESTAMP|CHECKSUM|PDB_PATH|GUID|AGE". Each gets the same hexadecimal RVAs, in
 * ascending order. The output is lines of tab-separated fields. */
#include "base/text.h"
#include "os/system.h"
#include "symbols/demangle/demangle.h"
#include "symbols/pe.h"

#include <stdio.h>

static void must(etwperf_error *error) {
    if (error) {
        fprintf(stderr, "%s\n", error->message);
        exit(3);
    }
}

static int demangle_lines(void) {
    static char line[1 << 20];
    while (fgets(line, sizeof line, stdin)) {
        buffer name = {0};
        byte_span mangled = {(const uint8_t *)line, strcspn(line, "\r\n")};
        byte_span plain = demangle_linker_name(mangled, false, &name);
        printf("%.*s\n", (int)plain.size, (const char *)plain.data);
        buffer_free(&name);
    }
    return 0;
}

static const char *next_field(arena *memory, const char **at) {
    size_t length = strcspn(*at, "|");
    const char *field = arena_copy(memory, *at, length);
    *at += length + ((*at)[length] != 0);
    return field;
}

static module_identity parse_module(arena *memory, const char *text) {
    module_identity module = {0};
    if (*text == '@') {
        os_file *file = NULL;
        must(os_file_open(text + 1, &file));
        must(pe_read_identity(file, memory, &module));
        os_file_close(file);
        module.path = text + 1;
    } else {
        module.path = next_field(memory, &text);
        module.size = (uint32_t)strtoul(next_field(memory, &text), NULL, 0);
        module.timestamp = (uint32_t)strtoul(next_field(memory, &text), NULL, 0);
        module.checksum = (uint32_t)strtoul(next_field(memory, &text), NULL, 0);
        module.pdb_path = next_field(memory, &text);
        guid_parse(next_field(memory, &text), &module.pdb_guid);
        module.pdb_age = (uint32_t)strtoul(next_field(memory, &text), NULL, 0);
    }
    module.name = text_file_name(module.path);
    return module;
}

static void print_progress(void *context, const char *activity, uint64_t done, uint64_t total) {
    (void)context;
    printf("progress\t%s\t%llu\t%llu\n", activity, (unsigned long long)done, (unsigned long long)total);
}

static unsigned long reports_until_cancel;

/* It cancels just once, so the symbolizer has to remember. */
static bool is_cancelled(void *context) {
    (void)context;
    return --reports_until_cancel == 0;
}

static void print_answers(const symbols_status *status, const symbol_query *queries, size_t count) {
    static const char *const states[] = {[SYMBOLS_MISSING] = "missing",
                                         [SYMBOLS_NO_IDENTITY] = "no_identity",
                                         [SYMBOLS_MISMATCHED] = "mismatched",
                                         [SYMBOLS_DAMAGED] = "damaged",
                                         [SYMBOLS_NOT_FETCHED] = "not_fetched",
                                         [SYMBOLS_EXPORTS] = "exports",
                                         [SYMBOLS_BREAKPAD] = "breakpad",
                                         [SYMBOLS_PDB] = "pdb",
                                         [SYMBOLS_TABLE] = "table"};
    printf("module\t%s\t%s\t%s\t%s\n", states[status->state], status->file, status->detail, status->pdb_key);
    for (size_t i = 0; i < count; i++) {
        for (uint32_t depth = 0; depth < queries[i].frame_count; depth++) {
            const symbol_frame *frame = &queries[i].frames[depth];
            printf("frame\t%x\t%s\t%s\t%u\n", (unsigned)queries[i].rva, frame->function, frame->file ? frame->file : "",
                   (unsigned)frame->line);
        }
    }
}

typedef struct {
    symbolizer_options options;
    symbol_detail detail;
    const char *trace;
} settings;

static void set_option(settings *s, const char *name, const char *value) {
    if (text_equal(name, "--symbols"))
        s->options.symbol_path = value;
    else if (text_equal(name, "--cache"))
        s->options.default_cache = value;
    else if (text_equal(name, "--trace"))
        s->trace = value;
    else if (text_equal(name, "--timeout"))
        s->options.server_timeout_s = (unsigned)strtoul(value, NULL, 10);
    else if (text_equal(name, "--cancel-at") && (reports_until_cancel = strtoul(value, NULL, 10)) != 0)
        s->options.on_progress = (progress){print_progress, is_cancelled, NULL};
    else if (text_equal(name, "--detail"))
        s->detail = *value == 'f' ? SYMBOL_FUNCTIONS : *value == 'l' ? SYMBOL_LINES : SYMBOL_INLINES;
    else if (!text_equal(name, "--mode"))
        must(error_new(ETWPERF_ERROR_USAGE, "unknown option %s", name));
    else if (text_equal(value, "progress"))
        s->options.on_progress.report = print_progress;
    else if (text_equal(value, "offline"))
        s->options.offline = true;
    else if (text_equal(value, "retry"))
        s->options.retry_misses = true;
    else
        s->options.cache_only = true;
}

int main(int argc, char **argv) {
    arena memory = {0};
    argv = os_arguments(&memory, &argc, argv);
    if (argc == 2 && text_equal(argv[1], "--demangle")) {
        arena_free(&memory);
        return demangle_lines();
    }
    warnings found = {0};
    settings s = {.options.warnings = &found, .detail = SYMBOL_INLINES};
    int at = 1;
    for (; at + 1 < argc && text_starts_with(argv[at], "--"); at += 2)
        set_option(&s, argv[at], argv[at + 1]);
    etl_container *archive = NULL;
    if (s.trace && text_ends_with_nocase(s.trace, ".zip"))
        must(etl_container_open(s.trace, NULL, NULL, &found, &archive));
    s.options.trace_paths = &s.trace;
    s.options.archives = &archive;
    s.options.trace_count = s.trace != NULL;

    ARRAY(symbol_query) queries = {0};
    for (char line[32]; fgets(line, sizeof line, stdin);)
        if (!array_push(&queries, (symbol_query){.rva = (uint32_t)strtoul(line, NULL, 16)}))
            must(error_no_memory());
    symbolizer *names = NULL;
    must(symbolizer_create(&s.options, &names));
    for (; at < argc; at++) {
        module_identity module = parse_module(&memory, argv[at]);
        symbols_status status;
        etwperf_error *error = symbolizer_resolve(names, &module, s.detail, queries.items, queries.count, &status);
        if (error && error->code == ETWPERF_ERROR_CANCELLED) {
            printf("module\tcancelled\t\t\t\n");
            error_free(error);
            continue;
        }
        must(error);
        print_answers(&status, queries.items, queries.count);
    }
    for (size_t i = 0; i < found.list.count; i++)
        printf("warning\t%s\t%s\n", found.list.items[i].code, found.list.items[i].message);
    symbolizer_destroy(names);
    etl_container_close(archive);
    array_free(&queries);
    warnings_free(&found);
    arena_free(&memory);
    return 0;
}
