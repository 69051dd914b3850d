/* Reads and writes variables and their parts, wherever they live. */
#include "compiler/glsl/lower/lower.h"

struct glsl_value glsl_new_value(struct glsl_lowering *l, const struct glsl_type *type)
{
    glsl_spend(l->session, type->size);
    return (struct glsl_value){type, GLSL_NEW(l->session, ir_value, type->size)};
}

struct glsl_home glsl_new_variables(struct glsl_lowering *l, const struct glsl_type *type)
{
    return (struct glsl_home){HOME_VARIABLES, type, .first = type->size ? ir_variables(l->b, type->size) : 0};
}

static struct ir_element element_of(const struct glsl_place *place, int scalar)
{
    int first = place->offset + (place->swizzled ? place->components[scalar] : scalar);
    return (struct ir_element){first, place->stride, place->index ? place->count : 1, place->index};
}

/* Returns 0 if the home cannot be indexed as the program runs. */
static ir_value read_element(struct glsl_lowering *l, const struct glsl_home *home, enum ir_type type,
                             struct ir_element element)
{
    switch (home->kind) {
    case HOME_VALUES: return element.index ? 0 : home->values[element.first];
    case HOME_LITERALS:
        return element.index ? glsl_read_table(l, home, type, element)
                             : ir_literal(l->b, type, home->words[element.first]);
    case HOME_UNIFORM: return glsl_read_uniform(l, home->global, element);
    case HOME_STATE: return glsl_read_state(l, home->global, element);
    case HOME_INPUT: return element.index ? 0 : glsl_read_input(l, home->global, element.first);
    default:
        element.first += home->first;
        return element.index ? ir_load_element(l->b, type, element) : ir_load(l->b, type, element.first);
    }
}

static ir_value is_past(struct glsl_lowering *l, ir_value index, int last)
{
    return ir_binary(l->b, IR_ILT, ir_int(l->b, last), index);
}

static ir_value choose_element(struct glsl_lowering *l, const struct glsl_home *home, enum ir_type type,
                               struct ir_element element)
{
    ir_value chosen = 0;
    glsl_spend(l->session, element.count);
    for (int i = 0; i < element.count; i++) {
        ir_value next = read_element(
            l, home, type, (struct ir_element){.first = element.first + i * element.stride, .count = 1});
        chosen = i ? ir_select(l->b, is_past(l, element.index, i - 1), next, chosen) : next;
    }
    return chosen;
}

struct glsl_value glsl_load(struct glsl_lowering *l, const struct glsl_place *place)
{
    struct glsl_value value = glsl_new_value(l, place->type);
    for (int i = 0; i < place->type->size; i++) {
        enum ir_type type = glsl_ir_type(glsl_base_at(place->type, i));
        ir_value scalar = read_element(l, &place->home, type, element_of(place, i));
        value.scalars[i] = scalar ? scalar : choose_element(l, &place->home, type, element_of(place, i));
    }
    return value;
}

void glsl_store(struct glsl_lowering *l, const struct glsl_place *place, struct glsl_value value)
{
    for (int i = 0; i < place->type->size; i++) {
        struct ir_element element = element_of(place, i);
        glsl_spend(l->session, place->home.stored ? element.count : 1);
        for (int j = 0; place->home.stored && j < element.count; j++)
            place->home.stored[element.first + j * element.stride] = true;
        element.first += place->home.first;
        if (element.index)
            ir_store_element(l->b, element, value.scalars[i]);
        else
            ir_store(l->b, element.first, value.scalars[i]);
    }
}

struct glsl_value glsl_load_whole(struct glsl_lowering *l, struct glsl_home home)
{
    return glsl_load(l, &(struct glsl_place){.home = home, .type = home.type});
}

void glsl_store_whole(struct glsl_lowering *l, struct glsl_home home, struct glsl_value value)
{
    glsl_store(l, &(struct glsl_place){.home = home, .type = home.type}, value);
}

/* Two indices become one, in steps that divide both strides. Only the sum is clamped, which keeps it inside
 * the variable. */
static void add_index(struct glsl_lowering *l, struct glsl_place *place, ir_value index, int stride,
                      int count)
{
    if (place->index) {
        int step = place->stride % stride ? 1 : stride, outer = place->stride / step, inner = stride / step;
        ir_value before = ir_binary(l->b, IR_IMUL, place->index, ir_int(l->b, outer));
        index = ir_binary(l->b, IR_IADD, before, ir_binary(l->b, IR_IMUL, index, ir_int(l->b, inner)));
        count = (place->count - 1) * outer + (count - 1) * inner + 1;
        stride = step;
    }
    place->index = index;
    place->stride = stride;
    place->count = count;
}

/* Turns an index into a swizzle into one into the vector. */
static void index_swizzle(struct glsl_lowering *l, struct glsl_place *place, ir_value index)
{
    ir_value component = ir_int(l->b, place->components[0]);
    int last = place->components[0];
    for (int i = 1; i < place->type->size; i++) {
        component = ir_select(l->b, is_past(l, index, i - 1), ir_int(l->b, place->components[i]), component);
        last = MAX(last, place->components[i]);
    }
    add_index(l, place, component, 1, last + 1);
}

void glsl_index_place(struct glsl_lowering *l, struct glsl_place *place, ir_value index)
{
    const struct glsl_type *element = glsl_element_type(place->type);
    int count = glsl_element_count(place->type);
    uint32_t bits = 0;
    if (count == 1 || ir_is_literal(l->b, index, &bits)) {
        int known = CLAMP((int32_t)bits, 0, count - 1);
        place->offset += place->swizzled ? place->components[known] : known * element->size;
    } else if (place->swizzled) {
        index_swizzle(l, place, index);
    } else {
        add_index(l, place, index, element->size, count);
    }
    place->type = element;
    place->swizzled = false;
}

void glsl_swizzle_place(struct glsl_place *place, const struct glsl_type *type, const uint8_t components[4])
{
    uint8_t combined[4] = {0};
    for (int i = 0; i < type->size; i++)
        combined[i] = place->swizzled ? place->components[components[i]] : components[i];
    memcpy(place->components, combined, sizeof combined);
    place->type = type;
    place->swizzled = true;
}
