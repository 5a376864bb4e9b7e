/* Prints one node, and names the locals, flags and blocks that nodes mention. */
#include "ir/cfg/cfg.h"
#include "ir/effects.h"
#include "ir/text/printer.h"
#include "ir/verify_node.h"

void printer_init(Printer *printer, Module *module, PrintOptions options) {
    *printer = (Printer){.module = module, .options = options};
    if (module->types) printer->types = module->language->syntax->new_speller(module);
    printer->global_suffixes = allocate(module->globals.count, sizeof *printer->global_suffixes);
    Map uses = {0};
    for (GlobalId id = 1; id < module->globals.count; id++)
        if (global_exists(&module->globals.items[id]))
            printer->global_suffixes[id] = (*map_slot(&uses, module->globals.items[id].name))++;
    map_free(&uses);
}

void printer_free(Printer *printer) {
    if (printer->types) printer->module->language->syntax->free_speller(printer->types);
    free(printer->global_suffixes);
    versions_free(printer->versions);
    map_free(&printer->phi_sources);
    arena_free(&printer->arena);
}

typedef struct Labelling {
    Map uses; /* by Name */
    uint32_t rank;
} Labelling;

static void label_local(Printer *printer, Labelling *labelling, Ref ref) {
    if (!ref_is_local(ref) || printer->locals[ref_index(ref)].rank) return;
    Name name = local_at(printer->fn, ref)->name;
    uint32_t suffix = !name && printer->options.stable_names ? ref_index(ref) : (*map_slot(&labelling->uses, name))++;
    printer->locals[ref_index(ref)] = (LocalLabel){++labelling->rank, suffix};
}

static void label_node(Printer *printer, Labelling *labelling, const Node *node) {
    const Function *fn = printer->fn;
    if (node->op == OP_CFVAR) {
        Name name = fn->jump_flags.items[node->flag].name;
        bool stable = !name && printer->options.stable_names;
        printer->flag_suffixes[node->flag] =
            stable ? fn->locals.count + node->flag : (*map_slot(&labelling->uses, name))++;
    } else if (node->op == OP_BLOCK) {
        const Block *block = block_at(fn, node->aux);
        printer->block_suffixes[node->aux] = (*map_slot(&labelling->uses, pair_key(1, block->number)))++;
        if (block->handler) label_local(printer, labelling, block->error);
    }
    label_local(printer, labelling, node->dst);
    for (uint32_t i = 0; i < node->arg_count && node->op != OP_PHI; i++)
        label_local(printer, labelling, node_args(node)[i]);
}

/* Operands are in the order of the edges' sources. They may be defined further on, so they are labelled last. */
static void label_phi_operands(Printer *printer, Labelling *labelling) {
    const Function *fn = printer->fn;
    uint32_t *edges_into = arena_allocate(&printer->arena, fn->blocks.count, sizeof *edges_into);
    for (BlockId block = 1; block < fn->blocks.count; block++) {
        BlockId successors[3];
        uint32_t count = block_at(fn, block)->label ? cfg_successors(fn, block, successors) : 0;
        for (uint32_t i = 0; i < count; i++) {
            uint32_t operand = edges_into[successors[i]]++;
            const Node *phi = block_first(fn, successors[i]);
            for (; phi->op == OP_PHI; phi = node_next(fn, phi))
                map_put(&printer->phi_sources, pair_key(phi->id, operand), block);
        }
    }
    FOR_EACH_NODE (node, fn)
        for (uint32_t i = 0; i < node->arg_count && node->op == OP_PHI; i++)
            label_local(printer, labelling, node_args(node)[i]);
}

/* Labels go by first mention, so they do not depend on the order of the function's tables. */
void printer_set_function(Printer *printer, Function *fn) {
    versions_free(printer->versions);
    map_free(&printer->phi_sources);
    arena_free(&printer->arena);
    printer->fn = fn;
    bool versioned = printer->module->form == FORM_NJVL && !printer->options.erase_versions;
    printer->versions = versioned ? versions_build(fn) : NULL;
    printer->locals = arena_allocate(&printer->arena, fn->locals.count, sizeof *printer->locals);
    printer->flag_suffixes = arena_allocate(&printer->arena, fn->jump_flags.count, sizeof(uint32_t));
    printer->block_suffixes = arena_allocate(&printer->arena, fn->blocks.count, sizeof(uint32_t));
    Labelling labelling = {0};
    for (uint32_t i = 0; i < fn->params.count; i++) label_local(printer, &labelling, fn->params.items[i]);
    label_local(printer, &labelling, fn->result);
    FOR_EACH_NODE (node, fn) label_node(printer, &labelling, node);
    if (printer->module->form == FORM_SSA) label_phi_operands(printer, &labelling);
    map_free(&labelling.uses);
}

