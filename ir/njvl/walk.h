/* The shared forward walk. It knows which version each location holds, and keeps scoped facts about versions.
 *
 *   Walk *walk = walk_begin(fn);
 *   for (Node *node; (node = walk_next(walk));) ...
 *   walk_end(walk);
 *
 * Queries answer for the point just before the node in hand. A pass may rewrite or remove that statement, or change
 * the condition of an ITE or WHILE; the walk then takes the node as it stands, so versions stay right by themselves.
 * Guards, and code that the walk knows to be unreachable, are not visited. A fact lasts wherever every path has
 * passed the place that set it, later guards included. */
#ifndef NJVL_IR_NJVL_WALK_H
#define NJVL_IR_NJVL_WALK_H

#include "ir/njvl/tree.h"

typedef struct Walk Walk;

/* A value. A copy shares the version of its source, and a constant's version is its Ref. 0 is none. */
typedef uint32_t Version;

typedef struct Origin {
    Node *node;                                       /* the statement that computed it, or NULL */
    Version args[2];                                  /* the versions that its first operands had */
    const Version *joined;                            /* or, if it came of a join, the versions that met */
    const struct Condition *const *joined_conditions; /* and what was known of each on its edge */
    uint32_t joined_count;
    TypeId type; /* that of the location that first held it */
} Origin;

/* A test that is known to have come out one way: `left op right`, or for OP_IS `left is type`. The relations are
 * OP_LT, OP_LE, OP_ULT, OP_EQ and OP_NE, which are turned round so that they hold. */
typedef struct Condition {
    Op op;
    bool holds;
    Version left, right;
    TypeId type;
    Ref constant;                    /* what the version that this is about is known to equal, or 0 */
    const struct Condition *earlier; /* about the same version */
} Condition;

Walk *walk_begin(Function *fn);
Node *walk_next(Walk *walk);
void walk_end(Walk *walk);
Function *walk_function(const Walk *walk);

Version walk_version(Walk *walk, Ref ref);
/* The version that a statement already passed gave to its destination. */
Version walk_result(const Walk *walk, const Node *node);
Origin walk_origin(const Walk *walk, Version version);
/* The constant that the version is known to equal here, or 0. */
Ref walk_constant(const Walk *walk, Version version);
/* That constant, or else a local that holds the version here, or 0. */
Ref walk_holder(const Walk *walk, Version version);
/* The same, but if no local holds it any more, has the statement that computed it save it in a new one. */
Ref walk_keep(Walk *walk, Version version);

/* What is known here about a version, latest first, or NULL. */
const Condition *walk_conditions(const Walk *walk, Version version);
/* Records that a condition holds from here on. */
void walk_learn(Walk *walk, Condition condition);

/* A number that is equal at two reads of one heap location only if nothing between them may have written it. If the
 * last write is known to be a store to this very location, `stored` gets the version stored, and otherwise 0. */
uint32_t walk_heap_version(Walk *walk, const Node *read, Version *stored);

/* The same for all locations of some heap classes at once. */
uint32_t walk_heap_epoch(Walk *walk, HeapSet heap);

/* Scoped facts of a pass's own. Make keys with fact_key, and a `kind` that no other pass uses. 0 is no fact. */
uint32_t walk_fact(const Walk *walk, uint64_t key);
void walk_set_fact(Walk *walk, uint64_t key, uint32_t value);
/* The same, but quicker in a large function: the first few facts about a version are kept beside it. */
uint32_t walk_fact_about(const Walk *walk, Version subject, uint64_t key);
void walk_set_fact_about(Walk *walk, Version subject, uint64_t key, uint32_t value);

static inline uint64_t fact_key(const void *kind, uint64_t subject) {
    return hash_mix(hash_mix(0, (uintptr_t)kind), subject);
}

/* The holder of an operand's version, if the node in hand may read that in its place; else the operand. */
Ref walk_best_operand(Walk *walk, Ref operand);
/* Makes the node in hand a copy of `value`, and later uses of its result read that value while they can. */
void walk_replace(Walk *walk, Ref value);
/* Puts `temporary = op(first, second)` before the node in hand, takes account of it, and returns the temporary. */
Ref walk_insert(Walk *walk, Op op, TypeId type, Ref first, Ref second);

#endif
