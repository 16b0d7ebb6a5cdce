/* Folded stacks, for flame graph tools: a line for each distinct stack, root first, with the default type's weight.
 * Times are weighed in microseconds. */
#include "base/number.h"
#include "output/format.h"

/* A line of the output, before those that read the same are added up. */
typedef struct {
    uint32_t process; /* These two are ranks of names, or 0 for none. */
    uint32_t thread;
    uint32_t second; /* The rank of the name after the process's. */
    uint32_t place;  /* The node's place in sorted order. */
    uint32_t node;   /* In `calls`. */
    uint64_t weight;
} folded_stack;

typedef struct {
    const stack_profile *profile;
    dict names;                       /* Each has its rank in sorted order, from 1. */
    ARRAY(dict_entry *) sorted_names; /* The index is the rank. */
    ARRAY(dict_entry *) name_of_line; /* The lines of all locations in turn, outermost first. */
    ARRAY(size_t) first_line;         /* For each location, where its lines start in `name_of_line`. */
    prefix_tree calls;                /* The profile's calls, with the ranks of names in place of locations. */
    ARRAY(uint32_t) node_of;          /* For each of the profile's nodes, its node in `calls`. */
    uint32_t *places;
    ARRAY(folded_stack) stacks;
} folder;

/* The format has no escapes, so what would end a frame or a line is replaced. */
static void append_name(buffer *out, const profile_location *location, const profile_line *line) {
    if (location->is_named && location->module) {
        text_append_printable(out, location->module->name);
        buffer_append_u8(out, '!');
    }
    text_append_printable(out, line->function);
    for (uint8_t *at = out->data; at && (at = memchr(at, ';', out->size - (size_t)(at - out->data))) != NULL;)
        *at = ':';
}

static void name_lines(folder *f) {
    const stack_profile *p = f->profile;
    /* Many addresses share a function, whose name is made once. */
    dict name_by_function = {.value_size = sizeof(dict_entry *)};
    buffer text = {0};
    for (size_t i = 0; i < p->locations.count; i++) {
        const profile_location *location = &p->locations.items[i];
        (void)array_push(&f->first_line, f->name_of_line.count);
        for (size_t line = location->line_count; line-- > 0;) {
            const void *key[] = {location->module, location->lines[line].function};
            dict_entry **name = (dict_entry **)dict_put_value(&name_by_function, (const void *)key, sizeof key);
            if (name && !*name) {
                buffer_truncate(&text, 0);
                append_name(&text, location, &location->lines[line]);
                *name = dict_put(&f->names, buffer_text(&text), text.size);
            }
            (void)array_push(&f->name_of_line, name ? *name : NULL);
        }
    }
    (void)array_push(&f->first_line, f->name_of_line.count);
    dict_free(&name_by_function);
    buffer_free(&text);
}

static int compare_names(const void *left, const void *right) {
    return strcmp(dict_key(*(dict_entry *const *)left), dict_key(*(dict_entry *const *)right));
}

static void rank_names(folder *f) {
    size_t count = dict_count(&f->names);
    if (!array_extend_to(&f->sorted_names, count + 1))
        return;
    for (size_t i = 0; i < count; i++)
        f->sorted_names.items[i + 1] = dict_at(&f->names, i);
    qsort((void *)(f->sorted_names.items + 1), count, sizeof(dict_entry *), compare_names);
    for (uint32_t rank = 1; rank <= count; rank++)
        *(uint32_t *)dict_value(f->sorted_names.items[rank]) = rank;
}

static uint32_t rank_of_line(const folder *f, size_t line) {
    return *(const uint32_t *)dict_value(f->name_of_line.items[line]);
}

static uint32_t rank_of_label(const folder *f, uint32_t location) {
    return location == NO_LOCATION ? 0 : rank_of_line(f, f->first_line.items[location]);
}

/* Each of the profile's nodes is named once, however many stacks pass through it. */
static void name_calls(folder *f) {
    const prefix_tree *calls = &f->profile->calls;
    if (!array_extend_to(&f->node_of, prefix_tree_size(calls)))
        return;
    for (size_t i = 1; i < calls->nodes.count; i++) {
        uint32_t node = f->node_of.items[calls->nodes.items[i].parent];
        const size_t *lines = &f->first_line.items[calls->nodes.items[i].label];
        for (size_t line = lines[0]; line < lines[1]; line++)
            node = prefix_tree_child(&f->calls, node, rank_of_line(f, line));
        f->node_of.items[i] = node;
    }
    uint64_t *ranks = memory_zeroed(prefix_tree_size(&f->calls), sizeof *ranks);
    for (size_t node = 1; ranks && node < f->calls.nodes.count; node++)
        ranks[node] = f->calls.nodes.items[node].label;
    f->places = ranks ? prefix_tree_places(&f->calls, ranks) : NULL;
    free(ranks);
}

