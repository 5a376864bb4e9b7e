/* The counts that `compare` takes of one function. Each sets entries of `figures`, which is indexed by Measure. */
#ifndef NJVL_PASSES_COMPARE_CENSUS_H
#define NJVL_PASSES_COMPARE_CENSUS_H

#include "ir/njvl/versions.h"
#include "passes/compare/compare.h"

/* Nodes, operations, branches, copies, phis and flags. */
void count_code(double *figures, const Function *fn);
/* `executions` is the function's row of RunOptions.counts. */
void count_executions(double *figures, const uint64_t *executions);

/* What the function's nodes and tables take up, removed nodes included, since their chunks keep them. */
size_t function_bytes(const Function *fn);
size_t versions_bytes(const Versions *versions, const Function *fn);

#endif
