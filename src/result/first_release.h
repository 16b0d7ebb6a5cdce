/* The first release saved no meanings with its columns, so those of its files are worked out from names and cells. */
#ifndef RESULT_FIRST_RELEASE_H
#define RESULT_FIRST_RELEASE_H

#include "result/table.h"

/* Whether the first release could compare a table of this name. Only those have their meanings worked out. */
bool first_release_compares(const char *table_name);

/* Gives a meaning to each column that has none, which is each of type CELL_NULL. */
void first_release_infer(table *t);

#endif
