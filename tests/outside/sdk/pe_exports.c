/* The table of exports, and that of functions. */
#include "symbols/pe_exports.c"
#include "symbols/pe_functions.c"

#include "same.h"

SAME(EXPORT_HEADER_SIZE, sizeof(IMAGE_EXPORT_DIRECTORY));
#ifdef _M_X64
SAME(UNWIND_IS_CHAINED, UNW_FLAG_CHAININFO);
#endif
