/* Fixed-function lighting. */
#include "raster/geometry/geometry.h"
#include "simd/math.h"
#include "util/angle.h"
#include "util/matrix.h"

#include <math.h>

static void prepare_light(struct light *light, const struct pipe_light *given)
{
    const float *position = given->position, *attenuation = given->attenuation;
    light->local = position[3] != 0;
    light->attenuated = light->local && (attenuation[0] != 1 || attenuation[1] != 0 || attenuation[2] != 0);
    light->spot = given->spot_cutoff != 180;
    light->shiny = given->specular[0] != 0 || given->specular[1] != 0 || given->specular[2] != 0;
    if (light->local) {
        for (int axis = 0; axis < 3; axis++)
            light->position[axis] = position[axis] / position[3];
    } else {
        vector_normalize(light->position, position[0], position[1], position[2]);
        vector_normalize(light->halfway, light->position[0], light->position[1], light->position[2] + 1);
    }
    if (light->spot) {
        vector_normalize(light->spot_direction, -given->spot_direction[0], -given->spot_direction[1],
                         -given->spot_direction[2]);
        light->spot_cosine = (float)angle_sine_cosine(given->spot_cutoff).cosine;
    }
}

/* A vertex's lighting is one long chain of operations that wait for each other. So each step is a short loop
 * over the cluster, in which the processor can overlap many vectors. */
enum { MAX_VECTORS = COLUMN_LENGTH / LANES };

struct surface {
    ptrdiff_t vectors;
    const struct column *normal;
    float side; /* -1 for the back */
    struct column shininess;
    bool shiny, local_viewer;
    struct vector3 position[MAX_VECTORS];
    struct vector3 away[MAX_VECTORS]; /* the unit vector from a local viewer */
};

/* The light that arrives, before the material. */
struct sums {
    vf ambient[3], diffuse[3], specular[3];
};

/* One light's rays. */
struct rays {
    struct vector3 to_light[MAX_VECTORS];
    vf strength[MAX_VECTORS];
};

/* The vectors that need a power. */
struct powers {
    int count;
    struct power {
        vf base, exponent, value;
        vi wanted; /* the other lanes' results are dropped */
    } of[MAX_VECTORS];
    uint8_t vectors[MAX_VECTORS];
};

ALWAYS_INLINE void ask_for_power(struct powers *powers, ptrdiff_t vector, vf base, vf exponent, vi wanted)
{
    struct power *power = &powers->of[powers->count];
    power->base = base;
    power->exponent = exponent;
    power->wanted = wanted;
    powers->vectors[powers->count] = vector;
    powers->count += vi_signs(wanted) != 0;
}

static void find_powers(struct powers *powers)
{
    struct power *const end = powers->of + powers->count;
    for (struct power *power = powers->of; power < end; power++)
        power->value = vf_log2(power->base);
    for (struct power *power = powers->of; power < end; power++)
        power->value = vf_pow_from_log2(power->base, power->value, power->exponent);
}

static void find_local_rays(struct rays *restrict rays, const struct surface *surface,
                            const struct light *light, const float attenuation[3])
{
    for (ptrdiff_t i = 0; i < surface->vectors; i++) {
        struct vector3 to_light = vector3_subtract(vector3_splat(light->position), surface->position[i]);
        vf square = vf_max(vector3_dot(to_light, to_light), vf_splat(0x1p-126F)), distance = vf_sqrt(square);
        rays->to_light[i] = vector3_scale(to_light, 1 / distance);
        rays->strength[i] = light->attenuated
                                ? 1 / (attenuation[0] + attenuation[1] * distance + attenuation[2] * square)
                                : vf_splat(1);
    }
}

/* Returns false if every vertex is outside the cone. */
static bool narrow_to_spot(struct rays *restrict rays, ptrdiff_t vectors, const struct light *light,
                           float exponent)
{
    struct powers powers;
    powers.count = 0;
    for (ptrdiff_t i = 0; i < vectors; i++) {
        const vf cosine = vector3_dot(rays->to_light[i], vector3_splat(light->spot_direction));
        const vi inside = cosine >= light->spot_cosine;
        rays->strength[i] = (vf)((vi)rays->strength[i] & inside);
        ask_for_power(&powers, i, cosine, vf_splat(exponent), inside);
    }
    if (exponent != 0)
        find_powers(&powers);
    for (int k = 0; exponent != 0 && k < powers.count; k++)
        rays->strength[powers.vectors[k]] *= (vf)((vi)powers.of[k].value & powers.of[k].wanted);
    return powers.count;
}

