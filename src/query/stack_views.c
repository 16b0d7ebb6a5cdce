#include "query/stack_views.h"

/* The keys fall into those about code, which differ from frame to frame, and the owner's, which hold for a whole stack.
 * Each kind is grouped apart, into a small table of its own, and a row of the view refers to one row of each. */
enum { OWNER, CODE, SIDES };

/* Where a frame's code is from. Frames share a `code` even if they differ in this, as in a module's letter case. */
typedef struct {
    const char *module; /* Either may be NULL. */
    const char *assembly;
} origin;

/* A function on a stack, which is one line of a location. */
typedef struct {
    uint32_t code;
    uint32_t origin; /* The index in `origins`, of which the first is all NULL. */
    bool is_focus;
    bool is_innermost; /* It is the last frame of its location. */
} frame;

typedef struct {
    uint32_t keys[SIDES];
    uint32_t origin;
    uint32_t bucket;
    uint32_t self; /* These two are indexes into the sums, of which the first is all zeros. */
    uint32_t total;
    union {
        uint32_t last_stack; /* For callers and callees, the stack that was last added to the total. */
        uint32_t is_open;    /* In a flat view, the last stack passes through it. */
        uint32_t depth;      /* A tree uses this one. */
    };
} view_row;

/* What comes from `file` on is part of it only with the keys line and address. */
typedef struct {
    uint64_t function;
    uint32_t module;
    uint32_t assembly;
    uint64_t file;
    uint32_t line;
    uint32_t address_plus_one;
} code_identity;

/* The first frame that had some code, as the line with this index in a location, or else a label. */
typedef struct {
    uint32_t location;
    uint32_t line;
} code_example;

/* A frame of the last stack of a flat view. Its row's total is added to only when a stack no longer passes through it,
 * so stacks that follow each other share the work for their common callers. */
typedef struct {
    uint32_t row;
    uint32_t depth;    /* The place of its node in the path. */
    bool is_outermost; /* No caller has the same row. */
} open_frame;

static const char *const labels[] = {no_stack_name, "[all]", "[no caller]", "[self]"};
typedef enum { LABEL_NO_STACK, LABEL_ALL, LABEL_NO_CALLER, LABEL_SELF } label;

struct stack_view {
    stack_view_spec spec;
    table key_tables[SIDES];
    grouping groups[SIDES];
    prefix_tree owners;          /* It numbers the pairs of an owner and a time bucket. */
    prefix_tree tree;            /* Those pairs are at the top. Below them is one level of code, or the call tree. */
    ARRAY(view_row) rows;        /* By node of `tree`. */
    ARRAY(uint64_t) sums;        /* Each has `value_count` numbers. */
    ARRAY(frame) frames;         /* Those of a location stand together, outermost first. */
    ARRAY(uint32_t) first_frame; /* By location. It is 0 until a stack comes to the location. */
    ARRAY(frame) path;           /* The frames of the stack being added, leaf first. */
    row_map codes;               /* From what tells frames apart under these keys to a code_example. */
    prefix_path open_nodes;
    ARRAY(open_frame) open_frames;
    ARRAY(uint64_t) open_sums; /* For each of those frames, the values that its row's total still lacks. */
    uint32_t last_top;
    dict origins;
    uint32_t stack_count;
    bool describes_assemblies; /* The assembly is no key, but a last column tells it. */
    bool has_found_focus;
};

static uint32_t origin_number(stack_view *v, origin from) {
    const dict_entry *entry = dict_put(&v->origins, &from, sizeof from);
    return entry ? entry->index : 0;
}

static const origin *origin_at(const stack_view *v, uint32_t number) {
    return dict_key(dict_at(&v->origins, number));
}

