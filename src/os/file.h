/* Files. Paths are UTF-8. An error gives the cause alone; the caller adds the file's name. */
#ifndef OS_FILE_H
#define OS_FILE_H

#include "base/bytes.h"
#include "base/error.h"

typedef struct os_file os_file;

/* Opens for reading, also while another program writes the file. A missing one is ETWPERF_ERROR_NOT_FOUND. */
etwperf_error *os_file_open(const char *path, os_file **out);

/* A file to write and read back. It is gone once closed, however the process ends. */
etwperf_error *os_file_create_temporary(os_file **out);

/* A file to write, which takes the place of `path` at os_file_commit(). Closed without that, it leaves nothing, and
 * `path` is as it was. A device, a pipe or the file behind a standard stream is written directly. After the commit, the
 * file can only be closed. */
etwperf_error *os_file_create_replacement(const char *path, os_file **out);
etwperf_error *os_file_commit(os_file *file);

typedef enum { OS_STDIN, OS_STDOUT, OS_STDERR } os_stream;

/* Borrowed; closing it does nothing. Bytes pass unchanged, except that a Windows console is given UTF-16. */
os_file *os_file_standard(os_stream stream);

/* False for a pipe or device, which only os_file_read() can read. */
bool os_file_is_seekable(const os_file *file);

etwperf_error *os_file_size(const os_file *file, uint64_t *out);

/* Both give fewer than `size` bytes only at the end of the file. os_file_read_at() is safe from several threads. */
etwperf_error *os_file_read(os_file *file, void *to, size_t size, size_t *got);
etwperf_error *os_file_read_at(const os_file *file, uint64_t offset, void *to, size_t size, size_t *got);

/* os_file_write() appends, wherever os_file_write_at() and os_file_read_at() have been. */
etwperf_error *os_file_write(os_file *file, const void *bytes, size_t size);
etwperf_error *os_file_write_at(os_file *file, uint64_t offset, const void *bytes, size_t size);

/* Whether both paths lead to one existing file. "-" is the file that standard input comes from. */
bool os_same_file(const char *path, const char *other_path);

/* Removes the file if it can. */
void os_file_remove(const char *path);

/* Accepts NULL. */
void os_file_close(os_file *file);

#endif
