/* KHR_debug: filters, groups and the log. */
#include "gl/topic.h"

#include <stdlib.h>

static const GLenum sources[] = {
    GL_DEBUG_SOURCE_API,         GL_DEBUG_SOURCE_WINDOW_SYSTEM, GL_DEBUG_SOURCE_SHADER_COMPILER,
    GL_DEBUG_SOURCE_THIRD_PARTY, GL_DEBUG_SOURCE_APPLICATION,   GL_DEBUG_SOURCE_OTHER,
};
static const GLenum types[] = {
    GL_DEBUG_TYPE_ERROR,       GL_DEBUG_TYPE_DEPRECATED_BEHAVIOR, GL_DEBUG_TYPE_UNDEFINED_BEHAVIOR,
    GL_DEBUG_TYPE_PORTABILITY, GL_DEBUG_TYPE_PERFORMANCE,         GL_DEBUG_TYPE_OTHER,
    GL_DEBUG_TYPE_MARKER,      GL_DEBUG_TYPE_PUSH_GROUP,          GL_DEBUG_TYPE_POP_GROUP,
};
static const GLenum severities[] = {GL_DEBUG_SEVERITY_HIGH, GL_DEBUG_SEVERITY_MEDIUM, GL_DEBUG_SEVERITY_LOW,
                                    GL_DEBUG_SEVERITY_NOTIFICATION};

/* A message that glDebugMessageControl has named by its id. */
struct debug_rule {
    GLuint id;
    uint8_t source, type; /* indices in the arrays above */
    uint8_t enabled;      /* bits, by severity */
};

struct debug_group {
    struct debug_group *parent;
    struct debug_message message;                              /* owns its text */
    uint8_t enabled[ARRAY_COUNT(sources)][ARRAY_COUNT(types)]; /* bits, by severity, where no rule applies */
    struct debug_rule *rules;                                  /* sorted */
    size_t rule_count;
};

static int compare_rules(const void *left, const void *right)
{
    const struct debug_rule *a = left, *b = right;
    if (a->id != b->id)
        return a->id < b->id ? -1 : 1;
    return a->source != b->source ? a->source - b->source : a->type - b->type;
}

static struct debug_rule *find_rule(const struct debug_group *group, const struct debug_rule *key)
{
    return group->rule_count ? bsearch(key, group->rules, group->rule_count, sizeof(*key), compare_rules)
                             : NULL;
}

static bool is_wanted(const struct debug_group *group, const struct debug_message *message)
{
    struct debug_rule key = {.id = message->id,
                             .source = ENUM_INDEX(sources, message->source),
                             .type = ENUM_INDEX(types, message->type)};
    const struct debug_rule *rule = find_rule(group, &key);
    int severity = ENUM_INDEX(severities, message->severity);
    return (rule ? rule->enabled : group->enabled[key.source][key.type]) >> severity & 1;
}

void gl_debug_send(struct gl_context *context, const struct debug_message *message)
{
    struct debug_state *debug = &context->debug;
    if (!debug->output || !is_wanted(debug->group, message))
        return;
    if (debug->callback) {
        debug->callback(message->source, message->type, message->id, message->severity,
                        (GLsizei)strlen(message->text), message->text, debug->callback_argument);
    } else if (debug->logged < DEBUG_MAX_LOGGED_MESSAGES) {
        struct debug_message *entry = &debug->log[debug->logged];
        *entry = *message;
        entry->text = strdup(message->text);
        debug->logged += entry->text != NULL;
    }
}

char *gl_debug_copy_text(struct gl_context *context, const char *text, GLsizei length, size_t limit)
{
    size_t size = !text ? 0 : length < 0 ? strnlen(text, limit) : (size_t)length;
    if (size >= limit) {
        gl_error(context, GL_INVALID_VALUE, "the text is longer than %zu bytes", limit - 1);
        return NULL;
    }
    char *copy = strndup(text ? text : "", size);
    if (!copy)
        gl_error_memory(context);
    return copy;
}

/* Bits for the entries that the value selects; 0 if it is invalid. */
static unsigned select_bits(const GLenum *entries, size_t count, GLenum value)
{
    if (value == GL_DONT_CARE)
        return (1u << count) - 1;
    int index = gl_enum_index(entries, count, value);
    return index < 0 ? 0 : 1u << index;
}

static void set_rules(struct gl_context *context, struct debug_rule rule, size_t count, const GLuint *ids)
{
    struct debug_group *group = context->debug.group;
    struct debug_rule *rules = reallocarray(group->rules, group->rule_count + count, sizeof(rule));
    if (!rules)
        return gl_error_memory(context);
    group->rules = rules;

    size_t total = group->rule_count;
    for (size_t i = 0; i < count; i++) {
        rule.id = ids[i];
        struct debug_rule *known = find_rule(group, &rule);
        *(known ? known : &rules[total++]) = rule;
    }
    if (total == group->rule_count)
        return;
    qsort(rules, total, sizeof(rule), compare_rules);
    /* An id may have been listed twice. */
    group->rule_count = 1;
    for (size_t i = 1; i < total; i++)
        if (compare_rules(&rules[i], &rules[group->rule_count - 1]) != 0)
            rules[group->rule_count++] = rules[i];
}

