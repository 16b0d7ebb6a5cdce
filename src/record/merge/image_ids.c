#include "record/merge/image_ids.h"

#include "base/number.h"
#include "base/text.h"
#include "events/kernel.h"
#include "events/write/metadata.h"
#include "record/session/etw_calls.h"
#include "symbols/pe.h"

#define SYSTEM_ROOT "\\SystemRoot\\"

enum { PAGE_BYTES = 0x1000, WINDOWS_11_24H2_BUILD = 26100, PAGES_ADDED_BY_24H2 = 3 };

typedef struct {
    bool is_known;
    const char *path; /* This is NULL until the file has been looked at. */
    module_identity identity;
} known_image;

static void add_volume(void *context, const char *nt_prefix, const char *path) {
    image_ids *ids = context;
    volume entry = {arena_printf(&ids->memory, "%s\\", nt_prefix), arena_printf(&ids->memory, "%s\\", path)};
    if (entry.nt_prefix && entry.path)
        array_push(&ids->volumes, entry);
}

static void write_mapping(etl_writer *writer, const char *nt_prefix, const char *dos_prefix) {
    write_volume(writer, &(volume_spec){.nt_prefix = nt_prefix, .dos_prefix = dos_prefix});
}

/* These are the records of Microsoft's merge, in its order. PerfView stops guessing at paths once it meets any. */
static void write_mappings(image_ids *ids, etl_writer *writer) {
    const char *windows = NULL;
    for (size_t i = 0; i < ids->volumes.count; i++)
        if (text_equal(ids->volumes.items[i].nt_prefix, SYSTEM_ROOT))
            windows = ids->volumes.items[i].path;
    if (windows)
        write_system_paths(writer,
                           &(system_paths_spec){.system_folder = arena_printf(&ids->memory, "%ssystem32", windows),
                                                .windows_folder = windows});
    write_mapping(writer, "\\??\\", "");
    if (windows)
        write_mapping(writer, SYSTEM_ROOT, windows);
    for (size_t i = 0; i < ids->volumes.count; i++)
        if (text_starts_with(ids->volumes.items[i].nt_prefix, "\\Device\\"))
            write_mapping(writer, ids->volumes.items[i].nt_prefix, ids->volumes.items[i].path);
    write_mapping(writer, "\\Device\\LanmanRedirector\\", "\\\\");
    write_mapping(writer, "\\Device\\Mup\\", "\\\\");
    write_mapping(writer, "\\Device\\vmsmb\\", "\\\\?\\VMSMB\\");
    write_mapping(writer, "\\\\", "\\\\");
}

void image_ids_init(image_ids *ids, const os_host *host, etl_writer *writer) {
    *ids = (image_ids){.images = {.value_size = sizeof(known_image)}};
    host->list_volumes(add_volume, ids);
    write_mappings(ids, writer);
}

/* Returns NULL for an image on a share, since opening it would hand an administrator's credentials to its host. */
static const char *local_path(image_ids *ids, const char *nt_path) {
    for (size_t i = 0; i < ids->volumes.count; i++) {
        const volume *v = &ids->volumes.items[i];
        if (!text_starts_with_nocase(nt_path, v->nt_prefix))
            continue;
        char *path = arena_printf(&ids->memory, "%s%s", v->path, nt_path + strlen(v->nt_prefix));
        for (char *slash = path; slash && (slash = strchr(slash, '\\')) != NULL;)
            *slash = '/';
        return path;
    }
    return NULL;
}

/* A rundown mostly leaves the time stamp 0, and few programs have a checksum. The kernel gives a size in whole pages,
 * and from Windows 11 24H2 on it may count pages of its own after the image. */
static bool is_same_build(const module_identity *file, const image_payload *loaded, uint32_t os_build) {
    if ((loaded->timestamp && file->timestamp != loaded->timestamp) ||
        (loaded->checksum && file->checksum != loaded->checksum) || loaded->size < file->size)
        return false;
    uint64_t extra_pages = (loaded->size - file->size) / PAGE_BYTES;
    return loaded->timestamp || loaded->checksum ||
           extra_pages <= (os_build >= WINDOWS_11_24H2_BUILD ? PAGES_ADDED_BY_24H2 : 0);
}

static void read_image(image_ids *ids, const image_payload *loaded, uint32_t os_build, known_image *image) {
    image->path = etw_name_at(&ids->memory, loaded->path, 0);
    const char *path = local_path(ids, image->path);
    os_file *file = NULL;
    etwperf_error *error = path ? os_file_open(path, &file) : NULL;
    if (path && !error)
        error = pe_read_identity(file, &ids->memory, &image->identity);
    image->is_known = path && !error && is_same_build(&image->identity, loaded, os_build);
    error_free(error);
    os_file_close(file);
    /* Every machine has these drivers, which exist only in memory. */
    if (image->is_known || text_starts_with_nocase(text_file_name(image->path), "dump_"))
        return;
    dict_put(&ids->unknown_paths, image->path, strlen(image->path));
    ids->first_unknown = ids->first_unknown ? ids->first_unknown : image->path;
}

void image_ids_write(image_ids *ids, etl_writer *writer, const etl_record *record) {
    image_payload loaded;
    bool is_image = record->hook == HOOK_IMAGE_LOAD || record->hook == HOOK_IMAGE_UNLOAD ||
                    record->hook == HOOK_IMAGE_DC_START || record->hook == HOOK_IMAGE_DC_END;
    if (!is_image || !decode_image(record, &loaded))
        return;
    buffer_truncate(&ids->key, 0);
    buffer_append_le64(&ids->key, loaded.size);
    buffer_append_le32(&ids->key, loaded.checksum);
    buffer_append_le32(&ids->key, loaded.timestamp);
    buffer_append(&ids->key, loaded.path.data, loaded.path.size);
    known_image *image = dict_put_value(&ids->images, buffer_text(&ids->key), ids->key.size);
    if (image && !image->path)
        read_image(ids, &loaded, etl_writer_settings(writer)->os_build, image);
    if (!image || !image->is_known)
        return;
    image_id_spec spec = {
        .ticks = record->ticks - etl_writer_settings(writer)->start_ticks,
        .cpu = record->cpu,
        .pid = loaded.pid,
        .base = loaded.base,
        .size = image->identity.size, /* A symbol server keeps the file under this size. */
        .timestamp = image->identity.timestamp,
        .path = image->path,
        .pdb_name = image->identity.pdb_path,
        .pdb_guid = image->identity.pdb_guid,
        .pdb_age = image->identity.pdb_age,
    };
    write_image_id(writer, &spec);
    if (*spec.pdb_name)
        write_pdb_id(writer, &spec);
}

void image_ids_finish(image_ids *ids, warnings *w) {
    size_t unknown_count = dict_count(&ids->unknown_paths);
    if (unknown_count)
        warnings_add(w, "image_unidentified",
                     "%s had changed, gone or lay on a share, so the trace cannot tell which symbols fit: %s%s",
                     number_of(unknown_count, "image", NULL).text, ids->first_unknown,
                     unknown_count > 1 ? " and others" : "");
    array_free(&ids->volumes);
    dict_free(&ids->images);
    dict_free(&ids->unknown_paths);
    buffer_free(&ids->key);
    arena_free(&ids->memory);
}
