/* Follows the images that are loaded, and keeps them with the compiled methods for lookups by address. */
#include "base/text.h"
#include "base/utf.h"
#include "events/kernel.h"
#include "events/providers.h"
#include "model/tracker.h"

static const guid image_id = PROVIDER_IMAGE_ID;
static const guid system_info = PROVIDER_SYSTEM_INFO;

enum { PAGE_BYTES = 0x1000 };

/* What merging says of the image at one place in one process. It has the time of the image's own record, and can come
 * before or after it. */
typedef struct {
    code_image *image;
    int64_t image_ticks;
    int64_t ticks; /* The time of the fields below, which no image has taken yet. */
    const pdb_identity *pdb;
    uint64_t size;
    uint32_t timestamp;
} image_facts;

static image_facts *facts_of(code_map *map, uint32_t pid, uint64_t base) {
    uint64_t key[] = {pid, base};
    return dict_put_value(&map->facts, key, sizeof key);
}

/* Merging reads the file on disk, which may be of another build by then. The kernel gives a size in whole pages, and
 * from Windows 11 24H2 on it may count some pages of its own after the image. */
static bool is_of_image(const image_facts *facts, const code_image *image) {
    if (facts->size > image->range.size)
        return false;
    return image->range.size - facts->size < PAGE_BYTES || (image->timestamp && image->timestamp == facts->timestamp);
}

static void apply_facts(image_facts *facts) {
    code_image *image = facts->image;
    if (!facts->size || is_of_image(facts, image)) {
        image->file_size = facts->size ? facts->size : image->file_size;
        image->pdb = image->pdb ? image->pdb : facts->pdb;
        image->timestamp = image->timestamp ? image->timestamp : facts->timestamp;
    }
    *facts = (image_facts){.image = image, .image_ticks = facts->image_ticks};
}

static uint32_t advance(code_map *map, uint32_t *space_epoch) {
    map->epoch += map->epoch < EPOCH_NEVER - 1;
    return *space_epoch = map->epoch;
}

/* Unmaps what `m` overlaps first. Only a load says when something came; anything else was there all along. */
static bool map_over(code_map *map, address_space *space, uint32_t *space_epoch, mapping *m, bool is_load) {
    for (mapping *old; (old = address_space_overlap(space, m->base, m->size)) != NULL;)
        address_space_unmap(space, old, advance(map, space_epoch));
    return address_space_map(space, m, is_load ? advance(map, space_epoch) : 0);
}

/* Records of one image can spell its folder differently, so only the file names are compared. */
static bool is_same_file(byte_span a, byte_span b) {
    for (size_t back = 2; back <= a.size && back <= b.size; back += 2) {
        uint16_t of_a = load_le16(a.data + a.size - back);
        uint16_t of_b = load_le16(b.data + b.size - back);
        if (of_a != of_b && utf_fold_case(of_a) != utf_fold_case(of_b))
            return false;
        if (of_a == '\\')
            break;
    }
    return true;
}

static bool differ(uint32_t a, uint32_t b) {
    return a && b && a != b;
}

/* Whether a record is about the image that is mapped at its base. If not, that one's unload was lost. */
static bool is_same_image(const code_image *image, const image_payload *payload, bool is_load) {
    if (image->range.base != payload->base || !is_same_file(image->path, payload->path))
        return false;
    /* The size at an unload or in a rundown can differ from that at the load. */
    if (!is_load)
        return image->range.size == payload->size || !differ(image->timestamp, payload->timestamp);
    if (image->range.size != payload->size)
        return false;
    /* Two loads spell a folder alike. */
    if (image->load_ticks != NO_TICKS &&
        (image->path.size != payload->path.size || memcmp(image->path.data, payload->path.data, image->path.size) != 0))
        return false;
    return !differ(image->timestamp, payload->timestamp) && !differ(image->checksum, payload->checksum);
}

