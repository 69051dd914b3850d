/* A script's life. */
#include "effects/parser.h"

#include <stdlib.h>

bool script_files_add(struct script_files *files, const char *path)
{
    files->items[files->count].stamp = file_stamp(path);
    files->items[files->count].path = strdup(path);
    return files->items[files->count].path && ++files->count;
}

bool script_files_changed(const struct script_files *files)
{
    for (int i = 0; i < files->count; i++)
        if (file_stamp(files->items[i].path) != files->items[i].stamp)
            return true;
    return false;
}

void script_files_clear(struct script_files *files)
{
    while (files->count)
        free(files->items[--files->count].path);
}

void script_describe_error(const struct script *script, struct effect_error *error)
{
    text_error_describe(error->text, script->path, script->compilation.text, script->compilation.length,
                        &script->error);
}

static void compile(UNUSED struct compilation *compilation, void *data)
{
    struct parser *parser = data;
    parser->script->path = parser_copy(parser, parser->script->path, strlen(parser->script->path));
    if (effect_is_plain_shader(parser->script->path))
        parse_plain_shader(parser);
    else
        parse_script(parser);
}

struct script *script_compile(const char *path, struct file_contents text, const struct effect_choice *choice,
                              struct script_files *files, struct effect_error *error)
{
    struct script *script = calloc(1, sizeof *script);
    if (!script) {
        free(text.bytes);
        effect_fail(error, "out of memory for %s", path);
        return NULL;
    }
    script->compilation =
        (struct compilation){.text = text.bytes, .length = (int)text.size, .error = &script->error};
    script->path = path;
    script->summary.description = "";
    struct parser parser = {.compilation = &script->compilation,
                            .script = script,
                            .choice = choice,
                            .files = files,
                            .error = error};
    *error->text = 0;
    if (compilation_attempt(&script->compilation, compile, &parser))
        return script;
    if (!*error->text)
        script_describe_error(script, error);
    script_destroy(script);
    return NULL;
}

struct script *script_load(const char *path, const struct effect_choice *choice, struct script_files *files,
                           struct effect_error *error)
{
    struct file_contents text;
    const char *problem =
        script_files_add(files, path) ? file_read(path, SCRIPT_MAX_BYTES, &text) : "out of memory";
    if (!problem)
        return script_compile(path, text, choice, files, error);
    effect_fail(error, "cannot read %s: %s", path, problem);
    return NULL;
}

void surface_release(struct surface *surface)
{
    REF_ASSIGN(surface->image, NULL);
    REF_ASSIGN(surface->spare, NULL);
}

void script_destroy(struct script *script)
{
    if (!script)
        return;
    for (int i = 0; i < script->summary.shader_count; i++)
        shader_finish(script->shaders[i]);
    for (int i = 0; i < script->texture_count; i++) {
        free(script->textures[i].picture.words);
        ref_drop(script->textures[i].image);
        ref_drop(script->textures[i].table);
    }
    for (int i = 0; i < script->surface_count; i++)
        surface_release(&script->surfaces[i]);
    compilation_finish(&script->compilation);
    free((char *)script->compilation.text);
    free(script);
}

const struct script_summary *script_summary(const struct script *script) { return &script->summary; }