stack_view *stack_view_create(const stack_view_spec *spec) {
    stack_view *v = memory_zeroed(1, sizeof *v);
    if (!v)
        return NULL;
    v->spec = *spec;
    key_list keys[SIDES] = {
        [OWNER] = keys_without(&spec->keys, KEYS_OF_CODE), [CODE] = keys_without(&spec->keys, ~KEYS_OF_CODE)};
    for (size_t side = 0; side < SIDES; side++)
        grouping_init(&v->groups[side], spec->model, &keys[side], &v->key_tables[side]);
    (void)array_extend_to(&v->sums, spec->value_count);
    (void)array_add(&v->frames);
    bool has_places = spec->keys.bits & (KEY_BIT(KEY_LINE) | KEY_BIT(KEY_ADDRESS));
    v->codes = (row_map){.key_size = has_places ? sizeof(code_identity) : offsetof(code_identity, file),
                         .value_size = sizeof(code_example)};
    origin_number(v, (origin){0});
    v->describes_assemblies = spec->keys.bits & KEYS_OF_FUNCTION && !(spec->keys.bits & KEY_BIT(KEY_ASSEMBLY)) &&
                              spec->profile && dict_count(&spec->profile->assemblies);
    return v;
}

static row_facts facts_of_code(const stack_view *v, code_example example) {
    if (example.location == NO_LOCATION)
        return (row_facts){.module = example.line == LABEL_NO_STACK ? no_stack_name : NULL,
                           .function = labels[example.line]};
    const profile_location *location = &v->spec.profile->locations.items[example.location];
    const profile_line *line = &location->lines[example.line];
    return (row_facts){.assembly = stack_profile_assembly(v->spec.profile, location->assembly),
                       .module = location->module ? location->module->name : NULL,
                       .function = line->function,
                       .file = line->file,
                       .line = line->line,
                       .address = location->rva,
                       .has_address = location->module && location->module->is_file};
}

/* A large program has very many functions, so their cells are made only at the end. */
static uint32_t code_of(stack_view *v, code_example example, const row_facts *facts) {
    unsigned keys = v->spec.keys.bits;
    code_identity id = {.function = keys & KEYS_OF_FUNCTION ? (uintptr_t)facts->function : 0};
    if (keys & KEYS_OF_MODULE && facts->module)
        id.module = grouping_name_number(&v->groups[CODE], facts->module);
    if (keys & KEY_BIT(KEY_ASSEMBLY) && facts->assembly)
        id.assembly = grouping_name_number(&v->groups[CODE], facts->assembly);
    if (keys & KEY_BIT(KEY_LINE)) {
        id.file = (uintptr_t)facts->file;
        id.line = facts->line;
    }
    if (keys & KEY_BIT(KEY_ADDRESS) && facts->has_address)
        id.address_plus_one = facts->address + 1;
    size_t known = v->codes.count;
    uint32_t code = row_map_put(&v->codes, &id);
    if (code == known)
        *(code_example *)row_map_value(&v->codes, code) = example;
    return code == ROW_MAP_FULL ? 0 : code;
}

static frame label_frame(stack_view *v, label which) {
    code_example example = {NO_LOCATION, which};
    row_facts facts = facts_of_code(v, example);
    return (frame){.code = code_of(v, example, &facts)};
}

static bool is_focus(stack_view *v, const row_facts *facts) {
    const char *focus = v->spec.choice.focus;
    buffer qualified = {0};
    if (strchr(focus, '!') && facts->module)
        buffer_printf(&qualified, "%s!%s", facts->module, facts->function);
    bool matches = text_matches_glob(facts->function, focus) ||
                   (qualified.size && text_matches_glob(buffer_text(&qualified), focus));
    buffer_free(&qualified);
    v->has_found_focus |= matches;
    return matches;
}

/* A location is named once, however many stacks pass through it. Returns false when out of memory. */
static NEVER_INLINE bool name_location(stack_view *v, uint32_t index) {
    const profile_location *location = &v->spec.profile->locations.items[index];
    origin from = {location->module ? location->module->name : NULL,
                   stack_profile_assembly(v->spec.profile, location->assembly)};
    uint32_t number = origin_number(v, from);
    size_t count = v->spec.choice.shows_inlines ? location->line_count : 1;
    if (!array_reserve(&v->frames, v->frames.count + count))
        return false;
    v->first_frame.items[index] = (uint32_t)v->frames.count;
    for (size_t i = 0; i < count; i++) {
        code_example example = {index, location->line_count - 1 - (uint32_t)i};
        row_facts facts = facts_of_code(v, example);
        v->frames.items[v->frames.count++] =
            (frame){code_of(v, example, &facts), number, v->spec.choice.focus && is_focus(v, &facts), i + 1 == count};
    }
    return true;
}