/* Without `varies`, the light is at infinity and has no spot, so there are no rays. */
ALWAYS_INLINE void add_rays(struct sums *restrict sums, const struct surface *surface,
                            const struct light *light, const struct pipe_light *given,
                            const struct rays *rays, bool varies)
{
    const bool shiny = light->shiny && surface->shiny;
    struct powers powers;
    powers.count = 0;
    for (ptrdiff_t i = 0; i < surface->vectors; i++) {
        const struct vector3 normal = vector3_scale(vector3_at(surface->normal, i * LANES),
                                                    vf_splat(surface->side)),
                             to_light = varies ? rays->to_light[i] : vector3_splat(light->position);
        const vf strength = varies ? rays->strength[i] : vf_splat(1),
                 incidence = vector3_dot(normal, to_light),
                 diffuse = vf_max(incidence, vf_splat(0)) * strength;
        UNROLLED
        for (int c = 0; c < 3; c++) {
            sums[i].ambient[c] += strength * given->ambient[c];
            sums[i].diffuse[c] += diffuse * given->diffuse[c];
        }
        if (!shiny)
            continue;
        struct vector3 halfway = vector3_splat(light->halfway);
        if (light->local || surface->local_viewer)
            halfway = vector3_normalize(
                vector3_subtract(to_light, surface->local_viewer ? surface->away[i]
                                                                 : vector3_splat((const float[]){0, 0, -1})));
        ask_for_power(&powers, i, vf_max(vector3_dot(normal, halfway), vf_splat(0)),
                      column_at(surface->shininess, i * LANES), (incidence > 0) & (strength != 0));
    }
    find_powers(&powers);
    for (int k = 0; k < powers.count; k++) {
        const ptrdiff_t i = powers.vectors[k];
        const vf highlight =
            (vf)((vi)(powers.of[k].value * (varies ? rays->strength[i] : vf_splat(1))) & powers.of[k].wanted);
        UNROLLED
        for (int c = 0; c < 3; c++)
            sums[i].specular[c] += highlight * given->specular[c];
    }
}

static void add_light(struct sums *restrict sums, const struct surface *surface, const struct light *light,
                      const struct pipe_light *given)
{
    if (!light->local && !light->spot)
        return add_rays(sums, surface, light, given, NULL, false);
    struct rays rays;
    if (light->local)
        find_local_rays(&rays, surface, light, given->attenuation);
    for (ptrdiff_t i = 0; !light->local && i < surface->vectors; i++) {
        rays.to_light[i] = vector3_splat(light->position);
        rays.strength[i] = vf_splat(1);
    }
    if (!light->spot || narrow_to_spot(&rays, surface->vectors, light, given->spot_exponent))
        add_rays(sums, surface, light, given, &rays, true);
}

static bool is_black(const struct column color[3])
{
    for (int c = 0; c < 3; c++)
        if (color[c].mask || color[c].values[0] != 0)
            return false;
    return true;
}

void geometry_light(struct geometry *geometry, enum pipe_face face, struct column primary[4],
                    struct column secondary[4])
{
    const struct pipe_lighting *lighting = geometry->vertex_state->lighting;
    bool needs_position = lighting->local_viewer;
    for (int k = 0; k < lighting->count; k++) {
        if (geometry->lights_for != lighting)
            prepare_light(&geometry->lights[k], &lighting->lights[k]);
        needs_position |= geometry->lights[k].local;
    }
    geometry->lights_for = lighting;

    const struct column *material[PIPE_MATERIAL_COUNT];
    for (int k = 0; k < PIPE_MATERIAL_COUNT; k++) {
        int attrib = (face == PIPE_FRONT ? PIPE_ATTRIB_FRONT_MATERIAL : PIPE_ATTRIB_BACK_MATERIAL) + k;
        material[k] =
            geometry_fetch(geometry, lighting->color_material >> attrib & 1 ? PIPE_ATTRIB_COLOR : attrib);
    }
    const struct column *normal = geometry_normal(geometry),
                        *eye = needs_position ? geometry_eye(geometry) : NULL;
    float *first[3], *second[3] = {0};
    for (int c = 0; c < 3; c++) {
        first[c] = new_column(geometry, &primary[c]);
        secondary[c] = default_column(geometry, 0);
        if (lighting->separate_specular)
            second[c] = new_column(geometry, &secondary[c]);
    }
    primary[3] = material[PIPE_MATERIAL_DIFFUSE][3];
    secondary[3] = default_column(geometry, 0);

    struct surface surface;
    surface.vectors = DIVIDE_UP(geometry->count, LANES);
    surface.normal = normal;
    surface.side = face == PIPE_FRONT ? 1 : -1;
    surface.shininess = material[PIPE_MATERIAL_SHININESS][0];
    surface.shiny = !is_black(material[PIPE_MATERIAL_SPECULAR]);
    surface.local_viewer = lighting->local_viewer;
    struct sums sums[MAX_VECTORS];
    for (ptrdiff_t i = 0; i < surface.vectors; i++) {
        if (eye)
            surface.position[i] = vector3_scale(vector3_at(eye, i * LANES), 1 / column_at(eye[3], i * LANES));
        if (eye && surface.local_viewer)
            surface.away[i] = vector3_normalize(surface.position[i]);
        UNROLLED
        for (int c = 0; c < 3; c++) {
            sums[i].ambient[c] = vf_splat(lighting->ambient[c]);
            sums[i].diffuse[c] = sums[i].specular[c] = vf_splat(0);
        }
    }
    for (int k = 0; k < lighting->count; k++)
        add_light(sums, &surface, &geometry->lights[k], &lighting->lights[k]);
    for (int c = 0; c < 3; c++) {
        const struct column emission = material[PIPE_MATERIAL_EMISSION][c],
                            ambient = material[PIPE_MATERIAL_AMBIENT][c],
                            diffuse = material[PIPE_MATERIAL_DIFFUSE][c],
                            shine = material[PIPE_MATERIAL_SPECULAR][c];
        const struct sums *sum = sums;
        for (ptrdiff_t i = 0, count = geometry->count; i < count; i += LANES, sum++) {
            vf color = column_at(emission, i) + sum->ambient[c] * column_at(ambient, i) +
                       sum->diffuse[c] * column_at(diffuse, i);
            vf specular = sum->specular[c] * column_at(shine, i);
            if (second[c])
                vf_store(second[c] + i, specular);
            vf_store(first[c] + i, second[c] ? color : color + specular);
        }
    }
}
