#include "model/code_views.h"

#include "base/random.h"

/* Going through a longer history for each epoch would cost more than sharing gains. */
enum { LONGEST_SHARED_HISTORY = 1024 };

/* Two sums of well-mixed numbers, one for each image, tell the sets apart in whatever order they were loaded. */
typedef struct {
    uint64_t digests[2];
    uint32_t kernel_changes;
    uint32_t is_shared;
} view_key;

static uint32_t count_kernel_changes(const code_map *map, uint32_t epoch) {
    size_t low = 0;
    for (size_t high = map->kernel_epochs.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (map->kernel_epochs.items[middle] <= epoch)
            low = middle + 1;
        else
            high = middle;
    }
    return (uint32_t)low;
}

static view_key key_of(const code_map *map, const process *p, uint32_t epoch) {
    const address_space *images = &p->images;
    if (p->methods.all.count || images->has_late_claims || images->all.count > LONGEST_SHARED_HISTORY)
        return (view_key){.digests = {p->index, epoch}};
    view_key key = {.kernel_changes = count_kernel_changes(map, epoch), .is_shared = true};
    for (size_t i = 0; i < images->all.count; i++) {
        const mapping *m = &images->all.items[i];
        if (m->born <= epoch && epoch < m->died) {
            key.digests[0] += random_mix((uintptr_t)m->code);
            key.digests[1] += random_mix(~(uint64_t)(uintptr_t)m->code);
        }
    }
    return key;
}

code_view code_views_find(code_views *v, const code_map *map, const process *p, uint32_t epoch) {
    code_view own = {p, epoch, UINT32_MAX};
    if (!array_extend_to(&v->recent, (size_t)p->index + 1))
        return own;
    recent_view *recent = &v->recent.items[p->index];
    if (recent->id && recent->epoch == epoch)
        return *(const code_view *)row_map_value(&v->views, recent->id - 1);
    v->views.key_size = sizeof(view_key);
    v->views.value_size = sizeof(code_view);
    view_key key = key_of(map, p, epoch);
    uint32_t index = row_map_put(&v->views, &key);
    if (index == ROW_MAP_FULL)
        return own;
    code_view *view = row_map_value(&v->views, index);
    if (!view->id)
        *view = (code_view){p, epoch, index + 1};
    *recent = (recent_view){epoch, view->id};
    return *view;
}

void code_views_free(code_views *v) {
    row_map_free(&v->views);
    array_free(&v->recent);
}