/* The frames of a node's location, outermost first. NULL when out of memory. */
static inline const frame *frames_of(stack_view *v, uint32_t node) {
    const stack_profile *p = v->spec.profile;
    uint32_t location = p->calls.nodes.items[node].label;
    if (location >= v->first_frame.count && !array_extend_to(&v->first_frame, p->locations.count))
        return NULL;
    if (!v->first_frame.items[location] && !name_location(v, location))
        return NULL;
    return &v->frames.items[v->first_frame.items[location]];
}

/* Fills `path`, which then is not empty unless memory has run out. */
static void list_frames(stack_view *v, uint32_t node) {
    v->path.count = 0;
    if (!node)
        (void)array_push(&v->path, label_frame(v, LABEL_NO_STACK));
    for (const frame *first; node && (first = frames_of(v, node)) != NULL;
         node = v->spec.profile->calls.nodes.items[node].parent) {
        size_t count = 1;
        while (!first[count - 1].is_innermost)
            count++;
        while (count--)
            (void)array_push(&v->path, first[count]);
    }
}

/* Methods of one name in several assemblies share a row, which then names none. */
static NEVER_INLINE void join_origins(stack_view *v, view_row *row, uint32_t other) {
    const origin *own = origin_at(v, row->origin);
    if (own->assembly && own->assembly != origin_at(v, other)->assembly)
        row->origin = origin_number(v, (origin){own->module, NULL});
}

/* Finds or adds the node for a frame below `parent`, and its row. It returns the root when out of memory. */
static inline uint32_t row_below(stack_view *v, uint32_t parent, frame f) {
    uint32_t node = prefix_tree_child(&v->tree, parent, f.code);
    if (node < v->rows.count) {
        if (v->describes_assemblies && v->rows.items[node].origin != f.origin)
            join_origins(v, &v->rows.items[node], f.origin);
        return node;
    }
    const view_row *above = &v->rows.items[parent];
    view_row row = {.keys = {above->keys[OWNER], f.code}, .origin = f.origin, .bucket = above->bucket};
    row.depth = v->spec.choice.kind == VIEW_TREE ? above->depth + 1 : 0;
    return array_push(&v->rows, row) ? node : 0;
}

static uint64_t *sum_at(const stack_view *v, uint32_t index) {
    return v->sums.items + (size_t)index * v->spec.value_count;
}

/* Returns the index of a new sum that is all zeros, or 0 when out of memory. */
static uint32_t add_sum(stack_view *v) {
    size_t index = v->sums.count / v->spec.value_count;
    return array_extend_to(&v->sums, v->sums.count + v->spec.value_count) ? (uint32_t)index : 0;
}

static inline void add_values(stack_view *v, uint32_t *sum, const uint64_t *values) {
    *sum = *sum ? *sum : add_sum(v);
    values_merge(v->spec.rules, v->spec.value_count, sum_at(v, *sum), values);
}

/* The stack being added passes through this frame's row of a list, and ends in it if `is_self`. */
static inline void credit(stack_view *v, uint32_t top, frame f, bool is_self, const uint64_t *values) {
    uint32_t node = row_below(v, top, f);
    view_row *row = &v->rows.items[node];
    if (is_self)
        add_values(v, &row->self, values);
    if (row->last_stack != v->stack_count)
        add_values(v, &row->total, values);
    row->last_stack = v->stack_count;
}

