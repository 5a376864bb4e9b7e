/* `vl`: numbers the versions of variables and heap locations, as a side table of an NJVL function.
 *
 * Each assignment makes a version. So does each merge, where the local is still live: a join at the end of an ite,
 * guard or trap and at the start of a handler, and an either at a loop's head. A guard counts as the ite that it is, so
 * a value that a jump carries passes through the joins of every construct on its way. Flags have no versions. */
#ifndef NJVL_IR_NJVL_VERSIONS_H
#define NJVL_IR_NJVL_VERSIONS_H

#include "ir/njvl/tree.h"

typedef uint32_t VersionId; /* 0 is undefined: nothing will read the local along this path */

typedef struct NumberedVersion {
    Ref local;
    uint32_t number; /* from 0 for each local */
    NodeId origin;   /* the assignment, or the marker that holds the merge; 0 for the value at the function's entry */
    bool is_merge;
    /* Of a join, the versions at the ends of the two parts. Of an either, the initial one and the back edge's. A
     * handler's join has none, since any statement of the body may have panicked. */
    VersionId operands[2];
    VersionId next_merge; /* at the same marker */
} NumberedVersion;

typedef struct NodeVersions {
    uint32_t first_use; /* in `uses` */
    VersionId defined;
    VersionId merges; /* the first at END_ITE, END_GUARD, CATCH, END_TRAP or CONTINUE */
    uint32_t heap;    /* the version of the heap location that the node reads, or that it writes */
} NodeVersions;

typedef struct Versions {
    VEC(NumberedVersion) all;
    Indexes uses;
    NodeVersions *nodes; /* by NodeId */
    VersionId *at_entry; /* by local index; 0 unless it is a parameter or live there */
    uint32_t *counts;    /* by local index: how many versions it has */
    uint32_t join_count, either_count;
} Versions;

/* Heap versions follow the summaries of calls as they stand. */
Versions *versions_build(Function *fn);
void versions_free(Versions *versions);

static inline const NumberedVersion *version_at(const Versions *versions, VersionId id) {
    return &versions->all.items[id];
}

/* 0 for a constant, a flag, and the operand of a kill. */
static inline VersionId version_used(const Versions *versions, const Node *node, uint32_t operand) {
    return versions->uses.items[versions->nodes[node->id].first_use + operand];
}

#endif
