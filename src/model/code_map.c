/* Keeps the images and the compiled methods, for lookups by address. */
#include "base/text.h"
#include "base/utf.h"
#include "model/tracker.h"

mapping *code_map_map_over(code_map *map, address_space *space, uint32_t *space_epoch, code_range *code, bool is_load) {
    for (mapping *old; (old = address_space_overlap(space, *code)) != NULL;)
        address_space_unmap(space, old, code_map_advance(map, space_epoch));
    return address_space_map(space, code, is_load ? code_map_advance(map, space_epoch) : 0);
}

static code_method *add_method(code_map *map, const process *owner, const method_payload *payload,
                               const code_script *script) {
    code_method *method = arena_alloc_raw(&map->memory, sizeof *method + payload->names.size);
    if (!method)
        return NULL;
    method->range = (code_range){payload->address, payload->size};
    method->method_id = payload->method_id;
    method->logged = map->epoch;
    method->unloaded = EPOCH_NEVER;
    method->script = script;
    method->module = map->keeps_assemblies && payload->module_id
                         ? dotnet_modules_find(&map->dotnet, owner, payload->module_id)
                         : NULL;
    method->il_map = NULL;
    method->line = payload->line;
    method->token = payload->token;
    method->names_size = (uint32_t)payload->names.size;
    memcpy(method->names, payload->names.data, payload->names.size);
    return method;
}

/* The runtime uses a dynamic method's id again along with its address, so the names count too. */
static bool is_same_method(const code_method *method, const method_payload *payload, const code_script *script) {
    return method->range.base == payload->address && method->range.size == payload->size &&
           method->method_id == payload->method_id && method->script == script && method->line == payload->line &&
           method->names_size == payload->names.size &&
           memcmp(method->names, payload->names.data, method->names_size) == 0;
}

/* Code whose load is not in the trace may have come as soon as the methods before it were unloaded. */
static void drop_unloaded(address_space *space, code_range range) {
    for (mapping *old;
         (old = address_space_overlap(space, range)) != NULL && ((code_method *)old->code)->unloaded != EPOCH_NEVER;)
        address_space_unmap(space, old, ((code_method *)old->code)->unloaded);
}

code_method *code_map_put_method(code_map *map, process *owner, const method_payload *payload,
                                 const code_script *script, method_event kind) {
    if (!payload->size || owner == map->ids->unknown_process)
        return NULL;
    address_space *space = &owner->methods;
    bool is_load = kind == METHOD_LOAD;
    if (is_load)
        address_space_revive(space);
    const mapping *live = address_space_overlap(space, (code_range){payload->address, payload->size});
    code_method *old = live ? (code_method *)live->code : NULL;
    code_method *method = old;
    if (!old || !is_same_method(old, payload, script) || (is_load && old->unloaded != EPOCH_NEVER)) {
        method = add_method(map, owner, payload, script);
        if (!method)
            return NULL;
        if (old && !is_load)
            drop_unloaded(space, method->range);
        if (!old && kind == METHOD_DC_END)
            address_space_add_lasting(space, &method->range);
        else if (!code_map_map_over(map, space, &owner->epoch, &method->range, is_load))
            return NULL;
    }
    if (kind == METHOD_UNLOAD && method->unloaded == EPOCH_NEVER)
        method->unloaded = code_map_advance(map, &owner->epoch);
    return method;
}

const code_script *code_map_put_script(code_map *map, const process *owner, script_id id, const char *url) {
    uint64_t key[] = {owner->index, id.context, id.number};
    code_script **latest = (code_script **)dict_put_value(&map->scripts, key, sizeof key);
    if (!latest)
        return NULL;
    /* A new context can have the address of an old one, and then its numbers start again. */
    if (!*latest || (url && (*latest)->url && !text_equal(url, (*latest)->url)))
        *latest = arena_alloc(&map->memory, sizeof **latest);
    if (*latest && url)
        (*latest)->url = url;
    return *latest;
}

/* Real traces end a folder with a backslash in some records and not in others. */
static const char *join_path(code_map *map, const char *folder, const char *rest) {
    bool has_backslash = folder[strlen(folder) - 1] == '\\';
    return arena_printf(&map->memory, "%s%s", folder, rest + (has_backslash && *rest == '\\'));
}

