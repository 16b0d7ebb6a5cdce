/* Folders. Paths are UTF-8, and `/` separates their parts on every system. */
#ifndef OS_FOLDER_H
#define OS_FOLDER_H

#include "base/arena.h"

typedef enum { OS_PATH_NOTHING, OS_PATH_FILE, OS_PATH_FOLDER } os_path_kind;

/* A pipe, a device and whatever cannot be reached count as nothing. */
os_path_kind os_path_kind_of(const char *path);

/* Both are 0 if the file cannot be reached. They serve only to be compared. */
typedef struct {
    uint64_t identity; /* It changes when another file takes the path. */
    uint64_t written;  /* It changes when the file is written. */
} os_path_stamp;

os_path_stamp os_path_stamp_of(const char *path);

/* Whether opening a path finds it in any letter case, so that nobody need list a folder to do so. */
bool os_paths_ignore_case(void);

/* Whether "C:" starts a path here, and is not just part of a name. */
bool os_paths_have_drives(void);

/* Calls `visit` with each name but "." and "..". A folder that cannot be read is empty. */
void os_folder_list(const char *path, void (*visit)(void *context, const char *name), void *context);

/* Creates the folders above it too. One that exists already is no error. */
etwperf_error *os_folder_create(const char *path);

/* Removes the folder if it is empty. */
void os_folder_remove_if_empty(const char *path);

/* The same file's path whatever the current folder becomes. NULL when out of memory. */
const char *os_absolute_path(arena *memory, const char *path);

/* Where this user's programs keep what they can fetch again. NULL if the environment does not say. */
const char *os_cache_folder(arena *memory);

/* This machine's name for an absolute path that a trace recorded. NULL unless it is on a local disk: merely opening a
 * path on a share would hand the user's credentials to its host. */
const char *os_local_path(arena *memory, const char *recorded);

#endif
