/* Assertions that one of our declarations equals the Windows SDK's. tests/outside/windows_sdk compiles this folder. */
#ifndef OUTSIDE_SDK_SAME_H
#define OUTSIDE_SDK_SAME_H

#include <stddef.h>
#include <windows.h>

#include <evntcons.h>
#include <evntprov.h>
#include <evntrace.h>
#include <tdh.h>

#define SAME(ours, theirs) _Static_assert((long long)(ours) == (long long)(theirs), #ours " is " #theirs)
#define SAME_SIZE(ours, theirs) SAME(sizeof(ours), sizeof(theirs))
#define SAME_OFFSET(ours, theirs, field) SAME(ours, offsetof(theirs, field))

/* The two types are those that OURS and THEIRS name at that point. */
#define SAME_FIELD(ours, theirs) \
    _Static_assert(offsetof(OURS, ours) == offsetof(THEIRS, theirs) && \
                       sizeof(((OURS *)0)->ours) == sizeof(((THEIRS *)0)->theirs), \
                   #ours " is " #theirs)

#endif
