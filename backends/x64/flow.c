/* Walks a function's steps and turns its tree into jumps.
 *
 * Flags and most markers have no code: a jump to one goes straight on to where it leads. So `ite c (jtrue f)` is one
 * conditional jump. Cold arms go out of line, and a loop's test is repeated at its end, so a round takes one jump. */
#include "backends/x64/emitter.h"
#include "ir/effects.h"
#include "ir/njvl/tree.h"

enum { MAX_REPEATED_STEPS = 8, MAX_TAIL_STEPS = 3, LOOP_ALIGNMENT_BITS = 5, MAX_ALIGNED_LOOP_STEPS = 100 };

typedef struct OpenLoop {
    uint32_t index;
    uint32_t test; /* the branch that is repeated at the end, or 0 */
} OpenLoop;

typedef struct OpenConstruct {
    uint8_t section;       /* that it starts in */
    uint8_t outer_section; /* that the arm or loop round it starts in */
} OpenConstruct;

typedef struct Flow {
    Emitter *emitter;
    VEC(OpenConstruct) open;
    uint8_t section; /* that the arm or loop in hand starts in */
    VEC(OpenLoop) loops;
    uint32_t aligned_step; /* where the rounds of the loop in hand start, if that is not its head */
    uint32_t chain_searched_until;
} Flow;

static bool stores_on_leaving(const Allocation *allocation, const Step *step, uint32_t target) {
    if (allocation->rehomes.count == 1) return false;
    for (const Loop *loop = &allocation->loops.items[step->loop]; loop->last && loop->last < target;
         loop = &allocation->loops.items[loop->parent])
        for (uint32_t i = loop->first_rehome; i; i = allocation->rehomes.items[i].next)
            if (allocation->rehomes.items[i].is_set) return true;
    return false;
}

static void find_destinations(Emitter *emitter) {
    StepPlan *plans = emitter->plans;
    plans[emitter->exit].destination = emitter->exit;
    for (uint32_t i = emitter->exit; i--;) {
        const Step *step = &emitter->steps[i];
        Op op = step->op;
        if (op == OP_END_ITE || op == OP_KILL_FLAG || op == OP_ASSUME ||
            (op == OP_WHILE && step->node->args[0] == REF_TRUE))
            plans[i].destination = plans[i + 1].destination;
        else if (op == OP_ELSE || (op == OP_JTRUE && !stores_on_leaving(emitter->allocation, step, step->partner)))
            plans[i].destination = plans[step->partner].destination;
        else
            plans[i].destination = i;
    }
}

uint32_t next_destination(const Emitter *emitter, uint32_t step) {
    const Step *from = &emitter->steps[step];
    return emitter->plans[from->op == OP_JTRUE ? from->partner : step + 1].destination;
}

uint32_t other_destination(const Emitter *emitter, uint32_t step) {
    return emitter->plans[emitter->steps[step].partner + 1].destination;
}

bool is_plain_edge(const Emitter *emitter, uint32_t destination) {
    return emitter->plans[destination].has_frame == (emitter->frame == FRAME_WHOLE);
}

void go_to(Emitter *emitter, uint32_t destination) {
    if (is_plain_edge(emitter, destination)) {
        emit_jump(emitter, destination);
    } else if (destination == emitter->exit) {
        emit_return(emitter);
    } else {
        emit_prologue(emitter);
        emit_jump(emitter, destination);
        assume_frame(emitter, false);
    }
}

/* Stores the rehomed locals of the loops that end before `target`. */
static void leave_loops(Emitter *emitter, uint32_t step, uint32_t target) {
    const Allocation *allocation = emitter->allocation;
    for (const Loop *loop = &allocation->loops.items[emitter->steps[step].loop]; loop->last && loop->last < target;
         loop = &allocation->loops.items[loop->parent])
        for (uint32_t i = loop->first_rehome; i; i = allocation->rehomes.items[i].next) {
            const Rehome *rehome = &allocation->rehomes.items[i];
            if (rehome->is_set) emit_move(emitter, slot_of(emitter, rehome->local), register_operand(rehome->reg));
        }
}

static bool other_edge_stores(const Emitter *emitter, uint32_t step) {
    const Step *branch = &emitter->steps[step];
    return branch->op == OP_WHILE && stores_on_leaving(emitter->allocation, branch, branch->partner + 1);
}

static void take_edge(Emitter *emitter, uint32_t step, bool truth) {
    if (!truth && other_edge_stores(emitter, step)) leave_loops(emitter, step, emitter->steps[step].partner + 1);
    go_to(emitter, truth ? next_destination(emitter, step) : other_destination(emitter, step));
}

