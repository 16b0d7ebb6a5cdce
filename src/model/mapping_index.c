/* Most mappings overlap no other, and are found by their base. The rest go into a segment tree: their ends cut the
 * addresses into pieces, and a mapping is listed at the few nodes that cover its pieces. So those that hold an address
 * are in the lists on the way from its piece to the root. */
#include "model/mapping_index.h"

enum { MIN_FOR_RADIX = 128, MIN_FOR_WIDE_DIGITS = 4096, WIDE_DIGIT_BITS = 11 };

typedef struct {
    uint64_t base;
    const mapping *mapping;
} placed;

struct mapping_index {
    uint64_t lowest; /* No mapping holds an address outside these two. */
    uint64_t highest;
    placed *alone; /* By base. */
    size_t alone_count;
    ARRAY(uint64_t)
    pieces;            /* Where each starts. Piece i is node `pieces.count` + i, and a node's parent is its half. */
    size_t *list_ends; /* By node. Its list starts where that of the node before it ends. */
    const mapping **listed; /* Each list is in the order of dies_first(). */
};

static int compare_bases(const void *left, const void *right) {
    return ORDER_OF(((const placed *)left)->base, ((const placed *)right)->base);
}

/* A radix sort, over only the bits in which the bases differ. The result takes the place of `items`. */
static placed *sort_by_base(placed *items, size_t count) {
    placed *spare = count > MIN_FOR_RADIX && count < UINT32_MAX ? memory_alloc(count * sizeof *spare) : NULL;
    if (!spare) {
        qsort(items, count, sizeof *items, compare_bases);
        return items;
    }
    uint64_t differing = 0;
    for (size_t i = 1; i < count; i++)
        differing |= items[i].base ^ items[0].base;
    placed *from = items;
    placed *to = spare;
    unsigned digit_bits = count > MIN_FOR_WIDE_DIGITS ? WIDE_DIGIT_BITS : 8;
    size_t last_digit = ((size_t)1 << digit_bits) - 1;
    uint32_t starts[(1 << WIDE_DIGIT_BITS) + 1];
    for (unsigned shift = 0; shift < 64 && differing >> shift; shift += digit_bits) {
        while (!(differing >> shift & 1))
            shift++;
        memset(starts, 0, (last_digit + 2) * sizeof *starts);
        for (size_t i = 0; i < count; i++)
            starts[(from[i].base >> shift & last_digit) + 1]++;
        for (size_t digit = 1; digit <= last_digit; digit++)
            starts[digit] += starts[digit - 1];
        for (size_t i = 0; i < count; i++)
            to[starts[from[i].base >> shift & last_digit]++] = from[i];
        placed *sorted = to;
        to = from;
        from = sorted;
    }
    free(to);
    return from;
}

/* Of two that never die, the inner one comes first. */
static int dies_first(const void *left, const void *right) {
    const mapping *a = *(const mapping *const *)left;
    const mapping *b = *(const mapping *const *)right;
    if (a->died != b->died)
        return ORDER_OF(a->died, b->died);
    if (a->code->base != b->code->base)
        return ORDER_OF(b->code->base, a->code->base);
    if (a->code->size != b->code->size)
        return ORDER_OF(b->code->size, a->code->size);
    return a->born != b->born ? ORDER_OF(a->born, b->born) : ORDER_OF(a, b);
}

static int compare_addresses(const void *left, const void *right) {
    return ORDER_OF(*(const uint64_t *)left, *(const uint64_t *)right);
}

