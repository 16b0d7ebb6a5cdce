/* Which image or compiled method held an address. */
#ifndef MODEL_CODE_MAP_H
#define MODEL_CODE_MAP_H

#include "base/row_map.h"
#include "model/dotnet_modules.h"
#include "model/il_maps.h"

/* One build of one file, wherever it is loaded. */
typedef struct {
    module_identity identity;
    const char *assembly; /* NULL unless the file is of a .NET assembly. */
    uint32_t index;
} code_module;

typedef struct {
    guid guid;
    uint32_t age;
    const char *path;
} pdb_identity;

/* One file at one place. All processes that load it so share this. What comes before `module` tells it apart. */
typedef struct {
    code_range range;
    const dict_entry *path; /* In UTF-16. */
    const pdb_identity *pdb;
    uint64_t file_size; /* As in the file's header if merging gives that, and otherwise as mapped. */
    uint32_t timestamp;
    uint32_t checksum;
    code_module *module; /* Use code_map_module(). */
} code_image;

static inline byte_span code_image_path(const code_image *image) {
    return (byte_span){dict_key(image->path), image->path->key_size};
}

static inline code_image *code_image_in(const address_space *images, size_t index) {
    return (code_image *)images->all.items[index].code;
}

/* One time that an image was mapped. */
typedef struct {
    const process *process; /* NULL in the kernel. */
    size_t index;           /* In its address space. */
} image_load;

typedef struct {
    const char *url; /* NULL until a record gives it, which may be after its functions. */
} code_script;

typedef struct {
    code_range range;
    uint64_t method_id;
    const code_script *script;   /* NULL unless it is JavaScript. */
    const dotnet_module *module; /* NULL unless it is .NET and assemblies are wanted. */
    const il_map *il_map;        /* NULL unless the trace has it and lines are wanted. */
    uint32_t line;
    uint32_t token;
    uint32_t logged;   /* The epoch of its first record. */
    uint32_t unloaded; /* An epoch, or EPOCH_NEVER. It stays mapped after that, until other code takes its place. */
    uint32_t names_size;
    uint8_t names[]; /* As in method_payload. */
} code_method;

typedef struct {
    const char *device; /* \Device\HarddiskVolume2\ */
    const char *drive;  /* C:\ */
} volume_name;

/* How far a process's .NET runtime got with listing its methods. */
typedef enum { RUNDOWN_NONE, RUNDOWN_BEGUN, RUNDOWN_COMPLETE } rundown_state;

/* A listener needs this, beside NEED_MODULES, to know the module and assembly of .NET code. NEED_LINES implies it. */
enum { NEED_ASSEMBLIES = 1 << 14 };

/* It needs this, beside NEED_MODULES, for the list of loads and their times. */
enum { NEED_LOADS = 1 << 13 };

enum { MAX_VOLUMES = 256 };

typedef struct {
    identities *ids;
    address_space kernel;
    uint32_t kernel_epoch;
    uint32_t epoch;                /* The latest of all. */
    ARRAY(uint32_t) kernel_epochs; /* All that it has had. */
    ARRAY(image_load) loads;       /* These two are filled only with NEED_LOADS. */
    ARRAY(int64_t) epoch_ticks;    /* The time of the load or unload record that began each epoch, or 0. */
    ARRAY(volume_name) volumes;
    ARRAY(uint8_t) rundowns; /* A rundown_state, by process. It may end early. */
    const char *windows_folder;
    dict images;
    dict paths;
    dict pdbs;
    row_map facts;
    dict modules;
    dict scripts; /* From a process and a script_id to the latest code_script. */
    dotnet_modules dotnet;
    id_map dotnet_by_path; /* From an image's interned path to its dotnet_module, once the pass is over. */
    bool keeps_assemblies;
    bool keeps_il_maps;
    il_maps il_maps;
    arena memory;
} code_map;

static inline uint32_t code_map_epoch(const code_map *map, const process *p) {
    return p->pid == ETL_NO_ID ? map->epoch : MAX_OF(p->epoch, map->kernel_epoch);
}

static inline rundown_state code_map_rundown(const code_map *map, const process *p) {
    return p->index < map->rundowns.count ? (rundown_state)map->rundowns.items[p->index] : RUNDOWN_NONE;
}

static inline uint32_t code_map_advance(code_map *map, uint32_t *space_epoch) {
    map->epoch += map->epoch < EPOCH_NEVER - 1;
    if (space_epoch == &map->kernel_epoch)
        (void)array_push(&map->kernel_epochs, map->epoch);
    return *space_epoch = map->epoch;
}

/* Unmaps what the code overlaps first. Only a load says when something came; anything else was there all along. NULL
 * when out of memory. */
mapping *code_map_map_over(code_map *map, address_space *space, uint32_t *space_epoch, code_range *code, bool is_load);

/* NO_TICKS unless a record of a load or an unload began the epoch. */
static inline int64_t code_map_ticks_of(const code_map *map, uint32_t epoch) {
    return epoch < map->epoch_ticks.count && map->epoch_ticks.items[epoch] ? map->epoch_ticks.items[epoch] : NO_TICKS;
}

/* `kind` says whether the method is loaded, unloaded or listed by a rundown. Returns NULL if it is not kept. */
code_method *code_map_put_method(code_map *map, process *owner, const method_payload *payload,
                                 const code_script *script, method_event kind);

/* Finds or adds the script that the id means now. `url` may be NULL. Returns NULL when out of memory. */
const code_script *code_map_put_script(code_map *map, const process *owner, script_id id, const char *url);

/* What an address meant. Either may be NULL. Precompiled code, such as ReadyToRun and NGEN, has both. */
typedef struct {
    code_image *image;
    const code_method *method;
    bool is_unloaded;  /* The method is gone, but calls that it made may not have returned. */
    epoch_span steady; /* These epochs all give the same answer. */
} code_place;

/* These three are for after the pass. The image or the module is NULL if there was none. */
code_place code_map_find(code_map *map, const process *p, uint64_t address, uint32_t epoch);
code_image *code_map_image_at(code_map *map, const process *p, uint64_t address, uint32_t epoch);
const dotnet_module *code_map_dotnet_at(code_map *map, const process *p, uint64_t address, uint32_t epoch);

/* Returns the path with a drive letter in place of the kernel's name for the volume, if the trace tells which. */
const char *code_map_dos_path(code_map *map, const char *path);

/* NULL when out of memory. */
const code_module *code_map_module(code_map *map, code_image *image);

/* The module that a process of this pid had at this place. NULL if there was none, or more than one. */
const code_module *code_map_module_loaded_as(code_map *map, module_load load);

/* These two are the images tracker's. */
void code_map_finish(code_map *map);
void code_map_free(code_map *map);

/* Appends "Class.Method", or for JavaScript "function (script.js:line)". */
void code_method_append_name(buffer *out, const code_method *method);

#endif
