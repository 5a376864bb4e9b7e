/* One scan, which is much cheaper than liveness: an assignment is certain until some path can have gone round it. */
#include "ir/njvl/tree.h"
#include "passes/promote/promote.h"

typedef struct Scan {
    bool *varies;
    uint32_t *assigned_at; /* by local: the step of its assignment, or 0 */
    bool *is_certain;      /* by local */
    Indexes certain;       /* the same locals, in the order of their steps */
} Scan;

static void note_read(Scan *scan, Ref ref) {
    if (ref_is_local(ref) && !scan->is_certain[ref_index(ref)]) scan->varies[ref_index(ref)] = true;
}

static void note_assignment(Scan *scan, uint32_t local, uint32_t step) {
    if (scan->assigned_at[local]) {
        scan->varies[local] = true;
        return;
    }
    scan->assigned_at[local] = step;
    scan->is_certain[local] = true;
    VEC_PUSH(scan->certain, local);
}

static void arrive_from(Scan *scan, uint32_t step) {
    while (scan->certain.count && scan->assigned_at[VEC_TOP(scan->certain)] > step)
        scan->is_certain[VEC_POP(scan->certain)] = false;
}

bool *find_varying_locals(const Function *fn) {
    uint32_t count = fn->locals.count, step = 0;
    Scan scan = {allocate(count, sizeof(bool)), allocate(count, sizeof(uint32_t)), allocate(count, sizeof(bool)), {0}};
    uint32_t *first_jumps = allocate(fn->jump_flags.count, sizeof *first_jumps);
    Indexes forks = {0}; /* of the open constructs */
    VEC_PUSH(forks, 0);
    for (uint32_t i = 0; i < fn->params.count; i++) scan.varies[ref_index(fn->params.items[i])] = true;
    FOR_EACH_NODE (node, fn) {
        step++;
        for (uint32_t i = 0; i < node->arg_count; i++) note_read(&scan, node_args(node)[i]);
        switch (node->op) {
        case OP_ITE:
        case OP_WHILE:
        case OP_TRAP: VEC_PUSH(forks, step); break;
        case OP_ELSE:
        case OP_CATCH: arrive_from(&scan, VEC_TOP(forks)); break;
        case OP_END_ITE:
        case OP_CONTINUE:
        case OP_END_TRAP: arrive_from(&scan, VEC_POP(forks)); break;
        case OP_JTRUE: first_jumps[node->flag] = first_jumps[node->flag] ? first_jumps[node->flag] : step; break;
        case OP_KILL_FLAG: arrive_from(&scan, first_jumps[node->flag] ? first_jumps[node->flag] : step); break;
        default: break;
        }
        if (node->dst) note_assignment(&scan, ref_index(node->dst), step);
    }
    note_read(&scan, fn->result);
    free(scan.assigned_at);
    free(scan.is_certain);
    free(first_jumps);
    VEC_FREE(scan.certain);
    VEC_FREE(forks);
    return scan.varies;
}
