#include "ir/njvl/local_sets.h"

enum { LEAF_SPAN = LEAF_SIZE - 1 };

void local_sets_init(LocalSets *sets, uint32_t local_count) {
    *sets = (LocalSets){.universe = local_count, .first_count = local_count};
    if (local_count > LEAF_SIZE) {
        sets->first_count = LEAF_SIZE;
        sets->leaves = allocate(local_count / LEAF_SIZE + 1, sizeof *sets->leaves);
        sets->is_open = allocate(local_count / LEAF_SIZE + 1, sizeof *sets->is_open);
    }
    VEC_RESERVE(sets->nodes, 24);
    VEC_PUSH(sets->nodes, (SetNode){.span = LEAF_SPAN});
}

void local_sets_free(LocalSets *sets) {
    VEC_FREE(sets->nodes);
    VEC_FREE(sets->opened);
    free(sets->leaves);
    free(sets->is_open);
}

static bool leaves_are_equal(const Leaf *a, const Leaf *b) {
    uint64_t differing = 0;
    for (uint32_t i = 0; i < LEAF_WORDS; i++) differing |= a->words[i] ^ b->words[i];
    return !differing;
}

static void leaf_add_all(Leaf *leaf, const Leaf *other) {
    for (uint32_t i = 0; i < LEAF_WORDS; i++) leaf->words[i] |= other->words[i];
}

static bool covers(const SetNode *node, uint32_t index) {
    return (index & ~node->span) == node->first;
}

static unsigned side_of(const SetNode *branch, uint32_t index) {
    return (index & branch->span) > branch->span / 2;
}

static const Leaf *leaf_with(const LocalSets *sets, uint32_t set, uint32_t index) {
    const SetNode *node = &sets->nodes.items[set];
    while (node->span > LEAF_SPAN) node = &sets->nodes.items[node->children[side_of(node, index)]];
    return covers(node, index) ? &node->leaf : &sets->nodes.items[0].leaf;
}

bool local_sets_has(const LocalSets *sets, uint32_t set, uint32_t index) {
    return leaf_has(leaf_with(sets, set, index), index);
}

static uint32_t add_leaf(LocalSets *sets, uint32_t first, const Leaf *leaf) {
    if (leaves_are_equal(leaf, &(Leaf){0})) return 0;
    VEC_PUSH(sets->nodes, (SetNode){first, LEAF_SPAN, .leaf = *leaf});
    return sets->nodes.count - 1;
}

/* The union of two sets, neither of which covers the other. */
static uint32_t linked(LocalSets *sets, uint32_t a, uint32_t b) {
    if (!a || !b) return a | b;
    uint32_t first = sets->nodes.items[a].first, other = sets->nodes.items[b].first;
    uint32_t span = UINT32_MAX >> __builtin_clz(first ^ other);
    VEC_PUSH(sets->nodes, (SetNode){first & ~span, span, .children = {first < other ? a : b, first < other ? b : a}});
    return sets->nodes.count - 1;
}

static uint32_t with_child(LocalSets *sets, uint32_t branch, unsigned side, uint32_t child) {
    const uint32_t *children = sets->nodes.items[branch].children;
    return child == children[side] ? branch : linked(sets, child, children[!side]);
}

/* `leaf` takes the place of the one that starts at `first`. It may be the empty set. */
static uint32_t with_leaf(LocalSets *sets, uint32_t set, uint32_t first, uint32_t leaf) {
    const SetNode *node = &sets->nodes.items[set];
    if (!covers(node, first)) return linked(sets, set, leaf);
    if (node->span == LEAF_SPAN) return leaf;
    unsigned side = side_of(node, first);
    return with_child(sets, set, side, with_leaf(sets, node->children[side], first, leaf));
}

