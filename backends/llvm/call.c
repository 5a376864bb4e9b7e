/* Calls and returns: of functions, by the System V convention, of the runtime, and of LLVM's intrinsics. */
#include <string.h>

#include "backends/llvm/unit.h"

enum { PAIR_HALF = 8 };

/* Where the other side is unknown, a narrow int travels as a whole word. Otherwise 32 bits do, as for `cc`. */
static LLVMTypeRef passed_type(const Unit *unit, const Function *fn, Ref ref, bool as_word) {
    if (ref && rep_is_narrow(ref_rep(fn, ref))) return as_word ? unit->word : unit->half_word;
    return unit_type_of(unit, fn, ref);
}

static LLVMTypeRef pair_type(const Unit *unit, const Signature *signature) {
    LLVMTypeRef halves[2];
    for (int i = 0; i < 2; i++) halves[i] = signature->pair[i] == TYPE_FLOAT ? unit->real : unit->word;
    return LLVMStructTypeInContext(unit->context, halves, 2, false);
}

/* Makes pointers of the parameters that are passed by value. */
static LLVMTypeRef apply_signature(const Unit *unit, const Signature *signature, LLVMTypeRef result,
                                   TypeList *parameters) {
    for (uint32_t i = 0; i < signature->by_value.count; i++)
        parameters->items[signature->by_value.items[i].index] = unit->pointer;
    return LLVMFunctionType(signature->pair[0] ? pair_type(unit, signature) : result, parameters->items,
                            signature->is_variadic ? signature->fixed_count : parameters->count,
                            signature->is_variadic);
}

LLVMTypeRef function_type(const Unit *unit, const Function *fn) {
    const Module *module = unit->module;
    if (fn->flags & FUNCTION_EXTERNAL) return LLVMFunctionType(unit->nothing, NULL, 0, false);
    bool as_word = fn->flags & FUNCTION_ADDRESS_TAKEN;
    TypeList parameters = {0};
    for (uint32_t i = 0; i < fn->params.count; i++)
        VEC_PUSH(parameters, passed_type(unit, fn, fn->params.items[i], as_word));
    bool is_void = module_is_open(module) && !fn->result && fn->id != module->main;
    LLVMTypeRef result = is_void ? unit->nothing : passed_type(unit, fn, fn->result, as_word);
    LLVMTypeRef type = apply_signature(unit, signature_at(module, fn->signature), result, &parameters);
    VEC_FREE(parameters);
    return type;
}

void mark_by_value(const Unit *unit, LLVMValueRef value, SignatureId signature,
                   void (*add)(LLVMValueRef, LLVMAttributeIndex, LLVMAttributeRef)) {
    static const char KIND[] = "byval";
    for (uint32_t i = 0; i < signature_at(unit->module, signature)->by_value.count; i++) {
        ByValue argument = signature_at(unit->module, signature)->by_value.items[i];
        unsigned kind = LLVMGetEnumAttributeKindForName(KIND, sizeof KIND - 1);
        LLVMTypeRef bytes = LLVMArrayType2(unit->byte, argument.size);
        add(value, argument.index + 1, LLVMCreateTypeAttribute(unit->context, kind, bytes));
        add(value, argument.index + 1, unit_attribute(unit, "align", argument.alignment));
    }
}

static void mark_call(const Unit *unit, LLVMValueRef call, const char *attribute, uint64_t value) {
    LLVMAddCallSiteAttribute(call, LLVMAttributeFunctionIndex, unit_attribute(unit, attribute, value));
}

LLVMValueRef call_intrinsic(const Emitter *emitter, const char *name, LLVMTypeRef *overloads, size_t overload_count,
                            LLVMValueRef *arguments, unsigned count) {
    unsigned id = LLVMLookupIntrinsicID(name, strlen(name));
    LLVMValueRef callee = LLVMGetIntrinsicDeclaration(emitter->unit->code, id, overloads, overload_count);
    return LLVMBuildCall2(emitter->builder, LLVMGlobalGetValueType(callee), callee, arguments, count, "");
}