static void add_to_list(stack_view *v, uint32_t top, const uint64_t *values) {
    view_kind kind = v->spec.choice.kind;
    const frame *path = v->path.items;
    size_t count = v->path.count;
    for (size_t i = 0; i < count; i++) {
        /* A caller's self is what falls in the focus itself when that caller calls it. */
        if (kind == VIEW_CALLERS && path[i].is_focus)
            credit(v, top, i + 1 < count ? path[i + 1] : label_frame(v, LABEL_NO_CALLER), i == 0, values);
        else if (kind == VIEW_CALLEES && path[i].is_focus)
            credit(v, top, i ? path[i - 1] : label_frame(v, LABEL_SELF), i == 0 || (i == 1 && !path[0].is_focus),
                   values);
    }
}

static uint64_t *open_sums_of(const stack_view *v, size_t place) {
    return v->open_sums.items + place * v->spec.value_count;
}

/* Closes the open frames from this depth on. */
static void close_frames(stack_view *v, size_t depth) {
    while (v->open_frames.count && v->open_frames.items[v->open_frames.count - 1].depth >= depth) {
        size_t place = --v->open_frames.count;
        const open_frame *closed = &v->open_frames.items[place];
        if (place)
            values_merge(v->spec.rules, v->spec.value_count, open_sums_of(v, place - 1), open_sums_of(v, place));
        if (!closed->is_outermost)
            continue;
        add_values(v, &v->rows.items[closed->row].total, open_sums_of(v, place));
        v->rows.items[closed->row].is_open = false;
    }
    v->open_sums.count = v->open_frames.count * v->spec.value_count;
}

/* By module, most calls stay in their caller's row. */
static bool is_in_last_open_row(const stack_view *v, frame f) {
    if (!v->open_frames.count)
        return false;
    const view_row *row = &v->rows.items[v->open_frames.items[v->open_frames.count - 1].row];
    return row->keys[CODE] == f.code && row->origin == f.origin;
}

static void open_frame_at(stack_view *v, uint32_t top, frame f, size_t depth) {
    if (is_in_last_open_row(v, f))
        return;
    uint32_t row = row_below(v, top, f);
    if (array_extend_to(&v->open_sums, v->open_sums.count + v->spec.value_count) &&
        array_push(&v->open_frames, ((open_frame){row, (uint32_t)depth, !v->rows.items[row].is_open})))
        v->rows.items[row].is_open = true;
}

static void add_to_flat_view(stack_view *v, uint32_t top, uint32_t node, const uint64_t *values) {
    if (top != v->last_top || !node)
        v->open_nodes.nodes.count = 0;
    size_t depth = node ? prefix_path_move(&v->open_nodes, &v->spec.profile->calls, node) : 0;
    close_frames(v, depth);
    if (!node)
        open_frame_at(v, top, label_frame(v, LABEL_NO_STACK), 0);
    for (const frame *f;
         depth < v->open_nodes.nodes.count && (f = frames_of(v, v->open_nodes.nodes.items[depth])) != NULL; depth++) {
        do
            open_frame_at(v, top, *f, depth);
        while (!f++->is_innermost);
    }
    if (memory_failed() || !v->open_frames.count)
        return;
    size_t last = v->open_frames.count - 1;
    add_values(v, &v->rows.items[v->open_frames.items[last].row].self, values);
    values_merge(v->spec.rules, v->spec.value_count, open_sums_of(v, last), values);
}

/* Returns the node for the stack's owner and time bucket. */
static uint32_t top_of(stack_view *v, const profile_stack *stack, const row_facts *facts) {
    if (v->last_top && stack_view_likes_tree_order(v))
        return v->last_top;
    uint32_t owner = (uint32_t)grouping_row(&v->groups[OWNER], facts);
    uint32_t bucket = v->spec.splits_buckets ? stack->bucket : 0;
    uint32_t top =
        prefix_tree_child(&v->tree, 0, prefix_tree_child(&v->owners, prefix_tree_child(&v->owners, 0, owner), bucket));
    if (top >= v->rows.count && array_extend_to(&v->rows, top + (size_t)1))
        v->rows.items[top] = (view_row){
            .keys = {owner, v->spec.choice.kind == VIEW_TREE ? label_frame(v, LABEL_ALL).code : 0}, .bucket = bucket};
    return top;
}