static uint8_t with_bits(uint8_t value, unsigned bits, bool set)
{
    return set ? value | bits : value & ~bits;
}

void gl_DebugMessageControl(struct gl_context *context, GLenum source, GLenum type, GLenum severity,
                            GLsizei count, const GLuint *ids, GLboolean enabled)
{
    unsigned source_bits = select_bits(sources, ARRAY_COUNT(sources), source);
    unsigned type_bits = select_bits(types, ARRAY_COUNT(types), type);
    unsigned severity_bits = select_bits(severities, ARRAY_COUNT(severities), severity);
    if (!source_bits)
        return gl_error_enum(context, "source", source);
    if (!type_bits)
        return gl_error_enum(context, "type", type);
    if (!severity_bits)
        return gl_error_enum(context, "severity", severity);
    if (count < 0)
        return gl_error(context, GL_INVALID_VALUE, "the number of ids, %d, is negative", count);
    if (count > 0) {
        if (source == GL_DONT_CARE || type == GL_DONT_CARE || severity != GL_DONT_CARE)
            return gl_error(context, GL_INVALID_OPERATION, "ids need one source, one type and no severity");
        struct debug_rule rule = {.source = __builtin_ctz(source_bits),
                                  .type = __builtin_ctz(type_bits),
                                  .enabled = enabled ? severity_bits : 0};
        if (ids)
            set_rules(context, rule, count, ids);
        return;
    }

    struct debug_group *group = context->debug.group;
    FOR_EACH_BIT (i, source_bits)
        FOR_EACH_BIT (j, type_bits)
            group->enabled[i][j] = with_bits(group->enabled[i][j], severity_bits, enabled);
    for (size_t i = 0; i < group->rule_count; i++) {
        struct debug_rule *rule = &group->rules[i];
        if (source_bits >> rule->source & type_bits >> rule->type & 1)
            rule->enabled = with_bits(rule->enabled, severity_bits, enabled);
    }
}

/* Checks a message of the program's own. Returns a copy of its text, or NULL after raising an error. */
static char *accept_message(struct gl_context *context, GLenum source, GLsizei length, const GLchar *text)
{
    if (source == GL_DEBUG_SOURCE_APPLICATION || source == GL_DEBUG_SOURCE_THIRD_PARTY)
        return gl_debug_copy_text(context, text, length, DEBUG_MAX_MESSAGE_LENGTH);
    gl_error_enum(context, "source for a program's own message", source);
    return NULL;
}

void gl_DebugMessageInsert(struct gl_context *context, GLenum source, GLenum type, GLuint id, GLenum severity,
                           GLsizei length, const GLchar *text)
{
    if (ENUM_INDEX(types, type) < 0)
        return gl_error_enum(context, "type", type);
    if (ENUM_INDEX(severities, severity) < 0)
        return gl_error_enum(context, "severity", severity);
    char *copy = accept_message(context, source, length, text);
    if (copy)
        gl_debug_send(context, &(struct debug_message){source, type, severity, id, copy});
    free(copy);
}

void gl_DebugMessageCallback(struct gl_context *context, GLDEBUGPROC callback, const void *argument)
{
    context->debug.callback = callback;
    context->debug.callback_argument = argument;
}

GLuint gl_GetDebugMessageLog(struct gl_context *context, GLuint count, GLsizei size, GLenum *message_sources,
                             GLenum *message_types, GLuint *ids, GLenum *message_severities, GLsizei *lengths,
                             GLchar *texts)
{
    if (texts && size < 0) {
        gl_error(context, GL_INVALID_VALUE, "the buffer's size, %d, is negative", size);
        return 0;
    }
    gl_report_faults(context);
    struct debug_state *debug = &context->debug;
    GLuint taken = 0;
    for (; taken < MIN(count, (GLuint)debug->logged); taken++) {
        const struct debug_message *message = &debug->log[taken];
        GLsizei length = (GLsizei)strlen(message->text) + 1;
        if (texts) {
            if (length > size)
                break;
            texts = mempcpy(texts, message->text, length);
            size -= length;
        }
        if (message_sources)
            message_sources[taken] = message->source;
        if (message_types)
            message_types[taken] = message->type;
        if (ids)
            ids[taken] = message->id;
        if (message_severities)
            message_severities[taken] = message->severity;
        if (lengths)
            lengths[taken] = length;
        free((char *)message->text);
    }
    debug->logged -= (int)taken;
    memmove(debug->log, debug->log + taken, debug->logged * sizeof(debug->log[0]));
    return taken;
}

