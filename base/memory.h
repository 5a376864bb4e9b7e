/* Allocation, growable arrays and arenas. Running out of memory is the one failure that ends the process. */
#ifndef NJVL_BASE_MEMORY_H
#define NJVL_BASE_MEMORY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Zeroed memory, released with free(). Never NULL. */
void *allocate(size_t count, size_t size);
void *reallocate(void *memory, size_t count, size_t size);
void *duplicate(const void *memory, size_t size);

/* A growable array; all zeros is an empty one. The macros evaluate `vec` more than once, and growth moves the items. */
#define VEC(Item)                 \
    struct {                      \
        Item *items;              \
        uint32_t count, capacity; \
    }
#define VEC_RESERVE(vec, needed)                                                                             \
    ((needed) > (vec).capacity                                                                               \
         ? (void)((vec).items = vec_grow((void *)(vec).items, &(vec).capacity, needed, sizeof *(vec).items)) \
         : (void)0)
/* The item is evaluated before the count rises, and must not itself push to `vec`. */
#define VEC_PUSH(vec, ...) \
    (VEC_RESERVE(vec, (size_t)(vec).count + 1), (vec).items[(vec).count] = (__VA_ARGS__), (void)(vec).count++)
/* Appends items of all zeros, until there are at least `needed`. */
#define VEC_EXTEND(vec, needed)                                                                                      \
    ((needed) > (vec).count                                                                                          \
         ? (void)((vec).items = vec_extend((vec).items, &(vec).count, &(vec).capacity, needed, sizeof *(vec).items)) \
         : (void)0)
#define VEC_POP(vec) ((vec).items[--(vec).count])
#define VEC_TOP(vec) ((vec).items[(vec).count - 1])
#define VEC_FREE(vec) (free((void *)(vec).items), (vec).items = NULL, (void)((vec).count = (vec).capacity = 0))
#define VEC_COPY(to, from)                                                                    \
    ((to).items = duplicate((const void *)(from).items, (from).count * sizeof *(from).items), \
     (void)((to).count = (to).capacity = (from).count))

void *vec_grow(void *items, uint32_t *capacity, size_t needed, size_t size);
void *vec_extend(void *items, uint32_t *count, uint32_t *capacity, size_t needed, size_t size);

typedef VEC(uint32_t) Indexes;

/* Zeroed memory that never moves and is released all at once; all zeros is an empty arena. */
typedef struct Arena {
    struct ArenaChunk *chunk;
    size_t used, capacity;
} Arena;

void *arena_allocate(Arena *arena, size_t count, size_t size);
/* Has the arena free a block from the functions above, which it returns. */
void *arena_adopt(Arena *arena, void *memory);
void arena_free(Arena *arena);

#endif
