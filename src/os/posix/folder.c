#include "os/folder.h"

#include "base/text.h"
#include "os/posix/errno_error.h"
#include "os/system.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

os_path_kind os_path_kind_of(const char *path) {
    struct stat status;
    if (stat(path, &status) != 0)
        return OS_PATH_NOTHING;
    return S_ISREG(status.st_mode) ? OS_PATH_FILE : S_ISDIR(status.st_mode) ? OS_PATH_FOLDER : OS_PATH_NOTHING;
}

os_path_stamp os_path_stamp_of(const char *path) {
    struct stat status;
    if (stat(path, &status) != 0)
        return (os_path_stamp){0};
#ifdef __APPLE__
    struct timespec written = status.st_mtimespec;
#else
    struct timespec written = status.st_mtim;
#endif
    return (os_path_stamp){status.st_ino, (uint64_t)written.tv_sec * 1000000000 + (uint64_t)written.tv_nsec};
}

bool os_paths_ignore_case(void) {
    return false;
}

bool os_paths_have_drives(void) {
    return false;
}

void os_folder_list(const char *path, void (*visit)(void *context, const char *name), void *context) {
    DIR *folder = opendir(path);
    if (!folder)
        return;
    for (const struct dirent *entry = readdir(folder); entry; entry = readdir(folder))
        if (!text_equal(entry->d_name, ".") && !text_equal(entry->d_name, ".."))
            visit(context, entry->d_name);
    closedir(folder);
}

etwperf_error *os_folder_create(const char *path) {
    buffer part = {0};
    int cause = 0;
    for (const char *at = path; *at && !cause && !part.failed; at++) {
        buffer_append(&part, at, 1);
        if ((at[1] && at[1] != '/') || mkdir(buffer_text(&part), 0777) == 0)
            continue;
        cause = errno == EEXIST ? ENOTDIR : errno;
        if (os_path_kind_of(buffer_text(&part)) == OS_PATH_FOLDER)
            cause = 0;
    }
    etwperf_error *error = part.failed ? error_no_memory() : cause ? error_from_errno(cause) : NULL;
    buffer_free(&part);
    return error;
}

void os_folder_remove_if_empty(const char *path) {
    rmdir(path);
}

const char *os_cache_folder(arena *memory) {
    const char *chosen = os_environment(memory, "XDG_CACHE_HOME");
    if (chosen && chosen[0] == '/')
        return chosen;
    const char *home = os_environment(memory, "HOME");
#ifdef __APPLE__
    return home ? arena_printf(memory, "%s/Library/Caches", home) : NULL;
#else
    return home ? arena_printf(memory, "%s/.cache", home) : NULL;
#endif
}

/* Programs linked on this system for Windows record POSIX paths. */
const char *os_local_path(arena *memory, const char *recorded) {
    /* Under the first few, an automounter connects to whatever host the next part names. */
    static const char *const not_disks[] = {"/net/", "/smb/",  "/cifs/", "/nfs/", "/afs/",    "/network/",
                                            "/dev/", "/proc/", "/sys/",  "/run/", "/var/run/"};
    if (recorded[0] != '/' || strchr(recorded, '\\') || strstr(recorded, "//") || strstr(recorded, "/./") ||
        strstr(recorded, "/../"))
        return NULL;
    for (size_t i = 0; i < COUNT_OF(not_disks); i++)
        if (text_starts_with_nocase(recorded, not_disks[i]))
            return NULL;
    return arena_strdup(memory, recorded);
}

const char *os_absolute_path(arena *memory, const char *path) {
    char folder[PATH_MAX];
    return *path != '/' && getcwd(folder, sizeof folder) ? arena_printf(memory, "%s/%s", folder, path)
                                                         : arena_strdup(memory, path);
}
