/* Sets of locals as tries of bits that share their unchanged parts. Saving a set is free, and a union or a difference
 * costs only as much as its operands differ, so liveness stays linear in a function of any size. */
#ifndef NJVL_IR_NJVL_LOCAL_SETS_H
#define NJVL_IR_NJVL_LOCAL_SETS_H

#include "ir/module.h"

enum { LEAF_BITS = 9, LEAF_WORDS = 8, BRANCH_BITS = 4, BRANCHES = 16, RECENT_NODES = 64 };

typedef union SetNode {
    uint64_t words[LEAF_WORDS];
    uint32_t children[BRANCHES];
} SetNode;

/* A set is the index of its root; 0 is the empty one. Sets never change, but for the *draft*: that is the set `base`
 * with some of its leaves opened as plain bits. Most locals live and die between two saves, and so reach no trie. */
typedef struct LocalSets {
    VEC(SetNode) nodes;
    uint32_t recent[RECENT_NODES]; /* by a hash of their contents */
    uint32_t height, universe;
    uint32_t base;
    SetNode first_leaf;   /* is always open, and in most functions the only one */
    uint32_t first_count; /* of the locals in it */
    SetNode *leaves;      /* the others, by the high bits of an index */
    bool *is_open;
    Indexes opened;
} LocalSets;

void local_sets_init(LocalSets *sets, uint32_t local_count);
void local_sets_free(LocalSets *sets);

static inline uint32_t child_shift(uint32_t height) {
    return LEAF_BITS + (height - 1) * BRANCH_BITS;
}

static inline const SetNode *leaf_with(const LocalSets *sets, uint32_t set, uint32_t index) {
    for (uint32_t height = sets->height; height; height--)
        set = sets->nodes.items[set].children[(index >> child_shift(height)) % BRANCHES];
    return &sets->nodes.items[set];
}

static inline bool leaf_has(const SetNode *leaf, uint32_t index) {
    return leaf->words[index / 64 % LEAF_WORDS] >> index % 64 & 1;
}

static inline bool local_sets_has(const LocalSets *sets, uint32_t set, uint32_t index) {
    return index < sets->universe && leaf_has(leaf_with(sets, set, index), index);
}

uint32_t local_sets_union(LocalSets *sets, uint32_t a, uint32_t b);
void local_sets_difference(const LocalSets *sets, uint32_t set, uint32_t without, Indexes *refs);

/* Makes the draft equal to a set. */
void draft_reset(LocalSets *sets, uint32_t set);
/* The set that the draft now equals. */
uint32_t draft_save(LocalSets *sets);
void draft_add_all(LocalSets *sets, uint32_t set);
void draft_put_far(LocalSets *sets, uint32_t index, bool is_member);

static inline void leaf_put(SetNode *leaf, uint32_t index, bool is_member) {
    uint64_t *word = &leaf->words[index / 64 % LEAF_WORDS];
    uint64_t bit = (uint64_t)1 << index % 64;
    *word = is_member ? *word | bit : *word & ~bit;
}

static inline void draft_put(LocalSets *sets, uint32_t index, bool is_member) {
    if (index < sets->first_count)
        leaf_put(&sets->first_leaf, index, is_member);
    else
        draft_put_far(sets, index, is_member);
}

static inline bool draft_has(const LocalSets *sets, uint32_t index) {
    if (index < sets->first_count) return leaf_has(&sets->first_leaf, index);
    if (index >= sets->universe) return false;
    uint32_t leaf = index >> LEAF_BITS;
    return leaf_has(sets->is_open[leaf] ? &sets->leaves[leaf] : leaf_with(sets, sets->base, index), index);
}

#endif