static void print_numbered(Printer *printer, Text *out, Name name, uint32_t suffix) {
    if (name)
        spell_symbol(out, printer->module, name, suffix);
    else
        text_printf(out, "%%%u", suffix);
}

static const char *type_word(Printer *printer, TypeId type) {
    return printer->types ? printer->module->language->syntax->spelling(printer->types, type)
                          : MACHINE_TYPE_WORDS[type];
}

void print_type(Printer *printer, Text *out, TypeId type) {
    text_add(out, type_word(printer, type));
}

void print_slot(Printer *printer, Text *out, SlotId slot) {
    print_numbered(printer, out, printer->fn->slots.items[slot].name, slot);
}

void print_local(Printer *printer, Text *out, Ref local) {
    print_numbered(printer, out, local_at(printer->fn, local)->name, printer->locals[ref_index(local)].suffix);
}

static void print_flag(Printer *printer, Text *out, FlagId flag) {
    print_numbered(printer, out, printer->fn->jump_flags.items[flag].name, printer->flag_suffixes[flag]);
}

void print_global(Printer *printer, Text *out, GlobalId global) {
    spell_label(out, printer->module, printer->module->globals.items[global].name, printer->global_suffixes[global]);
}

void print_block_label(Printer *printer, Text *out, BlockId block) {
    text_printf(out, "bb%u", block_at(printer->fn, block)->number);
    if (printer->block_suffixes[block]) text_printf(out, ".%u", printer->block_suffixes[block]);
}

static void print_function_name(Printer *printer, Text *out, FunctionId id) {
    const Function *fn = printer->module->functions.items[id];
    spell_symbol(out, printer->module, fn ? fn->name : 0, NO_SUFFIX);
}

static void print_constant(Printer *printer, Text *out, Constant constant) {
    const char *head = CONSTANT_WORDS[constant.kind];
    if (head) text_printf(out, constant.kind == CONSTANT_RUNTIME ? "(%s" : "(%s ", head);
    switch (constant.kind) {
    case CONSTANT_NIL: text_add(out, "nil"); break;
    case CONSTANT_BOOLEAN: text_add(out, constant.bits ? "true" : "false"); break;
    case CONSTANT_INT: spell_int(out, constant.bits); break;
    case CONSTANT_FLOAT: spell_float(out, constant.real); break;
    case CONSTANT_STRING:
    case CONSTANT_NAME: spell_string(out, printer->module, (Name)constant.bits); break;
    case CONSTANT_SHAPE:
    case CONSTANT_TYPE: print_type(printer, out, (TypeId)constant.bits); break;
    case CONSTANT_FUNCTION: print_function_name(printer, out, (FunctionId)constant.bits); break;
    case CONSTANT_GLOBAL: print_global(printer, out, constant.object); break;
    case CONSTANT_SLOT: print_slot(printer, out, constant.object); break;
    case CONSTANT_F32: spell_f32(out, constant.object); break;
    default: break;
    }
    if (constant.kind > CONSTANT_FUNCTION && constant.offset) text_printf(out, " %+d", constant.offset);
    if (head) text_add(out, ")");
}

static void close_version(Text *out, uint32_t number) {
    text_add(out, " ");
    spell_int(out, number);
    text_add(out, ")");
}

void print_ref(Printer *printer, Text *out, Ref ref, VersionId version) {
    if (!ref) {
        text_add(out, ".");
    } else if (ref_is_constant(ref)) {
        print_constant(printer, out, constant_at(printer->module, ref));
    } else if (version && (local_at(printer->fn, ref)->name || printer->versions->counts[ref_index(ref)] > 1)) {
        text_add(out, "(v ");
        print_local(printer, out, ref);
        close_version(out, version_at(printer->versions, version)->number);
    } else {
        print_local(printer, out, ref);
    }
}

static void print_operand(Printer *printer, Text *out, const Node *node, uint32_t index) {
    print_ref(printer, out, node_args(node)[index],
              printer->versions ? version_used(printer->versions, node, index) : 0);
}

static void print_phi_operand(Printer *printer, Text *out, const Node *phi, uint32_t index) {
    text_add(out, "(");
    print_block_label(printer, out, map_get(&printer->phi_sources, pair_key(phi->id, index)));
    text_add(out, " ");
    print_operand(printer, out, phi, index);
    text_add(out, ")");
}

static void print_result(Printer *printer, Text *out, const Node *node) {
    print_ref(printer, out, node->dst, printer->versions ? printer->versions->nodes[node->id].defined : 0);
}

static bool same_spelling(Printer *printer, TypeId a, TypeId b) {
    if (a == b) return true;
    /* A spelling lasts only until a new one is made. */
    type_word(printer, a);
    const char *second = type_word(printer, b);
    return type_word(printer, a) == second;
}

