/* Follows the images that are loaded and unloaded, and what merging says of them. */
#include "base/text.h"
#include "base/utf.h"
#include "events/kernel.h"
#include "events/providers.h"
#include "model/tracker.h"

static const guid image_id = PROVIDER_IMAGE_ID;
static const guid system_info = PROVIDER_SYSTEM_INFO;

enum { PAGE_BYTES = 0x1000 };

typedef struct {
    int64_t ticks;
    const pdb_identity *pdb;
    uint64_t size;
    uint32_t timestamp;
} merged_facts;

/* What merging says of the image at one place in one process. It has the time of the image's own record, and can come
 * before or after it. */
typedef struct {
    merged_facts waiting; /* No image has taken these yet. */
    address_space *space; /* This and the rest are about the last image record there. It is NULL before the first. */
    int64_t image_ticks;
    uint32_t index;
    bool is_unload;
} image_place;

static image_place *place_of(code_map *map, uint32_t pid, uint64_t base) {
    uint64_t key[] = {pid, base};
    return row_map_put_value(&map->facts, key);
}

/* Merging reads the file on disk, which may be of another build by then. The kernel gives a size in whole pages, and
 * from Windows 11 24H2 on it may count some pages of its own after the image. */
static bool is_of_image(const merged_facts *facts, const code_image *image) {
    if (facts->size > image->range.size)
        return false;
    return image->range.size - facts->size < PAGE_BYTES || (image->timestamp && image->timestamp == facts->timestamp);
}

static void take_facts(code_image *image, merged_facts *facts) {
    if (!facts->size || is_of_image(facts, image)) {
        image->file_size = facts->size ? facts->size : image->file_size;
        image->pdb = image->pdb ? image->pdb : facts->pdb;
        image->timestamp = image->timestamp ? image->timestamp : facts->timestamp;
    }
    *facts = (merged_facts){0};
}

/* Returns the one copy of such an image, or NULL when out of memory. */
static code_image *share(code_map *map, const code_image *image) {
    code_image *shared = dict_put_value(&map->images, image, offsetof(code_image, module));
    if (shared && !shared->path)
        *shared = *image;
    return shared;
}

/* Others may have the same image, so one that has learned more is exchanged, never changed. */
static void replace(code_map *map, mapping *m, const code_image *image) {
    code_image *shared = memcmp(m->code, image, offsetof(code_image, module)) != 0 ? share(map, image) : NULL;
    m->code = shared ? &shared->range : m->code;
}

