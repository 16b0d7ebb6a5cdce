#include "base/arena.h"

#include "base/buffer.h"

struct arena_block {
    arena_block *next;
    uint64_t data[];
};

enum { SMALLEST_BLOCK = 1024, LARGEST_BLOCK = 256 * 1024 };

static void *allocate_in_new_block(arena *a, size_t size) {
    size_t usual = MIN_OF(MAX_OF(a->total, SMALLEST_BLOCK), LARGEST_BLOCK);
    size_t block_size = MAX_OF(usual, size);
    arena_block *block = memory_alloc(sizeof *block + block_size);
    if (!block)
        return NULL;
    block->next = a->blocks;
    a->blocks = block;
    a->total += block_size;
    if (block_size - size > a->left) {
        a->next = (uint8_t *)block->data + size;
        a->left = block_size - size;
    }
    return block->data;
}

void *arena_alloc_raw(arena *a, size_t size) {
    if (size > SIZE_MAX / 2) {
        memory_fail();
        return NULL;
    }
    size = (size + 7) & ~(size_t)7;
    if (size > a->left || !a->next)
        return allocate_in_new_block(a, size);
    a->next += size;
    a->left -= size;
    return a->next - size;
}

void *arena_alloc(arena *a, size_t size) {
    void *memory = arena_alloc_raw(a, size);
    return memory ? memset(memory, 0, size) : NULL;
}

void *arena_alloc_array(arena *a, size_t count, size_t item_size) {
    return arena_alloc(a, item_size && count > SIZE_MAX / item_size ? SIZE_MAX : count * item_size);
}

void *arena_copy(arena *a, const void *bytes, size_t size) {
    uint8_t *copy = arena_alloc_raw(a, size == SIZE_MAX ? size : size + 1);
    if (!copy)
        return NULL;
    copy[size] = 0;
    return size ? memcpy(copy, bytes, size) : copy;
}

char *arena_strdup(arena *a, const char *text) {
    return arena_copy(a, text, strlen(text));
}

char *arena_printf(arena *a, const char *format, ...) {
    buffer text = {0};
    BUFFER_APPEND_ARGUMENTS(&text, format);
    char *copy = text.failed ? NULL : arena_copy(a, text.data, text.size);
    buffer_free(&text);
    return copy;
}

void arena_take(arena *to, arena *from) {
    while (from->blocks) {
        arena_block *block = from->blocks;
        from->blocks = block->next;
        block->next = to->blocks;
        to->blocks = block;
    }
    to->total += from->total;
    *from = (arena){0};
}

void arena_free(arena *a) {
    while (a->blocks) {
        arena_block *next = a->blocks->next;
        free(a->blocks);
        a->blocks = next;
    }
    *a = (arena){0};
}
