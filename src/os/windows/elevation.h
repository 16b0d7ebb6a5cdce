#ifndef OS_WINDOWS_ELEVATION_H
#define OS_WINDOWS_ELEVATION_H

#include "os/elevation.h"

extern const os_elevation windows_elevation;

#endif
