/* The type check of high modules. Passes, lowering and the runtime trust declared types, so each use of a value is
 * either refused as it is read, or proved, or given a check that panics. */
#ifndef NJVL_BALLERINA_TYPING_H
#define NJVL_BALLERINA_TYPING_H

#include "ir/verify_node.h"

/* The verifier's part: refuses a node whose values certainly do not fit it. */
bool ballerina_verify(const Verifier *verifier, const Node *node);

/* Language.add_checks. What it adds it can prove, so a second run over the printed text adds nothing. */
void typing_add_checks(Module *module, unsigned unchecked);

/* For translated BIR, whose locals start with no value at all: makes each read of an unassigned one panic. */
void typing_check_assignment(Function *fn);

/* Those of the locals that some path through the graph reads before it assigns them. */
Indexes typing_unassigned_among(const Function *graph, const Indexes *locals);

/* What reading the field gives: with nil, if it may be missing. */
TypeId typing_field(Module *module, TypeId container, Name field);

#endif