static int compare_stacks(const void *left, const void *right) {
    const folded_stack *a = left;
    const folded_stack *b = right;
    if (a->process != b->process)
        return ORDER_OF(a->process, b->process);
    if (a->second != b->second)
        return ORDER_OF(a->second, b->second);
    return a->thread != b->thread ? ORDER_OF(a->thread, b->thread) : ORDER_OF(a->place, b->place);
}

static void sort_stacks(folder *f) {
    const stack_profile *p = f->profile;
    for (size_t i = 0; i < stack_profile_count(p); i++) {
        const profile_stack *stack = stack_profile_at(p, i);
        uint32_t node = f->node_of.items[stack->node];
        uint32_t thread = rank_of_label(f, stack->thread);
        folded_stack line = {rank_of_label(f, stack->process),
                             thread,
                             thread,
                             f->places[node],
                             node,
                             stack_profile_values_at(p, i)[p->default_type]};
        for (; !thread && node; node = f->calls.nodes.items[node].parent)
            line.second = f->calls.nodes.items[node].label;
        if (line.weight)
            (void)array_push(&f->stacks, line);
    }
    array_sort(&f->stacks, compare_stacks);
}

static void append_frame(const folder *f, uint32_t rank, buffer *out) {
    if (!rank)
        return;
    buffer_append(out, dict_key(f->sorted_names.items[rank]), f->sorted_names.items[rank]->key_size);
    buffer_append_u8(out, ';');
}

/* Neighbouring lines mostly begin alike, so the text of the last line's calls is kept, and only its end is replaced. */
static void write_stacks(folder *f, sink *out) {
    size_t *text_ends = memory_zeroed(prefix_tree_size(&f->calls), sizeof *text_ends); /* By node. */
    ARRAY(uint32_t) new_nodes = {0};
    buffer calls = {0};
    uint32_t last_place = 0;
    const stack_profile *p = f->profile;
    bool is_time = p->types.count && text_equal(p->types.items[p->default_type].unit, "nanoseconds");
    for (size_t i = 0; text_ends && i < f->stacks.count && sink_drain(out); i++) {
        folded_stack *stack = &f->stacks.items[i];
        if (i + 1 < f->stacks.count && !compare_stacks(stack, stack + 1)) {
            stack[1].weight += stack->weight;
            continue;
        }
        uint64_t weight = is_time ? stack->weight / 1000 + (stack->weight % 1000 >= 500) : stack->weight;
        if (!weight)
            continue;
        /* In depth-first order, a caller that is not after an earlier node is that node's caller too. */
        uint32_t shared_place = last_place <= stack->place ? last_place : 0;
        uint32_t node = stack->node;
        for (; f->places[node] > shared_place; node = f->calls.nodes.items[node].parent)
            (void)array_push(&new_nodes, node);
        buffer_truncate(&calls, MIN_OF(text_ends[node], calls.size));
        while (new_nodes.count) {
            node = new_nodes.items[--new_nodes.count];
            append_frame(f, f->calls.nodes.items[node].label, &calls);
            text_ends[node] = calls.size;
        }
        last_place = stack->place;

        size_t line_start = out->pending.size;
        append_frame(f, stack->process, &out->pending);
        append_frame(f, stack->thread, &out->pending);
        buffer_append(&out->pending, calls.data, calls.size);
        if (out->pending.size > line_start)
            out->pending.data[out->pending.size - 1] = ' ';
        number_append_u64(&out->pending, weight);
        buffer_append_u8(&out->pending, '\n');
    }
    free(text_ends);
    array_free(&new_nodes);
    buffer_free(&calls);
}

static void write_folded(const result *r, const output_settings *settings, sink *out) {
    (void)settings;
    folder f = {.profile = r->profiles.items[0], .names.value_size = sizeof(uint32_t)};
    name_lines(&f);
    rank_names(&f);
    if (!memory_failed())
        name_calls(&f);
    if (f.places) {
        sort_stacks(&f);
        write_stacks(&f, out);
    }
    dict_free(&f.names);
    array_free(&f.sorted_names);
    array_free(&f.name_of_line);
    array_free(&f.first_line);
    prefix_tree_free(&f.calls);
    array_free(&f.node_of);
    free(f.places);
    array_free(&f.stacks);
}

const output_format folded_format = {"folded", {".folded", ".collapsed"}, .shows_stacks = true, .write = write_folded};
