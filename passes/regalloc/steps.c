/* Lays a function out as a row of steps, and guesses from the tree how often each runs. */
#include "passes/regalloc/steps.h"

#include "ir/effects.h"
#include "ir/njvl/tree.h"

enum { LOOP_FACTOR = 8, HALVED_CASES = 4, MAX_WEIGHT = 1 << 26 };

/* An arm, a loop or the function, as it starts. */
typedef struct Part {
    uint32_t weight;
    bool is_warm;
} Part;

typedef struct OpenConstruct {
    uint32_t opening, latest; /* steps */
    uint32_t outer_weight;
    uint32_t cases; /* before it, in its chain */
    Part outer_part;
    bool starts_warm, first_part_ends_warm;
} OpenConstruct;

typedef struct FlagState {
    uint32_t loop, weight; /* where it is declared */
    uint32_t waiting;      /* one more than the latest step that refers to it; they form a chain through `partner` */
    bool is_set_warm;
} FlagState;

typedef struct StepFinder {
    Allocation *allocation;
    VEC(OpenConstruct) open;
    FlagState *flags;
    uint32_t loop, weight;
    Part part;
    bool is_warm; /* some path leads here that has taken no cold arm */
} StepFinder;

static bool is_cold_call(const Function *fn, const Node *node) {
    if (node_never_returns(node)) return true;
    if (node->op != OP_CALL_RUNTIME) return false;
    RuntimeFunction callee = module_runtime_function(fn->module, node->aux);
    return callee.is_cold || callee.never_returns;
}

static const Node *last_step_before(const Function *fn, const Node *node) {
    do node = node_previous(fn, node);
    while (!node_is_step(node));
    return node;
}

static uint32_t halve(uint32_t weight) {
    return (weight + 1) / 2;
}

/* The local that the branch compares with a constant, or 0. */
static Ref case_subject(const Step *steps, uint32_t branch) {
    const Node *test = branch ? steps[branch - 1].node : NULL;
    return test && test->op == OP_EQ && ref_is_constant(test->args[1]) ? test->args[0] : 0;
}

/* How many cases on the same value come before this branch, each with the next in its second arm. */
static uint32_t count_earlier_cases(const StepFinder *finder, uint32_t branch) {
    const Step *steps = finder->allocation->steps.items;
    if (!finder->open.count || branch < 2 || steps[branch - 2].op != OP_ELSE) return 0;
    Ref subject = case_subject(steps, branch);
    return subject && subject == case_subject(steps, VEC_TOP(finder->open).opening) ? VEC_TOP(finder->open).cases + 1
                                                                                    : 0;
}

/* An arm that ends by leaving the loop runs once for all of the loop's rounds. */
static void open_arm(StepFinder *finder, Step *step) {
    const Function *fn = finder->allocation->fn;
    const Node *closing = marker_next(fn, step->node);
    const Node *last = last_step_before(fn, closing);
    const Node *other = step->op == OP_ITE ? closing : marker_next(fn, closing);
    uint32_t outer = VEC_TOP(finder->open).outer_weight;
    finder->weight = other->flags & NODE_COLD || VEC_TOP(finder->open).cases >= HALVED_CASES ? outer : halve(outer);
    finder->is_warm = VEC_TOP(finder->open).starts_warm;
    if ((step->node->flags & NODE_COLD) || is_cold_call(fn, last)) {
        finder->weight = 0;
        finder->is_warm = false;
        step->out_of_line = true;
    } else if (last->op == OP_JTRUE && finder->flags[last->flag].loop != finder->loop) {
        uint32_t outside = halve(finder->flags[last->flag].weight);
        if (outside < finder->weight) finder->weight = outside;
        step->out_of_line = true;
    }
}

static void open_loop(StepFinder *finder, Step *step, uint32_t index) {
    Allocation *allocation = finder->allocation;
    VEC_PUSH(allocation->loops, (Loop){.first = index, .parent = finder->loop});
    step->loop = finder->loop = allocation->loops.count - 1;
    /* A program may well do all its work in an arm that ends in exit(). */
    if (!finder->weight && module_is_open(allocation->fn->module)) finder->weight = ENTRY_WEIGHT / LOOP_FACTOR;
    if (finder->weight < MAX_WEIGHT) finder->weight *= LOOP_FACTOR;
}

