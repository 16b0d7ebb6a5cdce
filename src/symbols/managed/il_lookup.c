#include "symbols/managed/il_lookup.h"

il_queries il_queries_of(il_queries all, uint32_t token) {
    size_t first = COUNT_BELOW(all.items, all.count, place, il_place(token, 0));
    size_t end = COUNT_BELOW(all.items, all.count, place, il_place(token, UINT32_MAX));
    return (il_queries){all.items + first, end - first};
}

void il_method_add_point(il_method *method, uint32_t offset, uint32_t file_id, uint32_t line) {
    il_point point = {offset, (uint32_t)method->points.count, file_id, line};
    if (lookup_is_real_line(line))
        (void)array_push(&method->points, point);
}

static int compare_points(const void *left, const void *right) {
    const il_point *a = left;
    const il_point *b = right;
    return a->offset != b->offset ? ORDER_OF(a->offset, b->offset) : ORDER_OF(a->order, b->order);
}

void il_method_answer(il_method *method, il_queries queries) {
    array_sort(&method->points, compare_points);
    for (size_t i = 0; method->points.count && i < queries.count; i++) {
        il_query *query = &queries.items[i];
        size_t before =
            COUNT_BELOW(method->points.items, method->points.count, offset, (uint32_t)query->place + (uint64_t)1);
        if (!before)
            continue;
        const il_point *point = &method->points.items[before - 1];
        query->file = method->file_name(method->reader, point->file_id);
        query->line = point->line;
    }
    method->points.count = 0;
}