static void free_group(struct debug_group *group)
{
    free((char *)group->message.text);
    free(group->rules);
    free(group);
}

static struct debug_group *copy_group(struct debug_group *parent)
{
    struct debug_group *group = calloc(1, sizeof(*group));
    size_t rule_bytes = parent->rule_count * sizeof(struct debug_rule);
    if (!group || (rule_bytes && !(group->rules = malloc(rule_bytes)))) {
        free(group);
        return NULL;
    }
    group->parent = parent;
    group->rule_count = parent->rule_count;
    memcpy(group->enabled, parent->enabled, sizeof(group->enabled));
    if (rule_bytes)
        memcpy(group->rules, parent->rules, rule_bytes);
    return group;
}

void gl_PushDebugGroup(struct gl_context *context, GLenum source, GLuint id, GLsizei length,
                       const GLchar *text)
{
    struct debug_state *debug = &context->debug;
    if (debug->group_depth == DEBUG_MAX_GROUP_DEPTH)
        return gl_error(context, GL_STACK_OVERFLOW, "debug groups nest at most %d deep",
                        DEBUG_MAX_GROUP_DEPTH);
    char *copy = accept_message(context, source, length, text);
    if (!copy)
        return;
    struct debug_group *group = copy_group(debug->group);
    if (!group) {
        free(copy);
        return gl_error_memory(context);
    }
    group->message =
        (struct debug_message){source, GL_DEBUG_TYPE_PUSH_GROUP, GL_DEBUG_SEVERITY_NOTIFICATION, id, copy};
    debug->group = group;
    debug->group_depth++;
    gl_debug_send(context, &group->message);
}

void gl_PopDebugGroup(struct gl_context *context)
{
    struct debug_group *group = context->debug.group;
    if (!group->parent)
        return gl_error(context, GL_STACK_UNDERFLOW, "no debug group has been pushed");
    context->debug.group = group->parent;
    context->debug.group_depth--;
    group->message.type = GL_DEBUG_TYPE_POP_GROUP;
    gl_debug_send(context, &group->message);
    free_group(group);
}

static void get_log_state(struct gl_context *context, GLenum name, struct gl_result result)
{
    gl_report_faults(context);
    const struct debug_state *debug = &context->debug;
    if (name == GL_DEBUG_LOGGED_MESSAGES)
        gl_return(result, debug->logged);
    else
        gl_return(result, debug->logged ? (double)strlen(debug->log[0].text) + 1 : 0);
}

static bool init(struct gl_context *context)
{
    struct debug_group *group = calloc(1, sizeof(*group));
    if (!group)
        return false;
    memset(group->enabled, ~(1 << ENUM_INDEX(severities, GL_DEBUG_SEVERITY_LOW)), sizeof(group->enabled));
    context->debug.group = group;
    context->debug.group_depth = 1;
    context->debug.output = context->debug.context_flags & GL_CONTEXT_FLAG_DEBUG_BIT;
    return true;
}

static void finish(struct gl_context *context)
{
    for (struct debug_group *group = context->debug.group, *parent; group; group = parent) {
        parent = group->parent;
        free_group(group);
    }
    for (int i = 0; i < context->debug.logged; i++)
        free((char *)context->debug.log[i].text);
}

static const struct gl_row rows[] = {
    {ROW_MEMBER(GL_DEBUG_OUTPUT, debug.output), .capability = true, .unsaved = true, .versions = IN_ALL},
    {ROW_MEMBER(GL_DEBUG_OUTPUT_SYNCHRONOUS, debug.synchronous), .capability = true, .unsaved = true,
     .versions = IN_ALL},
    GET(GL_CONTEXT_FLAGS, debug.context_flags, IN_ALL),
    GET(GL_DEBUG_GROUP_STACK_DEPTH, debug.group_depth, IN_ALL),
    GET_FUNCTION(GL_DEBUG_LOGGED_MESSAGES, get_log_state, IN_ALL),
    GET_FUNCTION(GL_DEBUG_NEXT_LOGGED_MESSAGE_LENGTH, get_log_state, IN_ALL),
    GET_CONSTANT(GL_MAX_DEBUG_MESSAGE_LENGTH, DEBUG_MAX_MESSAGE_LENGTH, IN_ALL),
    GET_CONSTANT(GL_MAX_DEBUG_LOGGED_MESSAGES, DEBUG_MAX_LOGGED_MESSAGES, IN_ALL),
    GET_CONSTANT(GL_MAX_DEBUG_GROUP_STACK_DEPTH, DEBUG_MAX_GROUP_DEPTH, IN_ALL),
    GET_CONSTANT(GL_MAX_LABEL_LENGTH, DEBUG_MAX_LABEL_LENGTH, IN_ALL),
};

const struct gl_topic gl_debug_topic = {TOPIC_ROWS(rows), .init = init, .finish = finish};