/* The part of the payload that goes before the operands. */
static void print_subject(Printer *printer, Text *out, const Node *node) {
    Payload payload = OP_INFO[node->op].payload;
    if (payload == PAYLOAD_NONE || payload == PAYLOAD_FIELD || payload == PAYLOAD_ACCESS ||
        payload == PAYLOAD_SIGNATURE)
        return;
    if (payload == PAYLOAD_TYPE && !op_leads_with_type(node->op)) return;
    text_add(out, " ");
    switch (payload) {
    case PAYLOAD_TYPE: print_type(printer, out, node->type); break;
    case PAYLOAD_GLOBAL: print_global(printer, out, node->aux); break;
    case PAYLOAD_RUNTIME: text_add(out, module_runtime_function(printer->module, node->aux).name); break;
    case PAYLOAD_TEXT: spell_string(out, printer->module, node->aux); break;
    default: print_function_name(printer, out, node->aux);
    }
}

/* What the passes left ill-typed is marked, so that it reads back while a person's type error is still refused. */
static uint32_t printed_flags(const Printer *printer, const Node *node) {
    return (node->flags & ~(uint32_t)NODE_UNREACHED) | (node_has_type_error(printer->fn, node) ? NODE_UNREACHED : 0);
}

static void print_attributes(Printer *printer, Text *out, const Node *node) {
    Payload payload = OP_INFO[node->op].payload;
    bool has_type = payload == PAYLOAD_FIELD || payload == PAYLOAD_CLOSURE || payload == PAYLOAD_RUNTIME ||
                    (payload == PAYLOAD_TYPE && !op_leads_with_type(node->op));
    if (has_type && !same_spelling(printer, node->type, evident_node_type(printer->fn, node))) {
        text_add(out, " :type ");
        print_type(printer, out, node->type);
    }
    if (payload == PAYLOAD_ACCESS) {
        if (node->aux) text_printf(out, " :offset %+d", (int32_t)node->aux);
        if (node->access.width != sizeof(uint64_t)) text_printf(out, " :width %+d", node->access.width);
        if (node->access.heap_class != HEAP_ANY_CLASS) text_printf(out, " :class %+d", node->access.heap_class);
        if (node->access.is_volatile) text_add(out, " :volatile");
        if (node->access.always_valid) text_add(out, " :always-valid");
    }
    if (op_has_signature(node->op)) print_call_signature(printer, out, node->signature);
    spell_attributes(out, NODE_ATTRIBUTES, printed_flags(printer, node));
}

/* (OP ...). For a store, the location that it writes. */
static void print_operation(Printer *printer, Text *out, const Node *node) {
    Op location = op_location(node->op);
    uint32_t left_out = location && location != node->op ? stored_operand(node) : UINT32_MAX;
    bool versioned = location && printer->versions;
    text_add(out, versioned ? "(v (" : "(");
    text_add(out, OP_INFO[location ? location : node->op].spelling);
    print_subject(printer, out, node);
    for (uint32_t i = 0; i < node->arg_count; i++) {
        if (i == left_out) continue;
        text_add(out, " ");
        if (node->op == OP_PHI)
            print_phi_operand(printer, out, node, i);
        else
            print_operand(printer, out, node, i);
        if (i || OP_INFO[node->op].payload != PAYLOAD_FIELD) continue;
        text_add(out, " ");
        spell_symbol(out, printer->module, node->aux, NO_SUFFIX);
    }
    print_attributes(printer, out, node);
    text_add(out, ")");
    if (versioned) close_version(out, printer->versions->nodes[node->id].heap);
}

static void print_kind(Text *out, const Local *local) {
    if (local->name && local->kind == LOCAL_TEMPORARY) text_add(out, " :temporary");
    if (!local->name && local->kind == LOCAL_VARIABLE) text_add(out, " :variable");
}

void print_local_type(Printer *printer, Text *out, Ref local) {
    text_add(out, " ");
    print_type(printer, out, ref_type(printer->fn, local));
    print_kind(out, local_at(printer->fn, local));
}

void print_declaration(Printer *printer, Text *out, Ref local) {
    bool is_flag = local_at(printer->fn, local)->kind == LOCAL_FLAG;
    text_add(out, is_flag ? "(cfvar " : "(var ");
    print_ref(printer, out, local, printer->versions ? printer->versions->at_entry[ref_index(local)] : 0);
    if (!is_flag) print_local_type(printer, out, local);
    text_add(out, is_flag ? " :materialized)" : " .)");
}

