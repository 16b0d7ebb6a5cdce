/* The modules and assemblies that the .NET runtimes of a trace load. A rundown lists methods first, then their module
 * and then its assembly, so each is made at its first mention and described later. */
#ifndef MODEL_DOTNET_MODULES_H
#define MODEL_DOTNET_MODULES_H

#include "events/code_metadata.h"
#include "model/identity.h"
#include "symbols/symbolizer.h"

typedef struct {
    const char *name; /* The simple name. NULL until a record gives it. */
    bool is_unloaded;
} dotnet_assembly;

typedef struct {
    const char *path; /* Of its IL. NULL until a record describes it. A module made in memory has a mere name here. */
    const char *name; /* The path's file name, without .dll or .exe. */
    const dotnet_assembly *assembly;
    const char *pdb_path; /* "" if the runtime does not tell. */
    guid pdb_guid;
    uint32_t pdb_age;
} dotnet_module;

/* Zero it to start. */
typedef struct {
    dict modules;    /* From a process and an id to the latest dotnet_module. */
    dict assemblies; /* The same for a dotnet_assembly. */
    dict by_file;    /* From a process and a file name in lower case to the dotnet_module. */
    uint64_t last_key[2];
    dotnet_module **last; /* Methods come in long runs of one module. */
    buffer scratch;
    arena memory;
} dotnet_modules;

/* Finds or adds the module that the id means now. NULL when out of memory. */
const dotnet_module *dotnet_modules_find(dotnet_modules *all, const process *owner, uint64_t id);

void dotnet_modules_put(dotnet_modules *all, identities *ids, const process *owner, const module_payload *payload,
                        method_event kind);
void dotnet_modules_put_assembly(dotnet_modules *all, identities *ids, const process *owner,
                                 const assembly_payload *payload, method_event kind);

/* The module whose IL or precompiled code is in the process's file of this UTF-16 path, or NULL. */
const dotnet_module *dotnet_modules_of_file(dotnet_modules *all, const process *owner, byte_span path);

/* The assembly's simple name, or else the module's. NULL if no record described it, or `module` is NULL. */
const char *dotnet_module_assembly(const dotnet_module *module);

/* What its PDB is looked for by. A record must have described the module. */
module_identity dotnet_module_identity(const dotnet_module *module);

void dotnet_modules_free(dotnet_modules *all);

#endif