static code_image *add_image(code_map *map, const image_payload *payload, const process *owner) {
    code_image *image = arena_alloc(&map->memory, sizeof *image);
    dict_entry *path = dict_put(&map->paths, payload->path.data, payload->path.size);
    if (!image || !path || !array_push(&map->images, image))
        return NULL;
    *image = (code_image){.range = {.base = payload->base, .size = payload->size},
                          .path = {dict_key(path), path->key_size},
                          .process = owner,
                          .file_size = payload->size,
                          .load_ticks = NO_TICKS,
                          .unload_ticks = NO_TICKS};
    return image;
}

static bool take_image(model *m, const etl_record *record) {
    code_map *map = &m->code;
    image_payload payload;
    if (!decode_image(record, &payload))
        return false;
    if (!payload.size)
        return true;
    /* A driver of a session is reported under the process that happened to load it. */
    bool is_kernel = payload.pid == 0 || payload.pid == ETL_NO_ID || payload.base >> 63;
    process *owner = is_kernel ? NULL : identities_process(map->ids, payload.pid);
    address_space *space = owner ? &owner->images : &map->kernel;
    uint32_t *epoch = owner ? &owner->epoch : &map->kernel_epoch;
    bool is_load = record->hook == HOOK_IMAGE_LOAD || record->hook == HOOK_IMAGE_LOAD_BY_CLASS;

    code_image *image = (code_image *)address_space_overlap(space, payload.base, 1);
    if (!image || !is_same_image(image, &payload, is_load)) {
        image = add_image(map, &payload, owner);
        if (!image || !map_over(map, space, epoch, &image->range, is_load))
            return true;
        image->load_ticks = is_load ? record->ticks : NO_TICKS;
    }
    image->timestamp = image->timestamp ? image->timestamp : payload.timestamp;
    image->checksum = image->checksum ? image->checksum : payload.checksum;
    image_facts *facts = facts_of(map, payload.pid, payload.base);
    if (facts) {
        facts->image = image;
        facts->image_ticks = record->ticks;
        apply_facts(facts);
    }
    if (record->hook == HOOK_IMAGE_UNLOAD) {
        image->unload_ticks = record->ticks;
        address_space_unmap(space, &image->range, advance(map, epoch));
    }
    return true;
}

static const pdb_identity *intern_pdb(code_map *map, const image_metadata *payload) {
    /* The GUID, the age and the path lie together in the record. */
    size_t before_path = sizeof(guid) + sizeof(uint32_t);
    pdb_identity *pdb =
        dict_put_value(&map->pdbs, payload->pdb_path.data - before_path, before_path + payload->pdb_path.size);
    if (pdb && !pdb->path)
        *pdb = (pdb_identity){payload->pdb_guid, payload->pdb_age,
                              keep_text(map->ids, utf8_append_bytes, payload->pdb_path)};
    return pdb;
}

static bool take_image_id(model *m, const etl_record *record) {
    code_map *map = &m->code;
    if (metadata_kind_of(record) == METADATA_NONE)
        return true;
    image_metadata payload;
    if (!decode_image_metadata(record, &payload))
        return false;
    image_facts *facts = facts_of(map, payload.pid, payload.base);
    if (!facts)
        return true;
    if (facts->ticks != record->ticks)
        *facts = (image_facts){.image = facts->image, .image_ticks = facts->image_ticks, .ticks = record->ticks};
    if (payload.pdb_path.data) {
        facts->pdb = intern_pdb(map, &payload);
    } else {
        facts->size = payload.size;
        facts->timestamp = payload.timestamp;
    }
    if (facts->image && facts->image_ticks == record->ticks && facts->image->unload_ticks != record->ticks)
        apply_facts(facts);
    return true;
}

static bool take_paths(model *m, const etl_record *record) {
    code_map *map = &m->code;
    metadata_kind kind = metadata_kind_of(record);
    if (kind != METADATA_SYSTEM_PATHS && kind != METADATA_VOLUME)
        return true;
    cursor c = etl_record_payload(record);
    const char *first = keep_text(map->ids, utf8_append_utf16, cursor_wstr(&c));
    const char *second = keep_text(map->ids, utf8_append_utf16, cursor_wstr(&c));
    if (!*first || !*second)
        return true;
    if (kind == METADATA_SYSTEM_PATHS)
        map->windows_folder = second;
    else if (map->volumes.count < MAX_VOLUMES)
        (void)array_push(&map->volumes, ((volume_name){first, second}));
    return true;
}

