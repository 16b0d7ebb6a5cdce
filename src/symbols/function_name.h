/* Cutting a function's declaration down to its qualified name. */
#ifndef SYMBOLS_FUNCTION_NAME_H
#define SYMBOLS_FUNCTION_NAME_H

#include "base/bytes.h"

/* "static int ns::f(char) const" gives "ns::f". Text without a parameter list stays whole. Points into `text`. */
byte_span function_name_of(byte_span text);

/* Cuts off only the parameter list and what follows it. */
byte_span function_without_parameters(byte_span text);

#endif
