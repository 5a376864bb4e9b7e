#include "frontends/ballerina/read.h"

#include "frontends/ballerina/package/package.h"
#include "frontends/ballerina/queries/queries.h"
#include "frontends/ballerina/readers.h"
#include "frontends/ballerina/translate/absent_fields.h"
#include "frontends/ballerina/typing/typing.h"
#include "ir/verify.h"

bool ballerina_recognizes(const Input *input) {
    return binary_has_magic(input->bytes, input->length) || dump_is_likely(input->bytes, input->length);
}

static void warn(const Sources *sources, const char *format, ...) __attribute__((format(printf, 2, 3)));

static void warn(const Sources *sources, const char *format, ...) {
    if (!sources->options->log) return;
    va_list arguments;
    va_start(arguments, format);
    fputs("njvl: warning: ", sources->options->log);
    vfprintf(sources->options->log, format, arguments);
    fputc('\n', sources->options->log);
    va_end(arguments);
}

static void add_modules(Sources *sources, const Input *inputs, uint32_t count) {
    const char *compared = "";
    for (uint32_t i = 0; i < count; i++) {
        sources_add_module(sources, inputs[i].path);
        Text *package = &VEC_TOP(sources->modules).package;
        if (!package->count || !strcmp(text_string(package), compared)) continue;
        compared = text_string(package);
        package_compare_with_record(sources, compared);
    }
}

static Module *read_again(Module *module, const Input *inputs, uint32_t count, Sources *sources) {
    module_free(module);
    module = binary_read(inputs, count, sources, sources->diagnostic);
    sources_finish_comparing(sources);
    return module;
}

/* Outside a package, sources are sought only once they are needed. Whether they agree is known only at the end. */
static Module *link_binaries(const Input *inputs, uint32_t count, Sources *sources) {
    add_modules(sources, inputs, count);
    Module *module = binary_read(inputs, count, sources, sources->diagnostic);
    sources_finish_comparing(sources);
    if (module && sources->was_asked && !sources->in_use) {
        sources->in_use = true;
        module = read_again(module, inputs, count, sources);
    }
    if (module && sources->was_asked && (sources->mismatch.count || sources->has_stray_range))
        module = read_again(module, inputs, count, sources);
    if (module && sources->diagnostic->status != STATUS_OK) {
        module_free(module);
        return NULL;
    }
    if (module && sources->mismatch.count)
        warn(sources, "the sources no longer match the build: %s. The old build is used; run `bal build` again",
             text_string(&sources->mismatch));
    return module;
}

static Module *read_inputs(const Input *inputs, uint32_t count, Sources *sources) {
    for (uint32_t i = 0; i < count && count > 1; i++) {
        if (binary_has_magic(inputs[i].bytes, inputs[i].length)) continue;
        fail(sources->diagnostic, STATUS_BAD_INPUT, "%s: only binary .bir files can be linked", inputs[i].path);
        return NULL;
    }
    bool is_binary = binary_has_magic(inputs->bytes, inputs->length);
    Module *module =
        is_binary ? link_binaries(inputs, count, sources) : dump_read(inputs, sources, sources->diagnostic);
    module = module_accept(module, inputs->path, sources->diagnostic);
    if (!module) return NULL;
    bir_expand_queries(module);
    FOR_EACH_BODY (fn, module) {
        admit_absent_fields(fn);
        typing_check_assignment(fn);
    }
    module->unchecked = UNCHECKED_TYPES;
    return module;
}

Module *ballerina_read(const Input *inputs, uint32_t count, const LoadOptions *options, Diagnostic *diagnostic) {
    Sources sources = sources_begin(options, diagnostic);
    Module *module = read_inputs(inputs, count, &sources);
    sources_free(&sources);
    return module;
}

static bool read_module_file(Sources *sources, Input *input) {
    Text bytes = {0};
    bool was_read = sources_read_file(sources, input->path, &bytes);
    input->bytes = bytes.items;
    input->length = bytes.count;
    return (was_read && binary_has_magic(input->bytes, input->length)) ||
           fail(sources->diagnostic, STATUS_BAD_INPUT, "%s: this is not binary BIR. Run `bal clean`, then `bal build`",
                input->path);
}

Module *ballerina_read_package(const char *folder, const LoadOptions *options, Diagnostic *diagnostic) {
    Sources sources = sources_begin(options, diagnostic);
    Text trimmed = {0};
    text_add(&trimmed, folder);
    while (trimmed.count > 1 && VEC_TOP(trimmed) == '/') trimmed.count--;
    glob_t paths = {0};
    bool is_ready = package_find_modules(&sources, text_string(&trimmed), &paths);
    Input *inputs = allocate(paths.gl_pathc, sizeof *inputs);
    for (size_t i = 0; is_ready && i < paths.gl_pathc; i++) {
        inputs[i].path = paths.gl_pathv[i];
        is_ready = read_module_file(&sources, &inputs[i]);
    }
    Module *module = is_ready ? read_inputs(inputs, (uint32_t)paths.gl_pathc, &sources) : NULL;
    for (size_t i = 0; i < paths.gl_pathc; i++) free((void *)inputs[i].bytes);
    free(inputs);
    globfree(&paths);
    VEC_FREE(trimmed);
    sources_free(&sources);
    return module;
}