static code_method *add_method(code_map *map, const process *owner, const method_payload *payload,
                               const code_script *script) {
    code_method *method = arena_alloc_raw(&map->memory, sizeof *method + payload->names.size);
    if (!method)
        return NULL;
    method->range = (mapping){.base = payload->address, .size = payload->size};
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
static void drop_unloaded(address_space *space, const mapping *m) {
    for (code_method *old;
         (old = (code_method *)address_space_overlap(space, m->base, m->size)) != NULL && old->unloaded != EPOCH_NEVER;)
        address_space_unmap(space, &old->range, old->unloaded);
}

code_method *code_map_put_method(code_map *map, process *owner, const method_payload *payload,
                                 const code_script *script, method_event kind) {
    if (!payload->size || owner == map->ids->unknown_process)
        return NULL;
    address_space *space = &owner->methods;
    bool is_load = kind == METHOD_LOAD;
    if (is_load)
        address_space_revive(space);
    code_method *old = (code_method *)address_space_overlap(space, payload->address, payload->size);
    code_method *method = old;
    if (!old || !is_same_method(old, payload, script) || (is_load && old->unloaded != EPOCH_NEVER)) {
        method = add_method(map, owner, payload, script);
        if (!method)
            return NULL;
        if (old && !is_load)
            drop_unloaded(space, &method->range);
        if (!old && kind == METHOD_DC_END)
            address_space_add_lasting(space, &method->range);
        else if (!map_over(map, space, &owner->epoch, &method->range, is_load))
            return NULL;
    }
    if (kind == METHOD_UNLOAD && method->unloaded == EPOCH_NEVER)
        method->unloaded = advance(map, &owner->epoch);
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
    const char *told = dotnet_module_assembly(id_map_get(&map->dotnet_by_path, (uintptr_t)image->path.data));
    if (told || !(text_ends_with_nocase(file_name, ".ni.dll") || text_ends_with_nocase(file_name, ".ni.exe")))
        return told;
    return arena_copy(&map->memory, file_name, strlen(file_name) - strlen(".ni.dll"));
}

const code_module *code_map_module(code_map *map, code_image *image) {
    if (image->module)
        return image->module;
    /* A PDB tells builds apart by itself, and some records of its image lack the timestamp. Sizes are the last resort,
     * since those of one build can differ. */
    uint64_t key[] = {(uintptr_t)image->path.data, (uintptr_t)image->pdb, image->pdb ? 0 : image->timestamp,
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
    const char *path = code_map_dos_path(map, keep_text(map->ids, utf8_append_utf16, image->path));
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

const code_module *code_map_module_loaded_as(code_map *map, module_load load) {
    const code_module *found = NULL;
    for (size_t i = 0; i < map->images.count; i++) {
        code_image *image = map->images.items[i];
        if (image->range.base != load.base || (image->range.size != load.size && image->file_size != load.size) ||
            (image->process && image->process->pid != load.pid))
            continue;
        const code_module *module = code_map_module(map, image);
        if (found && module != found)
            return NULL;
        found = module;
    }
    return found;
}

/* With two executables mapped, either could be the program. */
static void name_by_executable(code_map *map, process *p) {
    const char *name = NULL;
    for (size_t i = 0; i < p->images.all.count; i++) {
        const code_module *module = code_map_module(map, (code_image *)p->images.all.items[i]);
        if (!module || !text_ends_with_nocase(module->identity.name, ".exe"))
            continue;
        if (name && !text_equal_nocase(name, module->identity.name))
            return;
        name = module->identity.name;
    }
    p->name = name ? name : p->name;
}

static void start(model *m) {
    m->code = (code_map){.ids = &m->ids,
                         .pdbs.value_size = sizeof(pdb_identity),
                         .facts.value_size = sizeof(image_facts),
                         .scripts.value_size = sizeof(code_script *),
                         .modules.value_size = sizeof(code_module)};
}

/* A file that is an assembly in one process is that in all, though only some may log their modules. */
static void find_dotnet_files(code_map *map) {
    for (size_t i = 0; dict_count(&map->dotnet.by_file) && i < map->images.count; i++) {
        const code_image *image = map->images.items[i];
        const dotnet_module *module =
            image->process ? dotnet_modules_of_file(&map->dotnet, image->process, image->path) : NULL;
        if (module)
            (void)id_map_set(&map->dotnet_by_path, (uintptr_t)image->path.data, (void *)module);
    }
}

static void finish(model *m, warnings *w) {
    (void)w;
    code_map *map = &m->code;
    for (size_t i = 0; i < dict_count(&map->facts); i++) {
        image_facts *facts = dict_value(dict_at(&map->facts, i));
        if (facts->image)
            apply_facts(facts);
    }
    find_dotnet_files(map);
    address_space_finish(&map->kernel);
    for (size_t i = 0; i < map->ids->processes.count; i++) {
        process *p = map->ids->processes.items[i];
        address_space_finish(&p->images);
        address_space_finish(&p->methods);
        if (p->name == unknown_name)
            name_by_executable(map, p);
    }
}

static code_image *find_image(const code_map *map, const process *p, uint64_t address, uint32_t epoch,
                              epoch_span *steady) {
    mapping *found = address >> 63 ? NULL : address_space_find(&p->images, address, epoch, steady);
    return (code_image *)(found ? found : address_space_find(&map->kernel, address, epoch, steady));
}

code_image *code_map_image_at(const code_map *map, const process *p, uint64_t address, uint32_t epoch) {
    return find_image(map, p, address, epoch, &(epoch_span){0, EPOCH_NEVER});
}

static ALWAYS_INLINE code_place find_place(const code_map *map, const process *p, uint64_t address, uint32_t epoch) {
    code_place place = {.steady = {0, EPOCH_NEVER}};
    place.image = find_image(map, p, address, epoch, &place.steady);
    if (!address_space_may_hold(&p->methods, address))
        return place;
    const code_method *method = (const code_method *)address_space_find(&p->methods, address, epoch, &place.steady);
    /* A method belongs to the image that was there when it was logged, or to none. At other times they only share
     * addresses. */
    if (!method || code_map_image_at(map, p, address, method->logged) != place.image)
        return place;
    place.method = method;
    /* Precompiled code is there for as long as its image. */
    place.is_unloaded = !place.image && method->unloaded <= epoch;
    epoch_span_cut(&place.steady, method->unloaded, epoch);
    return place;
}

code_place code_map_find(const code_map *map, const process *p, uint64_t address, uint32_t epoch) {
    return find_place(map, p, address, epoch);
}

const dotnet_module *code_map_dotnet_at(const code_map *map, const process *p, uint64_t address, uint32_t epoch) {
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

static void free_code(model *m) {
    code_map *map = &m->code;
    address_space_free(&map->kernel);
    array_free(&map->images);
    array_free(&map->volumes);
    array_free(&map->rundowns);
    dict_free(&map->paths);
    dict_free(&map->pdbs);
    dict_free(&map->facts);
    dict_free(&map->modules);
    dict_free(&map->scripts);
    il_maps_free(&map->il_maps);
    dotnet_modules_free(&map->dotnet);
    id_map_free(&map->dotnet_by_path);
    arena_free(&map->memory);
}

const tracker images_tracker = {
    .inputs = {{{HOOK_IMAGE_LOAD, HOOK_IMAGE_LOAD_BY_CLASS, HOOK_IMAGE_UNLOAD},
                .take = take_image,
                .is_from_one_file = true},
               {{HOOK_IMAGE_DC_START, HOOK_IMAGE_DC_END}, .take = take_image},
               {.provider = &image_id, .needs = NEED_MODULES, .take = take_image_id},
               {.provider = &system_info, .needs = NEED_MODULES | NEED_IO, .take = take_paths}},
    .start = start,
    .finish = finish,
    .free = free_code,
};
