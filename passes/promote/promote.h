/* The parts of `promote`. */
#ifndef NJVL_PASSES_PROMOTE_PROMOTE_H
#define NJVL_PASSES_PROMOTE_PROMOTE_H

#include "passes/memory_copy.h"
#include "passes/pass.h"

/* In bytes: the longest copy that is written out, and the largest slot that is promoted. */
enum { LARGEST_PROMOTED = 64 };

/* The locals that hold one constant wherever they are read, as an inlined call's parameters often do. */
typedef struct Constants {
    Ref *by_local;
    uint32_t local_count;
} Constants;

/* The constant that the operand is, or 0. */
static inline Ref constant_in(const Constants *constants, Ref ref) {
    if (!ref_is_local(ref)) return ref;
    return ref_index(ref) < constants->local_count ? constants->by_local[ref_index(ref)] : 0;
}

/* By index: false only for a local with one assignment, which every path to a read of it passes. The caller frees it.
 */
bool *find_varying_locals(const Function *fn);

void promote_slots(PassRun *run, Function *fn, const Constants *constants);

#endif
