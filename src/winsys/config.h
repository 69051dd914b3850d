/* The framebuffer configurations that every front door offers, and matching them against attribute lists. */
#pragma once

#include "gl/api.h"

enum { CONFIG_COUNT = 48, CONFIG_DONT_CARE = -1, CONFIG_MAX_RULES = 48 };

/* Each buffer has one size, and a request for it rules out the configs without it. So GLX's and EGL's sorting
 * rules both come down to "smaller first" whatever was asked, and this is that order. */
struct gl_config config_at(int index);

bool config_equal(const struct gl_config *a, const struct gl_config *b);

/* The values that attributes take from a config, whatever a front door calls them. */
enum config_property {
    CONFIG_FIXED, /* the rule's `value` */
    CONFIG_OWN,   /* the front door's business */
    CONFIG_BUFFER_BITS,
    CONFIG_ALPHA_BITS,
    CONFIG_DEPTH_BITS,
    CONFIG_STENCIL_BITS,
    CONFIG_ACCUM_BITS,
    CONFIG_DOUBLE_BUFFERED,
    CONFIG_SAMPLE_BUFFERS,
    CONFIG_SAMPLES,
};

enum config_match { MATCH_EXACT, MATCH_AT_LEAST, MATCH_MASK, MATCH_ANY };

struct config_rule {
    int name;
    enum config_match match;
    int fallback; /* what a request means by leaving the attribute out */
    enum config_property property;
    int value;
};

/* A front door's attributes. Its config structs begin with a struct gl_config. */
struct config_rules {
    const struct config_rule *rules;
    int count;
    int id_name; /* the attribute that, if asked for, overrides all others */
    int (*own_value)(const struct gl_config *config, int name);
};

struct config_request {
    const struct config_rules *rules;
    int wanted[CONFIG_MAX_RULES];
};

/* These two return false for a name that has no rule. */
bool config_get(const struct config_rules *rules, const struct gl_config *config, int name, int *value);
bool config_request_set(struct config_request *request, int name, int value);

void config_request_init(struct config_request *request, const struct config_rules *rules);
bool config_request_matches(const struct config_request *request, const struct gl_config *config);
