/* glGet, glIsEnabled and glEnable, from the topics' rows. */
#include "gl/topic.h"
#include "gl/vertex/arrays.h"

enum { ENUM_LIMIT = 0x10000 };

/* Only the few pages with rows are ever touched. */
static const struct gl_row *rows_by_name[ENUM_LIMIT];

void gl_index_rows(void)
{
    for (const struct gl_topic *const *topic = gl_topics; *topic; topic++)
        for (size_t i = 0; i < (*topic)->row_count; i++)
            rows_by_name[(*topic)->rows[i].name] = &(*topic)->rows[i];
}

const struct gl_row *gl_row_in_any_version(GLenum name)
{
    return name < ENUM_LIMIT ? rows_by_name[name] : NULL;
}

const struct gl_row *gl_find_row(const struct gl_context *context, GLenum name)
{
    const struct gl_row *row = gl_row_in_any_version(name);
    return row && gl_is(context, row->versions ? row->versions : IN_GL) ? row : NULL;
}

/* Returns NULL after raising an error. */
static inline void *locate(struct gl_context *context, const struct gl_row *row)
{
    if (row->unit_stride && context->texture.active >= PIPE_MAX_TEXCOORDS) {
        gl_error(context, GL_INVALID_OPERATION, "texture unit %d has no fixed-function state",
                 context->texture.active);
        return NULL;
    }
    return (char *)context + row->offset + row->unit_stride * context->texture.active;
}

static double load_value(enum gl_row_type type, const void *address)
{
    switch (type) {
    case ROW_BOOL: return *(const bool *)address;
    case ROW_INT: return *(const GLint *)address;
    case ROW_FLOAT: return *(const float *)address;
    default: return *(const double *)address;
    }
}

static void read_row(struct gl_context *context, const struct gl_row *row, struct gl_result result)
{
    static const uint8_t sizes[] = {[ROW_BOOL] = sizeof(bool),
                                    [ROW_INT] = sizeof(GLint),
                                    [ROW_FLOAT] = sizeof(float),
                                    [ROW_DOUBLE] = sizeof(double)};

    if (row->type == ROW_CONSTANT)
        return gl_return(result, row->constant);
    if (row->type == ROW_FUNCTION)
        return row->get(context, row->name, result);
    const char *values = locate(context, row);
    if (values && result.values && row->type == ROW_INT && result.type == RESULT_INT) {
        memcpy(result.values, values, row->size);
        return;
    }
    for (uint32_t i = 0; values && i * sizes[row->type] < row->size; i++) {
        double value = load_value(row->type, values + i * sizes[row->type]);
        (row->normalized ? gl_return_normalized_at : gl_return_at)(result, (int)i, value);
    }
}

void gl_Get(struct gl_context *context, GLenum pname, struct gl_result result)
{
    const struct gl_row *row = gl_find_row(context, pname);
    if (!row)
        return gl_error_enum(context, "name of a state variable", pname);
    read_row(context, row, result);
}

void gl_GetPointerv(struct gl_context *context, GLenum pname, void **result)
{
    if (!result)
        return;
    if (pname == GL_DEBUG_CALLBACK_FUNCTION)
        *result = (void *)context->debug.callback;
    else if (pname == GL_DEBUG_CALLBACK_USER_PARAM)
        *result = (void *)context->debug.callback_argument;
    else if (!gl_vertex_get_pointer(context, pname, result))
        gl_error_enum(context, "name of a pointer", pname);
}

GLboolean gl_IsEnabled(struct gl_context *context, GLenum capability)
{
    const struct gl_row *row = gl_find_row(context, capability);
    GLboolean enabled = GL_FALSE;
    if (row && row->capability)
        read_row(context, row, (struct gl_result){&enabled, RESULT_BOOLEAN});
    else
        gl_error_enum(context, "capability", capability);
    return enabled;
}

void gl_toggle(struct gl_context *context, const struct gl_row *row, bool *enabled)
{
    gl_change(context, row->dirty);
    if (row->before_change)
        row->before_change(context);
    *enabled = !*enabled;
}

ALWAYS_INLINE void set_capability(struct gl_context *context, GLenum capability, bool value)
{
    const struct gl_row *row = gl_find_row(context, capability);
    if (UNLIKELY(!row || !row->capability || row->type != ROW_BOOL))
        return gl_is_array_name(context, capability) ? gl_enable_array(context, capability, value)
                                                     : gl_error_enum(context, "capability", capability);
    bool *enabled = locate(context, row);
    if (enabled && *enabled != value)
        gl_toggle(context, row, enabled);
}

void gl_Enable(struct gl_context *context, GLenum capability) { set_capability(context, capability, true); }
void gl_Disable(struct gl_context *context, GLenum capability) { set_capability(context, capability, false); }

struct capability_node {
    GLenum capability;
    bool value;
};

static void replay_capability(struct gl_context *context, const void *arguments)
{
    const struct capability_node *node = arguments;
    context->command = node->value ? "glEnable" : "glDisable";
    if (gl_vertex_inside_begin(&context->vertex))
        return gl_error_inside_begin(context);
    set_capability(context, node->capability, node->value);
}

/* GL_EXT_vertex_array enables arrays with glEnable, and that is never compiled. */
static void save_capability(struct gl_context *context, GLenum capability, bool value)
{
    if (gl_is_array_name(context, capability))
        return gl_enable_array(context, capability, value);
    struct capability_node *node = gl_list_append(context, replay_capability, sizeof(*node));
    if (node)
        *node = (struct capability_node){capability, value};
}

void gl_save_Enable(struct gl_context *context, GLenum capability)
{
    save_capability(context, capability, true);
}
void gl_save_Disable(struct gl_context *context, GLenum capability)
{
    save_capability(context, capability, false);
}
