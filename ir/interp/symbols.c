/* Finds what a program does not define: in the libraries that it names, and in those that `cc` always links. */
#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <link.h>
#include <string.h>
#include <unistd.h>

#include "ir/interp/native.h"

static const char *const SYSTEM_LIBRARIES[] = {LIBC_SO, LIBM_SO, LIBGCC_S_SO};
/* The linker's files for these are scripts or empty archives, and what they stand for is in the three above. */
static const char *const SYSTEM_NAMES[] = {"c", "m", "gcc", "gcc_s", "pthread", "dl", "rt", "util"};

/* AddressSanitizer forgets the frames that this leaves only if it sees the call. */
static _Noreturn void exit_thread(void *result) {
    pthread_exit(result);
}

/* The C library gives each executable its own copy of all but the last. */
static const struct {
    const char *name;
    void *address;
} UNSHARED[] = {{"atexit", (void *)atexit},
                {"at_quick_exit", (void *)at_quick_exit},
                {"pthread_atfork", (void *)pthread_atfork},
                {"pthread_exit", (void *)exit_thread}};

static void open_library(Program *program, const char *path) {
    void *library = dlopen(path, RTLD_NOW);
    if (!library)
        process_refuse(program, NULL, NULL, "the interpreters need each library as a shared object: %s", dlerror());
    VEC_PUSH(program->libraries, library);
}

static void *find_standard(const Program *program, const char *name) {
    void *address = NULL;
    for (size_t i = 0; i < COUNT_OF(SYSTEM_LIBRARIES) && !address; i++)
        address = dlsym(program->libraries.items[i], name);
    return address;
}

static uint64_t dynamic_entry(const struct link_map *map, int64_t tag) {
    const Elf64_Dyn *entry = map->l_ld;
    while (entry->d_tag != tag && entry->d_tag != DT_NULL) entry++;
    return entry->d_tag == tag ? entry->d_un.d_val : 0;
}

/* The loader prefers what this process already has, so a library's call of its own function may reach ours. */
static void refuse_clashes(const Program *program, void *library, int64_t table_tag, int64_t size_tag) {
    const struct link_map *map = NULL;
    dlinfo(library, RTLD_DI_LINKMAP, (void *)&map);
    const Elf64_Rela *uses = as_address(dynamic_entry(map, table_tag));
    const Elf64_Sym *symbols = as_address(dynamic_entry(map, DT_SYMTAB));
    const char *names = as_address(dynamic_entry(map, DT_STRTAB));
    for (size_t i = 0; i < dynamic_entry(map, size_tag) / sizeof *uses; i++) {
        const char *name = names + symbols[ELF64_R_SYM(uses[i].r_info)].st_name;
        void *ours = *name ? dlsym(RTLD_DEFAULT, name) : NULL;
        if (ours && ours != dlsym(library, name) && !find_standard(program, name))
            process_refuse(program, NULL, NULL, "cannot load %s, since njvl has a %s too; use a native back end",
                           map->l_name, name);
    }
}

static void open_named_library(Program *program, const char *name) {
    for (size_t i = 0; i < COUNT_OF(SYSTEM_NAMES); i++)
        if (!strcmp(name, SYSTEM_NAMES[i])) return;
    Text file = {0}, path = {0};
    text_printf(&file, *name == ':' ? "%s" : "lib%s.so", name + (*name == ':'));
    const char *found = text_string(&file);
    for (uint32_t i = 0; i < program->options->library_count && found == file.items; i++) {
        const char *word = program->options->libraries[i];
        if (word[1] != 'L') continue;
        path.count = 0;
        text_printf(&path, "%s/%s", word + 2, file.items);
        if (!access(text_string(&path), F_OK)) found = path.items;
    }
    open_library(program, found);
    refuse_clashes(program, VEC_TOP(program->libraries), DT_JMPREL, DT_PLTRELSZ);
    refuse_clashes(program, VEC_TOP(program->libraries), DT_RELA, DT_RELASZ);
}

void libraries_open(Program *program) {
    for (size_t i = 0; i < COUNT_OF(SYSTEM_LIBRARIES); i++) open_library(program, SYSTEM_LIBRARIES[i]);
    for (uint32_t i = 0; i < program->options->library_count; i++)
        if (program->options->libraries[i][1] == 'l') open_named_library(program, program->options->libraries[i] + 2);
}

/* It is never looked for in our own executable, whose names are not the program's to see. */
void *libraries_find(const Program *program, const char *name) {
    void *standard = find_standard(program, name);
    for (uint32_t i = COUNT_OF(SYSTEM_LIBRARIES); i < program->libraries.count; i++) {
        void *address = dlsym(program->libraries.items[i], name);
        if (address && address != standard) return address;
    }
    for (size_t i = 0; i < COUNT_OF(UNSHARED); i++)
        if (!strcmp(name, UNSHARED[i].name)) return UNSHARED[i].address;
    /* The one that the C library itself uses may be elsewhere, as `environ` is. */
    void *in_use = standard ? dlsym(RTLD_DEFAULT, name) : NULL;
    return in_use ? in_use : standard;
}
