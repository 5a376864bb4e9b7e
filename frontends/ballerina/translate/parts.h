/* What the files of the translator share. Each function acts for translator->instruction. */
#ifndef NJVL_BALLERINA_TRANSLATE_PARTS_H
#define NJVL_BALLERINA_TRANSLATE_PARTS_H

#include "frontends/ballerina/translate/translate.h"

static inline Types *translator_types(const Translator *translator) {
    return translator->module->types;
}

static inline unsigned basics_of_type(const Translator *translator, TypeId type) {
    return type_at(translator_types(translator), type)->basics;
}

static inline Slot *slot_of(const Translator *translator, Ref local) {
    return &translator->slots.items[ref_index(local)];
}

/* Whether it is one of the locals that the file declares. */
static inline bool has_slot(const Translator *translator, Ref value) {
    return translator->builder.fn == translator->body && ref_is_local(value) &&
           ref_index(value) < translator->slots.count;
}

static inline TypeId type_of_value(const Translator *translator, Ref value) {
    TypeId holds = has_slot(translator, value) ? slot_of(translator, value)->holds : TYPE_NEVER;
    return holds ? holds : ref_type(translator->builder.fn, value);
}

static inline unsigned basics_of_value(const Translator *translator, Ref value) {
    return basics_of_type(translator, type_of_value(translator, value));
}

/* nodes.c */

/* A node with the instruction's position; translate_value gives it a new temporary. */
Node *translate_node(Translator *translator, Op op, Ref dst, uint32_t arg_count, const Ref *args);
Node *translate_value(Translator *translator, Op op, TypeId type, uint32_t arg_count, const Ref *args);
/* More of these, which give their temporary. A call takes as many arguments as its function has parameters. */
Ref translate_typedesc(Translator *translator, TypeId type);
Ref translate_library_value(Translator *translator, uint32_t id, TypeId type, uint32_t arg_count, const Ref *args);
Ref translate_call_value(Translator *translator, const Function *callee, const Ref *args);
void translate_copy(Translator *translator, Ref local, Ref value);

/* translate.c */

/* Whether it is a local of the compiler's own, other than the result. */
bool translate_is_temporary(const Translator *translator, Operand operand);

/* The operand's value, loading it first if it is no local or constant. */
Ref translate_read(Translator *translator, Operand operand);
Ref translate_operand(Translator *translator, uint32_t index);
/* Reads the operands from `first` on into translator->refs. */
void translate_operands(Translator *translator, uint32_t first);
/* The static type that an argument had before it was cast to the library's generic one. */
TypeId translate_uncast_type(const Translator *translator, Operand operand);
/* The type descriptor, or the global with one, that the operand certainly is; otherwise none. */
Operand translate_typedesc_of(const Translator *translator, Operand operand);
/* Fails unless the value may be of one of these basic types. */
void translate_expect(Translator *translator, Ref value, unsigned basics);
/* The value, held as `type` is. */
Ref translate_hold(Translator *translator, Ref value, TypeId type);
TypeId translate_result_type(const Translator *translator);
/* A node whose result, of `type`, goes to the instruction's destination. */
Node *translate_result(Translator *translator, Op op, TypeId type, uint32_t arg_count, const Ref *args);
/* The same for a function of the runtime. */
Node *translate_library_result(Translator *translator, uint32_t id, TypeId type, uint32_t arg_count, const Ref *args);
void translate_assign(Translator *translator, Ref value);
/* An assignment that the compiler vouches for. `only_shape` is as in a Slot. */
void translate_move(Translator *translator, Ref value, bool only_shape);
/* Assigns a constant, a type descriptor, or a function of `type` that captures nothing. */
void translate_assign_known(Translator *translator, Operand value, TypeId type);
/* The instruction becomes an opaque node that reads all its operands. */
void translate_opaque(Translator *translator, Name what, bool text_loss);
void translate_refuse(Translator *translator, const char *what);

/* module.c */
/* A function that the translator writes itself, with its result and an entry block, which translator->builder is then
 * in. The caller restores the builder. */
Function *translate_generate(Translator *translator, const char *name, TypeId result);
Ref translate_add_parameter(Function *fn, TypeId type);

/* entries.c */
/* For a call of getConfigurableValue, or with `only_asks` of hasConfigurableValue. */
void translate_configurable(Translator *translator, bool only_asks);
void translate_order_entries(Translator *translator);