LLVMValueRef call_runtime(const Emitter *emitter, const Node *node, uint32_t id, uint32_t first) {
    Unit *unit = emitter->unit;
    ValueList arguments = {0};
    VEC_PUSH(arguments, unit_image_address(unit, unit->image.context));
    for (uint32_t i = first; i < node->arg_count; i++) VEC_PUSH(arguments, read_value(emitter, node_args(node)[i]));
    LLVMValueRef callee = unit_runtime_function(unit, id);
    LLVMValueRef call =
        LLVMBuildCall2(emitter->builder, LLVMGlobalGetValueType(callee), callee, arguments.items, arguments.count, "");
    VEC_FREE(arguments);
    if (module_runtime_function(unit->module, id).may_fail) sites_protect(unit, call, node->position);
    return call;
}

void panic_if(const Emitter *emitter, const Node *node, LLVMValueRef condition, bool failing, uint32_t id,
              uint32_t first) {
    const Unit *unit = emitter->unit;
    if (condition == LLVMConstInt(unit->bit, !failing, false)) return;
    LLVMBasicBlockRef passed = add_next_block(emitter, "checked");
    LLVMBasicBlockRef failed = LLVMAppendBasicBlockInContext(unit->context, emitter->function, "panic");
    branch_rarely(emitter, condition, failing, failing ? failed : passed, failing ? passed : failed);
    LLVMPositionBuilderAtEnd(emitter->builder, failed);
    mark_call(unit, call_runtime(emitter, node, id, first), "noreturn", 0);
    LLVMBuildUnreachable(emitter->builder);
    LLVMPositionBuilderAtEnd(emitter->builder, passed);
}

static bool has_only_ints(const Function *fn, const Node *node) {
    for (uint32_t i = 0; i < node->arg_count; i++)
        if (rep_is_float(ref_rep(fn, node_args(node)[i]))) return false;
    return !node->dst || !rep_is_float(ref_rep(fn, node->dst));
}

/* Every C compiler trusts these three, and copies structures with them. NULL for a call of anything else. */
static LLVMValueRef call_block_function(const Emitter *emitter, const Node *node, const Function *callee) {
    const Unit *unit = emitter->unit;
    const char *name = module_text(unit->module, callee->name);
    bool sets = !strcmp(name, "memset"), copies = !strcmp(name, "memcpy"), moves = !strcmp(name, "memmove");
    if (!(sets || copies || moves) || unit->has_own_block_functions || node->arg_count != 3 || node->signature ||
        callee->flags & FUNCTION_NO_INLINE || !has_only_ints(emitter->fn, node))
        return NULL;
    LLVMValueRef to = read_as(emitter, node->args[0], unit->pointer);
    LLVMValueRef from = read_as(emitter, node->args[1], sets ? unit->byte : unit->pointer);
    LLVMValueRef size = read_value(emitter, node->args[2]);
    if (sets)
        LLVMBuildMemSet(emitter->builder, to, from, size, 1);
    else
        (copies ? LLVMBuildMemCpy : LLVMBuildMemMove)(emitter->builder, to, 1, from, 1, size);
    return to;
}

static void describe_external_call(const Unit *unit, LLVMValueRef call, const Node *node, const Function *callee) {
    if (!(callee->flags & (FUNCTION_ONLY_READS | FUNCTION_IGNORES_MEMORY))) return;
    /* What is passed by value is read from memory, whatever the callee does. */
    bool reads = !(callee->flags & FUNCTION_IGNORES_MEMORY) || node->signature;
    mark_call(unit, call, "memory", reads ? MEMORY_READ : MEMORY_NONE);
    mark_call(unit, call, "willreturn", 0);
}

static LLVMValueRef half_address(const Emitter *emitter, LLVMValueRef pair, unsigned half) {
    return half ? add_to_address(emitter, pair, unit_word(emitter->unit, PAIR_HALF)) : pair;
}

static void store_pair(const Emitter *emitter, LLVMValueRef pair, Ref place) {
    LLVMValueRef address = read_as(emitter, place, emitter->unit->pointer);
    for (unsigned half = 0; half < 2; half++) {
        LLVMValueRef value = LLVMBuildExtractValue(emitter->builder, pair, half, "");
        LLVMSetAlignment(LLVMBuildStore(emitter->builder, value, half_address(emitter, address, half)), 1);
    }
}

