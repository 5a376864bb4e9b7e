/* What one path knows, read off the few statements that lead to a place. For `paths` and `unroll-short`. */
#ifndef NJVL_PASSES_PATH_FACTS_H
#define NJVL_PASSES_PATH_FACTS_H

#include "ir/njvl/tree.h"

enum { MAX_STRETCH = 16 };

/* Straight code, and the condition that is tested after it. */
typedef struct Stretch {
    Node *statements[MAX_STRETCH];
    uint32_t count;
    Ref condition;
} Stretch;

/* REF_TRUE or REF_FALSE if the condition would come out so, were the stretch run just before `place`; else 0. */
Ref outcome_on_path(Function *fn, const Node *place, const Stretch *stretch);
/* The constant that `ref` is just before `place`, or 0. */
Ref constant_on_path(Function *fn, const Node *place, Ref ref);

#endif
