/* The order of a set of series. */
#include "query/series/view.h"

typedef struct {
    const series_owner *owner;
    size_t axis;
    double weight; /* The highest comes first. NAN goes last. */
    size_t first_seen;
    size_t rank; /* This is its place among the owners of all axes. */
    bool is_kept;
} owner_place;

typedef struct {
    series *series;
    size_t axis;
    size_t section;
    owner_place *owner;
    size_t first_seen;
} series_place;

static int compare_labels(const series_owner *a, const series_owner *b) {
    for (size_t i = 0; i < MIN_OF(a->label_count, b->label_count); i++) {
        cell x = a->labels[i].value;
        cell y = b->labels[i].value;
        int order = strcmp(a->labels[i].column, b->labels[i].column);
        if (!order && x.kind == CELL_COUNT && y.kind == CELL_COUNT)
            order = ORDER_OF(x.count, y.count);
        if (order)
            return order;
    }
    return ORDER_OF(a->label_count, b->label_count);
}

static int compare_owners(const void *left, const void *right) {
    const owner_place *a = *(owner_place *const *)left;
    const owner_place *b = *(owner_place *const *)right;
    int order = ORDER_OF(a->axis, b->axis);
    order = order ? order : ORDER_OF((bool)isnan(a->weight), (bool)isnan(b->weight));
    order = order ? order : ORDER_OF(b->weight, a->weight);
    order = order ? order : compare_labels(a->owner, b->owner);
    return order ? order : ORDER_OF(a->first_seen, b->first_seen);
}

static int compare_series(const void *left, const void *right) {
    const series_place *a = left;
    const series_place *b = right;
    int order = ORDER_OF(a->axis, b->axis);
    order = order ? order : ORDER_OF(a->section, b->section);
    order = order ? order : ORDER_OF(a->owner->rank, b->owner->rank);
    return order ? order : ORDER_OF(a->first_seen, b->first_seen);
}

static bool is_process(const series_owner *owner) {
    return series_owner_label(owner, "process").kind != CELL_NULL;
}

typedef struct {
    series_set *set;
    dict owners;
    dict sections;
    ARRAY(owner_place *) ranked;
    ARRAY(series_place) places;
} ordering;

static void place_series(ordering *o, size_t index, bool by_weight) {
    series *s = o->set->list.items[index];
    owner_place *owner = dict_put_value(&o->owners, (const void *)&s->owner, sizeof(void *));
    size_t axis = series_set_axis_index(o->set, s->axis);
    if (owner && !owner->owner) {
        *owner =
            (owner_place){s->owner, axis, by_weight || is_process(s->owner) ? s->owner->weight : 0, index, 0, true};
        (void)array_push(&o->ranked, owner);
    }
    series_place place = {s, axis, 0, owner, index};
    (void)array_push(&o->places, place);
}

/* Counts come before metrics; else sections stay in the order met. Those that are owners follow the owners' order. */
static void number_sections(ordering *o) {
    for (series_kind kind = SERIES_COUNT; kind <= SERIES_METRIC; kind++) {
        for (series_place *p = o->places.items; p < o->places.items + o->places.count; p++) {
            const series *s = p->series;
            if (s->kind != kind || s->section == s->owner->title)
                continue;
            const dict_entry *section = dict_put(&o->sections, s->section, strlen(s->section));
            p->section = section ? section->index : 0;
        }
    }
}

static bool weigh_by(ordering *o, const char *sort) {
    sort_request asked = sort_request_parse(&o->set->memory, sort);
    bool found = false;
    for (size_t i = 0; asked.name && i < o->places.count; i++) {
        const series *s = o->places.items[i].series;
        if (!text_equal_nocase(s->name, asked.name))
            continue;
        for (size_t n = 0; !found && n < o->ranked.count; n++)
            o->ranked.items[n]->weight = NAN;
        found = true;
        double total = cell_number(s->scaled_total.kind == CELL_NULL ? s->total : s->scaled_total);
        o->places.items[i].owner->weight = asked.rises ? -total : total;
    }
    return found;
}

static void rank_owners(ordering *o, size_t top) {
    qsort((void *)o->ranked.items, o->ranked.count, sizeof(void *), compare_owners);
    for (size_t i = 0, in_axis = 0; i < o->ranked.count; i++, in_axis++) {
        owner_place *owner = o->ranked.items[i];
        in_axis = i && owner->axis == o->ranked.items[i - 1]->axis ? in_axis : 0;
        owner->rank = i;
        owner->is_kept = !top || in_axis < top;
        o->set->owners_left_out += !owner->is_kept;
    }
}

bool series_order(series_set *set, const char *sort, size_t top) {
    ordering o = {.set = set, .owners = {.value_size = sizeof(owner_place)}};
    for (size_t i = 0; i < set->list.count && !memory_failed(); i++)
        place_series(&o, i, top > 0);
    bool is_sorted = !memory_failed() && sort && weigh_by(&o, sort);
    if (!memory_failed() && o.places.count) {
        rank_owners(&o, top);
        number_sections(&o);
        array_sort(&o.places, compare_series);
        set->list.count = 0;
        for (size_t i = 0; i < o.places.count; i++) {
            if (o.places.items[i].owner->is_kept)
                set->list.items[set->list.count++] = o.places.items[i].series;
            else
                series_clear(o.places.items[i].series);
        }
    }
    dict_free(&o.owners);
    dict_free(&o.sections);
    array_free(&o.ranked);
    array_free(&o.places);
    return is_sorted;
}
