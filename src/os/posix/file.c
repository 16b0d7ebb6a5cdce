#include "os/file.h"

#include "base/buffer.h"
#include "base/number.h"
#include "base/text.h"
#include "os/diversion.h"
#include "os/posix/errno_error.h"
#include "os/posix/signal_cleanup.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

struct os_file {
    int descriptor;
    bool is_standard;
    buffer target;  /* The path that a replacement will take. */
    buffer partial; /* A replacement's name until then, if it has one. */
};

static os_file standard_files[] = {{.descriptor = 0, .is_standard = true},
                                   {.descriptor = 1, .is_standard = true},
                                   {.descriptor = 2, .is_standard = true}};

os_file *os_file_standard(os_stream stream) {
    return &standard_files[stream];
}

/* Takes over a descriptor that open() just returned. */
static etwperf_error *adopt(int descriptor, os_file **out) {
    if (descriptor < 0)
        return error_from_errno(errno);
    *out = memory_zeroed(1, sizeof **out);
    if (!*out) {
        close(descriptor);
        return error_no_memory();
    }
    (*out)->descriptor = descriptor;
    return NULL;
}

etwperf_error *os_file_open(const char *path, os_file **out) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    struct stat status;
    if (descriptor >= 0 && fstat(descriptor, &status) == 0 && S_ISDIR(status.st_mode)) {
        close(descriptor);
        return error_from_errno(EISDIR);
    }
    return adopt(descriptor, out);
}

etwperf_error *os_file_create_temporary(os_file **out) {
    const char *folder = getenv("TMPDIR");
    /* Not /tmp, which is often held in memory: an unpacked trace can take many gigabytes. */
    if (!folder || !*folder)
        folder = access("/var/tmp", W_OK) == 0 ? "/var/tmp" : "/tmp";
    buffer name = {0};
    buffer_printf(&name, "%s/etwperf-XXXXXX", folder);
    if (name.failed)
        return error_no_memory();
    int descriptor = mkstemp((char *)name.data);
    if (descriptor >= 0) {
        unlink(buffer_text(&name));
        fcntl(descriptor, F_SETFD, FD_CLOEXEC);
    }
    etwperf_error *error = adopt(descriptor, out);
    buffer_free(&name);
    return error_wrap(error, "cannot make a temporary file in %s (set TMPDIR to another folder)", folder);
}

static size_t folder_length(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? (size_t)(slash - path) + 1 : 0;
}

/* A file without a name leaves nothing behind even after a kill. -1 where the system cannot make one. */
static int open_nameless_beside(const char *target) {
    int descriptor = -1;
#ifdef O_TMPFILE
    buffer folder = {0};
    buffer_printf(&folder, "%.*s.", (int)folder_length(target), target);
    if (!folder.failed && access("/proc/self/fd", X_OK) == 0)
        descriptor = open(buffer_text(&folder), O_TMPFILE | O_RDWR | O_CLOEXEC, 0666);
    buffer_free(&folder);
#else
    (void)target;
#endif
    return descriptor;
}

static void forget_partial(os_file *file) {
    signal_cleanup_forget(buffer_text(&file->partial));
    buffer_truncate(&file->partial, 0);
}

