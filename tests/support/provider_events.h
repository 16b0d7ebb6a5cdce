/* Writing the events of user-mode providers: .NET, JavaScript and WindowsPerf. */
#ifndef SUPPORT_PROVIDER_EVENTS_H
#define SUPPORT_PROVIDER_EVENTS_H

#include "simulate/events/kernel.h"

/* A load or unload comes from the runtime's provider, the other two phases from its rundown provider. */
typedef struct {
    int64_t ticks;
    uint16_t cpu;
    life_phase phase;
    uint8_t pointer_size;
    uint32_t pid;
    uint32_t tid;
    uint64_t method_id; /* The default follows from the address. */
    uint64_t module_id;
    uint64_t address;
    uint32_t size;
    uint32_t token; /* The default is 0x06000001. */
    const char *class_name;
    const char *name;
} dotnet_method_spec;

typedef struct {
    int64_t ticks;
    uint16_t cpu;
    life_phase phase;
    uint32_t pid;
    uint64_t module_id;
    uint64_t assembly_id;
    const char *il_path;
    const char *native_path;
    const char *pdb_path;
    guid pdb_guid;
    uint32_t pdb_age;
} dotnet_module_spec;

typedef struct {
    int64_t ticks;
    life_phase phase;
    uint32_t pid;
    uint64_t assembly_id;
    const char *full_name;
} dotnet_assembly_spec;

typedef struct {
    int64_t ticks;
    life_phase phase;
    uint32_t pid;
    uint32_t tid;
    uint64_t method_id;
    value_list pairs; /* Each is an offset in the IL, and then one in the code. */
} il_map_spec;

void write_il_map(etl_writer *writer, const il_map_spec *spec);
void write_dotnet_method(etl_writer *writer, const dotnet_method_spec *spec);
void write_dotnet_module(etl_writer *writer, const dotnet_module_spec *spec);
void write_dotnet_assembly(etl_writer *writer, const dotnet_assembly_spec *spec);

typedef struct {
    int64_t ticks;
    life_phase phase;
    uint32_t pid;
    uint64_t context;
    uint64_t script;
    uint64_t address; /* These three are a method's. */
    uint64_t size;
    uint32_t line;
    const char *name; /* A script's is its URL. */
} js_method_spec, js_script_spec;

void write_js_method(etl_writer *writer, const js_method_spec *spec);
void write_js_script(etl_writer *writer, const js_script_spec *spec);

typedef struct {
    int64_t ticks;
    uint16_t core;
    uint32_t event_index;
    uint32_t slot;
    uint64_t total;
} driver_reading_spec;

typedef struct {
    int64_t ticks;
    uint16_t core;
    uint32_t event_index;
    const char *name;
    const char *note; /* The default is "e". */
    uint64_t count;
} app_reading_spec;

/* The driver logs on the core itself, the app on CPU 0. */
void write_driver_reading(etl_writer *writer, const driver_reading_spec *spec);
void write_app_reading(etl_writer *writer, const app_reading_spec *spec);

/* An event of the provider "App" that starts or stops a span, with the fields `label` and `totalOperations`. */
typedef struct {
    int64_t ticks;
    uint32_t pid;
    uint32_t tid;
    const char *name;
    bool is_stop;
    uint32_t provider; /* These two stand for the first field of a GUID. */
    uint32_t activity;
    const char *label;
    uint64_t operations;
} span_edge_spec;

void write_span_edge(etl_writer *writer, const span_edge_spec *spec);

#endif
