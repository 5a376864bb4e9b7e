/* The two walks behind allocation_begin. */
#ifndef NJVL_PASSES_REGALLOC_STEPS_H
#define NJVL_PASSES_REGALLOC_STEPS_H

#include "ir/njvl/tree.h"
#include "passes/regalloc/allocation.h"

static inline bool node_is_step(const Node *node) {
    return !op_is_guard(node->op) && node->op != OP_KILL && node->op != OP_CFVAR;
}

/* Forwards: the steps, their weights and the loops. */
void find_steps(Allocation *allocation);
/* Backwards: the spans and lifetimes. */
void find_lifetimes(Allocation *allocation);

#endif
