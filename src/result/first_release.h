/* The first release saved no meanings with its columns, so those of its files are worked out from names and cells. */
#ifndef RESULT_FIRST_RELEASE_H
#define RESULT_FIRST_RELEASE_H

#include "result/table.h"

/* Gives a meaning to each column of type CELL_NULL, if the first release could compare a table of this name. */
void first_release_infer(table *t);

#endif
