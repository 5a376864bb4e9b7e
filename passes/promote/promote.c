/* promote: turns memory into locals where inlining has shown what is done with it. A memcpy, memmove or memset whose
 * size is now a small constant becomes loads and stores. A slot whose address then goes nowhere else becomes locals.
 *
 *   to = slot v; n = 4; call memcpy to p n; x = load (slot v)      =>      t = load p; v = t; x = v
 */
#include "passes/promote/promote.h"

#include <string.h>

#include "ir/effects.h"
#include "ir/fold.h"

typedef enum Bulk { BULK_NONE, BULK_COPY, BULK_FILL } Bulk;

static Bulk bulk_of(const Function *fn, const Node *node) {
    if (node->op != OP_CALL || node->arg_count != 3 || node->signature) return BULK_NONE;
    const Function *callee = fn->module->functions.items[node->aux];
    if (!(callee->flags & FUNCTION_EXTERNAL) || callee->flags & FUNCTION_NO_INLINE) return BULK_NONE;
    const char *name = module_text(fn->module, callee->name);
    Bulk bulk = !strcmp(name, "memcpy") || !strcmp(name, "memmove") ? BULK_COPY
                : !strcmp(name, "memset")                           ? BULK_FILL
                                                                    : BULK_NONE;
    bool takes_words = !rep_is_float(ref_rep(fn, node->args[0])) && !rep_is_float(ref_rep(fn, node->args[1]));
    return takes_words && (!node->dst || ref_rep(fn, node->dst) == REP_INT) ? bulk : BULK_NONE;
}

static Constants find_constants(Function *fn) {
    Constants constants = {allocate(fn->locals.count, sizeof(Ref)), fn->locals.count};
    bool *varies = find_varying_locals(fn);
    FOR_EACH_NODE (node, fn) {
        if (!node->dst || node->op >= OP_LOAD || node->arg_count > 2 || varies[ref_index(node->dst)]) continue;
        Ref args[] = {constant_in(&constants, node->args[0]), constant_in(&constants, node->args[node->arg_count - 1])};
        if (!args[0] || !args[1]) continue;
        constants.by_local[ref_index(node->dst)] = node->op == OP_COPY ? args[0] : fold_value(fn, node, args);
    }
    free(varies);
    return constants;
}

static void write_out(Function *fn, Node *call, Bulk bulk, uint32_t size) {
    Builder builder = builder_before(fn, call);
    if (bulk == BULK_FILL)
        build_memory_fill(&builder, call->args[0], call->args[1], size);
    else
        build_memory_copy(&builder, call->args[0], call->args[1], size);
    if (call->dst) build_statement(&builder, OP_COPY, call->dst, call->args[0], 0);
    node_remove(fn, call);
}

static bool has_bulk_calls(const Function *fn) {
    FOR_EACH_NODE (node, fn)
        if (bulk_of(fn, node)) return true;
    return false;
}

static void promote(PassRun *run, Function *fn) {
    if (fn->slots.count == 1 && !has_bulk_calls(fn)) return;
    Constants constants = find_constants(fn);
    FOR_EACH_NODE (node, fn) {
        Bulk bulk = bulk_of(fn, node);
        int64_t size = 0;
        if (bulk && ref_as_int(fn->module, constant_in(&constants, node->args[2]), &size) &&
            (uint64_t)size <= LARGEST_PROMOTED && pass_may_rewrite(run, fn, node, "calls"))
            write_out(fn, node, bulk, (uint32_t)size);
    }
    if (fn->slots.count > 1) promote_slots(run, fn, &constants);
    free(constants.by_local);
}

const Pass PROMOTE_PASS = {
    .name = "promote",
    .summary = "writes out short copies of memory, and turns slots whose address goes nowhere into locals",
    .form = FORM_NJVL,
    .stages = STAGES_ALL,
    .language = &MACHINE,
    .run_function = promote,
};
