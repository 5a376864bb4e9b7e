#include "base/memory.h"

#include <stdio.h>
#include <string.h>

#include "base/diagnostic.h"

enum { FIRST_ARRAY = 96, SMALL_ARRAY = 1024, FIRST_CHUNK = 256, LARGEST_CHUNK = 1 << 16, ALIGNMENT = 8 };

/* The C library keeps freed blocks up to this size at hand, but only malloc looks for them. */
enum { LARGEST_CACHED = 1024 };

struct ArenaChunk {
    struct ArenaChunk *previous;
    void *adopted; /* in place of words of its own */
    uint64_t words[];
};

static void *checked(void *memory) {
    if (memory) return memory;
    fputs("njvl: out of memory\n", stderr);
    _Exit(STATUS_INTERNAL);
}

/* Room for at least one item. */
static size_t bytes_for(size_t count, size_t size) {
    size_t bytes = 0;
    if (__builtin_mul_overflow(count ? count : 1, size, &bytes)) checked(NULL);
    return bytes;
}

void *allocate(size_t count, size_t size) {
    size_t bytes = bytes_for(count, size);
    return bytes > LARGEST_CACHED ? checked(calloc(1, bytes)) : memset(reallocate(NULL, count, size), 0, bytes);
}

void *reallocate(void *memory, size_t count, size_t size) {
    size_t bytes = bytes_for(count, size);
    return checked(memory ? realloc(memory, bytes ? bytes : 1) : malloc(bytes ? bytes : 1));
}

void *duplicate(const void *memory, size_t size) {
    void *copy = reallocate(NULL, 1, size);
    return size ? memcpy(copy, memory, size) : copy;
}

void *vec_grow(void *items, uint32_t *capacity, size_t needed, size_t size) {
    /* Most arrays are short-lived and small, and cost more in calls than in bytes. */
    size_t grown = !*capacity                       ? 8 + FIRST_ARRAY / size
                   : *capacity * size < SMALL_ARRAY ? 4 * (size_t)*capacity
                                                    : 2 * (size_t)*capacity;
    if (grown < needed || grown > UINT32_MAX) grown = needed;
    if (grown > UINT32_MAX) return checked(NULL);
    *capacity = (uint32_t)grown;
    return reallocate(items, grown, size);
}

void *vec_extend(void *items, uint32_t *count, uint32_t *capacity, size_t needed, size_t size) {
    if (needed > *capacity) items = vec_grow(items, capacity, needed, size);
    memset((char *)items + *count * size, 0, (*capacity - *count) * size);
    *count = *capacity;
    return items;
}

/* It goes behind the chunk in use, whose rest stays free. */
void *arena_adopt(Arena *arena, void *memory) {
    struct ArenaChunk **link = arena->chunk ? &arena->chunk->previous : &arena->chunk;
    *link = duplicate(&(struct ArenaChunk){*link, memory}, sizeof **link);
    return memory;
}

void *arena_allocate(Arena *arena, size_t count, size_t size) {
    size_t bytes = (count * size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    if (!arena->capacity || bytes > arena->capacity - arena->used) {
        size_t capacity = arena->capacity ? 4 * arena->capacity : FIRST_CHUNK;
        if (capacity > LARGEST_CHUNK) capacity = LARGEST_CHUNK;
        if (bytes > capacity / 2) return arena_adopt(arena, allocate(count, size));
        struct ArenaChunk *chunk = reallocate(NULL, 1, sizeof *chunk + capacity);
        *chunk = (struct ArenaChunk){.previous = arena->chunk};
        *arena = (Arena){chunk, 0, capacity};
    }
    void *memory = (char *)arena->chunk->words + arena->used;
    arena->used += bytes;
    return memset(memory, 0, bytes);
}

void arena_free(Arena *arena) {
    for (struct ArenaChunk *chunk = arena->chunk, *previous = NULL; chunk; chunk = previous) {
        previous = chunk->previous;
        free(chunk->adopted);
        free(chunk);
    }
    *arena = (Arena){0};
}
