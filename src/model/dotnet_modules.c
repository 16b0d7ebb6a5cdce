#include "model/dotnet_modules.h"

#include "base/text.h"
#include "base/utf.h"

static void *slot_of(dict *latest, const void *key, size_t key_size) {
    latest->value_size = sizeof(void *);
    return dict_put_value(latest, key, key_size);
}

static dotnet_module **module_slot(dotnet_modules *all, const process *owner, uint64_t id) {
    if (!all->last || all->last_key[0] != owner->index || all->last_key[1] != id) {
        all->last_key[0] = owner->index;
        all->last_key[1] = id;
        all->last = (dotnet_module **)slot_of(&all->modules, all->last_key, sizeof all->last_key);
    }
    return all->last;
}

const dotnet_module *dotnet_modules_find(dotnet_modules *all, const process *owner, uint64_t id) {
    dotnet_module **latest = module_slot(all, owner, id);
    if (latest && !*latest)
        *latest = arena_alloc(&all->memory, sizeof **latest);
    return latest ? *latest : NULL;
}

/* An id is an address, which the next assembly may get once this one is unloaded. `name` may be NULL. */
static dotnet_assembly *find_assembly(dotnet_modules *all, const process *owner, uint64_t id, const char *name,
                                      method_event kind) {
    uint64_t key[] = {owner->index, id};
    dotnet_assembly **latest = (dotnet_assembly **)slot_of(&all->assemblies, key, sizeof key);
    if (!latest)
        return NULL;
    const dotnet_assembly *old = *latest;
    if (!old || (kind == METHOD_LOAD && old->is_unloaded) || (name && old->name && !text_equal(name, old->name)))
        *latest = arena_alloc(&all->memory, sizeof **latest);
    return *latest;
}

/* Leaves the key of `by_file` in the scratch buffer. The kernel and the runtime spell folders differently. */
static void make_file_key(dotnet_modules *all, const process *owner, byte_span path) {
    size_t first = path.size & ~(size_t)1;
    while (first && load_le16(path.data + first - 2) != '\\' && load_le16(path.data + first - 2) != '/')
        first -= 2;
    buffer_truncate(&all->scratch, 0);
    buffer_append_le32(&all->scratch, owner->index);
    for (size_t at = first; at + 2 <= path.size; at += 2)
        buffer_append_le16(&all->scratch, (uint16_t)utf_fold_case(load_le16(path.data + at)));
}

static void add_file(dotnet_modules *all, const process *owner, byte_span path, const dotnet_module *module) {
    make_file_key(all, owner, path);
    const dotnet_module **slot =
        path.size ? (const dotnet_module **)slot_of(&all->by_file, all->scratch.data, all->scratch.size) : NULL;
    if (slot)
        *slot = module;
}

static const char *name_of_path(dotnet_modules *all, const char *path) {
    const char *name = text_file_name(path);
    bool has_extension = text_ends_with_nocase(name, ".dll") || text_ends_with_nocase(name, ".exe");
    const char *stem = has_extension ? arena_copy(&all->memory, name, strlen(name) - strlen(".dll")) : NULL;
    return stem ? stem : name;
}

void dotnet_modules_put(dotnet_modules *all, identities *ids, const process *owner, const module_payload *payload,
                        method_event kind) {
    const char *path = keep_text(ids, utf8_append_utf16, payload->il_path);
    dotnet_module **latest = module_slot(all, owner, payload->module_id);
    if (!latest)
        return;
    const dotnet_module *old = *latest;
    if (old && old->path && kind != METHOD_LOAD && text_equal(old->path, path))
        return;
    if (!old || old->path)
        *latest = arena_alloc(&all->memory, sizeof **latest);
    if (!*latest)
        return;
    **latest = (dotnet_module){.path = path,
                               .name = name_of_path(all, path),
                               .assembly = find_assembly(all, owner, payload->assembly_id, NULL, kind),
                               .pdb_path = keep_text(ids, utf8_append_utf16, payload->pdb_path),
                               .pdb_guid = payload->pdb_guid,
                               .pdb_age = payload->pdb_age};
    add_file(all, owner, payload->il_path, *latest);
    add_file(all, owner, payload->native_path, *latest);
}

/* A full name goes on with ", Version=". A comma of the simple name itself has a backslash before it. */
static void append_simple_name(buffer *out, byte_span full_name) {
    size_t first = 0;
    size_t end = 0;
    for (; end + 2 <= full_name.size && load_le16(full_name.data + end) != ','; end += 2) {
        if (load_le16(full_name.data + end) != '\\' || end + 4 > full_name.size)
            continue;
        utf8_append_utf16(out, (byte_span){full_name.data + first, end - first});
        first = end += 2;
    }
    utf8_append_utf16(out, (byte_span){full_name.data + first, end - first});
}

void dotnet_modules_put_assembly(dotnet_modules *all, identities *ids, const process *owner,
                                 const assembly_payload *payload, method_event kind) {
    const char *name = keep_text(ids, append_simple_name, payload->full_name);
    dotnet_assembly *assembly = *name ? find_assembly(all, owner, payload->assembly_id, name, kind) : NULL;
    if (assembly)
        *assembly = (dotnet_assembly){name, assembly->is_unloaded || kind == METHOD_UNLOAD};
}

const dotnet_module *dotnet_modules_of_file(dotnet_modules *all, const process *owner, byte_span path) {
    make_file_key(all, owner, path);
    dict_entry *entry = dict_find(&all->by_file, all->scratch.data, all->scratch.size);
    return entry ? *(const dotnet_module **)dict_value(entry) : NULL;
}

const char *dotnet_module_assembly(const dotnet_module *module) {
    if (module && module->assembly && module->assembly->name)
        return module->assembly->name;
    return module && module->name && *module->name ? module->name : NULL;
}

module_identity dotnet_module_identity(const dotnet_module *module) {
    return (module_identity){.path = module->path,
                             .name = text_file_name(module->path),
                             .pdb_path = module->pdb_path,
                             .pdb_guid = module->pdb_guid,
                             .pdb_age = module->pdb_age};
}

void dotnet_modules_free(dotnet_modules *all) {
    dict_free(&all->modules);
    dict_free(&all->assemblies);
    dict_free(&all->by_file);
    buffer_free(&all->scratch);
    arena_free(&all->memory);
}