static size_t count_pieces_up_to(const mapping_index *index, uint64_t address) {
    size_t low = 0;
    for (size_t high = index->pieces.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (index->pieces.items[middle] <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Until `listed` is there, this only counts. */
static void add_to_node(mapping_index *index, size_t node, const mapping *m) {
    if (index->listed)
        index->listed[index->list_ends[node]] = m;
    index->list_ends[node]++;
}

static void add_to_tree(mapping_index *index, const mapping *m) {
    size_t first = index->pieces.count + count_pieces_up_to(index, m->code->base) - 1;
    size_t end = index->pieces.count + count_pieces_up_to(index, code_range_last(*m->code));
    for (; first < end; first /= 2, end /= 2) {
        if (first % 2)
            add_to_node(index, first++, m);
        if (end % 2)
            add_to_node(index, --end, m);
    }
}

static void cut_into_pieces(mapping_index *index, const mapping *const *items, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const code_range *code = items[i]->code;
        if (i && code == items[i - 1]->code)
            continue;
        (void)array_push(&index->pieces, code->base);
        if (code_range_last(*code) < UINT64_MAX)
            (void)array_push(&index->pieces, code_range_last(*code) + 1);
    }
    array_sort(&index->pieces, compare_addresses);
    size_t kept = 0;
    for (size_t i = 0; i < index->pieces.count; i++)
        if (!kept || index->pieces.items[i] != index->pieces.items[kept - 1])
            index->pieces.items[kept++] = index->pieces.items[i];
    index->pieces.count = kept;
    array_trim(&index->pieces);
}

static void build_tree(mapping_index *index, const mapping **items, size_t count) {
    cut_into_pieces(index, items, count);
    size_t nodes = 2 * index->pieces.count;
    index->list_ends = memory_zeroed(nodes, sizeof *index->list_ends);
    if (!index->list_ends || memory_failed())
        return;
    qsort((void *)items, count, sizeof(mapping *), dies_first);
    for (size_t i = 0; i < count; i++)
        add_to_tree(index, items[i]);
    size_t total = 0;
    for (size_t node = 0; node < nodes; node++) {
        size_t length = index->list_ends[node];
        index->list_ends[node] = total;
        total += length;
    }
    index->listed = (const mapping **)memory_zeroed(total, sizeof(mapping *));
    for (size_t i = 0; index->listed && i < count; i++)
        add_to_tree(index, items[i]);
}

mapping_index *mapping_index_create(const mapping *all, size_t count) {
    mapping_index *index = memory_zeroed(1, sizeof *index);
    placed *sorted = index ? memory_alloc(count * sizeof *sorted) : NULL;
    if (!sorted) {
        free(index);
        return NULL;
    }
    for (size_t i = 0; i < count; i++)
        sorted[i] = (placed){all[i].code->base, &all[i]};
    sorted = sort_by_base(sorted, count);
    *index = (mapping_index){.lowest = sorted[0].base, .alone = sorted};
    ARRAY(const mapping *) overlapping = {0};
    for (size_t i = 0; i < count; i++) {
        uint64_t last = code_range_last(*sorted[i].mapping->code);
        if ((i && sorted[i].base <= index->highest) || (i + 1 < count && sorted[i + 1].base <= last))
            (void)array_push(&overlapping, sorted[i].mapping);
        else
            sorted[index->alone_count++] = sorted[i];
        index->highest = MAX_OF(index->highest, last);
    }
    if (overlapping.count)
        build_tree(index, overlapping.items, overlapping.count);
    array_free(&overlapping);
    return index;
}

static const mapping *find_alone(const mapping_index *index, uint64_t address) {
    size_t low = 0;
    for (size_t high = index->alone_count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (index->alone[middle].base <= address)
            low = middle + 1;
        else
            high = middle;
    }
    const placed *nearest = low ? &index->alone[low - 1] : NULL;
    return nearest && address - nearest->base < nearest->mapping->code->size ? nearest->mapping : NULL;
}

static const mapping *next_in_list(const mapping *const *list, size_t count, uint32_t epoch, epoch_span *steady) {
    size_t low = 0;
    for (size_t high = count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (list[middle]->died <= epoch)
            low = middle + 1;
        else
            high = middle;
    }
    if (low)
        epoch_span_cut(steady, list[low - 1]->died, epoch);
    return low < count ? list[low] : NULL;
}

const mapping *mapping_index_next_to_die(const mapping_index *index, uint64_t address, uint32_t epoch,
                                         epoch_span *steady) {
    if (address < index->lowest || address > index->highest)
        return NULL;
    const mapping *next = find_alone(index, address);
    if (next)
        return next_in_list(&next, 1, epoch, steady);
    size_t pieces = index->listed ? count_pieces_up_to(index, address) : 0;
    for (size_t node = pieces ? index->pieces.count + pieces - 1 : 0; node; node /= 2) {
        size_t first = index->list_ends[node - 1];
        const mapping *m = next_in_list(index->listed + first, index->list_ends[node] - first, epoch, steady);
        if (m && (!next || dies_first((const void *)&m, (const void *)&next) < 0))
            next = m;
    }
    return next;
}

void mapping_index_destroy(mapping_index *index) {
    if (!index)
        return;
    free(index->alone);
    array_free(&index->pieces);
    free(index->list_ends);
    free((void *)index->listed);
    free(index);
}
