/* The keys of --by. */
#ifndef QUERY_KEYS_H
#define QUERY_KEYS_H

#include "base/error.h"
#include "base/text.h"
#include "result/column.h"

/* It marks a key, or a column, as the name of an event's field. */
#define FIELD_PREFIX "field:"

typedef enum {
    KEY_PROCESS,
    KEY_NAME,
    KEY_THREAD,
    KEY_CPU,
    KEY_CLASS,
    KEY_ASSEMBLY,
    KEY_MODULE,
    KEY_FUNCTION,
    KEY_LINE,
    KEY_ADDRESS,
    KEY_WAKER,
    KEY_CSTATE,
    KEY_CORE,
    KEY_EVENT,
    KEY_NOTE,
    KEY_UNIT,
    KEY_REASON,
    KEY_KIND,
    KEY_PATH,
    KEY_DISK,
    KEY_FIELD,
    KEY_COUNT,
} row_key;

#define KEY_BIT(key) (1u << (key))
#define KEYS_OF_THREAD (KEY_BIT(KEY_PROCESS) | KEY_BIT(KEY_NAME) | KEY_BIT(KEY_THREAD))
#define KEYS_OF_CPU (KEY_BIT(KEY_CPU) | KEY_BIT(KEY_CLASS))
#define KEYS_OF_FUNCTION (KEY_BIT(KEY_FUNCTION) | KEY_BIT(KEY_LINE) | KEY_BIT(KEY_ADDRESS))
#define KEYS_OF_MODULE (KEY_BIT(KEY_MODULE) | KEYS_OF_FUNCTION)
#define KEYS_OF_CODE (KEY_BIT(KEY_ASSEMBLY) | KEYS_OF_MODULE)

enum { MAX_FIELD_KEYS = 8 };

/* One field:NAME. */
typedef struct {
    const char *name;
    cell_kind type; /* The analysis sets this once it has seen the values. */
} field_key;

typedef struct {
    row_key items[KEY_COUNT]; /* They are in the order given. */
    size_t count;
    unsigned bits;
    bool is_default;                  /* The user named none. */
    field_key fields[MAX_FIELD_KEYS]; /* Their columns stand together, at the place of KEY_FIELD. */
    size_t field_count;
} key_list;

const char *key_name(row_key key);

void keys_add(key_list *keys, row_key key);

key_list keys_without(const key_list *keys, unsigned bits);

/* The keys of a set, in the order of row_key. */
key_list keys_of(unsigned bits);

/* The list borrows from `names`. The error lists the allowed keys. */
etwperf_error *keys_parse(text_list names, unsigned allowed, key_list *out);

/* Gives the same error for keys that were parsed before the input was known. */
etwperf_error *keys_check(const key_list *keys, unsigned allowed);

#endif
