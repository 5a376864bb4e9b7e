#include "frontends/llvm/parse.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/IRReader.h>
#include <llvm-c/Linker.h>
#include <llvm-c/Support.h>
#include <llvm-c/Target.h>
#include <string.h>

#define TARGET "x86_64-pc-linux-gnu"
#define DATA_LAYOUT "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"

typedef struct Reading {
    LLVMContextRef context;
    const char *path; /* of the input in hand */
    Diagnostic *diagnostic;
} Reading;

static int first_line(const char *message) {
    return (int)strcspn(message, "\n");
}

static void take_diagnostic(LLVMDiagnosticInfoRef info, void *context) {
    const Reading *reading = context;
    if (LLVMGetDiagInfoSeverity(info) != LLVMDSError) return;
    char *message = LLVMGetDiagInfoDescription(info);
    fail(reading->diagnostic, STATUS_BAD_INPUT, "%s: %.*s", reading->path, first_line(message), message);
    LLVMDisposeMessage(message);
}

static bool check_target(const Reading *reading, LLVMModuleRef source) {
    const char *target = LLVMGetTarget(source);
    if (!*LLVMGetDataLayoutStr(source)) LLVMSetDataLayout(source, DATA_LAYOUT);
    LLVMTargetDataRef layout = LLVMGetModuleDataLayout(source);
    bool is_ours = !*target || (!strncmp(target, "x86_64-", strlen("x86_64-")) && strstr(target, "-linux"));
    if (is_ours && LLVMPointerSize(layout) == sizeof(uint64_t) && LLVMByteOrder(layout) == LLVMLittleEndian)
        return true;
    return fail(reading->diagnostic, STATUS_UNSUPPORTED, "%s: this is IR for %s, and njvl reads only that for " TARGET,
                reading->path, *target ? target : "another target");
}

static bool check_module(const Reading *reading, LLVMModuleRef source) {
    char *message = NULL;
    if (LLVMVerifyModule(source, LLVMReturnStatusAction, &message))
        fail(reading->diagnostic, STATUS_BAD_INPUT, "%s: the IR is not valid: %.*s", reading->path, first_line(message),
             message);
    LLVMDisposeMessage(message);
    return !reading->diagnostic->status;
}

/* Nothing here has a use for these marks, and they are half of the calls that would be verified. */
static void drop_lifetime_marks(LLVMModuleRef source) {
    const char *names[] = {"llvm.lifetime.start.p0", "llvm.lifetime.end.p0"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        LLVMValueRef mark = LLVMGetNamedFunction(source, names[i]);
        for (LLVMUseRef use; mark && (use = LLVMGetFirstUse(mark));) {
            LLVMValueRef call = LLVMIsACallInst(LLVMGetUser(use));
            if (!call || LLVMGetCalledValue(call) != mark || LLVMGetFirstUse(call)) break;
            LLVMInstructionEraseFromParent(call);
        }
    }
}

static LLVMModuleRef parse(Reading *reading, const Input *input) {
    LLVMMemoryBufferRef buffer = LLVMCreateMemoryBufferWithMemoryRange(input->bytes, input->length, input->path, true);
    LLVMModuleRef source = NULL;
    char *message = NULL;
    reading->path = input->path;
    if (LLVMParseIRInContext(reading->context, buffer, &source, &message)) {
        fail(reading->diagnostic, STATUS_BAD_INPUT, "%.*s", first_line(message), message);
        LLVMDisposeMessage(message);
        return NULL;
    }
    /* An input with the name of a C file is what clang has just made of it, and verifying takes a quarter of the time.
     */
    const char *extension = strrchr(input->path, '.');
    bool is_trusted = extension && !strcmp(extension, ".c");
    bool is_text = strlen(input->bytes) == input->length; /* bitcode soon has a NUL */
    if (!is_text) drop_lifetime_marks(source);
    if (!check_target(reading, source) || !(is_trusted || check_module(reading, source))) return NULL;
    if (is_text) number_lines(source, input);
    return source;
}

LLVMModuleRef parse_and_link(const Input *inputs, uint32_t count, uint32_t *current, Diagnostic *diagnostic) {
    /* Without the first, the parser verifies a module that has debug information, and aborts if it is not valid. The
     * second gives each function the form that debug_begin wants while it is still in the cache. */
    const char *options[] = {"njvl", "-disable-auto-upgrade-debug-info", "-experimental-debuginfo-iterators=false"};
    LLVMParseCommandLineOptions(COUNT_OF(options), options, "");
    Reading reading = {.context = LLVMContextCreate(), .diagnostic = diagnostic};
    LLVMContextSetDiagnosticHandler(reading.context, take_diagnostic, &reading);
    LLVMModuleRef whole = parse(&reading, inputs);
    for (uint32_t i = 1; whole && i < count; i++) {
        *current = i;
        LLVMModuleRef next = parse(&reading, &inputs[i]);
        size_t length = 0;
        /* Assembly outside any function has no place but its file. */
        if (next && *LLVMGetModuleInlineAsm(next, &length))
            LLVMSetSourceFileName(whole, reading.path, strlen(reading.path));
        if (!next || LLVMLinkModules2(whole, next)) whole = NULL;
    }
    LLVMContextSetDiagnosticHandler(reading.context, NULL, NULL);
    return whole;
}