static void link_marker(StepFinder *finder, uint32_t index) {
    Step *steps = finder->allocation->steps.items;
    OpenConstruct *construct = &VEC_TOP(finder->open);
    steps[construct->latest].partner = index;
    steps[index].partner = construct->opening;
    construct->latest = index;
}

/* Where paths meet. What only cold arms lead to, such as the handling of their error, is cold too. */
static void meet(StepFinder *finder, Step *step) {
    step->out_of_line = finder->part.is_warm && !finder->is_warm;
    finder->weight = step->out_of_line ? 0 : finder->part.weight;
}

static void link_flag(StepFinder *finder, uint32_t index) {
    Step *steps = finder->allocation->steps.items;
    FlagState *flag = &finder->flags[steps[index].node->flag];
    if (steps[index].op == OP_JTRUE) {
        steps[index].partner = flag->waiting;
        flag->waiting = index + 1;
        flag->is_set_warm |= finder->is_warm;
        finder->is_warm = false;
        return;
    }
    finder->is_warm |= flag->is_set_warm;
    meet(finder, &steps[index]);
    while (flag->waiting) {
        Step *jump = &steps[flag->waiting - 1];
        flag->waiting = jump->partner;
        jump->partner = index;
    }
}

static void close_construct(StepFinder *finder, Step *step, uint32_t index) {
    if (step->op == OP_CONTINUE) {
        Loop *loop = &finder->allocation->loops.items[finder->loop];
        loop->last = index;
        finder->loop = loop->parent;
        finder->is_warm = false;
    }
    OpenConstruct closed = VEC_POP(finder->open);
    finder->is_warm |= closed.first_part_ends_warm;
    finder->part = closed.outer_part;
    meet(finder, step);
}

static void visit_control(StepFinder *finder, uint32_t index) {
    Step *step = &finder->allocation->steps.items[index];
    Op op = step->op;
    if (OP_INFO[op].payload == PAYLOAD_FLAG) {
        link_flag(finder, index);
        return;
    }
    uint32_t cases = op == OP_ITE ? count_earlier_cases(finder, index) : 0;
    if (op_opens(op))
        VEC_PUSH(finder->open,
                 (OpenConstruct){index, index, finder->weight, cases, finder->part, .starts_warm = finder->is_warm});
    link_marker(finder, index);
    if (op == OP_ELSE || (op == OP_WHILE && step->node->args[0] != REF_TRUE))
        VEC_TOP(finder->open).first_part_ends_warm = finder->is_warm;
    if (op == OP_ITE || op == OP_ELSE) open_arm(finder, step);
    if (op == OP_LOOP) open_loop(finder, step, index);
    if (op_closes(op))
        close_construct(finder, step, index);
    else if (op != OP_WHILE)
        finder->part = (Part){finder->weight, finder->is_warm};
}

void find_steps(Allocation *allocation) {
    const Function *fn = allocation->fn;
    StepFinder finder = {
        .allocation = allocation, .weight = ENTRY_WEIGHT, .part = {ENTRY_WEIGHT, true}, .is_warm = true};
    finder.flags = allocate(fn->jump_flags.count, sizeof *finder.flags);
    VEC_RESERVE(allocation->steps, fn->node_count);
    VEC_RESERVE(finder.open, 1);
    FOR_EACH_NODE (node, fn) {
        if (node->op == OP_CFVAR)
            finder.flags[node->flag] = (FlagState){.loop = finder.loop, .weight = finder.part.weight};
        if (!node_is_step(node)) continue;
        uint32_t weight = is_cold_call(fn, node) ? 0 : finder.weight;
        VEC_PUSH(allocation->steps, (Step){.node = node,
                                           .loop = finder.loop,
                                           .weight = weight,
                                           .clobbered = node_clobbers(fn, node),
                                           .op = node->op});
        if (op_is_control(node->op)) visit_control(&finder, allocation->steps.count - 1);
    }
    VEC_FREE(finder.open);
    free(finder.flags);
}