/* conversions.c */

bool translate_is_conversion(uint32_t id);
/* The list of the defaults that a conversion to `target` may need, or nil if there are none. */
Ref translate_defaults_for(Translator *translator, TypeId target);
void translate_finish_conversions(Translator *translator);

/* hints.c */

/* The local's present value may also be of that type. */
void translate_widen(Translator *translator, Ref local, TypeId added);
void translate_declare_widened(Translator *translator);
/* For a use that the compiler gives values of `admitted` whatever it declares: widens the variables on the way here. */
void translate_admit(Translator *translator, Operand operand, TypeId admitted);
/* Widens the local to every list or mapping, as it has only the shape of its type. */
void translate_forget_structure(Translator *translator, Ref local);
bool translate_has_only_shape(const Translator *translator, Ref value);
/* For a result that was just given a value of the type `actual`. The first says whether the second may do anything. */
bool translate_doubts_result(const Translator *translator, bool only_shape);
void translate_correct_result(Translator *translator, TypeId actual, bool only_shape);
void translate_correct_parameters(Translator *translator, Function *fn);

/* blocks.c */
void translate_terminator(Translator *translator);
void translate_link_blocks(Translator *translator);

/* operators.c */
void translate_decimal(Translator *translator);
void translate_arithmetic(Translator *translator);
void translate_bitwise(Translator *translator);
void translate_equality(Translator *translator);
void translate_ordering(Translator *translator);
void translate_unary(Translator *translator);
void translate_cast(Translator *translator);
void translate_test(Translator *translator);

/* containers.c */

/* The part of the value's static type that is of these basic types. */
TypeId translate_container_type(Translator *translator, Ref container, unsigned basics);
/* What the operand describes, as far as its assignment or its declaration tells; otherwise never. */
TypeId translate_described_type(const Translator *translator, Operand typedesc);
/* The inherent type of a new list or mapping. Refuses the instruction, and gives 0, if there is no telling. */
TypeId translate_constructed_type(Translator *translator, TypeKind kind);
void translate_new_mapping(Translator *translator);
void translate_new_error(Translator *translator);
void translate_list_access(Translator *translator);
void translate_field_access(Translator *translator);
void translate_string_load(Translator *translator);

/* defaults.c */

/* The function that gives a field's default; NULL if it has none that is here, and takes no arguments. */
const Function *translate_default_of(const Translator *translator, TypeId record, Name field);
/* Appends keys and values for the required fields that the operands of a new-map may leave out.
 * Returns a field that has no default here, or 0. */
Name translate_add_defaults(Translator *translator, TypeId record, const Indexes *operands, Indexes *entries);
/* A record that is left wholly to its defaults. */
Ref translate_default_record(Translator *translator, TypeId record);

/* spreads.c */

/* -1 unless all lists of the type have one length. */
int64_t translate_fixed_length(const Types *types, TypeId list);
/* For each of a list constructor's entries. False if there is no telling for one. */
bool translate_find_spreads(Translator *translator, TypeId list, const Ref *entries, bool *is_spread);

/* lists.c */
void translate_new_list(Translator *translator);
/* The result is a new list of that type, with the members of `list`. */
void translate_retyped_list(Translator *translator, Ref list, TypeId type);

/* fillers.c */
/* Whether a filler of this type takes the program's own code: a record's defaults, or a class's initializer. */
bool translate_filler_is_computed(const Translator *translator, TypeId member);
Ref translate_filler(Translator *translator, TypeId member);
/* If the members of this static type need such fillers, these give an array the positions before `end`, and with
 * `inclusive` that one too, and give a map the key. */
void translate_fill_array(Translator *translator, Ref array, TypeId type, Ref end, bool inclusive);
void translate_fill_map(Translator *translator, Ref map, TypeId type, Ref key);
/* Lets the runtime tell a gap that it cannot fill from one that has no filler. */
void translate_mark_filled_classes(Translator *translator);

/* calls.c */
void translate_call(Translator *translator);
void translate_value_call(Translator *translator);
void translate_function_value(Translator *translator);
/* The function that a function value runs: the callee itself, or a wrapper of a library function. */
FunctionId translate_code_of(Translator *translator, Operand callee, TypeId type);

#endif
