/* target/build, in which Ballerina 2201.13 lists each source's SHA-256. It shows edits that positions cannot. */
#include <jansson.h>
#include <sha2.h>

#include "frontends/ballerina/package/package.h"

static bool has_hash(const Text *bytes, const char *hash) {
    char digits[SHA256_DIGEST_STRING_LENGTH];
    return !strcmp(SHA256Data((const uint8_t *)bytes->items, bytes->count, digits), hash);
}

static bool has_hash_with_line_end(const Text *bytes, const char *line_end, const char *hash) {
    Text converted = {0};
    text_string(&converted);
    for (Slice rest = {bytes->items, bytes->items + bytes->count}; rest.at < rest.end;) {
        if (slice_take(&rest, "\r\n") || slice_take(&rest, "\n"))
            text_add(&converted, line_end);
        else
            VEC_PUSH(converted, *rest.at++);
    }
    bool matches = has_hash(&converted, hash);
    VEC_FREE(converted);
    return matches;
}

/* Git changes the line ends of a package that moves between systems. */
static void compare_file(Sources *sources, const char *path, const char *hash) {
    Text bytes = {0};
    if (!hash)
        sources_differ(sources, "%s was not compiled", path);
    else if (sources_read_file(sources, path, &bytes) && !has_hash(&bytes, hash) &&
             !has_hash_with_line_end(&bytes, "\n", hash) && !has_hash_with_line_end(&bytes, "\r\n", hash))
        sources_differ(sources, "%s has changed", path);
    VEC_FREE(bytes);
}

/* The record's paths are those of the machine that built it. */
static bool is_path_of(const char *recorded, size_t folder_length, const char *name) {
    if (!recorded || strlen(recorded) != folder_length + strlen(name)) return false;
    for (recorded += folder_length; *name; recorded++, name++)
        if (*recorded != *name && !(*recorded == '\\' && *name == '/')) return false;
    return true;
}

static const char *string_at(const json_t *object, const char *key) {
    return json_string_value(json_object_get(object, key));
}

static void compare_files(Sources *sources, const char *folder, const json_t *record) {
    const json_t *listed = json_object_get(record, "src_meta_info");
    const char *manifest = string_at(json_object_get(record, "ballerina_toml_meta_info"), "file");
    if (!json_array_size(listed) || !manifest || !slice_ends(slice_of(manifest), "Ballerina.toml")) return;
    size_t folder_length = strlen(manifest) - strlen("Ballerina.toml");
    glob_t files = {0};
    package_glob(folder, "*.bal", &files);
    package_glob(folder, "modules/*/*.bal", &files);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        const char *hash = NULL;
        for (size_t j = 0; j < json_array_size(listed) && !hash; j++) {
            const json_t *entry = json_array_get(listed, j);
            if (is_path_of(string_at(entry, "file"), folder_length, files.gl_pathv[i] + strlen(folder) + 1))
                hash = string_at(entry, "hash");
        }
        compare_file(sources, files.gl_pathv[i], hash);
    }
    globfree(&files);
}

void package_compare_with_record(Sources *sources, const char *folder) {
    Text path = {0};
    Text bytes = {0};
    text_printf(&path, "%s/target/build", folder);
    if (sources_read_file(sources, text_string(&path), &bytes)) {
        json_t *record = json_loadb(bytes.items, bytes.count, 0, NULL);
        compare_files(sources, folder, record);
        json_decref(record);
    }
    VEC_FREE(path);
    VEC_FREE(bytes);
}
