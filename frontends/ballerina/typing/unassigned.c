/* Walks back from the reads of 64 locals at a time, as far as their assignments. A local that gets to the entry may be
 * read unassigned. The work is the size of the live ranges, which are mostly a block or two. */
#include "frontends/ballerina/typing/checker.h"
#include "frontends/ballerina/typing/typing.h"

enum { BATCH = 64 };

typedef struct LocalState {
    BlockId assigned_in; /* the latest block, while scanning */
    uint32_t number;     /* from 1, among the locals that some block reads before it assigns them */
    bool is_watched;
} LocalState;

/* Bits stand for the locals of the batch. */
typedef struct BlockState {
    uint64_t assigns, needs;
    uint32_t batch;
} BlockState;

typedef struct Search {
    const Function *fn;
    LocalState *locals;
    BlockState *blocks;
    Indexes numbered;         /* the locals, by number less one */
    Pairs reads, assignments; /* a local's index, and a block */
    Lists predecessors;
    Indexes pending;
    uint32_t batch;
} Search;

static uint32_t read_count(const Function *fn, const Node *node, const Ref **refs) {
    *refs = node->op == OP_RETURN ? &fn->result : node_args(node);
    return node->op == OP_RETURN ? 1 : node->op != OP_OPAQUE ? node->arg_count : 0;
}

static void note_assignment(Search *search, Ref assigned, BlockId block) {
    LocalState *local = &search->locals[ref_index(assigned)];
    if (!local->is_watched || local->assigned_in == block) return;
    local->assigned_in = block;
    VEC_PUSH(search->assignments, (Pair){ref_index(assigned), block});
}

static void scan(Search *search) {
    BlockId block = 0;
    FOR_EACH_NODE (node, search->fn) {
        if (node->op == OP_BLOCK) block = node->aux;
        const Ref *refs = NULL;
        for (uint32_t i = read_count(search->fn, node, &refs); i--;) {
            if (!ref_is_local(refs[i])) continue;
            LocalState *local = &search->locals[ref_index(refs[i])];
            if (!local->is_watched || local->assigned_in == block) continue;
            if (!local->number) {
                VEC_PUSH(search->numbered, refs[i]);
                local->number = search->numbered.count;
            }
            VEC_PUSH(search->reads, (Pair){ref_index(refs[i]), block});
        }
        note_assignment(search, node->dst, block);
    }
}

/* Each is a block, doubled, plus one if the edge is a panic's. A branch on a constant has only one way out. */
static Lists find_predecessors(const Function *fn) {
    Pairs edges = {0};
    VEC_RESERVE(edges, 2 * (size_t)fn->blocks.count);
    for (BlockId block = 1; block < fn->blocks.count; block++) {
        const Node *end = block_terminator(fn, block);
        Ref condition = end->op == OP_BRANCH ? end->args[0] : 0;
        for (EdgeKind kind = EDGE_TRUE; kind < EDGE_KIND_COUNT; kind++) {
            bool is_dead =
                (kind == EDGE_TRUE && condition == REF_FALSE) || (kind == EDGE_FALSE && condition == REF_TRUE);
            BlockId target = is_dead ? 0 : edge_target(fn, block, kind);
            if (target) VEC_PUSH(edges, (Pair){target, block << 1 | (kind == EDGE_PANIC)});
        }
    }
    return lists_from_pairs(&edges, fn->blocks.count);
}

static BlockState *state_of(const Search *search, BlockId block) {
    BlockState *state = &search->blocks[block];
    if (state->batch != search->batch) *state = (BlockState){.batch = search->batch};
    return state;
}

static void need(Search *search, BlockId block, uint64_t bits) {
    BlockState *state = state_of(search, block);
    if (bits & ~state->needs) VEC_PUSH(search->pending, block);
    state->needs |= bits;
}