/* Of two nodes that cover the same indexes. If one holds the other, that one serves. */
static uint32_t union_of_alike(LocalSets *sets, uint32_t a, uint32_t b) {
    SetNode node = sets->nodes.items[a], other = sets->nodes.items[b];
    if (node.span == LEAF_SPAN) {
        leaf_add_all(&node.leaf, &other.leaf);
        if (leaves_are_equal(&node.leaf, &sets->nodes.items[a].leaf)) return a;
        return leaves_are_equal(&node.leaf, &other.leaf) ? b : add_leaf(sets, node.first, &node.leaf);
    }
    uint32_t low = local_sets_union(sets, node.children[0], other.children[0]);
    uint32_t high = local_sets_union(sets, node.children[1], other.children[1]);
    if (low == node.children[0] && high == node.children[1]) return a;
    return low == other.children[0] && high == other.children[1] ? b : linked(sets, low, high);
}

uint32_t local_sets_union(LocalSets *sets, uint32_t a, uint32_t b) {
    if (a == b || !a || !b) return a | b;
    const SetNode *wider = &sets->nodes.items[a], *other = &sets->nodes.items[b];
    if (wider->span < other->span) return local_sets_union(sets, b, a);
    if (!covers(wider, other->first)) return linked(sets, a, b);
    if (wider->span == other->span) return union_of_alike(sets, a, b);
    unsigned side = side_of(wider, other->first);
    return with_child(sets, a, side, local_sets_union(sets, wider->children[side], b));
}

void local_sets_difference(const LocalSets *sets, uint32_t set, uint32_t without, Indexes *refs) {
    const SetNode *kept = &sets->nodes.items[set], *dropped = &sets->nodes.items[without];
    while (dropped->span > kept->span) {
        without = dropped->children[side_of(dropped, kept->first)];
        dropped = &sets->nodes.items[without];
    }
    if (!set || set == without) return;
    if (kept->span > LEAF_SPAN) {
        for (unsigned side = 0; side < 2; side++) local_sets_difference(sets, kept->children[side], without, refs);
        return;
    }
    const Leaf *leaf = leaf_with(sets, without, kept->first);
    for (uint32_t i = 0; i < LEAF_WORDS; i++)
        for (uint64_t bits = kept->leaf.words[i] & ~leaf->words[i]; bits; bits &= bits - 1)
            VEC_PUSH(*refs, local_ref(kept->first + 64 * i + (uint32_t)__builtin_ctzll(bits)));
}

void draft_put_far(LocalSets *sets, uint32_t index, bool is_member) {
    if (index >= sets->universe) return;
    uint32_t number = index / LEAF_SIZE;
    if (!sets->is_open[number]) {
        sets->leaves[number] = *leaf_with(sets, sets->base, index);
        sets->is_open[number] = true;
        VEC_PUSH(sets->opened, number);
    }
    leaf_put(&sets->leaves[number], index, is_member);
}

void draft_reset(LocalSets *sets, uint32_t set) {
    while (sets->opened.count) sets->is_open[VEC_POP(sets->opened)] = false;
    sets->base = set;
    sets->first_leaf = *leaf_with(sets, set, 0);
}

static inline void save_leaf(LocalSets *sets, const Leaf *leaf, uint32_t first) {
    if (!leaves_are_equal(leaf, leaf_with(sets, sets->base, first)))
        sets->base = with_leaf(sets, sets->base, first, add_leaf(sets, first, leaf));
}

uint32_t draft_save(LocalSets *sets) {
    save_leaf(sets, &sets->first_leaf, 0);
    while (sets->opened.count) {
        uint32_t number = VEC_POP(sets->opened);
        save_leaf(sets, &sets->leaves[number], number * LEAF_SIZE);
        sets->is_open[number] = false;
    }
    return sets->base;
}

void draft_add_all(LocalSets *sets, uint32_t set) {
    if (sets->universe > LEAF_SIZE)
        draft_reset(sets, local_sets_union(sets, draft_save(sets), set));
    else
        leaf_add_all(&sets->first_leaf, &sets->nodes.items[set].leaf);
}