/* Gives the file an unused name beside its target, creating the file if it is not open yet. */
static etwperf_error *name_partial(os_file *file) {
    const char *target = buffer_text(&file->target);
    char self[40];
    snprintf(self, sizeof self, "/proc/self/fd/%d", file->descriptor);
    int cause = EEXIST;
    for (unsigned attempt = 0; attempt < 1000 && cause == EEXIST; attempt++) {
        buffer_printf(&file->partial, "%.*s.etwperf-%ld-%u.partial", (int)folder_length(target), target, (long)getpid(),
                      attempt);
        if (file->partial.failed)
            return error_no_memory();
        const char *name = buffer_text(&file->partial);
        signal_cleanup_add(name);
        int status = file->descriptor >= 0
                         ? linkat(AT_FDCWD, self, AT_FDCWD, name, AT_SYMLINK_FOLLOW)
                         : (file->descriptor = open(name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
        if (status >= 0)
            return NULL;
        cause = errno;
        forget_partial(file);
    }
    return error_from_errno(cause);
}

static bool is_one_file(const struct stat *one, const struct stat *other) {
    return one->st_dev == other->st_dev && one->st_ino == other->st_ino;
}

/* The descriptor that a path such as /dev/stdout or /dev/fd/3 stands for, or -1. The shell opened that file, perhaps to
 * append to it. */
static int descriptor_behind(const char *path, const struct stat *file) {
    const char *name = path + folder_length(path);
    uint64_t number = 0;
    bool is_numbered = (text_starts_with(path, "/dev/fd/") || text_starts_with(path, "/proc/self/fd/")) &&
                       number_parse_u64(name, &number) && number <= INT_MAX;
    const int candidates[] = {is_numbered ? (int)number : STDOUT_FILENO, STDOUT_FILENO, STDERR_FILENO};
    for (size_t i = 0; i < COUNT_OF(candidates); i++) {
        struct stat open_file;
        if (fstat(candidates[i], &open_file) == 0 && is_one_file(file, &open_file))
            return candidates[i];
    }
    return -1;
}

etwperf_error *os_file_create_replacement(const char *path, os_file **out) {
    struct stat existing;
    bool exists = stat(path, &existing) == 0;
    if (exists && !S_ISREG(existing.st_mode))
        return adopt(open(path, O_WRONLY | O_CLOEXEC), out);
    int inherited = exists ? descriptor_behind(path, &existing) : -1;
    if (inherited >= 0)
        return adopt(fcntl(inherited, F_DUPFD_CLOEXEC, 0), out);
    if (exists && access(path, W_OK) != 0)
        return error_from_errno(errno);
    os_file *file = memory_zeroed(1, sizeof *file);
    if (!file)
        return error_no_memory();
    char *behind_links = exists ? realpath(path, NULL) : NULL;
    buffer_append_text(&file->target, behind_links ? behind_links : path);
    free(behind_links);
    file->descriptor = open_nameless_beside(buffer_text(&file->target));
    etwperf_error *error = file->target.failed ? error_no_memory() : file->descriptor < 0 ? name_partial(file) : NULL;
    if (error) {
        os_file_close(file);
        return error;
    }
    if (exists)
        fchmod(file->descriptor, existing.st_mode & 0777);
    *out = file;
    return NULL;
}

etwperf_error *os_file_commit(os_file *file) {
    if (!file->target.size)
        return NULL;
    /* A network file system may report a full disk only when a descriptor is closed. */
    int twin = fcntl(file->descriptor, F_DUPFD_CLOEXEC, 0);
    if (twin >= 0 && close(twin) != 0 && errno != EINTR)
        return error_from_errno(errno);
    etwperf_error *error = file->partial.size ? NULL : name_partial(file);
    if (error)
        return error;
    if (rename(buffer_text(&file->partial), buffer_text(&file->target)) != 0)
        return error_from_errno(errno);
    forget_partial(file);
    buffer_truncate(&file->target, 0);
    return NULL;
}

bool os_file_is_seekable(const os_file *file) {
    struct stat status;
    return fstat(file->descriptor, &status) == 0 && S_ISREG(status.st_mode);
}

etwperf_error *os_file_size(const os_file *file, uint64_t *out) {
    struct stat status;
    if (fstat(file->descriptor, &status) != 0)
        return error_from_errno(errno);
    *out = (uint64_t)status.st_size;
    return NULL;
}

/* A NULL `offset` means the file's own position. */
static etwperf_error *read_fully(const os_file *file, const uint64_t *offset, uint8_t *to, size_t size, size_t *got) {
    for (*got = 0; *got < size;) {
        ssize_t count = offset ? pread(file->descriptor, to + *got, size - *got, (off_t)(*offset + *got))
                               : read(file->descriptor, to + *got, size - *got);
        if (count == 0)
            break;
        if (count > 0)
            *got += (size_t)count;
        else if (errno != EINTR)
            return error_from_errno(errno);
    }
    return NULL;
}

etwperf_error *os_file_read(os_file *file, void *to, size_t size, size_t *got) {
    return read_fully(file, NULL, to, size, got);
}

etwperf_error *os_file_read_at(const os_file *file, uint64_t offset, void *to, size_t size, size_t *got) {
    return read_fully(file, &offset, to, size, got);
}

static etwperf_error *write_fully(os_file *file, const uint64_t *offset, const uint8_t *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t count = offset ? pwrite(file->descriptor, bytes + done, size - done, (off_t)(*offset + done))
                               : write(file->descriptor, bytes + done, size - done);
        if (count >= 0)
            done += (size_t)count;
        else if (errno != EINTR)
            return error_from_errno(errno);
    }
    return NULL;
}

etwperf_error *os_file_write(os_file *file, const void *bytes, size_t size) {
    if (file->is_standard && os_streams_diversion)
        return os_streams_diversion->write((os_stream)(file - standard_files), bytes, size);
    return write_fully(file, NULL, bytes, size);
}

etwperf_error *os_file_write_at(os_file *file, uint64_t offset, const void *bytes, size_t size) {
    return write_fully(file, &offset, bytes, size);
}

static bool identify(const char *path, struct stat *out) {
    if (!text_equal(path, "-"))
        return stat(path, out) == 0;
    return fstat(STDIN_FILENO, out) == 0 && S_ISREG(out->st_mode);
}

bool os_same_file(const char *path, const char *other_path) {
    struct stat one;
    struct stat other;
    return identify(path, &one) && identify(other_path, &other) && is_one_file(&one, &other);
}

void os_file_remove(const char *path) {
    unlink(path);
}

void os_file_close(os_file *file) {
    if (!file || file->is_standard)
        return;
    if (file->descriptor >= 0)
        close(file->descriptor);
    if (file->partial.size) {
        unlink(buffer_text(&file->partial));
        forget_partial(file);
    }
    buffer_free(&file->partial);
    buffer_free(&file->target);
    free(file);
}