/* A panic may come before any of the block's assignments. */
static uint64_t assigned_on(const Search *search, uint32_t edge, uint32_t first) {
    if (!(edge & 1)) return state_of(search, edge >> 1)->assigns;
    uint32_t bit = search->locals[ref_index(block_at(search->fn, edge >> 1)->error)].number - 1 - first;
    return bit < BATCH ? 1ULL << bit : 0;
}

/* Returns the bits of the locals that the entry needs. */
static uint64_t search_batch(Search *search, const Lists *reads, const Lists *assignments, uint32_t first) {
    search->batch++;
    for (uint32_t bit = 0; bit < BATCH && first + bit < search->numbered.count; bit++) {
        uint32_t local = ref_index(search->numbered.items[first + bit]);
        FOR_EACH_ITEM (block, assignments, local) state_of(search, *block)->assigns |= 1ULL << bit;
        FOR_EACH_ITEM (block, reads, local) need(search, *block, 1ULL << bit);
    }
    while (search->pending.count) {
        BlockId block = VEC_POP(search->pending);
        FOR_EACH_ITEM (edge, &search->predecessors, block)
            need(search, *edge >> 1, search->blocks[block].needs & ~assigned_on(search, *edge, first));
    }
    return state_of(search, 1)->needs;
}

static void search_all(Search *search, Indexes *found) {
    const Function *fn = search->fn;
    Lists reads = lists_from_pairs(&search->reads, fn->locals.count);
    Lists assignments = lists_from_pairs(&search->assignments, fn->locals.count);
    search->predecessors = find_predecessors(fn);
    search->blocks = allocate(fn->blocks.count, sizeof *search->blocks);
    for (uint32_t first = 0; first < search->numbered.count; first += BATCH)
        for (uint64_t bits = search_batch(search, &reads, &assignments, first); bits; bits &= bits - 1)
            VEC_PUSH(*found, search->numbered.items[first + (uint32_t)__builtin_ctzll(bits)]);
    lists_free(&reads);
    lists_free(&assignments);
    lists_free(&search->predecessors);
    free(search->blocks);
}

/* Of the locals that are watched. Takes over `locals`. */
static Indexes find_unassigned(const Function *graph, LocalState *locals) {
    Search search = {graph, .locals = locals};
    Indexes found = {0};
    for (uint32_t i = 0; i < graph->params.count; i++) locals[ref_index(graph->params.items[i])].is_watched = false;
    uint32_t first = 1;
    while (first < graph->locals.count && !locals[first].is_watched) first++;
    if (first < graph->locals.count) scan(&search);
    if (search.reads.count) search_all(&search, &found);
    free(locals);
    VEC_FREE(search.numbered);
    VEC_FREE(search.assignments);
    VEC_FREE(search.pending);
    return found;
}

Indexes typing_unassigned_among(const Function *graph, const Indexes *locals) {
    LocalState *states = allocate(graph->locals.count, sizeof *states);
    for (uint32_t i = 0; i < locals->count; i++) states[ref_index(locals->items[i])].is_watched = true;
    return find_unassigned(graph, states);
}

/* A parameter's type must stay, since callers go by it. */
static void widen(Checker *checker, Function *fn, Ref local, Indexes *widened) {
    TypeId type = ref_type(fn, local), wider = with_start_value(&checker->typer, type);
    for (uint32_t i = 0; wider != type && i < fn->params.count; i++)
        if (fn->params.items[i] == local) return;
    if (wider == type) return;
    VEC_EXTEND(checker->limits, fn->locals.count);
    checker->limits.items[ref_index(local)] = type + 1;
    local_at(fn, local)->type = wider;
    VEC_PUSH(*widened, local);
}

