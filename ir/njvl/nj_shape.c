#include "ir/njvl/nj_shape.h"

typedef struct Edge {
    BlockId source;
    uint32_t next; /* into the same block */
} Edge;

typedef VEC(Edge) Edges;

typedef struct Successors {
    BlockId blocks[3];
    uint32_t remaining;
} Successors;

/* A search that fetched each terminator as it came to it would wait for memory at every step. */
static Successors *list_successors(const Function *fn) {
    Successors *successors = allocate(fn->blocks.count, sizeof *successors);
    for (BlockId id = 1; id < fn->blocks.count; id++)
        if (block_at(fn, id)->label) successors[id].remaining = cfg_successors(fn, id, successors[id].blocks);
    return successors;
}

/* Successors are taken last to first, which keeps the order near the source's. */
static void order_blocks(Shape *shape, const Function *fn, Edges *edges) {
    Successors *successors = list_successors(fn);
    Indexes path = {0};
    Indexes postorder = {0};
    VEC_PUSH(path, 1);
    shape->blocks[1].rank = 1;
    while (path.count) {
        BlockId block = VEC_TOP(path);
        if (!successors[block].remaining) {
            VEC_PUSH(postorder, VEC_POP(path));
            continue;
        }
        BlockId target = successors[block].blocks[--successors[block].remaining];
        VEC_PUSH(*edges, (Edge){block, shape->blocks[target].first_edge});
        shape->blocks[target].first_edge = edges->count - 1;
        if (!shape->blocks[target].rank) VEC_PUSH(path, target);
        shape->blocks[target].rank = 1;
    }
    while (postorder.count) {
        VEC_PUSH(shape->order, VEC_POP(postorder));
        shape->blocks[VEC_TOP(shape->order)].rank = shape->order.count;
    }
    free(successors);
    VEC_FREE(path);
    VEC_FREE(postorder);
}

/* The far dominators are skew-binary jumps, so this takes logarithmic time. */
static BlockId common_dominator(const BlockShape *blocks, BlockId a, BlockId b) {
    while (a != b) {
        if (blocks[a].depth == blocks[b].depth) {
            bool far = blocks[a].far_dominator != blocks[b].far_dominator;
            a = far ? blocks[a].far_dominator : blocks[a].dominator;
            b = far ? blocks[b].far_dominator : blocks[b].dominator;
            continue;
        }
        BlockId *deeper = blocks[a].depth > blocks[b].depth ? &a : &b;
        uint32_t wanted = blocks[deeper == &a ? b : a].depth;
        const BlockShape *from = &blocks[*deeper];
        *deeper = blocks[from->far_dominator].depth >= wanted ? from->far_dominator : from->dominator;
    }
    return a;
}

/* In a reducible graph the back edges make no difference, so one sweep is enough. */
static void find_dominators(Shape *shape, const Edges *edges) {
    BlockShape *blocks = shape->blocks;
    for (uint32_t i = 0; i < shape->order.count; i++) {
        BlockShape *block = &blocks[shape->order.items[i]];
        for (uint32_t edge = block->first_edge; edge; edge = edges->items[edge].next) {
            BlockId source = edges->items[edge].source;
            if (blocks[source].rank >= block->rank) continue;
            block->dominator = block->forward_arrivals++ ? common_dominator(blocks, block->dominator, source) : source;
        }
        const BlockShape *parent = &blocks[block->dominator];
        const BlockShape *far = &blocks[parent->far_dominator];
        bool even = parent->depth - far->depth == far->depth - blocks[far->far_dominator].depth;
        block->depth = parent->depth + 1;
        block->far_dominator = even ? far->far_dominator : block->dominator;
    }
}

/* The head of the outermost loop found so far that holds the block, or the block. */
static BlockId representative(BlockShape *blocks, BlockId block) {
    while (blocks[block].merged_into) {
        BlockId parent = blocks[block].merged_into;
        if (blocks[parent].merged_into) blocks[block].merged_into = blocks[parent].merged_into;
        block = parent;
    }
    return block;
}

static bool find_loop(BlockShape *blocks, BlockId head, const Edges *edges, Indexes *pending) {
    for (uint32_t edge = blocks[head].first_edge; edge; edge = edges->items[edge].next) {
        BlockId source = edges->items[edge].source;
        if (blocks[source].rank < blocks[head].rank) continue;
        if (common_dominator(blocks, source, head) != head) return false;
        blocks[head].loop = head;
        VEC_PUSH(*pending, source);
    }
    while (pending->count) {
        BlockId id = representative(blocks, VEC_POP(*pending));
        if (id == head) continue;
        BlockShape *block = &blocks[id];
        block->merged_into = head;
        *(block->loop ? &block->outer_loop : &block->loop) = head;
        for (uint32_t edge = block->first_edge; edge; edge = edges->items[edge].next)
            VEC_PUSH(*pending, edges->items[edge].source);
    }
    return true;
}

static void find_depths(Shape *shape) {
    for (uint32_t i = 0; i < shape->order.count; i++) {
        BlockShape *block = &shape->blocks[shape->order.items[i]];
        bool is_head = block->loop == shape->order.items[i];
        block->loop_depth = shape->blocks[is_head ? block->outer_loop : block->loop].loop_depth + is_head;
        if (block->loop_depth > shape->loop_depth) shape->loop_depth = block->loop_depth;
    }
}

bool shape_find(Shape *shape, const Function *fn) {
    *shape = (Shape){.blocks = allocate(fn->blocks.count, sizeof(BlockShape))};
    Edges edges = {0};
    Indexes pending = {0};
    VEC_RESERVE(edges, 2 * (size_t)fn->blocks.count);
    VEC_PUSH(edges, (Edge){0});
    order_blocks(shape, fn, &edges);
    find_dominators(shape, &edges);
    bool reducible = true;
    for (uint32_t i = shape->order.count; reducible && i--;)
        reducible = find_loop(shape->blocks, shape->order.items[i], &edges, &pending);
    find_depths(shape);
    VEC_FREE(edges);
    VEC_FREE(pending);
    return reducible;
}

void shape_free(Shape *shape) {
    free(shape->blocks);
    VEC_FREE(shape->order);
}
