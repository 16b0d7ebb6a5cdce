/* The options that choose among the views of stacks. */
#include "query/stack_views.h"

const option_spec view_options[] = {
    {"inline", 0, OPTION_FLAG, NULL, "Give inlined functions rows of their own"},
    {"callers", 0, OPTION_TEXT, "FUNCTION", "Who calls this function; * and ? match"},
    {"callees", 0, OPTION_TEXT, "FUNCTION", "What this function calls"},
    {"tree", 0, OPTION_FLAG, NULL, "The call tree"},
    {0},
};

etwperf_error *view_choice_read(const options *o, query *q, view_choice *out) {
    const char *callers = options_text(o, "callers", NULL);
    const char *callees = options_text(o, "callees", NULL);
    bool is_tree = options_have(o, "tree");
    view_kind kind = is_tree ? VIEW_TREE : callers ? VIEW_CALLERS : callees ? VIEW_CALLEES : VIEW_FLAT;
    *out = (view_choice){kind, callers ? callers : callees, options_have(o, "inline")};
    if ((callers != NULL) + (callees != NULL) + is_tree > 1)
        return error_new(ETWPERF_ERROR_USAGE, "choose one of --callers, --callees and --tree");
    if (kind != VIEW_FLAT && !(q->wants & WANT_TABLES))
        return error_new(ETWPERF_ERROR_USAGE, "--callers, --callees and --tree give tables, and this format has none");
    if (kind == VIEW_FLAT && !out->shows_inlines)
        return NULL;
    if (q->keys.is_default && kind != VIEW_TREE)
        q->keys = (key_list){0};
    if (!(q->keys.bits & KEYS_OF_CODE))
        keys_add(&q->keys, KEY_FUNCTION);
    return NULL;
}
