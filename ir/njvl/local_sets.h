/* Sets of locals as Patricia tries of bits that share their unchanged parts. Saving a set is free, a union or a
 * difference costs only as much as its operands differ, and a trie is only as deep as its set is large. So liveness
 * stays linear in a function of any size. */
#ifndef NJVL_IR_NJVL_LOCAL_SETS_H
#define NJVL_IR_NJVL_LOCAL_SETS_H

#include "ir/module.h"

enum { LEAF_WORDS = 4, LEAF_SIZE = 64 * LEAF_WORDS };

typedef struct Leaf {
    uint64_t words[LEAF_WORDS];
} Leaf;

/* It covers the indexes that differ from `first` only in the bits of `span`. Both children of a branch have members. */
typedef struct SetNode {
    uint32_t first, span;
    union {
        Leaf leaf; /* if the span is that of one */
        uint32_t children[2];
    };
} SetNode;

/* A set is the index of its root; 0 is the empty one. Sets never change, but for the *draft*: that is the set `base`
 * with some of its leaves opened as plain bits. Most locals live and die between two saves, and so reach no trie. */
typedef struct LocalSets {
    VEC(SetNode) nodes;
    uint32_t universe;
    uint32_t base;
    Leaf first_leaf;      /* is always open, and in most functions the only one */
    uint32_t first_count; /* of the locals in it */
    Leaf *leaves;         /* the others */
    bool *is_open;
    Indexes opened;
} LocalSets;

void local_sets_init(LocalSets *sets, uint32_t local_count);
void local_sets_free(LocalSets *sets);

bool local_sets_has(const LocalSets *sets, uint32_t set, uint32_t index);
uint32_t local_sets_union(LocalSets *sets, uint32_t a, uint32_t b);
/* Appends Refs, in order. */
void local_sets_difference(const LocalSets *sets, uint32_t set, uint32_t without, Indexes *refs);

/* Makes the draft equal to a set. */
void draft_reset(LocalSets *sets, uint32_t set);
/* The set that the draft now equals. */
uint32_t draft_save(LocalSets *sets);
void draft_add_all(LocalSets *sets, uint32_t set);
void draft_put_far(LocalSets *sets, uint32_t index, bool is_member);

static inline bool leaf_has(const Leaf *leaf, uint32_t index) {
    return leaf->words[index / 64 % LEAF_WORDS] >> index % 64 & 1;
}

static inline void leaf_put(Leaf *leaf, uint32_t index, bool is_member) {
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
    return sets->is_open[index / LEAF_SIZE] ? leaf_has(&sets->leaves[index / LEAF_SIZE], index)
                                            : local_sets_has(sets, sets->base, index);
}

#endif