const char *code_map_dos_path(code_map *map, const char *path) {
    const char *windows = map->windows_folder;
    if (text_starts_with(path, "\\??\\") && is_letter(path[4]) && path[5] == ':')
        return path + 4;
    if (windows && text_starts_with_nocase(path, "\\SystemRoot\\"))
        return join_path(map, windows, path + strlen("\\SystemRoot"));
    if (windows && is_letter(windows[0]) && windows[1] == ':' && text_starts_with_nocase(path, "\\Windows\\"))
        return arena_printf(&map->memory, "%.2s%s", windows, path);
    for (size_t i = 0; i < map->volumes.count; i++) {
        const volume_name *volume = &map->volumes.items[i];
        size_t size = strlen(volume->device);
        if (text_starts_with_nocase(path, volume->device) && strlen(path) > size &&
            (volume->device[size - 1] == '\\' || path[size] == '\\'))
            return join_path(map, volume->drive, path + size);
    }
    return path;
}

/* NGEN names its image after the assembly, so that one is known even without the runtime's events. */
static const char *assembly_of(code_map *map, const code_image *image, const char *file_name) {
    const char *told = dotnet_module_assembly(id_map_get(&map->dotnet_by_path, (uintptr_t)image->path));
    if (told || !(text_ends_with_nocase(file_name, ".ni.dll") || text_ends_with_nocase(file_name, ".ni.exe")))
        return told;
    return arena_copy(&map->memory, file_name, strlen(file_name) - strlen(".ni.dll"));
}

const code_module *code_map_module(code_map *map, code_image *image) {
    if (image->module)
        return image->module;
    /* A PDB tells builds apart by itself, and some records of its image lack the timestamp. Sizes are the last resort,
     * since those of one build can differ. */
    uint64_t key[] = {(uintptr_t)image->path, (uintptr_t)image->pdb, image->pdb ? 0 : image->timestamp,
                      image->pdb || image->timestamp ? 0 : image->file_size};
    dict_entry *entry = dict_put(&map->modules, key, sizeof key);
    if (!entry)
        return NULL;
    code_module *module = image->module = dict_value(entry);
    module_identity *identity = &module->identity;
    identity->timestamp = identity->timestamp ? identity->timestamp : image->timestamp;
    identity->checksum = identity->checksum ? identity->checksum : image->checksum;
    identity->size = (uint32_t)MIN_OF(image->file_size, identity->size ? identity->size : UINT32_MAX);
    if (identity->path)
        return module;
    const char *path = code_map_dos_path(map, keep_text(map->ids, utf8_append_utf16, code_image_path(image)));
    module->index = entry->index;
    identity->path = path ? path : "";
    identity->name = *text_file_name(identity->path) ? text_file_name(identity->path) : unknown_name;
    module->assembly = assembly_of(map, image, identity->name);
    identity->pdb_path = image->pdb ? image->pdb->path : "";
    if (image->pdb) {
        identity->pdb_guid = image->pdb->guid;
        identity->pdb_age = image->pdb->age;
    }
    return module;
}

/* Returns false if the space has another module there than `*found`. */
static bool find_load(code_map *map, const address_space *images, module_load load, const code_module **found) {
    for (size_t i = 0; i < images->all.count; i++) {
        code_image *image = code_image_in(images, i);
        if (image->range.base != load.base || (image->range.size != load.size && image->file_size != load.size))
            continue;
        const code_module *module = code_map_module(map, image);
        if (*found && module != *found)
            return false;
        *found = module;
    }
    return true;
}

const code_module *code_map_module_loaded_as(code_map *map, module_load load) {
    const code_module *found = NULL;
    bool is_clear = find_load(map, &map->kernel, load, &found);
    for (size_t i = 0; is_clear && i < map->ids->processes.count; i++) {
        const process *p = map->ids->processes.items[i];
        is_clear = p->pid != load.pid || find_load(map, &p->images, load, &found);
    }
    return is_clear ? found : NULL;
}

/* With two executables mapped, either could be the program. */
static void name_by_executable(code_map *map, process *p) {
    const char *name = NULL;
    for (size_t i = 0; i < p->images.all.count; i++) {
        const code_module *module = code_map_module(map, code_image_in(&p->images, i));
        if (!module || !text_ends_with_nocase(module->identity.name, ".exe"))
            continue;
        if (name && !text_equal_nocase(name, module->identity.name))
            return;
        name = module->identity.name;
    }
    p->name = name ? name : p->name;
}

/* A file that is an assembly in one process is that in all, though only some may log their modules. */
static void find_dotnet_files(code_map *map, const process *p) {
    for (size_t i = 0; dict_count(&map->dotnet.by_file) && i < p->images.all.count; i++) {
        const code_image *image = code_image_in(&p->images, i);
        const dotnet_module *module = dotnet_modules_of_file(&map->dotnet, p, code_image_path(image));
        if (module)
            (void)id_map_set(&map->dotnet_by_path, (uintptr_t)image->path, (void *)module);
    }
}

