#include "ir/njvl/tree.h"

/* The middle and closing markers follow the opening one in the table of operations. */
static Node *build_construct(Builder *builder, Op opening_op, Ref opening_arg, Ref middle_dst, Ref middle_arg) {
    Node *opening = build_statement(builder, opening_op, 0, opening_arg, 0);
    Node *middle = build_statement(builder, opening_op + 1, middle_dst, middle_arg, 0);
    Node *closing = build_statement(builder, opening_op + 2, 0, 0, 0);
    opening->aux = middle->id;
    middle->aux = closing->id;
    closing->aux = opening->id;
    builder->place = middle;
    return opening;
}

Node *build_ite(Builder *builder, Ref condition) {
    return build_construct(builder, OP_ITE, condition, 0, 0);
}

Node *build_loop(Builder *builder, Ref condition) {
    return build_construct(builder, OP_LOOP, 0, 0, condition);
}

Node *build_trap(Builder *builder, Ref error) {
    return build_construct(builder, OP_TRAP, 0, error, 0);
}

Node *build_guard(Builder *builder, FlagId flag) {
    Node *opening = build_node(builder, OP_GUARD, 0, 0, NULL);
    Node *closing = build_node(builder, OP_END_GUARD, 0, 0, NULL);
    opening->flag = flag;
    opening->aux = closing->id;
    closing->aux = opening->id;
    builder->place = closing;
    return opening;
}

void build_second_part(Builder *builder, const Node *opening) {
    builder->place = marker_next(builder->fn, marker_next(builder->fn, opening));
}

void build_after(Builder *builder, Node *opening) {
    builder->place = node_next(builder->fn, statement_end(builder->fn, opening));
}

FlagId function_add_flag(Function *fn, Name name) {
    VEC_PUSH(fn->jump_flags, (Flag){.name = name});
    return fn->jump_flags.count - 1;
}

Node *build_flag(Builder *builder, Op op, FlagId flag) {
    Node *node = build_node(builder, op, 0, 0, NULL);
    node->flag = flag;
    builder->fn->needs_repair = true;
    return node;
}

static void rename_locals(Node *node, const Ref *locals) {
    Ref *args = node_args(node);
    for (uint32_t i = 0; i < node->arg_count; i++)
        if (ref_is_local(args[i])) args[i] = locals[ref_index(args[i])];
    if (node->dst) node->dst = locals[ref_index(node->dst)];
}

/* `open` holds the latest marker of each construct being copied. Each ring is closed at every step. */
static void link_marker(Function *fn, Node *copy, Indexes *open) {
    if (op_opens(copy->op)) {
        copy->aux = copy->id;
    } else {
        Node *latest = node_at(fn, VEC_POP(*open));
        copy->aux = latest->aux;
        latest->aux = copy->id;
    }
    if (!op_closes(copy->op)) VEC_PUSH(*open, copy->id);
}

Node *build_copy(Builder *builder, const Function *from, const Node *first, const Node *last, const Ref *locals) {
    Function *fn = builder->fn;
    Indexes open = {0};
    Map new_flags = {0};
    Node *first_copy = NULL;
    for (const Node *node = first; node; node = node == last ? NULL : node_next(from, node)) {
        if (op_is_guard(node->op)) continue;
        Node *copy = node_clone(fn, node);
        node_insert_before(fn, builder->place, copy);
        if (!first_copy) first_copy = copy;
        if (locals) rename_locals(copy, locals);
        if (OP_INFO[node->op].payload == PAYLOAD_MARKER) link_marker(fn, copy, &open);
        if (OP_INFO[node->op].payload != PAYLOAD_FLAG) continue;
        if (node->op == OP_CFVAR)
            map_put(&new_flags, node->flag, function_add_flag(fn, from->jump_flags.items[node->flag].name));
        FlagId renamed = map_get(&new_flags, node->flag);
        if (renamed) copy->flag = renamed;
        fn->needs_repair = true;
    }
    VEC_FREE(open);
    map_free(&new_flags);
    return first_copy;
}

void tree_compact(Function *fn) {
    Function old = *fn;
    fn->allocation = NULL;
    fn->node_chunks.items = NULL;
    fn->node_chunks.count = fn->node_chunks.capacity = fn->node_count = 0;
    node_new(fn, OP_NONE, 0, 0, NULL);
    Indexes open = {0};
    FOR_EACH_NODE (node, &old) {
        Node *copy = node_new(fn, OP_NONE, 0, 0, NULL);
        node_prefetch(&old, node, 1);
        NodeId id = copy->id;
        *copy = *node;
        copy->id = id;
        node_insert_before(fn, NULL, copy);
        if (OP_INFO[node->op].payload == PAYLOAD_MARKER) link_marker(fn, copy, &open);
    }
    VEC_FREE(open);
    function_free_nodes(&old);
}