static bool edge_is_a_jump(const Emitter *emitter, uint32_t step, bool truth) {
    if (truth) return is_plain_edge(emitter, next_destination(emitter, step));
    return is_plain_edge(emitter, other_destination(emitter, step)) && !other_edge_stores(emitter, step);
}

static bool edge_is_unlikely(const Emitter *emitter, uint32_t step, bool truth) {
    const Step *branch = &emitter->steps[step];
    if (branch->op == OP_WHILE) return !truth;
    return truth ? branch->out_of_line : emitter->steps[branch->partner].out_of_line;
}

static bool edge_starts_a_round(const Emitter *emitter, uint32_t step, bool truth) {
    return emitter->plans[truth ? next_destination(emitter, step) : other_destination(emitter, step)].is_head;
}

/* The conditional jump takes the edge `first` if it can. The other edge follows it, and may become a fall-through. */
static void emit_branch(Emitter *emitter, uint32_t step, bool first) {
    emitter->position = emitter->steps[step].node->position;
    Ref tested = emitter->steps[step].node->args[0];
    if (tested == REF_TRUE || tested == REF_FALSE) {
        take_edge(emitter, step, tested == REF_TRUE);
        return;
    }
    Condition condition = emit_condition(emitter, step);
    if (!edge_is_a_jump(emitter, step, first)) first = !first;
    bool is_direct = edge_is_a_jump(emitter, step, first);
    Label label = !is_direct ? new_label(emitter)
                  : first    ? next_destination(emitter, step)
                             : other_destination(emitter, step);
    emit_jump_if(emitter, first ? condition : opposite(condition), label);
    take_edge(emitter, step, !first);
    if (is_direct) return;
    bind_label(emitter, label);
    take_edge(emitter, step, first);
}

/* A path that has just set a boolean to a constant need not test it. */
static uint32_t skip_known_test(const Emitter *emitter, uint32_t step, uint32_t destination) {
    if (!step || destination == emitter->exit) return destination;
    const Node *last = emitter->steps[step - 1].node;
    const Node *test = emitter->steps[destination].node;
    if (last->op != OP_COPY || (test->op != OP_ITE && test->op != OP_WHILE) || test->args[0] != last->dst)
        return destination;
    if (last->args[0] == REF_TRUE) return next_destination(emitter, destination);
    return last->args[0] == REF_FALSE && !other_edge_stores(emitter, destination)
               ? other_destination(emitter, destination)
               : destination;
}

/* The branch that ends a short run of code at the loop's head, or 0. */
static uint32_t find_loop_test(const Emitter *emitter, const Loop *loop) {
    uint32_t step = next_destination(emitter, loop->first);
    for (unsigned count = 0; count < MAX_REPEATED_STEPS && step < loop->last; count++) {
        Op op = emitter->steps[step].op;
        if (op == OP_WHILE || op == OP_ITE) {
            bool is_last =
                next_destination(emitter, step) == loop->last || other_destination(emitter, step) == loop->last;
            bool has_likely_edge = edge_is_unlikely(emitter, step, true) != edge_is_unlikely(emitter, step, false);
            return has_likely_edge && !is_last ? step : 0;
        }
        if (op_is_control(op) || op_is_call(op) || node_never_returns(emitter->steps[step].node)) return 0;
        step = next_destination(emitter, step);
    }
    return 0;
}

static void emit_alignment(Emitter *emitter) {
    emit(emitter, X64_ALIGN, immediate(LOOP_ALIGNMENT_BITS), NO_OPERAND);
}

static bool deserves_alignment(const Emitter *emitter, uint32_t index) {
    const Allocation *allocation = emitter->allocation;
    const Loop *loop = &allocation->loops.items[index];
    bool is_innermost = index + 1 == allocation->loops.count || loop[1].parent != index;
    return is_innermost && emitter->steps[loop->first].weight && loop->last - loop->first < MAX_ALIGNED_LOOP_STEPS;
}

static void enter_loop(Flow *flow, uint32_t step) {
    Emitter *emitter = flow->emitter;
    const Allocation *allocation = emitter->allocation;
    OpenLoop open = {.index = emitter->steps[step].loop};
    const Loop *loop = &allocation->loops.items[open.index];
    for (uint32_t i = loop->first_rehome; i; i = allocation->rehomes.items[i].next) {
        const Rehome *rehome = &allocation->rehomes.items[i];
        Operand *home = &emitter->homes[ref_index(rehome->local)];
        /* The local may be dead here, so the load claims nothing. */
        *home = holding(load_into(emitter, rehome->reg, holding(*home, 0)), rehome->local);
    }
    open.test = find_loop_test(emitter, loop);
    if (open.test) {
        uint32_t edges[] = {next_destination(emitter, open.test), other_destination(emitter, open.test)};
        /* The repeated test jumps back to these, after their labels are bound. */
        for (size_t i = 0; i < COUNT_OF(edges); i++)
            if (edges[i] <= loop->last) use_label(emitter, edges[i]);
        if (deserves_alignment(emitter, open.index))
            flow->aligned_step = edges[edge_is_unlikely(emitter, open.test, true)];
    } else {
        if (deserves_alignment(emitter, open.index)) emit_alignment(emitter);
        emitter->plans[loop->last].is_head = true;
        emit(emitter, X64_LABEL, use_label(emitter, loop->last), NO_OPERAND);
    }
    VEC_PUSH(flow->loops, open);
}

