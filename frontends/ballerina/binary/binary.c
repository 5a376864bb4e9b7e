/* One binary .bir file: the module's declarations, and each function's variables. */
#include "frontends/ballerina/binary/binary.h"

#include "ir/cfg/slice.h"

enum { FLAG_PUBLIC = 1, ORIGIN_GENERATED = 4 };

static void bind(PoolEntry *name, const Function *fn, Ref local) {
    name->local_of = fn->id;
    name->local = local;
}

/* Adds the variable to the function unless it is there already. `tail` follows a source variable's name. */
static Ref read_variable(Binary *binary, Function *fn, Ref declared, const char *tail) {
    VariableKind kind = (VariableKind)binary_number(binary, 1);
    PoolEntry *type = binary_entry(binary, POOL_TYPE);
    PoolEntry *name = binary_entry(binary, POOL_STRING);
    bool named = kind == VARIABLE_ARGUMENT || (kind == VARIABLE_LOCAL && tail);
    Name source_name = named ? binary_name(binary) : 0;
    if (kind == VARIABLE_LOCAL && tail) binary_skip(binary, tail);
    if (!declared && name->local_of == fn->id) return name->local;
    if (!declared)
        declared = function_add_local(fn, binary_entry_type(binary, type), source_name,
                                      named ? LOCAL_VARIABLE : LOCAL_TEMPORARY);
    bind(name, fn, declared);
    return declared;
}

/* Runs twice: to declare the result and the parameters, and later to bind their names again for the body. */
static void read_signature(Binary *binary, Function *fn, bool has_receiver) {
    bool declared = fn->result;
    binary_skip(binary, "4");
    if (binary_flag(binary)) fn->result = read_variable(binary, fn, fn->result, NULL);
    if (!fn->result) fn->result = function_add_temporary(fn, TYPE_NIL);
    uint32_t count = binary_count(binary);
    if (count >= MAX_ARGS) binary_fail(binary, "a function has more than 65534 parameters");
    for (uint32_t i = has_receiver; i < count + has_receiver && !binary_failed(binary); i++) {
        uint32_t known = fn->locals.count;
        Ref param = read_variable(binary, fn, declared ? fn->params.items[i] : 0, NULL);
        binary_flag(binary);
        if (declared) continue;
        if (ref_index(param) < known) binary_fail(binary, "two parameters have one name");
        VEC_PUSH(fn->params, param);
    }
}

/* The generated `$init$` has the parameters of the user's `init`, which alone says which of them have defaults. */
static bool is_initializer_of_filler(Binary *binary, const Function *method, PoolEntry *signature) {
    bool has_parameters = method->params.count > 1;
    if (strcmp(binary_text(binary, method->method), has_parameters ? "init" : "$init$") != 0 ||
        function_result_type(method) != TYPE_NIL)
        return false;
    if (!has_parameters) return true;
    TypeId type = binary_entry_type(binary, signature);
    const Types *types = method->module->types;
    for (uint32_t i = 0; i < type_at(types, type)->member_count; i++)
        if (!(type_members(types, type)[i].flags & MEMBER_HAS_DEFAULT)) return false;
    return true;
}

static Body declare_function(Binary *binary, const TypeDefinition *owner) {
    Translator *translator = binary->translator;
    translator->place = binary->span.at;
    SourceRange range = binary_range(binary);
    Name name = binary_name(binary);
    binary_skip(binary, "44");
    uint64_t flags = binary_number(binary, 8);
    uint64_t origin = binary_number(binary, 1);
    PoolEntry *signature = binary_entry(binary, POOL_TYPE);
    binary_skip(binary, "([44](44)[4p4]4)aa[48a](4a)(144)d[4]a");
    Span code = binary_part(binary, 8);
    TypeId owner_type = owner ? binary_entry_type(binary, owner->type) : TYPE_NEVER;
    Function *fn = translate_declare_function(translator, name, owner_type, owner ? owner->name : 0);
    if (flags & FLAG_PUBLIC && !owner) fn->flags |= FUNCTION_PUBLIC;
    if (range.line)
        fn->position =
            module_add_position(translator->module, (Position){range.file, fn->name, range.line, range.column, 0});
    /* The range of a generated function need not hold its code. */
    if (origin == ORIGIN_GENERATED || *binary_text(binary, name) == '$') range = (SourceRange){0};
    if (range.line)
        sources_compare_function(translator->sources, binary_text(binary, range.file), range,
                                 binary_text(binary, name));

    Body body = {.fn = fn, .range = range, .code = code, .has_receiver = fn->params.count};
    Span outer = binary->span;
    binary->span = code;
    read_signature(binary, fn, body.has_receiver);
    binary->span = outer;
    if (fn->owner && !binary_failed(binary) && is_initializer_of_filler(binary, fn, signature))
        VEC_PUSH(translator->filled_classes, fn->owner);
    return body;
}

