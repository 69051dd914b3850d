#include "winsys/config.h"

struct gl_config config_at(int index)
{
    int ancillary = index % 4;
    return (struct gl_config){
        .depth = ancillary >= 1,
        .stencil = ancillary >= 2,
        .accum = ancillary == 3,
        .samples = 1 << (index / 4 % 3),
        .double_buffered = index / 12 % 2,
        .alpha = index / 24,
    };
}

bool config_equal(const struct gl_config *a, const struct gl_config *b)
{
    return a->double_buffered == b->double_buffered && a->alpha == b->alpha && a->depth == b->depth &&
           a->stencil == b->stencil && a->accum == b->accum && a->samples == b->samples;
}

static int rule_value(const struct config_rules *rules, int index, const struct gl_config *config)
{
    const struct config_rule *rule = &rules->rules[index];
    switch (rule->property) {
    case CONFIG_FIXED: break;
    case CONFIG_OWN: return rules->own_value(config, rule->name);
    case CONFIG_BUFFER_BITS: return config->alpha ? 32 : 24;
    case CONFIG_ALPHA_BITS: return config->alpha * 8;
    case CONFIG_DEPTH_BITS: return config->depth * 24;
    case CONFIG_STENCIL_BITS: return config->stencil * 8;
    case CONFIG_ACCUM_BITS: return config->accum * 16;
    case CONFIG_DOUBLE_BUFFERED: return config->double_buffered;
    case CONFIG_SAMPLE_BUFFERS: return config->samples > 1;
    case CONFIG_SAMPLES: return config->samples > 1 ? config->samples : 0;
    }
    return rule->value;
}

static int find_rule(const struct config_rules *rules, int name)
{
    for (int i = 0; i < rules->count; i++)
        if (rules->rules[i].name == name)
            return i;
    return -1;
}

bool config_get(const struct config_rules *rules, const struct gl_config *config, int name, int *value)
{
    int index = find_rule(rules, name);
    if (index >= 0)
        *value = rule_value(rules, index, config);
    return index >= 0;
}

void config_request_init(struct config_request *request, const struct config_rules *rules)
{
    request->rules = rules;
    for (int i = 0; i < rules->count; i++)
        request->wanted[i] = rules->rules[i].fallback;
}

bool config_request_set(struct config_request *request, int name, int value)
{
    int index = find_rule(request->rules, name);
    if (index >= 0)
        request->wanted[index] = value;
    return index >= 0;
}

static bool rule_matches(const struct config_request *request, int index, const struct gl_config *config)
{
    int wanted = request->wanted[index], value = rule_value(request->rules, index, config);
    /* Mesa has 32 bits of depth, so programs ask for them and have no second choice. */
    if (request->rules->rules[index].property == CONFIG_DEPTH_BITS && wanted > 24 && wanted <= 32)
        wanted = 24;
    switch (wanted == CONFIG_DONT_CARE ? MATCH_ANY : request->rules->rules[index].match) {
    case MATCH_EXACT: return value == wanted;
    case MATCH_AT_LEAST: return value >= wanted;
    case MATCH_MASK: return (value & wanted) == wanted;
    default: return true;
    }
}

bool config_request_matches(const struct config_request *request, const struct gl_config *config)
{
    int id = find_rule(request->rules, request->rules->id_name);
    if (request->wanted[id] != CONFIG_DONT_CARE)
        return rule_matches(request, id, config);
    for (int i = 0; i < request->rules->count; i++)
        if (!rule_matches(request, i, config))
            return false;
    return true;
}