static void repeat_steps(Emitter *emitter, uint32_t first, uint32_t end) {
    for (uint32_t step = first; step != end; step = next_destination(emitter, step)) emit_operation(emitter, step);
}

static void repeat_test(Emitter *emitter, OpenLoop open) {
    repeat_steps(emitter, next_destination(emitter, emitter->allocation->loops.items[open.index].first), open.test);
    emit_branch(emitter, open.test, edge_is_unlikely(emitter, open.test, false));
}

/* Whether the step ends a first arm, and the second stands between it and where it goes on. */
static bool jumps_over_an_arm(const Flow *flow, uint32_t step) {
    const Emitter *emitter = flow->emitter;
    const Step *middle = &emitter->steps[step];
    return middle->op == OP_ELSE && !middle->out_of_line && emitter->section == VEC_TOP(flow->open).section &&
           emitter->plans[step + 1].destination != emitter->plans[step].destination;
}

/* Spares that jump if all that is left of the round is short, by repeating it. Returns whether it did. */
static bool finish_round(Flow *flow, uint32_t step) {
    Emitter *emitter = flow->emitter;
    if (!flow->loops.count || !VEC_TOP(flow->loops).test || !jumps_over_an_arm(flow, step)) return false;
    OpenLoop open = VEC_TOP(flow->loops);
    const Loop *loop = &emitter->allocation->loops.items[open.index];
    uint32_t rest = emitter->plans[step].destination;
    if (rest + MAX_TAIL_STEPS < loop->last || open.test - loop->first > MAX_TAIL_STEPS) return false;
    for (uint32_t at = rest; at != loop->last; at = next_destination(emitter, at)) {
        if (at > loop->last) return false;
        const Step *next = &emitter->steps[at];
        if (op_is_control(next->op) || next->clobbered || node_never_returns(next->node)) return false;
    }
    repeat_steps(emitter, rest, loop->last);
    repeat_test(emitter, open);
    return true;
}

static void close_loop(Flow *flow) {
    Emitter *emitter = flow->emitter;
    const Allocation *allocation = emitter->allocation;
    OpenLoop open = VEC_POP(flow->loops);
    const Loop *loop = &allocation->loops.items[open.index];
    if (emitter->is_reachable && open.test) {
        repeat_test(emitter, open);
    } else if (emitter->is_reachable) {
        emit_jump(emitter, loop->last);
    }
    for (uint32_t i = loop->first_rehome; i; i = allocation->rehomes.items[i].next) {
        Ref local = allocation->rehomes.items[i].local;
        emitter->homes[ref_index(local)] = slot_of(emitter, local);
    }
}

static void arrive_at(Flow *flow, uint32_t step) {
    Emitter *emitter = flow->emitter;
    const StepPlan *plan = &emitter->plans[step];
    if (plan->label_uses && !plan->is_head) {
        if (!is_plain_edge(emitter, step)) assume_frame(emitter, plan->has_frame);
        bind_label(emitter, step);
        Section *section = &emitter->code->sections[emitter->section];
        if (step == flow->aligned_step && plan->label_uses) {
            Instruction label = VEC_POP(*section);
            emit_alignment(emitter);
            VEC_PUSH(*section, label);
        }
    }
    if (emitter->is_reachable && plan->needs_frame && emitter->frame != FRAME_WHOLE) emit_prologue(emitter);
}

static bool emit_with_branches(Flow *flow, uint32_t step) {
    Op op = flow->emitter->steps[step].op;
    if (op == OP_FLT) return emit_extreme(flow->emitter, step);
    if (op != OP_EQ) return op_compares_words(op) && emit_range_test(flow->emitter, step);
    return step >= flow->chain_searched_until && emit_jump_table(flow->emitter, step, &flow->chain_searched_until);
}

