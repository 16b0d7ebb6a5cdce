/* Visual C++ brings a few headers that the Windows SDK includes but does not have. This folder holds as much of them
 * as the SDK's headers need to parse. Nothing here is checked or linked. */
#pragma once

#include <sal.h>

#define _CRT_BEGIN_C_HEADER
#define _CRT_END_C_HEADER
#define _CRT_PACKING 8
#define _CRT_DEPRECATE_TEXT(text) __declspec(deprecated(text))
#define _CRT_INSECURE_DEPRECATE(replacement)
#define _CRT_INSECURE_DEPRECATE_MEMORY(replacement)
#define _CRT_STRINGIZE(x) #x
#define _CRT_WIDE_(text) L##text
#define _CRT_WIDE(text) _CRT_WIDE_(text)
#define _CRT_CONCATENATE_(a, b) a##b
#define _CRT_CONCATENATE(a, b) _CRT_CONCATENATE_(a, b)
#define _CRTIMP
#define _VCRTIMP
#define _NODISCARD
#define _UNALIGNED
#define _HAS_CXX17 0
#define _HAS_CXX20 0
#define __CRTDECL __cdecl
#define __CLR_OR_THIS_CALL
#define __CLRCALL_OR_CDECL __cdecl
#define __CLRCALL_PURE_OR_CDECL __cdecl
#define __crt_va_start __builtin_va_start
#define __crt_va_end __builtin_va_end
#define NULL ((void *)0)

typedef __builtin_va_list va_list;
typedef __SIZE_TYPE__ size_t;
typedef __PTRDIFF_TYPE__ ptrdiff_t;
typedef __INTPTR_TYPE__ intptr_t;
typedef __UINTPTR_TYPE__ uintptr_t;
typedef unsigned short wchar_t;