bool stack_view_likes_tree_order(const stack_view *v) {
    return v && v->spec.choice.kind == VIEW_FLAT && !(v->spec.keys.bits & ~KEYS_OF_CODE) && !v->spec.splits_buckets;
}

void stack_view_add(stack_view *v, const profile_stack *stack, const row_facts *facts, const void *values) {
    uint32_t top = memory_failed() ? 0 : top_of(v, stack, facts);
    if (memory_failed())
        return;
    uint32_t node = v->spec.keys.bits & KEYS_OF_CODE ? stack->node : 0;
    if (v->spec.choice.kind == VIEW_FLAT) {
        add_to_flat_view(v, top, node, values);
        v->last_top = top;
        return;
    }
    list_frames(v, node);
    if (memory_failed())
        return;
    v->stack_count++;
    if (v->spec.choice.kind != VIEW_TREE) {
        add_to_list(v, top, values);
        return;
    }
    for (size_t i = v->path.count; i-- > 0;)
        top = row_below(v, top, v->path.items[i]);
    add_values(v, &v->rows.items[top].self, values);
}

/* Most calls have no self and one callee. Those share the callee's total, so there are about as many sums as stacks. */
static void add_up_tree(stack_view *v) {
    for (size_t node = 0; node < v->rows.count; node++)
        v->rows.items[node].total = v->rows.items[node].self;
    for (size_t node = v->rows.count; node-- > 1;) {
        uint32_t *above = &v->rows.items[v->tree.nodes.items[node].parent].total;
        uint32_t total = v->rows.items[node].total;
        uint32_t both = *above ? add_sum(v) : 0;
        if (both) {
            add_values(v, &both, sum_at(v, *above));
            add_values(v, &both, sum_at(v, total));
        }
        *above = both ? both : total;
    }
}

typedef struct {
    const cell *cells; /* It has one for each row of the side's table. */
    size_t side;
    bool is_module;
} key_column;

/* All that the cells of a view follow from. It borrows nothing from the view or the profile. */
typedef struct {
    view_row *rows;
    const uint64_t *sums;
    size_t value_count;
    size_t depth_column; /* Either of these two may be NO_COLUMN. */
    size_t start_column;
    double bucket_start_s;
    double bucket_length_s;
    key_column *keys; /* By column. */
    origin *origins;
    size_t first_value_column;
    size_t assembly_column; /* It follows the values, or is NO_COLUMN. */
    const view_column *columns;
} view_cells;

static cell value_cell(const view_column *c, const uint64_t *sum) {
    uint64_t basis = c->basis ? sum[c->basis - 1] : 0;
    if (!c->value || (c->needs_basis && !basis) || (c->gaps && sum[c->gaps - 1]))
        return cell_null();
    if (c->cell_of)
        return c->cell_of(sum + c->value - 1);
    cell value = cell_count(sum[c->value - 1]);
    if (c->spec.type == CELL_REAL)
        value = cell_real((double)value.count * (c->times > 0 ? c->times : 1) /
                          (c->over ? (double)sum[c->over - 1] : 1) / c->per);
    value.is_rough = c->spec.flags & COLUMN_SAMPLED && basis < FEW_SAMPLES;
    return value;
}

static cell cell_at(const void *source, size_t row_index, size_t column_index) {
    const view_cells *s = source;
    const view_row *row = &s->rows[row_index];
    if (column_index == s->assembly_column)
        return cell_text(s->origins[row->origin].assembly);
    if (column_index >= s->first_value_column) {
        const view_column *c = &s->columns[column_index - s->first_value_column];
        return value_cell(c, s->sums + (c->is_total ? row->total : row->self) * s->value_count);
    }
    if (column_index == s->depth_column)
        return cell_count(row->depth);
    if (column_index == s->start_column)
        return cell_real(s->bucket_start_s + row->bucket * s->bucket_length_s);
    const key_column *key = &s->keys[column_index];
    const char *module = key->is_module ? s->origins[row->origin].module : NULL;
    return module ? cell_text(module) : key->cells[row->keys[key->side]];
}