static void emit_step(Flow *flow, uint32_t step) {
    Emitter *emitter = flow->emitter;
    Op op = emitter->steps[step].op;
    emitter->position = emitter->steps[step].node->position;
    if (op == OP_LOOP) {
        enter_loop(flow, step);
    } else if (op == OP_CONTINUE) {
        close_loop(flow);
    } else if (op == OP_ITE || op == OP_WHILE) {
        bool first = !edge_is_unlikely(emitter, step, false);
        emit_branch(emitter, step, edge_starts_a_round(emitter, step, !first) ? !first : first);
    } else if (op == OP_JTRUE) {
        leave_loops(emitter, step, emitter->steps[step].partner);
        go_to(emitter, next_destination(emitter, step));
    } else if (!emit_with_branches(flow, step)) {
        emit_operation(emitter, step);
    }
}

/* An arm that leaves its loop is in nobody's way if the other goes straight on to the next round. */
static bool goes_out_of_line(const Emitter *emitter, uint32_t marker) {
    const Step *step = &emitter->steps[marker];
    if (!step->out_of_line) return false;
    uint32_t branch = step->op == OP_ITE ? marker : emitter->steps[step->partner].partner;
    return !step[1].weight || !edge_starts_a_round(emitter, branch, step->op != OP_ITE);
}

static uint8_t section_from(uint8_t section, bool is_out_of_line) {
    return (uint8_t)(section + (is_out_of_line && section < LAST_ARM_SECTION));
}

/* The section changes only after a jump, so nothing falls from one into another. */
static void choose_section(Flow *flow, uint32_t index) {
    Emitter *emitter = flow->emitter;
    const Step *step = &emitter->steps[index];
    Op op = step->op;
    if (op_opens(op)) {
        VEC_PUSH(flow->open, (OpenConstruct){emitter->section, flow->section});
        flow->section = emitter->section;
    }
    if (op == OP_ITE || op == OP_ELSE)
        emitter->section = flow->section = section_from(VEC_TOP(flow->open).section, goes_out_of_line(emitter, index));
    if (op_closes(op)) flow->section = VEC_POP(flow->open).outer_section;
    if (op_closes(op) || op == OP_KILL_FLAG) emitter->section = section_from(flow->section, step->out_of_line);
}

static void emit_body(Emitter *emitter) {
    Flow flow = {.emitter = emitter, .aligned_step = UINT32_MAX};
    VEC_RESERVE(flow.open, 1);
    VEC_RESERVE(flow.loops, 1);
    for (uint32_t step = 0; step < emitter->exit; step++) {
        uint32_t destination = emitter->plans[step].destination;
        if (destination == step) {
            arrive_at(&flow, step);
            const Step *reached = &emitter->steps[step];
            if (emitter->is_reachable || reached->op == OP_CONTINUE) {
                emit_step(&flow, step);
            } else if (reached->op == OP_LOOP) {
                choose_section(&flow, step);
                step = emitter->allocation->loops.items[reached->loop].last;
            }
        } else if (emitter->is_reachable && !finish_round(&flow, step)) {
            go_to(emitter, skip_known_test(emitter, step, destination));
        }
        if (op_is_control(emitter->steps[step].op)) choose_section(&flow, step);
    }
    if (emitter->is_reachable) go_to(emitter, emitter->exit);
    emitter->section = MAIN_SECTION;
    emitter->position = emitter->fn->position;
    arrive_at(&flow, emitter->exit);
    if (emitter->is_reachable) emit_return(emitter);
    VEC_FREE(flow.open);
    VEC_FREE(flow.loops);
}

bool select_function(Program *program, const Function *fn, bool for_checker, Code *code) {
    const Allocation *allocation = fn->allocation;
    Emitter emitter = {
        .program = program,
        .code = code,
        .fn = fn,
        .allocation = allocation,
        .steps = allocation->steps.items,
        .exit = allocation->steps.count,
        .plans = allocate(allocation->steps.count + 1, sizeof(StepPlan)),
        .homes = allocate(fn->locals.count, sizeof(Operand)),
        .position = fn->position,
        .is_reachable = true,
        .for_checker = for_checker,
    };
    code->fn = fn;
    code->label_count = emitter.exit + 1;
    for (unsigned i = 0; i < SECTION_COUNT; i++) code->sections[i].count = 0;
    /* Growing by steps would copy a large function's code several times. */
    VEC_RESERVE(code->sections[MAIN_SECTION], 2 * (size_t)emitter.exit);
    find_destinations(&emitter);
    if (module_is_open(fn->module)) {
        find_extended_locals(&emitter);
        find_zeros(&emitter);
    }
    bool fits = plan_frame(&emitter);
    if (fits) {
        emit_entry(&emitter);
        emit_body(&emitter);
    }
    free(emitter.is_extended);
    free(emitter.zero_above);
    free(emitter.objects);
    free(emitter.plans);
    free(emitter.homes);
    VEC_FREE(emitter.moves);
    return fits;
}