/* Our alignment is that of the callee's copy. LLVM takes it for the source's too, and past a word its loads insist. */
static LLVMValueRef aligned_source(const Emitter *emitter, LLVMValueRef source, ByValue passed) {
    const Unit *unit = emitter->unit;
    if (passed.alignment <= sizeof(uint64_t)) return source;
    LLVMValueRef copy = add_to_frame(emitter, LLVMArrayType2(unit->byte, passed.size), "");
    LLVMSetAlignment(copy, passed.alignment);
    LLVMBuildMemCpy(emitter->builder, copy, passed.alignment, source, 1, unit_word(unit, passed.size));
    return copy;
}

/* `defined` is the callee if it has a body. Otherwise the operands and the result say how it is called. */
static LLVMValueRef build_call(const Emitter *emitter, const Node *node, LLVMValueRef target, const Function *defined) {
    const Unit *unit = emitter->unit;
    const Signature *signature = signature_at(unit->module, node->signature);
    const Ref *args = node_args(node) + (node->op == OP_CALL_ADDRESS);
    uint32_t count = node->arg_count - (node->op == OP_CALL_ADDRESS) - (signature->pair[0] != 0);
    TypeList types = {0};
    for (uint32_t i = 0; i < count; i++)
        VEC_PUSH(types, defined && i < defined->params.count ? LLVMTypeOf(LLVMGetParam(target, i))
                                                             : passed_type(unit, emitter->fn, args[i], true));
    LLVMTypeRef result = defined ? LLVMGetReturnType(LLVMGlobalGetValueType(target))
                         : !node->dst && module_is_open(unit->module) ? unit->nothing
                                                                      : passed_type(unit, emitter->fn, node->dst, true);
    LLVMTypeRef type = apply_signature(unit, signature, result, &types);
    ValueList arguments = {0};
    for (uint32_t i = 0; i < count; i++) VEC_PUSH(arguments, read_as(emitter, args[i], types.items[i]));
    for (uint32_t i = 0; i < signature->by_value.count; i++) {
        ByValue passed = signature->by_value.items[i];
        arguments.items[passed.index] = aligned_source(emitter, arguments.items[passed.index], passed);
    }
    LLVMValueRef call = LLVMBuildCall2(emitter->builder, type, target, arguments.items, count, "");
    VEC_FREE(arguments);
    VEC_FREE(types);
    mark_by_value(unit, call, node->signature, LLVMAddCallSiteAttribute);
    if (signature->pair[0]) store_pair(emitter, call, args[count]);
    if (!module_is_open(unit->module)) sites_protect(unit, call, node->position);
    return call;
}

LLVMValueRef emit_call(const Emitter *emitter, const Node *node) {
    const Unit *unit = emitter->unit;
    if (node->op == OP_CALL_ADDRESS)
        return build_call(emitter, node, read_as(emitter, node_args(node)[0], unit->pointer), NULL);
    const Function *callee = unit->module->functions.items[node->aux];
    if (!(callee->flags & FUNCTION_EXTERNAL)) return build_call(emitter, node, unit->functions[callee->id], callee);
    LLVMValueRef call = call_block_function(emitter, node, callee);
    if (call) return call;
    call = build_call(emitter, node, unit->functions[callee->id], NULL);
    describe_external_call(unit, call, node, callee);
    return call;
}

static LLVMValueRef load_pair(const Emitter *emitter, LLVMTypeRef type) {
    LLVMValueRef address = read_as(emitter, emitter->fn->result, emitter->unit->pointer), pair = LLVMGetPoison(type);
    for (unsigned half = 0; half < 2; half++) {
        LLVMValueRef value = LLVMBuildLoad2(emitter->builder, LLVMStructGetTypeAtIndex(type, half),
                                            half_address(emitter, address, half), "");
        LLVMSetAlignment(value, 1);
        pair = LLVMBuildInsertValue(emitter->builder, pair, value, half, "");
    }
    return pair;
}

void emit_return(const Emitter *emitter) {
    LLVMTypeRef type = LLVMGetReturnType(LLVMGlobalGetValueType(emitter->function));
    if (type == emitter->unit->nothing)
        LLVMBuildRetVoid(emitter->builder);
    else if (LLVMGetTypeKind(type) == LLVMStructTypeKind)
        LLVMBuildRet(emitter->builder, load_pair(emitter, type));
    else
        LLVMBuildRet(emitter->builder, read_as(emitter, emitter->fn->result, type));
}