/* Passes copy locals that may have no value, and clear them with nil, where nothing will use the copy. */
static void widen_copies(Checker *checker, Function *fn, Indexes *widened) {
    Pairs edges = {0};
    FOR_EACH_NODE (node, fn)
        if (moves_value(node->op) && node->args[0] == REF_NIL) widen(checker, fn, node->dst, widened);
    if (!widened->count) return;
    FOR_EACH_NODE (node, fn)
        if (moves_value(node->op) && ref_is_local(node->args[0]))
            VEC_PUSH(edges, (Pair){ref_index(node->args[0]), node->dst});
    Lists copies = lists_from_pairs(&edges, fn->locals.count);
    for (uint32_t i = 0; i < widened->count; i++) {
        uint32_t source = ref_index(widened->items[i]);
        FOR_EACH_ITEM (copy, &copies, source) widen(checker, fn, *copy, widened);
    }
    lists_free(&copies);
}

void widen_unassigned_locals(Checker *checker, Function *fn) {
    const Function *graph = checker_graph(checker, fn);
    LocalState *locals = allocate(graph->locals.count, sizeof *locals);
    for (uint32_t i = 1; i < fn->locals.count; i++)
        locals[i].is_watched = with_start_value(&checker->typer, fn->locals.items[i].type) != fn->locals.items[i].type;
    Indexes found = find_unassigned(graph, locals), widened = {0};
    checker->limits.count = 0;
    for (uint32_t i = 0; i < found.count; i++) widen(checker, fn, found.items[i], &widened);
    widen_copies(checker, fn, &widened);
    VEC_FREE(found);
    VEC_FREE(widened);
}

/* Panics as a cast of nil to `type` does. */
static void check_witness(Site *site, Ref witness, TypeId type) {
    Function *fn = site->builder.fn;
    Builder failure = site_branch(site, build_value(&site->builder, OP_SAME, TYPE_BOOLEAN, witness, REF_NIL), true);
    build_statement(&failure, OP_CAST, function_add_temporary(fn, type), witness, 0)->type = type;
}

/* A witness is nil until its local is assigned. A boxed local is its own, and typing_add_checks checks all its reads
 * but the tests. */
static void check_witnesses(Function *fn, const Indexes *unassigned) {
    uint32_t node_count = fn->node_count;
    Ref *witnesses = allocate(fn->locals.count, sizeof *witnesses);
    TypeId flag = type_union(fn->module->types, (TypeId[]){TYPE_BOOLEAN, TYPE_NIL}, 2);
    for (uint32_t i = 0; i < unassigned->count; i++) {
        Ref local = unassigned->items[i];
        witnesses[ref_index(local)] = ref_rep(fn, local) == REP_VALUE ? local : function_add_temporary(fn, flag);
    }
    Site site = {0};
    FOR_EACH_NODE (node, fn) {
        if (node->op == OP_BLOCK) site.block = node->aux;
        if (node->id >= node_count) continue;
        site.builder = builder_before(fn, node);
        bool tests = node->op == OP_IS || node->op == OP_EQUAL || node->op == OP_SAME || node->op == OP_CAST;
        const Ref *refs = NULL;
        for (uint32_t i = read_count(fn, node, &refs); i--;) {
            Ref witness = ref_is_local(refs[i]) ? witnesses[ref_index(refs[i])] : 0;
            if (witness && (witness != refs[i] || tests)) check_witness(&site, witness, ref_type(fn, refs[i]));
        }
        Ref witness = witnesses[ref_index(node->dst)];
        Builder after = builder_after(fn, node);
        if (witness && witness != node->dst) build_statement(&after, OP_RELABEL, witness, REF_TRUE, 0);
    }
    free(witnesses);
}

void typing_check_assignment(Function *fn) {
    LocalState *locals = allocate(fn->locals.count, sizeof *locals);
    for (uint32_t i = 1; i < fn->locals.count; i++) {
        unsigned basics = type_at(fn->module->types, fn->locals.items[i].type)->basics;
        locals[i].is_watched = basics && !(basics & BASIC_NIL);
    }
    Indexes found = find_unassigned(fn, locals);
    if (found.count) check_witnesses(fn, &found);
    VEC_FREE(found);
}
