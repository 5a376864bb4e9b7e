/* bits: a mask takes its bits from where they were made, past shifts and past what is merged in beside them. The
 * result then waits for less, and what it passed over may be dead.
 *
 *   h = shl a 8;  w = bitor h b;  x = bitand w 255        ... x = bitand b 255
 */
#include "ir/njvl/walk.h"
#include "passes/pass.h"

enum { MAX_STEPS = 16 };

/* The bits `wanted` of a version, moved down by `shift`. */
typedef struct Field {
    Version source;
    uint64_t wanted;
    unsigned shift;
} Field;

/* An operation on ints whose second operand may be a known number. */
typedef struct Making {
    Op op;
    Version args[2];
    uint64_t own_bits; /* above these, the result repeats its sign */
    bool has_number;
    int64_t number;
} Making;

static bool is_number(Walk *walk, Version version, int64_t *number) {
    Ref known = version ? walk_constant(walk, version) : 0;
    return known && ref_as_int(walk_function(walk)->module, known, number);
}

static Making making_of(Walk *walk, Version version) {
    Origin origin = walk_origin(walk, version);
    Rep rep = module_type_rep(walk_function(walk)->module, origin.type);
    if (!origin.node || !rep_is_int(rep)) return (Making){.op = OP_NONE};
    Making making = {origin.node->op, {origin.args[0], origin.args[1]}, .own_bits = UINT64_MAX >> (64 - rep_bits(rep))};
    making.has_number = origin.node->arg_count == 2 && is_number(walk, origin.args[1], &making.number);
    if (making.op == OP_AND && !making.has_number && is_number(walk, origin.args[0], &making.number)) {
        making.args[0] = origin.args[1];
        making.has_number = true;
    }
    if (making.op >= OP_SHL && making.op <= OP_USHR)
        making.has_number &= making.number >= 0 && making.number < rep_bits(rep);
    return making;
}

static uint64_t possible_bits(Walk *walk, Version version) {
    int64_t number = 0;
    if (is_number(walk, version, &number)) return (uint64_t)number;
    Making making = making_of(walk, version);
    if (!making.has_number) return UINT64_MAX;
    switch (making.op) {
    case OP_AND: return (uint64_t)making.number | ~making.own_bits;
    case OP_SHL: return UINT64_MAX << making.number;
    case OP_USHR: return making.own_bits >> making.number | ~making.own_bits;
    default: return UINT64_MAX;
    }
}

/* Follows the field into an operand of what made it. */
static bool step_back(Walk *walk, Field *field, Making making) {
    if (making.op == OP_NONE || field->wanted & ~making.own_bits) return false;
    unsigned operand = 0, count = (unsigned)making.number;
    if (making.op == OP_OR || making.op == OP_XOR) {
        operand = possible_bits(walk, making.args[1]) & field->wanted ? 1 : 0;
        if (operand && possible_bits(walk, making.args[0]) & field->wanted) return false;
    } else if (making.op == OP_AND && making.has_number) {
        field->wanted &= (uint64_t)making.number;
    } else if (making.op == OP_SHL && making.has_number && count <= field->shift) {
        field->wanted >>= count;
        field->shift -= count;
    } else if ((making.op == OP_SHR || making.op == OP_USHR) && making.has_number && field->wanted &&
               field->wanted <= making.own_bits >> count) {
        field->wanted <<= count;
        field->shift += count;
    } else if (making.op != OP_WRAP) {
        return false;
    }
    field->source = making.args[operand];
    return true;
}

/* Only a step past a merge is a gain: a shift or a mask would just be done again. */
static Field earliest_field(Walk *walk, Field field) {
    Field best = {0};
    for (unsigned steps = 0; steps < MAX_STEPS; steps++) {
        Making making = making_of(walk, field.source);
        if (!step_back(walk, &field, making)) break;
        bool is_at_hand = walk_holder(walk, field.source) || walk_origin(walk, field.source).node;
        if (is_at_hand && (best.source || making.op == OP_OR || making.op == OP_XOR)) best = field;
    }
    return best;
}

static void take_bits_early(PassRun *run, Walk *walk, Node *node) {
    if (node->op != OP_AND) return;
    Function *fn = walk_function(walk);
    Rep rep = ref_rep(fn, node->dst);
    int64_t mask = 0;
    if (fn->module->stage != STAGE_LOWERED || !rep_is_int(rep) || !ref_as_int(fn->module, node->args[1], &mask) ||
        (uint64_t)mask >> (rep_bits(rep) - 1))
        return;
    Field field = earliest_field(walk, (Field){walk_version(walk, node->args[0]), (uint64_t)mask, 0});
    if (!field.source || !pass_may_rewrite(run, fn, node, "masks")) return;
    Ref source = walk_keep(walk, field.source);
    if (field.shift) source = walk_insert(walk, OP_SHR, TYPE_INT, source, constant_int(fn->module, field.shift));
    node_rewrite(node, OP_AND, source, constant_int(fn->module, (int64_t)(field.wanted >> field.shift)));
}

const Pass BITS_PASS = {
    .name = "bits",
    .summary = "lets a mask take its bits from before the shifts and merges that do not change them",
    .form = FORM_NJVL,
    .stages = STAGES_ALL,
    .visit = take_bits_early,
};
