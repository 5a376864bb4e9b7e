/* The translator's work on a whole module: declarations, entries and messages. */
#include <stdio.h>
#include <string.h>

#include "frontends/ballerina/translate/parts.h"
#include "ir/cfg/edit.h"

#include "base/utf8.h"
#include "frontends/ballerina/ballerina.h"

void translate_begin(Translator *translator, const char *path, bool from_text, Sources *sources,
                     Diagnostic *diagnostic) {
    *translator = (Translator){.module = module_new(&BALLERINA),
                               .diagnostic = diagnostic,
                               .sources = sources,
                               .path = path,
                               .from_text = from_text};
    translator->module->form = FORM_BIR;
}

bool translate_fail(Translator *translator, const char *format, ...) {
    if (translate_failed(translator)) return false;
    Text cause = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&cause, format, arguments);
    va_end(arguments);
    fail(translator->diagnostic, STATUS_BAD_INPUT, "%s:%s%zu: %s", translator->path,
         translator->from_text ? "" : " offset ", translator->place, text_string(&cause));
    VEC_FREE(cause);
    return false;
}

Name translate_phrase(Translator *translator, const char *format, ...) {
    /* A long name would otherwise be copied once for each of its uses. */
    enum { LONGEST_PHRASE = 400 };
    char phrase[LONGEST_PHRASE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(phrase, sizeof phrase, format, arguments);
    va_end(arguments);
    return module_name(translator->module, phrase);
}

/* The compiler's own functions keep the $ at their front, by which they are known. */
static Name qualified(Translator *translator, uint32_t scope, Name name) {
    Name prefix = scope < translator->prefixes.count ? translator->prefixes.items[scope] : 0;
    if (!prefix) return name;
    const char *text = module_text(translator->module, name);
    if (*text == '$') return translate_phrase(translator, "%s:%s", text, module_text(translator->module, prefix));
    return translate_phrase(translator, "%s:%s", module_text(translator->module, prefix), text);
}

Function *translate_declare_function(Translator *translator, Name name, TypeId owner, Name owner_name) {
    Module *module = translator->module;
    if (!owner) {
        Function *fn = module_add_function(module, qualified(translator, translator->scope, name));
        uint32_t *slot = map_slot(&translator->functions, pair_key(translator->scope, name));
        if (*slot) translate_fail(translator, "the function %s is defined twice", module_text(module, name));
        *slot = fn->id;
        return fn;
    }
    owner_name = qualified(translator, translator->scope, owner_name);
    Function *fn = module_add_function(
        module, translate_phrase(translator, "%s.%s", module_text(module, owner_name), module_text(module, name)));
    bool of_object = type_at(module->types, owner)->kind == KIND_OBJECT;
    if (of_object) {
        fn->owner = owner;
        fn->method = name;
        if (!strcmp(module_text(module, name), "$init$")) map_put(&translator->constructors, owner, fn->id);
    }
    Ref receiver =
        function_add_local(fn, of_object ? owner : TYPE_ANY_MAPPING, module_name(module, "self"), LOCAL_VARIABLE);
    VEC_PUSH(fn->params, receiver);
    return fn;
}

FunctionId translate_find_function(const Translator *translator, uint32_t scope, Name name) {
    return map_get(&translator->functions, pair_key(scope, name));
}

void translate_declare_global(Translator *translator, Name name, TypeId type) {
    map_put(&translator->globals, pair_key(translator->scope, name), module_add_global(translator->module, name, type));
}

void translate_declare_default(Translator *translator, TypeId record, Name field, uint32_t scope, Name function) {
    if (!function) return;
    map_put(&translator->defaults, pair_key(record, field), function);
    if (scope != NO_SCOPE) map_put(&translator->default_scopes, pair_key(record, field), scope + 1);
}

Operand translate_global(Translator *translator, uint32_t scope, Name name, TypeId type) {
    /* The function that computes a default value is kept in a global of its own name. */
    FunctionId function = translate_find_function(translator, scope, name);
    if (function && module_text(translator->module, name)[0] == '$') return (Operand){OPERAND_FUNCTION, function};
    uint32_t *slot = map_slot(&translator->globals, pair_key(scope, name));
    if (!*slot) {
        *slot = module_add_global(translator->module, qualified(translator, scope, name), type);
        VEC_PUSH(translator->undeclared, *slot);
    }
    return (Operand){OPERAND_GLOBAL, *slot};
}

Operand translate_string(Translator *translator, Name text) {
    Module *module = translator->module;
    uint32_t known = module->constants.count;
    Ref constant = constant_ref(module, CONSTANT_STRING, text);
    if (ref_index(constant) >= known && !utf8_is_valid(module_text(module, text), name_length(&module->names, text)))
        translate_fail(translator, "a string is not UTF-8");
    return (Operand){OPERAND_CONSTANT, constant};
}

/* After a backslash. */
static void append_escaped(Text *text, Slice *rest) {
    uint32_t code_point = 0;
    Slice digits = *rest;
    bool is_numeric = slice_take(&digits, "u{");
    for (; is_numeric && hex_digit(slice_first(digits)) >= 0 && is_code_point(code_point / 16); digits.at++)
        code_point = code_point * 16 + (uint32_t)hex_digit(*digits.at);
    if (is_numeric && slice_take(&digits, "}") && is_code_point(code_point)) {
        utf8_append(text, code_point);
        *rest = digits;
    } else {
        VEC_PUSH(*text, *rest->at++);
    }
}

Name translate_unescape(Translator *translator, Name identifier) {
    Slice rest = slice_of(module_text(translator->module, identifier));
    if (!slice_find(rest, "\\")) return identifier;
    Text text = {0};
    while (rest.at < rest.end) {
        if (slice_length(rest) > 1 && slice_take(&rest, "\\"))
            append_escaped(&text, &rest);
        else
            VEC_PUSH(text, *rest.at++);
    }
    Name plain = name_intern(&translator->module->names, text.items, text.count);
    VEC_FREE(text);
    return plain;
}

Function *translate_generate(Translator *translator, const char *name, TypeId result) {
    Function *fn = module_add_function(translator->module, module_name(translator->module, name));
    fn->result = function_add_temporary(fn, result);
    translator->builder = cfg_builder(fn, cfg_add_block(fn));
    return fn;
}

Ref translate_add_parameter(Function *fn, TypeId type) {
    Ref parameter = function_add_temporary(fn, type);
    VEC_PUSH(fn->params, parameter);
    return parameter;
}

/* List and mapping constants are not declared as variables, but initialization assigns them. Any other undeclared name
 * belongs to another module. */
static void refuse_unassigned_globals(Translator *translator) {
    Module *module = translator->module;
    bool *foreign = allocate(module->globals.count, sizeof *foreign);
    for (uint32_t i = 0; i < translator->undeclared.count; i++) foreign[translator->undeclared.items[i]] = true;
    FOR_EACH_FUNCTION (fn, module)
        FOR_EACH_NODE (node, fn)
            if (node->op == OP_SET_GLOBAL) foreign[node->aux] = false;
    FOR_EACH_FUNCTION (fn, module) {
        FOR_EACH_NODE (node, fn) {
            if (node->op != OP_GLOBAL || !foreign[node->aux]) continue;
            node->op = OP_OPAQUE;
            node->aux = translate_phrase(translator, "%s, which is not defined in this module",
                                         module_text(module, module->globals.items[node->aux].name));
        }
    }
    free(foreign);
}

static bool is_generated(const Module *module, const Function *fn, const char *prefix) {
    return !strncmp(module_text(module, fn->name), prefix, strlen(prefix));
}

/* Initialization computes every annotation, often with other modules' defaults, but no program that we run can read
 * one. So a function that makes annotations gives none, unless it runs code that the user wrote. */
static void skip_annotations(Function *fn) {
    const Module *module = fn->module;
    TypeId result = ref_type(fn, fn->result);
    const Type *type = type_at(module->types, result);
    if (fn->flags & FUNCTION_EXTERNAL || type->kind != KIND_MAPPING || type->member_count) return;
    FOR_EACH_NODE (node, fn)
        if (node->op == OP_CALL_METHOD ||
            (node->op == OP_CALL && !is_generated(module, module->functions.items[node->aux], "$")))
            return;
    cfg_split_block(fn, 1, block_first(fn, 1));
    Builder builder = cfg_builder(fn, 1);
    build_node(&builder, OP_NEW_MAP, fn->result, 0, NULL)->type = result;
    cfg_return(fn, 1);
}

Module *translate_end(Translator *translator) {
    if (!translate_failed(translator)) {
        FOR_EACH_FUNCTION (fn, translator->module)
            if (is_generated(translator->module, fn, "$annot_func$")) skip_annotations(fn);
        translate_finish_conversions(translator);
        translate_order_entries(translator);
        translate_mark_filled_classes(translator);
        if (translator->undeclared.count) refuse_unassigned_globals(translator);
    }
    Map *maps[] = {&translator->functions,      &translator->globals,         &translator->described,
                   &translator->defaults,       &translator->initializers,    &translator->wrappers,
                   &translator->constructors,   &translator->fill_functions,  &translator->lock_roles,
                   &translator->default_scopes, &translator->spread_defaults, &translator->shape_tests,
                   &translator->default_lists,  &translator->final_fields};
    for (size_t i = 0; i < COUNT_OF(maps); i++) map_free(maps[i]);
    library_free(&translator->library);
    VEC_FREE(translator->prefixes);
    VEC_FREE(translator->undeclared);
    VEC_FREE(translator->filled_classes);
    VEC_FREE(translator->initializations);
    VEC_FREE(translator->conversions);
    VEC_FREE(translator->configuration_keys);
    VEC_FREE(translator->starts);
    VEC_FREE(translator->stops);
    VEC_FREE(translator->slots);
    VEC_FREE(translator->deferred);
    VEC_FREE(translator->traps);
    VEC_FREE(translator->refs);
    if (!translate_failed(translator)) return translator->module;
    module_free(translator->module);
    return NULL;
}