static key_column copy_key_column(const stack_view *v, const char *name, arena *memory) {
    size_t side = table_find_column(&v->key_tables[CODE], name) == NO_COLUMN ? OWNER : CODE;
    const table *from = &v->key_tables[side];
    size_t index = table_find_column(from, name);
    cell *cells = arena_alloc_array(memory, from->row_count + 1, sizeof *cells);
    for (size_t row = 0; cells && row < from->row_count; row++)
        cells[row] = table_get(from, row, index);
    return (key_column){cells, side, text_equal(name, key_name(KEY_MODULE))};
}

static void add_key_columns(const stack_view *v, table *t, view_cells *s) {
    arena *memory = &t->memory;
    const stack_profile *p = v->spec.profile;
    s->depth_column = s->start_column = NO_COLUMN;
    if (v->spec.choice.kind == VIEW_TREE)
        s->depth_column = TABLE_COLUMN(t, "depth", COLUMN_ID | COLUMN_NOT_IN_TEXT, FACT_COUNT);
    if (v->spec.splits_buckets) {
        s->start_column = TABLE_COLUMN(t, "start_s", FACT_SECONDS, .merge = MERGE_KEY);
        s->bucket_start_s = p->bucket_start_s;
        s->bucket_length_s = p->bucket_length_s;
    }
    size_t first_key = t->columns.count;
    grouping in_order;
    grouping_init(&in_order, v->spec.model, &v->spec.keys, t);
    grouping_free(&in_order);
    s->first_value_column = t->columns.count;
    s->keys = arena_alloc_array(memory, t->columns.count + 1, sizeof *s->keys);
    for (size_t i = first_key; s->keys && i < t->columns.count; i++)
        s->keys[i] = copy_key_column(v, t->columns.items[i].name, memory);
    s->origins = arena_alloc_array(memory, dict_count(&v->origins) + 1, sizeof *s->origins);
    for (uint32_t i = 0; s->origins && i < dict_count(&v->origins); i++) {
        const origin *from = origin_at(v, i);
        s->origins[i].module = from->module ? arena_strdup(memory, from->module) : NULL;
        s->origins[i].assembly = from->assembly ? arena_strdup(memory, from->assembly) : NULL;
    }
}

static void add_value_column(const stack_view *v, table *t, const view_column *c) {
    column_spec spec = c->spec;
    /* A stack that passes through two assemblies is in the total of each, as it is with the other keys of code. */
    if (spec.overlaps && v->spec.keys.bits & KEY_BIT(KEY_ASSEMBLY))
        spec.overlaps = arena_printf(&t->memory, "assembly,%s", spec.overlaps);
    if (spec.overlaps && v->spec.keys.bits & KEY_BIT(KEY_ADDRESS))
        spec.overlaps = arena_printf(&t->memory, "%s,address", spec.overlaps);
    size_t index = table_declare_column(t, &spec);
    if (index != NO_COLUMN)
        t->columns.items[index].whole = c->whole;
}

/* The rows of a list are the nodes of the second level. Returns their number. */
static size_t copy_list_rows(const stack_view *v, view_row *rows) {
    size_t count = 0;
    for (size_t node = 1; node < v->rows.count; node++)
        if (v->tree.nodes.items[node].parent)
            rows[count++] = v->rows.items[node];
    return count;
}

/* The rows of a tree are in depth-first order, with heavier calls first. Returns their number. */
static size_t copy_tree_rows(stack_view *v, size_t order_value, view_row *rows) {
    add_up_tree(v);
    size_t size = prefix_tree_size(&v->tree);
    uint64_t *lightness = memory_zeroed(size, sizeof *lightness);
    for (size_t node = 1; lightness && node < size; node++)
        lightness[node] = ~sum_at(v, v->rows.items[node].total)[order_value - 1];
    uint32_t *places = lightness ? prefix_tree_places(&v->tree, lightness) : NULL;
    free(lightness);
    for (size_t node = 1; places && node < size; node++)
        rows[places[node] - 1] = v->rows.items[node];
    free(places);
    return size - 1;
}

