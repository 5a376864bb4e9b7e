/* Inlining. A function has one exit, so its body takes the place of the call as it is, with new locals and flags.
 *
 *   y = call square(x)      n = x; r = n * n; y = r
 */
#include "ir/fold.h"
#include "ir/language.h"
#include "ir/njvl/live.h"
#include "passes/inline_policy.h"

typedef struct Renaming {
    Function *caller;
    const Function *callee;
    Ref *locals;
} Renaming;

static Ref renamed(Renaming *renaming, Ref ref) {
    if (!ref_is_local(ref)) return ref;
    Ref *local = &renaming->locals[ref_index(ref)];
    const Local *original = local_at(renaming->callee, ref);
    if (!*local) *local = function_add_local(renaming->caller, original->type, original->name, original->kind);
    return *local;
}

static bool can_stand_for(const Renaming *renaming, Ref outer, Ref inner) {
    if (ref_is_constant(outer)) return constant_stands_for(renaming->caller, outer, ref_rep(renaming->callee, inner));
    return ref_type(renaming->caller, outer) == ref_type(renaming->callee, inner);
}

/* In machine code, copies in and out are a seventh of what later passes would see. So a parameter that is only read
 * is its argument, and the result is the call's, unless that is an argument too. */
static void share_locals(Renaming *renaming, const Node *call) {
    const Function *callee = renaming->callee;
    bool shares_result = call->dst && callee->result && can_stand_for(renaming, call->dst, callee->result);
    for (uint32_t i = 0; i < callee->params.count; i++) {
        Ref param = callee->params.items[i], argument = node_args(call)[i];
        if (can_stand_for(renaming, argument, param)) renaming->locals[ref_index(param)] = argument;
        shares_result &= argument != call->dst && param != callee->result;
    }
    FOR_EACH_NODE (node, callee) {
        renaming->locals[ref_index(node->dst)] = 0;
        if (node->op >= OP_KILL && node->op <= OP_MOVE && ref_is_local(node->args[0]))
            renaming->locals[ref_index(node->args[0])] = 0;
    }
    if (shares_result) renaming->locals[ref_index(callee->result)] = call->dst;
}

static void copy_unless_shared(Builder *builder, Ref to, Ref from) {
    if (to != from) build_statement(builder, OP_COPY, to, from, 0);
}

/* Each call starts with fresh locals, so those that the callee reads before it writes them are cleared. */
static void pass_arguments(Renaming *renaming, Builder *builder, const Node *call) {
    const Function *callee = renaming->callee;
    for (uint32_t i = 0; i < callee->params.count; i++)
        copy_unless_shared(builder, renamed(renaming, callee->params.items[i]), node_args(call)[i]);
    Liveness *live = live_begin(callee);
    Indexes read_first = {0};
    live_unassigned(live, &read_first);
    for (uint32_t i = 0; i < read_first.count; i++) {
        Ref local = read_first.items[i];
        build_statement(builder, OP_COPY, renamed(renaming, local),
                        constant_zero(callee->module, ref_rep(callee, local)), 0);
    }
    VEC_FREE(read_first);
    live_end(live);
}

static void substitute(Inlining *inlining, Function *caller, Node *call, const Function *callee) {
    Renaming renaming = {caller, callee, allocate(callee->locals.count, sizeof(Ref))};
    Builder builder = builder_before(caller, call);
    if (module_is_open(caller->module)) share_locals(&renaming, call);
    pass_arguments(&renaming, &builder, call);
    FOR_EACH_NODE (node, callee) {
        renamed(&renaming, node->dst);
        for (uint32_t i = 0; i < node->arg_count; i++) renamed(&renaming, node_args(node)[i]);
    }
    Node *copy = build_copy(&builder, callee, function_first(callee), function_last(callee), renaming.locals);
    for (; copy && copy != call; copy = node_next(caller, copy)) inline_adopt(inlining, copy);
    Ref result = callee->result ? renamed(&renaming, callee->result)
                                : constant_zero(caller->module, call->dst ? ref_rep(caller, call->dst) : REP_VALUE);
    if (call->dst)
        copy_unless_shared(&builder, call->dst, result);
    else if (caller->module->stage == STAGE_OWNED && ref_rep(caller, result) == REP_VALUE)
        build_statement(&builder, OP_RELEASE, 0, result, 0);
    node_remove(caller, call);
    caller->flags |= callee->flags & (FUNCTION_HAS_LOOP | FUNCTION_HAS_TRAP);
    free(renaming.locals);
}

static bool inline_all(PassRun *run, Module *module, Diagnostic *diagnostic) {
    (void)diagnostic;
    inline_module(run, module, substitute);
    return true;
}

const Pass INLINE_PASS = {
    .name = "inline",
    .summary = "puts the bodies of small functions in place of their calls",
    .form = FORM_NJVL,
    .stages = STAGES_ALL,
    .options = INLINE_OPTIONS,
    .run_module = inline_all,
    .adds_no_effects = true,
    .wants_exact_summaries = true,
};
