/* The attribute stacks, from the topics' groups. */
#include "gl/topic.h"

#include <stdlib.h>

enum { MAX_ENABLES = 256, MAX_PARTS = 64, PART_ALIGNMENT = 16 };

struct saved_enable {
    const struct gl_row *row;
    uint32_t offset;
};

static struct saved_enable enables[MAX_ENABLES];
static size_t enable_count;
static const struct gl_group *parts[MAX_PARTS];
static size_t part_count;

static bool save_enables(const struct gl_context *context, void *saved)
{
    for (size_t i = 0; i < enable_count; i++)
        ((bool *)saved)[i] = ((const bool *)context)[enables[i].offset];
    return true;
}

static void restore_enables(struct gl_context *context, const void *saved)
{
    for (size_t i = 0; i < enable_count; i++) {
        bool *enabled = (bool *)context + enables[i].offset;
        if (*enabled != ((const bool *)saved)[i])
            gl_toggle(context, enables[i].row, enabled);
    }
}

static void index_enable(const struct gl_row *row)
{
    if (!row->capability || row->type != ROW_BOOL || row->unsaved)
        return;
    for (int unit = 0; unit < (row->unit_stride ? PIPE_MAX_TEXCOORDS : 1) && enable_count < MAX_ENABLES;
         unit++)
        enables[enable_count++] = (struct saved_enable){row, row->offset + unit * row->unit_stride};
}

void gl_index_groups(void)
{
    /* First, so that colour material, as it goes off, keeps the colour from before the pop. */
    static const struct gl_group enable_group = {
        .bit = GL_ENABLE_BIT, .size = MAX_ENABLES, .save = save_enables, .restore = restore_enables};
    parts[part_count++] = &enable_group;

    for (const struct gl_topic *const *topic = gl_topics; *topic; topic++) {
        for (size_t i = 0; i < (*topic)->row_count; i++)
            index_enable(&(*topic)->rows[i]);
        for (size_t i = 0; i < (*topic)->group_count && part_count < MAX_PARTS; i++)
            parts[part_count++] = &(*topic)->groups[i];
    }
}

/* Bits, by index in `parts`. */
static uint64_t select_parts(GLbitfield mask, bool client)
{
    uint64_t selected = 0;
    for (size_t i = 0; i < part_count; i++)
        selected |= (uint64_t)((parts[i]->bit & mask) && parts[i]->client == client) << i;
    return selected;
}

static const struct gl_group *first_part(uint64_t selected) { return parts[__builtin_ctzll(selected)]; }
static size_t part_bytes(const struct gl_group *part) { return ALIGN_UP(part->size, PART_ALIGNMENT); }

static void discard(struct saved_attributes *saved)
{
    char *bytes = saved->bytes;
    for (; saved->parts; saved->parts &= saved->parts - 1) {
        const struct gl_group *part = first_part(saved->parts);
        if (part->discard)
            part->discard(bytes);
        bytes += part_bytes(part);
    }
}

/* Returns false when memory runs out. */
static bool save(const struct gl_context *context, uint64_t selected, struct saved_attributes *saved)
{
    size_t size = 0;
    for (uint64_t rest = selected; rest; rest &= rest - 1)
        size += part_bytes(first_part(rest));
    if (size > saved->capacity) {
        char *grown = realloc(saved->bytes, size);
        if (!grown)
            return false;
        *saved = (struct saved_attributes){.bytes = grown, .capacity = size};
    }

    char *bytes = saved->bytes;
    for (uint64_t rest = selected; rest; rest &= rest - 1) {
        const struct gl_group *part = first_part(rest);
        if (!part->save) {
            memcpy(bytes, (const char *)context + part->offset, part->size);
        } else if (!part->save(context, bytes)) {
            discard(saved);
            return false;
        }
        saved->parts |= rest & -rest;
        bytes += part_bytes(part);
    }
    return true;
}

static void restore(struct gl_context *context, struct saved_attributes *saved)
{
    const char *bytes = saved->bytes;
    for (uint64_t rest = saved->parts; rest; rest &= rest - 1) {
        const struct gl_group *part = first_part(rest);
        if (part->restore) {
            gl_flush_vertices(context);
            part->restore(context, bytes);
        } else {
            gl_store(context, part->dirty, (char *)context + part->offset, bytes, part->size);
        }
        bytes += part_bytes(part);
    }
    discard(saved);
}

static void push(struct gl_context *context, struct attribute_stack *stack, uint64_t selected)
{
    if (stack->depth == ATTRIB_STACK_DEPTH)
        gl_error(context, GL_STACK_OVERFLOW, "the stack holds at most %d entries", ATTRIB_STACK_DEPTH);
    else if (!save(context, selected, &stack->entries[stack->depth]))
        gl_error_memory(context);
    else
        stack->depth++;
}

static void pop(struct gl_context *context, struct attribute_stack *stack)
{
    if (stack->depth == 0)
        return gl_error(context, GL_STACK_UNDERFLOW, "the stack is empty");
    restore(context, &stack->entries[--stack->depth]);
}

void gl_PushAttrib(struct gl_context *context, GLbitfield mask)
{
    push(context, &context->server_attributes, select_parts(mask, false));
}

void gl_PushClientAttrib(struct gl_context *context, GLbitfield mask)
{
    push(context, &context->client_attributes, select_parts(mask, true));
}

void gl_PopAttrib(struct gl_context *context) { pop(context, &context->server_attributes); }
void gl_PopClientAttrib(struct gl_context *context) { pop(context, &context->client_attributes); }

void gl_context_copy(struct gl_context *destination, const struct gl_context *source, unsigned mask)
{
    struct saved_attributes saved = {0};
    destination->command = "glXCopyContext";
    if (save(source, select_parts(mask, false), &saved))
        restore(destination, &saved);
    else
        gl_error_memory(destination);
    free(saved.bytes);
}

static void finish_stack(struct attribute_stack *stack)
{
    for (int i = 0; i < ATTRIB_STACK_DEPTH; i++) {
        discard(&stack->entries[i]);
        free(stack->entries[i].bytes);
    }
}

static void finish(struct gl_context *context)
{
    finish_stack(&context->server_attributes);
    finish_stack(&context->client_attributes);
}

static const struct gl_row rows[] = {
    GET(GL_ATTRIB_STACK_DEPTH, server_attributes.depth),
    GET(GL_CLIENT_ATTRIB_STACK_DEPTH, client_attributes.depth),
    GET_CONSTANT(GL_MAX_ATTRIB_STACK_DEPTH, ATTRIB_STACK_DEPTH),
    GET_CONSTANT(GL_MAX_CLIENT_ATTRIB_STACK_DEPTH, ATTRIB_STACK_DEPTH),
};

const struct gl_topic gl_attributes_topic = {TOPIC_ROWS(rows), .finish = finish};
