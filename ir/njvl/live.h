/* The shared backward walk: exact liveness, aware of jump flags and traps, with no iteration to a fixpoint.
 *
 *   Liveness *live = live_begin(fn);
 *   for (Node *node; (node = live_previous(live));) ...
 *   live_end(live);
 *
 * The loop may rewrite or remove the statement in hand, and insert nodes after it, which are not visited. */
#ifndef NJVL_IR_NJVL_LIVE_H
#define NJVL_IR_NJVL_LIVE_H

#include "ir/njvl/tree.h"

typedef struct Liveness Liveness;

/* An unchanging set of locals, good until live_end. Sets share structure, so one for each branch costs little. */
typedef uint32_t LiveSet;

Liveness *live_begin(const Function *fn);
/* The same, but a use of the local with index i counts as a use of counts_as[i], or not at all if that is 0, and only
 * a local that counts as itself dies at its definition. */
Liveness *live_begin_as(const Function *fn, const Ref *counts_as);
/* For a pass that removes each dead statement: a local that only feeds itself round a loop is not live. */
Liveness *live_begin_for_removal(const Function *fn);
/* Every node, last to first, then NULL. */
Node *live_previous(Liveness *live);
void live_end(Liveness *live);

/* Whether a local is live just after the node in hand, where the node that follows it in the list starts: for ITE at
 * the start of the then-arm, for WHILE of the body, for LOOP at the loop's head. After JTRUE it is what lives at the
 * KILL_FLAG, and after the walk at the function's entry. A local that was added during the walk is never live. */
bool live_now(const Liveness *live, Ref local);
/* The same, as a set. */
LiveSet live_set(Liveness *live);
/* What lives along the node's other edge: at ITE the start of the else-arm, at WHILE the loop's exit, at CONTINUE the
 * loop's head, and at ELSE and CATCH the end of the construct. */
LiveSet live_other(const Liveness *live);
/* What the nearest enclosing trap's handler needs if the node in hand panics; empty outside traps. */
LiveSet live_on_panic(const Liveness *live);
/* What lives along the edges that pass over the node in hand: round other arms, to flags, handlers and loop heads. */
LiveSet live_passing(Liveness *live);

/* Finishes the walk, and appends the locals, other than parameters, that may be read before they are assigned. */
void live_unassigned(Liveness *live, Indexes *refs);

bool live_has(const Liveness *live, LiveSet set, Ref local);
LiveSet live_union(Liveness *live, LiveSet a, LiveSet b);
/* Appends the Refs that are in `set` and not in `without`, in time near their number. 0 is the empty set. */
void live_difference(const Liveness *live, LiveSet set, LiveSet without, Indexes *refs);

#endif
