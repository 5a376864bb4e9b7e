#include "ir/njvl/local_sets.h"

static bool nodes_are_equal(const SetNode *a, const SetNode *b) {
    uint64_t differing = 0;
    for (uint32_t i = 0; i < LEAF_WORDS; i++) differing |= a->words[i] ^ b->words[i];
    return !differing;
}

void local_sets_init(LocalSets *sets, uint32_t local_count) {
    *sets = (LocalSets){.universe = local_count, .first_count = local_count};
    if (local_count > 1 << LEAF_BITS) {
        sets->first_count = 1 << LEAF_BITS;
        sets->leaves = allocate((local_count >> LEAF_BITS) + 1, sizeof *sets->leaves);
        sets->is_open = allocate((local_count >> LEAF_BITS) + 1, sizeof *sets->is_open);
    }
    VEC_RESERVE(sets->nodes, 16);
    VEC_PUSH(sets->nodes, (SetNode){0});
    while ((uint64_t)1 << child_shift(sets->height + 1) < local_count) sets->height++;
}

void local_sets_free(LocalSets *sets) {
    VEC_FREE(sets->nodes);
    VEC_FREE(sets->opened);
    free(sets->leaves);
    free(sets->is_open);
}

/* The same few sets come and go, and unions and differences need not look into parts that are shared or empty. */
static uint32_t add_node(LocalSets *sets, const SetNode *node) {
    if (nodes_are_equal(node, &(SetNode){0})) return 0;
    uint64_t sum = 0;
    for (uint32_t i = 0; i < LEAF_WORDS; i++) sum += node->words[i] << i;
    uint32_t *recent = &sets->recent[(hash_mix(sum >> 32, sum) >> 32) % RECENT_NODES];
    if (nodes_are_equal(node, &sets->nodes.items[*recent])) return *recent;
    VEC_PUSH(sets->nodes, *node);
    return *recent = sets->nodes.count - 1;
}

/* A bit for each child that differs between two nodes. */
static uint32_t differing_children(const SetNode *a, const SetNode *b) {
    uint32_t differing = 0;
    for (uint32_t i = 0; i < BRANCHES; i++) differing |= (uint32_t)(a->children[i] != b->children[i]) << i;
    return differing;
}

static uint32_t united(LocalSets *sets, uint32_t a, uint32_t b, uint32_t height) {
    if (a == b || !b) return a;
    if (!a) return b;
    SetNode node = sets->nodes.items[a];
    for (uint32_t i = 0; !height && i < LEAF_WORDS; i++) node.words[i] |= sets->nodes.items[b].words[i];
    for (uint32_t rest = height ? differing_children(&node, &sets->nodes.items[b]) : 0; rest; rest &= rest - 1) {
        int i = __builtin_ctz(rest);
        node.children[i] = united(sets, node.children[i], sets->nodes.items[b].children[i], height - 1);
    }
    if (nodes_are_equal(&node, &sets->nodes.items[a])) return a;
    if (nodes_are_equal(&node, &sets->nodes.items[b])) return b;
    return add_node(sets, &node);
}

uint32_t local_sets_union(LocalSets *sets, uint32_t a, uint32_t b) {
    return united(sets, a, b, sets->height);
}

static void subtract(const LocalSets *sets, uint32_t set, uint32_t without, uint32_t height, uint32_t first,
                     Indexes *refs) {
    if (!set || set == without) return;
    const SetNode *kept = &sets->nodes.items[set];
    const SetNode *dropped = &sets->nodes.items[without];
    for (uint32_t rest = height ? differing_children(kept, dropped) : 0; rest; rest &= rest - 1) {
        uint32_t i = (uint32_t)__builtin_ctz(rest);
        subtract(sets, kept->children[i], dropped->children[i], height - 1, first + (i << child_shift(height)), refs);
    }
    for (uint32_t i = 0; !height && i < LEAF_WORDS; i++)
        for (uint64_t bits = kept->words[i] & ~dropped->words[i]; bits; bits &= bits - 1)
            VEC_PUSH(*refs, local_ref(first + 64 * i + (uint32_t)__builtin_ctzll(bits)));
}

void local_sets_difference(const LocalSets *sets, uint32_t set, uint32_t without, Indexes *refs) {
    subtract(sets, set, without, sets->height, 0, refs);
}

void draft_put_far(LocalSets *sets, uint32_t index, bool is_member) {
    if (index >= sets->universe) return;
    uint32_t leaf = index >> LEAF_BITS;
    if (!sets->is_open[leaf]) {
        sets->leaves[leaf] = *leaf_with(sets, sets->base, index);
        sets->is_open[leaf] = true;
        VEC_PUSH(sets->opened, leaf);
    }
    leaf_put(&sets->leaves[leaf], index, is_member);
}

void draft_reset(LocalSets *sets, uint32_t set) {
    while (sets->opened.count) sets->is_open[VEC_POP(sets->opened)] = false;
    sets->base = set;
    sets->first_leaf = *leaf_with(sets, set, 0);
}

/* `index` is that of any local in the leaf. */
static uint32_t with_leaf(LocalSets *sets, uint32_t set, const SetNode *leaf, uint32_t index, uint32_t height) {
    if (!height) return add_node(sets, leaf);
    SetNode node = sets->nodes.items[set];
    uint32_t *child = &node.children[(index >> child_shift(height)) % BRANCHES];
    *child = with_leaf(sets, *child, leaf, index, height - 1);
    return add_node(sets, &node);
}

static inline void save_leaf(LocalSets *sets, const SetNode *leaf, uint32_t index) {
    if (!nodes_are_equal(leaf, leaf_with(sets, sets->base, index)))
        sets->base = with_leaf(sets, sets->base, leaf, index, sets->height);
}

uint32_t draft_save(LocalSets *sets) {
    save_leaf(sets, &sets->first_leaf, 0);
    while (sets->opened.count) {
        uint32_t leaf = VEC_POP(sets->opened);
        save_leaf(sets, &sets->leaves[leaf], leaf << LEAF_BITS);
        sets->is_open[leaf] = false;
    }
    return sets->base;
}

void draft_add_all(LocalSets *sets, uint32_t set) {
    if (sets->height) {
        draft_reset(sets, local_sets_union(sets, draft_save(sets), set));
        return;
    }
    for (uint32_t i = 0; i < LEAF_WORDS; i++) sets->first_leaf.words[i] |= sets->nodes.items[set].words[i];
}
