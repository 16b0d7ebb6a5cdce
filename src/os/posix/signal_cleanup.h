/* Files to remove if a signal such as Ctrl-C's ends the process. A signal that the program handles or ignores is left
 * to it. */
#ifndef OS_POSIX_SIGNAL_CLEANUP_H
#define OS_POSIX_SIGNAL_CLEANUP_H

/* `path` stays valid and unchanged until it is forgotten. */
void signal_cleanup_add(const char *path);

/* `path` must be the same pointer that was added. Any other is ignored. */
void signal_cleanup_forget(const char *path);

#endif
