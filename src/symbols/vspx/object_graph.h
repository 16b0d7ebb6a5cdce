/* Objects that .NET's BinaryFormatter has written (MS-NRBF). They are only read as data: members by name, and arrays.
 */
#ifndef SYMBOLS_VSPX_OBJECT_GRAPH_H
#define SYMBOLS_VSPX_OBJECT_GRAPH_H

#include "base/arena.h"
#include "base/error.h"
#include "base/id_map.h"

typedef struct graph_value graph_value;

typedef struct {
    id_map objects;
    uint32_t root_id;
    arena memory;
} object_graph;

/* The graph borrows `bytes`. Free it even after an error. Bytes of another format are ETWPERF_ERROR_NO_DATA. */
etwperf_error *object_graph_parse(byte_span bytes, object_graph *out);
void object_graph_free(object_graph *g);

/* All below accept NULL for a value. Those that return one follow references, and give NULL for null or if there is no
 * such thing. */
const graph_value *graph_root(const object_graph *g);
const graph_value *graph_member(const object_graph *g, const graph_value *object, const char *name);
const graph_value *graph_item(const object_graph *g, const graph_value *array, uint64_t index);
size_t graph_item_count(const graph_value *array);

/* False unless it is a number. A negative one is not extended beyond its own size. */
bool graph_number(const graph_value *value, uint64_t *out);

/* It is UTF-8 if the writer was sound, and empty unless the value is a string. */
byte_span graph_text(const graph_value *value);

#endif