table *stack_view_add_table(const stack_view *v, result *r, const char *name_if_flat) {
    view_choice choice = v ? v->spec.choice : (view_choice){0};
    const char *const names[] = {
        [VIEW_FLAT] = name_if_flat, [VIEW_CALLERS] = "callers", [VIEW_CALLEES] = "callees", [VIEW_TREE] = "tree"};
    table *t = result_add_table(r, names[choice.kind], choice.kind == VIEW_TREE ? TABLE_IS_TREE : 0);
    if (!v || !choice.focus)
        return t;
    t->title =
        arena_printf(&t->memory, "%s %s", choice.kind == VIEW_CALLERS ? "Callers of" : "Called by", choice.focus);
    if (!v->has_found_focus)
        warnings_add(&r->warnings, "no_match",
                     "no function on a selected stack matches '%s'; try '*%s*', or see --by function", choice.focus,
                     choice.focus);
    return t;
}

/* Each of these two frees what is no longer needed, which makes room for the next step. */
static void make_code_cells(stack_view *v) {
    if (!memory_failed())
        close_frames(v, 0);
    prefix_tree_compact(&v->tree);
    prefix_tree_free(&v->owners);
    array_free(&v->frames);
    array_free(&v->first_frame);
    array_free(&v->path);
    array_free(&v->open_nodes.nodes);
    array_free(&v->open_frames);
    array_free(&v->open_sums);
    row_map_compact(&v->codes);
    for (size_t code = 0; code < v->codes.count && !memory_failed(); code++) {
        row_facts facts = facts_of_code(v, *(const code_example *)row_map_value(&v->codes, code));
        grouping_add_row(&v->groups[CODE], &facts);
    }
    row_map_free(&v->codes);
}

static void hand_over_keys(stack_view *v, table *t) {
    for (size_t side = 0; side < SIDES; side++) {
        grouping_free(&v->groups[side]);
        arena_take(&t->memory, &v->key_tables[side].memory);
        table_free(&v->key_tables[side]);
    }
    dict_free(&v->origins);
}

void stack_view_finish(stack_view *v, table *t, const view_column *columns, size_t column_count, size_t order) {
    if (!v)
        return;
    bool is_tree = v->spec.choice.kind == VIEW_TREE;
    view_cells s = {.value_count = v->spec.value_count};
    make_code_cells(v);
    add_key_columns(v, t, &s);
    hand_over_keys(v, t);
    s.columns = arena_copy(&t->memory, columns, column_count * sizeof *columns); /* No text of theirs is read again. */
    for (size_t i = 0; i < column_count && !memory_failed(); i++)
        add_value_column(v, t, &columns[i]);
    s.assembly_column = v->describes_assemblies ? TABLE_COLUMN(t, "assembly", .drop_rank = 1, FACT_TEXT) : NO_COLUMN;
    s.rows = arena_alloc_raw(&t->memory, prefix_tree_size(&v->tree) * sizeof *s.rows);
    size_t row_count = 0;
    if (!memory_failed())
        row_count = is_tree ? copy_tree_rows(v, columns[order].value, s.rows) : copy_list_rows(v, s.rows);
    prefix_tree_free(&v->tree);
    array_free(&v->rows);
    s.sums = arena_copy(&t->memory, v->sums.items, v->sums.count * sizeof *s.sums);
    array_free(&v->sums);
    free(v);
    const view_cells *kept = arena_copy(&t->memory, &s, sizeof s);
    if (memory_failed())
        return;
    table_compute_cells(t, row_count, cell_at, kept);
    if (is_tree) {
        t->weight_column = s.first_value_column + order;
        return;
    }
    table_sort(t, s.first_value_column + order, true);
    t->compute = NULL; /* Sorting has stored the cells. */
}
