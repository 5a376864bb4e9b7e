#include "frontends/ballerina/text/syntax.h"

#include "frontends/ballerina/typing/typing.h"
#include "runtime/catalog.h"

const char *const KIND_WORDS[] = {
    [KIND_NEVER] = "never",     [KIND_NIL] = "nil",         [KIND_BOOLEAN] = "boolean",   [KIND_INT] = "int",
    [KIND_FLOAT] = "float",     [KIND_DECIMAL] = "decimal", [KIND_STRING] = "string",     [KIND_CHAR] = "char",
    [KIND_ANY] = "any",         [KIND_ANYDATA] = "anydata", [KIND_JSON] = "json",         [KIND_READONLY] = "readonly",
    [KIND_UNKNOWN] = "unknown", [KIND_UNION] = "union",     [KIND_LIST] = "tuple",        [KIND_MAPPING] = "record",
    [KIND_OBJECT] = "object",   [KIND_ERROR] = "error",     [KIND_FUNCTION] = "function", [KIND_TYPEDESC] = "typedesc",
    [KIND_FOREIGN] = "foreign",
};

const char *const BUILTIN_TYPE_WORDS[TYPE_BUILTIN_COUNT] = {
    [TYPE_NEVER] = "never",     [TYPE_NIL] = "nil",     [TYPE_BOOLEAN] = "boolean",   [TYPE_INT] = "int",
    [TYPE_BYTE] = "byte",       [TYPE_FLOAT] = "float", [TYPE_DECIMAL] = "decimal",   [TYPE_STRING] = "string",
    [TYPE_CHAR] = "char",       [TYPE_ERROR] = "error", [TYPE_FUNCTION] = "function", [TYPE_ANY] = "any",
    [TYPE_ANYDATA] = "anydata", [TYPE_JSON] = "json",   [TYPE_READONLY] = "readonly", [TYPE_VALUE] = "value",
    [TYPE_UNKNOWN] = "unknown",
};

const Attribute TYPE_ATTRIBUTES[] = {
    {":readonly", TYPE_IS_READONLY},
    {":singleton", TYPE_IS_SINGLETON},
    {":inexact", TYPE_IS_INEXACT},
    {":has-filler", TYPE_HAS_FILLER},
    {NULL, 0},
};

const Attribute MEMBER_ATTRIBUTES[] = {
    {":optional", MEMBER_OPTIONAL},
    {":readonly", MEMBER_READONLY},
    {":private", MEMBER_PRIVATE},
    {":method", MEMBER_METHOD},
    {":identity", MEMBER_IDENTITY},
    {":has-default", MEMBER_HAS_DEFAULT},
    {NULL, 0},
};

static TypeId evident_type(const Node *node) {
    return node->op == OP_CONCAT ? TYPE_STRING : TYPE_NEVER;
}

static TypeId type_of_letter(char letter) {
    switch (letter) {
    case 'f': return TYPE_FLOAT;
    case 'b': return TYPE_BOOLEAN;
    case 'v': return TYPE_UNKNOWN;
    case '-': return TYPE_NIL;
    default: return TYPE_INT;
    }
}

static TypeId or_nil(Types *types, TypeId type) {
    return type_union(types, (TypeId[]){type, TYPE_NIL}, 2);
}

static TypeId closure_type(Module *module, const Node *closure) {
    const Function *callee = module->functions.items[closure->aux];
    VEC(Member) params = {0};
    for (uint32_t i = closure->arg_count; i < callee->params.count; i++)
        VEC_PUSH(params, (Member){.type = ref_type(callee, callee->params.items[i])});
    Type shape = {.kind = KIND_FUNCTION, .result = function_result_type(callee), .member_count = params.count};
    TypeId type = type_intern(module->types, shape, params.items);
    VEC_FREE(params);
    return type;
}

static TypeId infer_type(const Function *fn, const Node *node) {
    Module *module = fn->module;
    Types *types = module->types;
    TypeId subject = node->type == TYPE_PENDING ? evident_node_type(fn, node) : node->type;
    switch (node->op) {
    case OP_AT:
    case OP_FILL_AT: return type_of_element(types, subject);
    case OP_DOT: return type_of_field(types, subject, node->aux);
    case OP_GET: return or_nil(types, type_of_any_field(types, subject));
    case OP_FILL_GET: return type_of_any_field(types, subject);
    case OP_GLOBAL: return module->globals.items[node->aux].type;
    case OP_CHAR_AT: return TYPE_CHAR;
    case OP_NEW_ERROR: return TYPE_ERROR;
    case OP_CLOSURE: return node->type == TYPE_PENDING ? closure_type(module, node) : subject;
    case OP_CALL_VALUE: {
        const Type *callee = type_at(types, ref_type(fn, node->arg_count ? node_args(node)[0] : 0));
        return callee->kind == KIND_FUNCTION ? callee->result : TYPE_VALUE;
    }
    case OP_LIBRARY:
    case OP_CALL_RUNTIME:
        return node->op == OP_LIBRARY && node->type != TYPE_PENDING
                   ? node->type
                   : type_of_letter(rt_function(node->aux)->signature[0]);
    default: return TYPE_VALUE;
    }
}

static TypeId loose_type(const Function *fn, const Node *node) {
    if (node->op != OP_DOT) return TYPE_NEVER;
    return typing_field(fn->module, node->type == TYPE_PENDING ? evident_node_type(fn, node) : node->type, node->aux);
}

static Op empty_maker(const Module *module, TypeId id) {
    const Type *type = type_at(module->types, id);
    if (type->member_count || type->flags & (TYPE_IS_FIXED_LENGTH | TYPE_IS_INEXACT)) return OP_NONE;
    return type->kind == KIND_LIST ? OP_NEW_LIST : type->kind == KIND_MAPPING ? OP_NEW_MAP : OP_NONE;
}

/* (call io:println A B) is short for (library io:println (new-list (array value) A B)). */
static void gather_arguments(Parser *parser, uint32_t function, uint32_t base) {
    if (function != RT_FN_PRINT && function != RT_FN_PRINTLN) return;
    Node *list = build_operation(parser, OP_NEW_LIST, base);
    list->type = TYPE_ANY_LIST;
    Operand gathered = into_temporary(parser, list, TYPE_ANY_LIST);
    VEC_PUSH(parser->operands, gathered);
}

const Syntax BALLERINA_SYNTAX = {
    .parse_type = parse_ballerina_type,
    .names_type = sexp_names_ballerina_type,
    .parse_declarations = parse_type_declarations,
    .new_speller = type_speller_new,
    .free_speller = type_speller_free,
    .spelling = type_spelling,
    .spell_declarations = spell_type_declarations,
    .evident_type = evident_type,
    .infer_type = infer_type,
    .loose_type = loose_type,
    .empty_maker = empty_maker,
    .library_call = OP_LIBRARY,
    .gather = gather_arguments,
};