static void apply_late_facts(code_map *map, image_place *place) {
    code_image image = *code_image_in(place->space, place->index);
    take_facts(&image, &place->waiting);
    replace(map, &place->space->all.items[place->index], &image);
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
static bool is_same_image(const mapping *live, const image_payload *payload, bool is_load) {
    const code_image *image = (const code_image *)live->code;
    byte_span path = code_image_path(image);
    bool is_spelled_alike = path.size == payload->path.size && memcmp(path.data, payload->path.data, path.size) == 0;
    if (image->range.base != payload->base || !(is_spelled_alike || is_same_file(path, payload->path)))
        return false;
    /* The size at an unload or in a rundown can differ from that at the load. */
    if (!is_load)
        return image->range.size == payload->size || !differ(image->timestamp, payload->timestamp);
    /* Two loads spell a folder alike. */
    if (image->range.size != payload->size || (live->born && !is_spelled_alike))
        return false;
    return !differ(image->timestamp, payload->timestamp) && !differ(image->checksum, payload->checksum);
}

static void note_time(model *m, uint32_t epoch, int64_t ticks) {
    if (m->needs & NEED_LOADS && epoch && array_extend_to(&m->code.epoch_ticks, (size_t)epoch + 1))
        m->code.epoch_ticks.items[epoch] = ticks;
}

/* Returns the mapping that the record is about, or NULL when out of memory. */
static mapping *map_image(model *m, const etl_record *record, const image_payload *payload, process *owner,
                          merged_facts *facts) {
    code_map *map = &m->code;
    address_space *space = owner ? &owner->images : &map->kernel;
    bool is_load = record->hook == HOOK_IMAGE_LOAD || record->hook == HOOK_IMAGE_LOAD_BY_CLASS;
    mapping *live = address_space_overlap(space, (code_range){payload->base, 1});
    live = live && is_same_image(live, payload, is_load) ? live : NULL;
    code_image image = live ? *(const code_image *)live->code
                            : (code_image){{payload->base, payload->size},
                                           dict_put(&map->paths, payload->path.data, payload->path.size),
                                           .file_size = payload->size};
    image.timestamp = image.timestamp ? image.timestamp : payload->timestamp;
    image.checksum = image.checksum ? image.checksum : payload->checksum;
    take_facts(&image, facts);
    if (live) {
        replace(map, live, &image);
        return live;
    }
    code_image *shared = image.path ? share(map, &image) : NULL;
    live = shared ? code_map_map_over(map, space, owner ? &owner->epoch : &map->kernel_epoch, &shared->range, is_load)
                  : NULL;
    if (live && m->needs & NEED_LOADS && array_push(&map->loads, ((image_load){owner, space->all.count - 1})))
        note_time(m, live->born, record->ticks);
    return live;
}

/* A driver of a session is reported under the process that happened to load it. */
static bool is_of_kernel(const image_payload *payload) {
    return payload->pid == 0 || payload->pid == ETL_NO_ID || payload->base >> 63;
}

static bool is_described(const model *m, uint32_t pid) {
    const process *p = id_map_get(&m->ids.process_by_pid, pid);
    return p && p->is_described;
}

/* Where no address is looked up, an image only serves to show that a process exists, or to name it. This runs ahead of
 * the other CPUs, so the process may be another one by the time that the record is taken. */
static bool wants_image(const model *m, const etl_record *record) {
    image_payload payload;
    if (!decode_image(record, &payload))
        return true;
    const uint8_t *end = payload.path.data + payload.path.size;
    bool may_be_program = payload.path.size >= 2 && (end[-2] | 0x20) == 'e';
    return !is_of_kernel(&payload) && (may_be_program || !is_described(m, payload.pid));
}

static bool take_image(model *m, const etl_record *record) {
    code_map *map = &m->code;
    image_payload payload;
    if (!decode_image(record, &payload))
        return false;
    if (!payload.size)
        return true;
    process *owner = is_of_kernel(&payload) ? NULL : identities_process(map->ids, payload.pid);
    bool needs_modules = m->needs & NEED_MODULES;
    if (!needs_modules && (!owner || process_name_is_settled(owner)))
        return true;
    image_place *place = needs_modules ? place_of(map, payload.pid, payload.base) : &(image_place){0};
    mapping *mapped = place ? map_image(m, record, &payload, owner, &place->waiting) : NULL;
    if (!mapped)
        return true;
    address_space *space = owner ? &owner->images : &map->kernel;
    *place = (image_place){.space = space,
                           .image_ticks = record->ticks,
                           .index = (uint32_t)(mapped - space->all.items),
                           .is_unload = record->hook == HOOK_IMAGE_UNLOAD};
    if (place->is_unload) {
        address_space_unmap(space, mapped, code_map_advance(map, owner ? &owner->epoch : &map->kernel_epoch));
        note_time(m, map->epoch, record->ticks);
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
    image_place *place = place_of(map, payload.pid, payload.base);
    if (!place)
        return true;
    if (place->waiting.ticks != record->ticks)
        place->waiting = (merged_facts){.ticks = record->ticks};
    if (payload.pdb_path.data) {
        place->waiting.pdb = intern_pdb(map, &payload);
    } else {
        place->waiting.size = payload.size;
        place->waiting.timestamp = payload.timestamp;
    }
    if (place->space && place->image_ticks == record->ticks && !place->is_unload)
        apply_late_facts(map, place);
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

static void start(model *m) {
    m->code = (code_map){.ids = &m->ids,
                         .images.value_size = sizeof(code_image),
                         .pdbs.value_size = sizeof(pdb_identity),
                         .facts = {.key_size = 2 * sizeof(uint64_t), .value_size = sizeof(image_place)},
                         .scripts.value_size = sizeof(code_script *),
                         .modules.value_size = sizeof(code_module)};
}

static void finish(model *m, warnings *w) {
    (void)w;
    code_map *map = &m->code;
    for (size_t i = 0; i < map->facts.count; i++) {
        image_place *place = row_map_value(&map->facts, i);
        if (place->space)
            apply_late_facts(map, place);
    }
    row_map_free(&map->facts);
    code_map_finish(map);
}

static void free_images(model *m) {
    code_map_free(&m->code);
}

const tracker images_tracker = {
    .inputs = {{{HOOK_IMAGE_LOAD, HOOK_IMAGE_LOAD_BY_CLASS, HOOK_IMAGE_UNLOAD},
                .wants = wants_image,
                .wants_all_for = NEED_MODULES,
                .take = take_image,
                .is_from_one_file = true},
               {{HOOK_IMAGE_DC_START, HOOK_IMAGE_DC_END},
                .wants = wants_image,
                .wants_all_for = NEED_MODULES,
                .take = take_image},
               {.provider = &image_id, .needs = NEED_MODULES, .take = take_image_id},
               {.provider = &system_info, .needs = NEED_MODULES | NEED_IO, .take = take_paths}},
    .start = start,
    .finish = finish,
    .free = free_images,
};