static void print_assignment(Printer *printer, Text *out, const Node *node, bool declares) {
    const Local *local = local_at(printer->fn, node->dst);
    Ref source = node->arg_count ? node_args(node)[0] : 0;
    bool plain_copy = node->op == OP_COPY && node->arg_count == 1 && !printed_flags(printer, node);
    if (plain_copy && local->kind == LOCAL_FLAG && !declares && (source == REF_TRUE || source == REF_FALSE)) {
        text_add(out, source == REF_TRUE ? "(jtrue " : "(jfalse ");
        print_result(printer, out, node);
    } else if (node->op == OP_UNKNOWN && source == node->dst && !node->flags) {
        text_add(out, "(unknown ");
        print_result(printer, out, node);
    } else {
        text_add(out, declares ? "(var " : "(asgn ");
        print_result(printer, out, node);
        TypeId evident = evident_result_type(printer->fn, node);
        if (declares && (!evident || !same_spelling(printer, local->type, evident)))
            print_local_type(printer, out, node->dst);
        else if (declares)
            print_kind(out, local);
        text_add(out, " ");
        if (plain_copy)
            print_operand(printer, out, node, 0);
        else
            print_operation(printer, out, node);
    }
    text_add(out, ")");
}

static void print_control(Printer *printer, Text *out, const Node *node) {
    text_printf(out, "(%s", OP_INFO[node->op == OP_KILL_FLAG ? OP_KILL : node->op].spelling);
    if (OP_INFO[node->op].payload != PAYLOAD_NONE) text_add(out, " ");
    if (OP_INFO[node->op].payload == PAYLOAD_FLAG) print_flag(printer, out, node->flag);
    if (node->op == OP_CFVAR && printer->fn->jump_flags.items[node->flag].implied_by) {
        text_add(out, " :implied-by ");
        print_flag(printer, out, printer->fn->jump_flags.items[node->flag].implied_by);
    }
    if (node->op == OP_BRANCH) {
        print_condition(printer, out, node);
        text_add(out, " ");
    }
    if (OP_INFO[node->op].payload == PAYLOAD_BLOCKS) print_block_label(printer, out, node->aux);
    if (node->op == OP_BRANCH) {
        text_add(out, " ");
        print_block_label(printer, out, node->otherwise);
    }
    spell_attributes(out, NODE_ATTRIBUTES, node->flags);
    text_add(out, ")");
}

void print_statement(Printer *printer, Text *out, const Node *node, bool declares) {
    if (op_is_control(node->op)) {
        print_control(printer, out, node);
    } else if (node->dst) {
        print_assignment(printer, out, node, declares);
    } else if (op_location(node->op) && op_location(node->op) != node->op) {
        text_add(out, "(asgn ");
        print_operation(printer, out, node);
        text_add(out, " ");
        print_operand(printer, out, node, stored_operand(node));
        text_add(out, ")");
    } else {
        print_operation(printer, out, node);
    }
}

void print_condition(Printer *printer, Text *out, const Node *node) {
    FlagId flag = node->op == OP_GUARD || node->op == OP_WHILE ? node->flag : 0;
    bool has_value = node->arg_count && (!flag || node_args(node)[0] != REF_TRUE);
    if (flag) {
        text_add(out, has_value ? "(and (not " : "(not ");
        print_flag(printer, out, flag);
        text_add(out, has_value ? ") " : ")");
    }
    if (has_value) print_operand(printer, out, node, 0);
    if (has_value && flag) text_add(out, ")");
}

void print_merge(Printer *printer, Text *out, VersionId merge) {
    const NumberedVersion *version = version_at(printer->versions, merge);
    Op marker = node_at(printer->fn, version->origin)->op;
    text_add(out, marker == OP_CONTINUE ? "(either " : "(join ");
    print_local(printer, out, version->local);
    text_printf(out, " +%u", version->number);
    for (size_t i = 0; i < COUNT_OF(version->operands) && marker != OP_CATCH; i++) {
        text_add(out, version->operands[i] ? " " : " .");
        if (version->operands[i]) spell_int(out, version_at(printer->versions, version->operands[i])->number);
    }
    text_add(out, ")");
}

static int compare_merges(const void *a, const void *b, void *context) {
    const Printer *printer = context;
    uint32_t rank_a = printer->locals[ref_index(version_at(printer->versions, *(const VersionId *)a)->local)].rank;
    uint32_t rank_b = printer->locals[ref_index(version_at(printer->versions, *(const VersionId *)b)->local)].rank;
    return (rank_a > rank_b) - (rank_a < rank_b);
}

void printer_merges(const Printer *printer, const Node *marker, Indexes *merges) {
    const Versions *versions = printer->versions;
    merges->count = 0;
    for (VersionId id = versions ? versions->nodes[marker->id].merges : 0; id;
         id = version_at(versions, id)->next_merge)
        VEC_PUSH(*merges, id);
    if (merges->count > 1)
        qsort_r(merges->items, merges->count, sizeof *merges->items, compare_merges, (void *)printer);
}