static void declare_methods(Binary *binary, const TypeDefinition *owner) {
    uint32_t first = binary->bodies.count;
    for (uint32_t count = binary_count(binary); count && !binary_failed(binary); count--) {
        Body body = declare_function(binary, owner);
        VEC_PUSH(binary->bodies, body);
    }
    Span included = binary->span;
    binary_skip(binary, "[4]");
    if (binary->bodies.count == first) return;
    Body *body = &binary->bodies.items[first];
    if (body->fn->owner || !body->has_receiver || body->fn->params.count != 1) return;
    body->included = included;
    map_put(&binary->translator->initializers, binary_type_name(binary, binary->own, owner->name), body->fn->id);
}

void binary_read_head(Binary *binary) {
    binary_read_pool(binary);
    binary->own = binary_package(binary);
    /* A module other than the default one is named PACKAGE.NAME. */
    Slice rest = slice_of(binary_text(binary, binary->own.module));
    if (slice_take(&rest, binary_text(binary, binary->own.name)) && slice_take(&rest, "."))
        binary->folder = translate_phrase(binary->translator, "modules/%s/", rest.at);
    for (uint32_t count = binary_count(binary); count && !binary_failed(binary); count--) {
        Package import = {.organization = binary_name(binary)};
        binary_skip(binary, "4");
        import.module = binary_name(binary);
        binary_skip(binary, "4");
        VEC_PUSH(binary->imports, import);
    }
}

void binary_read_definitions(Binary *binary) {
    /* Constants, which the compiler has substituted or else assigns during initialization. */
    for (uint32_t count = binary_count(binary); count && !binary_failed(binary); count--) {
        binary_skip(binary, "481");
        binary_range(binary);
        binary_skip(binary, "d4aa");
    }
    for (uint32_t count = binary_count(binary); count && !binary_failed(binary); count--) {
        binary_range(binary);
        TypeDefinition definition = {.name = binary_name(binary)};
        binary_skip(binary, "481d");
        definition.type = binary_entry(binary, POOL_TYPE);
        binary_skip(binary, "1a");
        VEC_PUSH(binary->definitions, definition);
        map_put(&binary->definition_index, definition.name, binary->definitions.count);
        binary_define_type(binary, definition.type);
    }
}

static void read_type_bodies(Binary *binary) {
    uint32_t count = binary_count(binary);
    for (uint32_t i = 0; i < binary->definitions.count && count; i++) {
        if (!binary_type_has_body(binary, binary->definitions.items[i].type)) continue;
        declare_methods(binary, &binary->definitions.items[i]);
        count--;
    }
    if (count) binary_fail(binary, "there are more type bodies than records and objects");
}

void binary_declare_functions(Binary *binary) {
    /* A global is declared at its first use, which repeats its type, so the unused ones cost nothing. */
    for (uint32_t count = binary_count(binary); count && !binary_failed(binary); count--) {
        binary_range(binary);
        binary_skip(binary, "1481d4a");
    }
    read_type_bodies(binary);
    for (uint32_t count = binary_count(binary); count && !binary_failed(binary); count--) {
        Body body = declare_function(binary, NULL);
        VEC_PUSH(binary->bodies, body);
    }
    /* Annotations and services. */
    binary_skip(binary, "[44481p[41]4da][4481p(4)([4])(4)[4]]");
    if (binary->span.at != binary->span.end) binary_fail(binary, "bytes follow the end of the module");
}

/* 0 stands for a record whose initializer is in another module. */
static Indexes included_initializers(Binary *binary, Span included) {
    const Types *types = binary->translator->module->types;
    Indexes initializers = {0};
    binary->span = included;
    for (uint32_t count = included.end ? binary_count(binary) : 0; count; count--) {
        TypeId record = binary_type(binary);
        VEC_PUSH(initializers, map_get(&binary->translator->initializers, type_at(types, record)->name));
    }
    return initializers;
}

static void read_body(Binary *binary, const Body *body) {
    Indexes initializers = included_initializers(binary, body->included);
    binary->span = body->code;
    read_signature(binary, body->fn, body->has_receiver);
    for (uint32_t count = binary_count(binary); count && !binary_failed(binary); count--)
        read_variable(binary, body->fn, 0, "444");
    translate_begin_body(binary->translator, body->fn);
    binary->translator->function_range = body->range;
    binary_read_code(binary, &initializers);
    binary_leave(binary, body->code);
    translate_end_body(binary->translator);
    VEC_FREE(initializers);
}

void binary_read_bodies(Binary *binary) {
    for (uint32_t i = 0; i < binary->bodies.count && !binary_failed(binary); i++)
        read_body(binary, &binary->bodies.items[i]);
}

void binary_free(Binary *binary) {
    VEC_FREE(binary->pool);
    VEC_FREE(binary->imports);
    VEC_FREE(binary->definitions);
    VEC_FREE(binary->bodies);
    VEC_FREE(binary->operands);
    map_free(&binary->definition_index);
    map_free(&binary->named_types);
}
