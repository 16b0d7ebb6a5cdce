/* The payloads that say more about code than the kernel does: what merging adds about images and volumes, and the
 * methods that .NET and JavaScript engines compile. Decoders are false if the payload is too short. Strings are views
 * into the record. */
#ifndef EVENTS_CODE_METADATA_H
#define EVENTS_CODE_METADATA_H

#include "etl/record.h"

typedef enum {
    METADATA_NONE,
    METADATA_IMAGE_ID,
    METADATA_IMAGE_PDB,
    METADATA_OS_BUILD,
    METADATA_SYSTEM_PATHS,
    METADATA_VOLUME,
} metadata_kind;

/* This is cheap enough to ask of every record without a hook id. */
metadata_kind metadata_kind_of(const etl_record *record);

typedef struct {
    uint64_t base;
    uint32_t pid;
    uint64_t size; /* These two are of METADATA_IMAGE_ID. */
    uint32_t timestamp;
    guid pdb_guid; /* These three are of METADATA_IMAGE_PDB. */
    uint32_t pdb_age;
    byte_span pdb_path;
} image_metadata;

bool decode_image_metadata(const etl_record *record, image_metadata *out);

/* A runtime logs a method as it comes and goes, and its rundown lists those that are there. */
typedef enum { METHOD_LOAD, METHOD_UNLOAD, METHOD_DC_START, METHOD_DC_END } method_event;

typedef struct {
    uint64_t method_id;
    uint64_t module_id; /* 0 for JavaScript, and for the runtime's own helpers. */
    uint64_t address;
    uint32_t size;
    uint32_t token;  /* It names the method in its module's metadata and PDB. 0 if it is in neither. */
    uint32_t line;   /* Where a JavaScript function begins; 0 if unknown. */
    byte_span names; /* UTF-16: the class, a zero and the method. JavaScript has only the function. */
} method_payload;

bool decode_method(const etl_record *record, method_payload *out);

/* The strings of these two are UTF-16. */
typedef struct {
    uint64_t module_id;
    uint64_t assembly_id;
    byte_span il_path;
    byte_span native_path; /* Empty without an NGEN image. */
    guid pdb_guid;         /* These three are of the IL's PDB, which runtimes tell from .NET 4.5 on. */
    uint32_t pdb_age;
    byte_span pdb_path;
} module_payload;

typedef struct {
    uint64_t assembly_id;
    byte_span full_name;
} assembly_payload;

typedef struct {
    uint64_t method_id;
    bool is_of_cold_part;
    byte_span offsets; /* 32 bits each: those in the IL, and then as many in the code. */
} il_map_payload;

bool decode_il_map(const etl_record *record, il_map_payload *out);
bool decode_dotnet_module(const etl_record *record, module_payload *out);
bool decode_dotnet_assembly(const etl_record *record, assembly_payload *out);

/* V8 logs under JScript's GUID, with the same ids and layouts, though it has neither unloads nor a closing rundown. */
enum { JS_METHOD_DC_START = 5, JS_METHOD_DC_END = 6, JS_METHOD_LOAD = 9, JS_METHOD_UNLOAD = 10 };
enum { JS_SCRIPT_DC_START = 39, JS_SCRIPT_DC_END = 40, JS_SCRIPT_LOAD = 41, JS_SCRIPT_UNLOAD = 42 };

/* Each of a process's contexts numbers its own scripts. */
typedef struct {
    uint64_t context;
    uint64_t number;
} script_id;

bool decode_js_method(const etl_record *record, method_payload *out, script_id *script);

/* `url` is UTF-16. */
bool decode_js_script(const etl_record *record, script_id *script, byte_span *url);

#endif
