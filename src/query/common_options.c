/* The options that analyses share. */
#include "query/analysis.h"

const option_spec key_options[] = {
    {"by", 0, OPTION_LIST, "KEY,...", "What a row is. Keys combine"},
    {0},
};

const option_spec selection_options[] = {
    {"process", 'p', OPTION_LIST, "LIST", "Only these processes: pids, or names with * and ?"},
    {"children", 0, OPTION_FLAG, NULL, "With -p: also the processes that those started"},
    {"idle", 0, OPTION_FLAG, NULL, "Include the Idle process"},
    {0},
};

const option_spec window_options[] = {
    {"from", 0, OPTION_SECONDS, "TIME", "Start this far into the trace: 1.5, 250ms"},
    {"to", 0, OPTION_SECONDS, "TIME", "Stop this far into the trace"},
    {0},
};

const option_spec table_options[] = {
    {"sort", 0, OPTION_TEXT, "COLUMN", "Order the rows; add :asc or :desc to turn the order"},
    {"top", 0, OPTION_COUNT, "N", "Only the first N rows; 0 for all. Text shows 25"},
    {"metric", 0, OPTION_REPEATED, "NAME=EXPR", "A further column, computed from the others"},
    {0},
};

const option_spec symbol_options[] = {
    {"symbols", 0, OPTION_PATH, "PATH", "Where symbols are, in the syntax of _NT_SYMBOL_PATH"},
    {"no-symbols", 0, OPTION_FLAG, NULL, "Load no symbol files"},
    {0},
};

const option_spec reading_options[] = {
    {"jobs", 'j', OPTION_COUNT, "N", "Use at most N threads. The result is the same"},
    {0},
};
