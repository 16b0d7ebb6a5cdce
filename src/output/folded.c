/* Folded stacks, for flame graph tools: a line for each distinct stack, root first, with the default type's weight. */
#include "base/number.h"
#include "output/format.h"

typedef struct {
    const uint32_t *ranks; /* Of its names in sorted order, root first. */
    size_t count;
    uint64_t weight;
} folded_stack;

typedef struct {
    const stack_profile *profile;
    dict names;
    ARRAY(uint32_t) name_of_line; /* Of all locations in turn: its index, and then its rank. */
    size_t *first_line;           /* By location. */
    size_t max_lines;
    dict_entry **sorted_names;
    uint32_t *rank_of_name;
    dict weights;
    bool failed;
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
    for (size_t i = 0; !f->failed && i < p->locations.count; i++) {
        const profile_location *location = &p->locations.items[i];
        f->first_line[i] = f->name_of_line.count;
        f->max_lines = MAX_OF(f->max_lines, location->line_count);
        for (size_t line = location->line_count; line-- > 0;) {
            const void *key[] = {location->module, location->lines[line].function};
            dict_entry **name = (dict_entry **)dict_put_value(&name_by_function, (const void *)key, sizeof key);
            if (name && !*name) {
                buffer_truncate(&text, 0);
                append_name(&text, location, &location->lines[line]);
                *name = dict_put(&f->names, buffer_text(&text), text.size);
            }
            f->failed |= text.failed || !name || !*name || !array_push(&f->name_of_line, (*name)->index);
        }
    }
    f->first_line[p->locations.count] = f->name_of_line.count;
    dict_free(&name_by_function);
    buffer_free(&text);
}

static int compare_names(const void *left, const void *right) {
    return strcmp(dict_key(*(dict_entry *const *)left), dict_key(*(dict_entry *const *)right));
}

static void rank_names(folder *f) {
    size_t count = dict_count(&f->names);
    f->sorted_names = (dict_entry **)memory_zeroed(count + 1, sizeof(dict_entry *));
    f->rank_of_name = memory_zeroed(count + 1, sizeof *f->rank_of_name);
    f->failed |= !f->sorted_names || !f->rank_of_name;
    if (f->failed)
        return;
    for (size_t i = 0; i < count; i++)
        f->sorted_names[i] = dict_at(&f->names, i);
    qsort((void *)f->sorted_names, count, sizeof(dict_entry *), compare_names);
    for (size_t rank = 0; rank < count; rank++)
        f->rank_of_name[f->sorted_names[rank]->index] = (uint32_t)rank;
    for (size_t i = 0; i < f->name_of_line.count; i++)
        f->name_of_line.items[i] = f->rank_of_name[f->name_of_line.items[i]];
}

static void merge_stacks(folder *f) {
    ARRAY(uint32_t) ranks = {0};
    for (size_t i = 0; !f->failed && f->name_of_line.items && i < dict_count(&f->profile->stacks); i++) {
        profile_stack stack = stack_profile_at(f->profile, i);
        uint64_t weight = stack.values[f->profile->default_type];
        if (!weight)
            continue;
        if (!array_reserve(&ranks, stack.count * f->max_lines + 1)) {
            f->failed = true;
            break;
        }
        uint32_t *next = ranks.items;
        for (size_t frame = stack.count; frame-- > 0;) {
            const size_t *lines = &f->first_line[stack.locations[frame]];
            for (size_t at = lines[0], end = lines[1]; at < end; at++)
                *next++ = f->name_of_line.items[at];
        }
        ranks.count = (size_t)(next - ranks.items);
        uint64_t *sum = dict_put_value(&f->weights, ranks.items, ranks.count * sizeof *ranks.items);
        if (sum)
            *sum += weight;
        f->failed |= !sum;
    }
    array_free(&ranks);
}

static int compare_stacks(const void *left, const void *right) {
    const folded_stack *a = left;
    const folded_stack *b = right;
    size_t shared = MIN_OF(a->count, b->count);
    for (size_t i = 0; i < shared; i++)
        if (a->ranks[i] != b->ranks[i])
            return ORDER_OF(a->ranks[i], b->ranks[i]);
    return ORDER_OF(a->count, b->count);
}

static void write_stacks(folder *f, sink *out) {
    size_t count = dict_count(&f->weights);
    folded_stack *stacks = memory_zeroed(count + 1, sizeof *stacks);
    f->failed |= !stacks;
    if (!stacks)
        return;
    for (size_t i = 0; i < count; i++) {
        dict_entry *entry = dict_at(&f->weights, i);
        stacks[i] = (folded_stack){dict_key(entry), entry->key_size / sizeof(uint32_t), *(uint64_t *)dict_value(entry)};
    }
    qsort(stacks, count, sizeof *stacks, compare_stacks);
    for (size_t i = 0; i < count && sink_drain(out); i++) {
        for (size_t frame = 0; frame < stacks[i].count; frame++) {
            const dict_entry *name = f->sorted_names[stacks[i].ranks[frame]];
            uint8_t *to = buffer_extend(&out->pending, name->key_size + 1u);
            if (!to)
                break;
            memcpy(to, dict_key(name), name->key_size);
            to[name->key_size] = frame + 1 < stacks[i].count ? ';' : ' ';
        }
        number_append_u64(&out->pending, stacks[i].weight);
        buffer_append_u8(&out->pending, '\n');
    }
    free(stacks);
}

static etwperf_error *write_folded(const result *r, const output_settings *settings, sink *out) {
    (void)settings;
    folder f = {.profile = &r->stacks, .weights.value_size = sizeof(uint64_t)};
    f.first_line = memory_zeroed(r->stacks.locations.count + 1, sizeof *f.first_line);
    if (!f.first_line)
        return error_no_memory();
    name_lines(&f);
    rank_names(&f);
    merge_stacks(&f);
    if (!f.failed)
        write_stacks(&f, out);
    dict_free(&f.names);
    dict_free(&f.weights);
    array_free(&f.name_of_line);
    free(f.first_line);
    free((void *)f.sorted_names);
    free(f.rank_of_name);
    return f.failed ? error_no_memory() : NULL;
}

const output_format folded_format = {"folded", {".folded", ".collapsed"}, .shows_stacks = true, .write = write_folded};
