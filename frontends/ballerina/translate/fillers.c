/* The runtime fills the gaps in a container itself, but cannot run a record's defaults or a class's initializer. Where
 * the static member type needs those, a generated function fills the gap first.
 *
 *     a[i] = c      =>      $fill(a, i);  a[i] = c        $fill(a, n): while a.length() < n { a.push(new C()) }
 */
#include "frontends/ballerina/translate/parts.h"
#include "runtime/catalog.h"

/* A dump does not show what is a filling load, or which fields have defaults: see frontends/ballerina/dump/doubts.c. */
bool translate_filler_is_computed(const Translator *translator, TypeId member) {
    const Types *types = translator_types(translator);
    const Type *type = type_at(types, member);
    if (translator->from_text) return false;
    if (type->kind == KIND_OBJECT) {
        const Function *init = translator->module->functions.items[map_get(&translator->constructors, member)];
        return init && init->params.count == 1 && ref_type(init, init->result) == TYPE_NIL;
    }
    bool has_defaults = false;
    for (uint32_t i = 0; type->kind == KIND_MAPPING && i < type->member_count; i++) {
        uint32_t flags = type_members(types, member)[i].flags;
        if (!(flags & (MEMBER_OPTIONAL | MEMBER_HAS_DEFAULT))) return false;
        has_defaults |= !(flags & MEMBER_OPTIONAL);
    }
    return has_defaults;
}

Ref translate_filler(Translator *translator, TypeId member) {
    if (type_at(translator_types(translator), member)->kind != KIND_OBJECT)
        return translate_default_record(translator, member);
    Node *object = translate_value(translator, OP_NEW_OBJECT, member, 0, NULL);
    object->type = member;
    translate_node(translator, OP_CALL, 0, 1, &object->dst)->aux = map_get(&translator->constructors, member);
    return object->dst;
}

/* The blocks of a generated function, which runs `fill` for as long as `test` finds a gap. */
typedef struct FillLoop {
    Function *fn;
    BlockId test, fill, done;
    Ref container, place;
} FillLoop;

static FillLoop begin_fill_function(Translator *translator, TypeId container, TypeId place) {
    Name name = translate_phrase(translator, "$fill$%u", translator->fill_functions.count);
    Function *fn = translate_generate(translator, module_text(translator->module, name), TYPE_NIL);
    map_put(&translator->fill_functions, container, fn->id);
    FillLoop loop = {.fn = fn, .container = translate_add_parameter(fn, container)};
    loop.place = translate_add_parameter(fn, place);
    loop.test = cfg_add_block(fn);
    loop.fill = cfg_add_block(fn);
    loop.done = cfg_add_block(fn);
    cfg_goto(fn, 1, loop.test);
    cfg_goto(fn, loop.fill, loop.test);
    cfg_return(fn, loop.done);
    translator->builder = cfg_builder(fn, loop.test);
    return loop;
}

/* An index past the longest list is left for the store to refuse. */
static void define_array_fill(Translator *translator, TypeId array) {
    FillLoop loop = begin_fill_function(translator, array, TYPE_INT);
    Node *length = translate_value(translator, OP_LENGTH, TYPE_INT, 1, &loop.container);
    length->type = array;
    Builder *builder = &translator->builder;
    Ref is_short = build_value(builder, OP_LT, TYPE_BOOLEAN, length->dst, loop.place);
    Ref may_grow = build_value(builder, OP_LT, TYPE_BOOLEAN, loop.place, constant_int(translator->module, INT32_MAX));
    cfg_branch(loop.fn, loop.test, build_value(builder, OP_AND, TYPE_BOOLEAN, is_short, may_grow), loop.fill,
               loop.done);
    *builder = cfg_builder(loop.fn, loop.fill);
    Ref filler = translate_filler(translator, type_at(translator_types(translator), array)->rest);
    build_statement(builder, OP_PUSH, 0, loop.container, filler)->type = array;
}

static void define_map_fill(Translator *translator, TypeId map) {
    FillLoop loop = begin_fill_function(translator, map, TYPE_STRING);
    Ref has_key =
        translate_library_value(translator, RT_FN_MAP_HAS_KEY, TYPE_BOOLEAN, 2, (Ref[]){loop.container, loop.place});
    cfg_branch(loop.fn, loop.test, has_key, loop.done, loop.fill);
    translator->builder = cfg_builder(loop.fn, loop.fill);
    Ref filler = translate_filler(translator, type_at(translator_types(translator), map)->rest);
    translate_node(translator, OP_PUT, 0, 3, (Ref[]){loop.container, loop.place, filler})->type = map;
}

static bool needs_fill_function(const Translator *translator, TypeId container, TypeKind kind) {
    const Type *type = type_at(translator_types(translator), container);
    return type->kind == kind && !type->member_count && !type->flags &&
           translate_filler_is_computed(translator, type->rest);
}

static void call_fill_function(Translator *translator, Ref container, TypeId type, Ref place) {
    if (!map_get(&translator->fill_functions, type)) {
        Builder caller = translator->builder;
        if (type_at(translator_types(translator), type)->kind == KIND_LIST)
            define_array_fill(translator, type);
        else
            define_map_fill(translator, type);
        translator->builder = caller;
    }
    translate_node(translator, OP_CALL, 0, 2, (Ref[]){container, place})->aux =
        map_get(&translator->fill_functions, type);
}

void translate_fill_array(Translator *translator, Ref array, TypeId type, Ref end, bool inclusive) {
    if (!needs_fill_function(translator, type, KIND_LIST)) return;
    end = translate_hold(translator, end, TYPE_INT);
    if (inclusive)
        end = translate_value(translator, OP_ADD, TYPE_INT, 2, (Ref[]){end, constant_int(translator->module, 1)})->dst;
    call_fill_function(translator, array, type, end);
}

void translate_fill_map(Translator *translator, Ref map, TypeId type, Ref key) {
    if (needs_fill_function(translator, type, KIND_MAPPING)) call_fill_function(translator, map, type, key);
}

/* This comes last, since until then a class is found by its description. */
void translate_mark_filled_classes(Translator *translator) {
    for (uint32_t i = 0; i < translator->filled_classes.count; i++)
        translator_types(translator)->all.items[translator->filled_classes.items[i]].flags |= TYPE_HAS_FILLER;
}
