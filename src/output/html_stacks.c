/* A stack profile as the page reads it. */
#include "base/number.h"
#include "output/flame_tree.h"
#include "output/html_data.h"

static void append_index(buffer *out, int64_t index) {
    html_separate(out);
    number_append_i64(out, index);
}

static void append_interned(buffer *out, dict *texts, const char *text) {
    const dict_entry *entry = dict_put(texts, text, strlen(text));
    append_index(out, entry ? entry->index : 0);
}

/* This frees the dict. */
static void append_texts(buffer *out, const char *field, dict *texts) {
    buffer_printf(out, ",\"%s\":[", field);
    for (size_t i = 0; i < dict_count(texts); i++) {
        html_separate(out);
        json_append_text(out, dict_key(dict_at(texts, i)));
    }
    buffer_append_u8(out, ']');
    dict_free(texts);
}

/* Thinning leaves most frames unused, so they are numbered anew as the nodes come to them. The page's
 * tree has no root, so its nodes have numbers lower by one. */
static void append_nodes(buffer *out, const flame_tree *tree, dict *used_frames) {
    buffer_append_text(out, ",\"nodes\":{\"parent\":[");
    for (size_t i = 1; i < tree->calls.nodes.count; i++)
        append_index(out, (int64_t)tree->calls.nodes.items[i].parent - 1);
    buffer_append_text(out, "],\"frame\":[");
    for (size_t i = 1; i < tree->calls.nodes.count; i++) {
        const dict_entry *used = dict_put(used_frames, &tree->calls.nodes.items[i].label, sizeof(uint32_t));
        append_index(out, used ? used->index : 0);
    }
    buffer_append_text(out, "]}");
}

static void append_frames(buffer *out, const flame_tree *tree, const dict *used_frames) {
    dict modules = {0};
    dict files = {0};
    buffer_append_text(out, ",\"frames\":[");
    for (size_t i = 0; i < dict_count(used_frames); i++) {
        dict_entry *entry = dict_at(&tree->frames, *(const uint32_t *)dict_key(dict_at(used_frames, i)));
        const flame_frame *frame = dict_key(entry);
        const char *file = *(const char **)dict_value(entry);
        html_open(out, '[');
        json_append_text(out, frame->function);
        append_interned(out, &modules, frame->module);
        append_interned(out, &files, file ? file : "");
        buffer_append_u8(out, ']');
    }
    buffer_append_u8(out, ']');
    append_texts(out, "modules", &modules);
    append_texts(out, "files", &files);
}

static void append_owners(buffer *out, const flame_tree *tree) {
    dict processes = {0};
    buffer_append_text(out, ",\"threads\":[");
    for (size_t i = 0; i < dict_count(&tree->owners); i++) {
        const flame_owner *owner = dict_key(dict_at(&tree->owners, i));
        html_open(out, '[');
        append_interned(out, &processes, owner->process);
        buffer_append_u8(out, ',');
        json_append_text(out, owner->thread);
        buffer_append_u8(out, ']');
    }
    buffer_append_u8(out, ']');
    append_texts(out, "processes", &processes);
}

static void append_stacks(buffer *out, const dict *stacks, size_t type_count) {
    buffer_append_text(out, ",\"stacks\":{\"thread\":[");
    for (size_t i = 0; i < dict_count(stacks); i++)
        append_index(out, ((const flame_stack *)dict_key(dict_at(stacks, i)))->owner);
    buffer_append_text(out, "],\"node\":[");
    for (size_t i = 0; i < dict_count(stacks); i++)
        append_index(out, (int64_t)((const flame_stack *)dict_key(dict_at(stacks, i)))->node - 1);
    buffer_append_text(out, "],\"values\":[");
    for (size_t type = 0; type < type_count; type++) {
        html_open(out, '[');
        for (size_t i = 0; i < dict_count(stacks); i++) {
            html_separate(out);
            number_append_u64(out, ((const uint64_t *)dict_value(dict_at(stacks, i)))[type]);
        }
        buffer_append_u8(out, ']');
    }
    buffer_append_text(out, "]}");
}

static void append_types(buffer *out, const stack_profile *p) {
    buffer_append_text(out, ",\"types\":[");
    for (size_t i = 0; i < p->types.count; i++) {
        html_open(out, '{');
        html_append_member(out, "name", p->types.items[i].name);
        html_append_member(out, "unit", p->types.items[i].unit);
        buffer_append_u8(out, '}');
    }
    buffer_append_u8(out, ']');
}

/* Appends the standard metrics that the sample types allow, by the same rules as a table's columns. */
static void append_metrics(buffer *out, const stack_profile *p) {
    table types = {0};
    for (size_t i = 0; i < p->types.count; i++)
        TABLE_COLUMN(&types, p->types.items[i].name, COST_COUNT);
    buffer_append_text(out, ",\"metrics\":[");
    for (const pmu_metric *metric = pmu_metrics; metric->name; metric++) {
        size_t above = metric_find_column(&types, metric->above);
        size_t below = metric_find_column(&types, metric->below);
        if (above == NO_COLUMN || below == NO_COLUMN)
            continue;
        column_spec meaning = metric_column_named(metric->name);
        html_open(out, '{');
        html_append_member(out, "name", meaning.name);
        html_append_member(out, "unit", meaning.unit);
        html_append_member(out, "better", column_better_words[meaning.better - BETTER_LOWER]);
        buffer_append_text(out, ",\"formula\":[");
        json_append_real(out, metric->scale);
        buffer_printf(out, ",[%zu],\"*\",[%zu],\"/\"]}", above, below);
    }
    buffer_append_u8(out, ']');
    table_free(&types);
}

void html_append_stacks(buffer *out, const stack_profile *p, size_t max_numbers) {
    flame_tree tree;
    dict used_frames = {0};
    if (flame_tree_build(&tree, p, max_numbers)) {
        html_open(out, '{');
        html_append_member(out, "name", p->name);
        buffer_printf(out, ",\"thinned\":%zu,\"merged\":%zu", tree.thinned, tree.merged);
        append_types(out, p);
        append_metrics(out, p);
        append_nodes(out, &tree, &used_frames);
        append_frames(out, &tree, &used_frames);
        append_owners(out, &tree);
        append_stacks(out, &tree.stacks, p->types.count);
        buffer_append_u8(out, '}');
    }
    dict_free(&used_frames);
    flame_tree_free(&tree);
}
