/* The Windows back end of os_host. */
#ifndef OS_WINDOWS_ETW_HOST_H
#define OS_WINDOWS_ETW_HOST_H

#include "os/host.h"

typedef void (*any_function)(void);

/* Looks a function up in one of Windows' own DLLs. NULL if it is not there. */
any_function windows_function(const char *library, const char *name);

/* Tests call this first, to replace windows_function() as the source of ETW's functions. */
void windows_host_bind(any_function (*find)(const char *library, const char *name));

extern const os_host windows_host;

#endif