void code_map_finish(code_map *map) {
    address_space_finish(&map->kernel);
    for (size_t i = 0; i < map->ids->processes.count; i++)
        find_dotnet_files(map, map->ids->processes.items[i]);
    for (size_t i = 0; i < map->ids->processes.count; i++) {
        process *p = map->ids->processes.items[i];
        address_space_finish(&p->images);
        address_space_finish(&p->methods);
        if (p->name == unknown_name)
            name_by_executable(map, p);
    }
}

static code_image *find_image(code_map *map, const process *p, uint64_t address, uint32_t epoch, epoch_span *steady) {
    address_space *images = &map->ids->processes.items[p->index]->images;
    code_range *found = address >> 63 ? NULL : address_space_find(images, address, epoch, steady);
    return (code_image *)(found ? found : address_space_find(&map->kernel, address, epoch, steady));
}

code_image *code_map_image_at(code_map *map, const process *p, uint64_t address, uint32_t epoch) {
    return find_image(map, p, address, epoch, &(epoch_span){0, EPOCH_NEVER});
}

/* Two loads of one file at one place share their image, so the epochs must tell them apart. */
static bool is_in_same_load(code_map *map, const process *p, uint64_t address, uint32_t epoch, const code_place *place,
                            const epoch_span *of_image) {
    return place->image ? epoch >= of_image->first && epoch < of_image->end
                        : !code_map_image_at(map, p, address, epoch);
}

static ALWAYS_INLINE code_place find_place(code_map *map, const process *p, uint64_t address, uint32_t epoch) {
    code_place place = {.steady = {0, EPOCH_NEVER}};
    place.image = find_image(map, p, address, epoch, &place.steady);
    epoch_span of_image = place.steady;
    address_space *methods = &map->ids->processes.items[p->index]->methods;
    const code_method *method = (const code_method *)address_space_find(methods, address, epoch, &place.steady);
    /* A method belongs to the image that was there when it was logged, or to none. At other times they only share
     * addresses. */
    if (!method || !is_in_same_load(map, p, address, method->logged, &place, &of_image))
        return place;
    place.method = method;
    /* Precompiled code is there for as long as its image. */
    place.is_unloaded = !place.image && method->unloaded <= epoch;
    epoch_span_cut(&place.steady, method->unloaded, epoch);
    return place;
}

code_place code_map_find(code_map *map, const process *p, uint64_t address, uint32_t epoch) {
    return find_place(map, p, address, epoch);
}

const dotnet_module *code_map_dotnet_at(code_map *map, const process *p, uint64_t address, uint32_t epoch) {
    code_place place = find_place(map, p, address, epoch);
    return place.method && !place.is_unloaded ? place.method->module : NULL;
}

/* Many functions have no name, or the same one, so their place is part of it. */
static void append_js_name(buffer *out, const code_method *method) {
    utf8_append_utf16(out, (byte_span){method->names, method->names_size});
    buffer_append_text(out, method->names_size ? "" : "(anonymous)");
    const char *url = method->script->url;
    if (!url || !*url)
        return;
    size_t end = strcspn(url, "?#");
    size_t first = end ? end - 1 : 0;
    while (first && url[first - 1] != '/' && url[first - 1] != '\\')
        first--;
    buffer_printf(out, " (%.*s", (int)(end - first), url + first);
    if (method->line)
        buffer_printf(out, ":%u", (unsigned)method->line);
    buffer_append_text(out, ")");
}

void code_method_append_name(buffer *out, const code_method *method) {
    if (method->script) {
        append_js_name(out, method);
        return;
    }
    cursor c = cursor_over(method->names, method->names_size);
    byte_span class_name = cursor_wstr(&c);
    utf8_append_utf16(out, class_name);
    buffer_append(out, ".", class_name.size != 0);
    utf8_append_utf16(out, cursor_wstr(&c));
}

void code_map_free(code_map *map) {
    address_space_free(&map->kernel);
    array_free(&map->kernel_epochs);
    array_free(&map->loads);
    array_free(&map->epoch_ticks);
    dict_free(&map->images);
    array_free(&map->volumes);
    array_free(&map->rundowns);
    dict_free(&map->paths);
    dict_free(&map->pdbs);
    row_map_free(&map->facts);
    dict_free(&map->modules);
    dict_free(&map->scripts);
    il_maps_free(&map->il_maps);
    dotnet_modules_free(&map->dotnet);
    id_map_free(&map->dotnet_by_path);
    arena_free(&map->memory);
}
