/* A program's targets, and the steps that bind, clear, show and read them. */
#include "frames/frames.h"
#include "gl/display.h"

enum { MAX_TARGET_PIXELS = 600 * 600 };

struct world world;

GLuint world_texture_of(enum frame_target target)
{
    static const GLuint textures[FRAME_TARGETS] = {
        [ON_TEXTURE] = TEXTURE_TARGET, [ON_MAP] = TEXTURE_MAP, [ON_STENCIL_MAP] = TEXTURE_STENCIL_MAP};
    return textures[target];
}

void world_bind(GLenum binding, enum frame_target target)
{
    glBindFramebuffer(binding, target <= ON_FRONT ? 0 : target);
    GLenum buffer = target == ON_BACK    ? GL_BACK
                    : target == ON_FRONT ? GL_FRONT
                    : is_map(target)     ? GL_NONE
                                         : GL_COLOR_ATTACHMENT0;
    if (binding != GL_READ_FRAMEBUFFER)
        glDrawBuffer(buffer);
    if (binding != GL_DRAW_FRAMEBUFFER)
        glReadBuffer(buffer);
}

static void attach_texture(enum frame_target target, GLenum attachment, GLenum internal_format, GLenum format,
                           GLenum type)
{
    glBindTexture(GL_TEXTURE_2D, world_texture_of(target));
    glTexImage2D(GL_TEXTURE_2D, 0, (GLint)internal_format, world.sizes[target][0], world.sizes[target][1], 0,
                 format, type, NULL);
    glFramebufferTexture2D(GL_FRAMEBUFFER, attachment, GL_TEXTURE_2D, world_texture_of(target), 0);
}

static void attach_renderbuffer(enum frame_target target, GLenum attachment, GLenum format, int samples)
{
    GLuint renderbuffer;
    glGenRenderbuffers(1, &renderbuffer);
    glBindRenderbuffer(GL_RENDERBUFFER, renderbuffer);
    glRenderbufferStorageMultisample(GL_RENDERBUFFER, samples, format, world.sizes[target][0],
                                     world.sizes[target][1]);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, attachment, GL_RENDERBUFFER, renderbuffer);
}

static void create_framebuffers(void)
{
    GLenum color = one_in(4) ? PICK(GL_SRGB8_ALPHA8, GL_RGBA16F) : PICK(GL_RGBA8, GL_RGBA8, GL_RGB8),
           packed = world.float_depth ? GL_DEPTH32F_STENCIL8 : GL_DEPTH24_STENCIL8;
    set_enabled(GL_FRAMEBUFFER_SRGB, color == GL_SRGB8_ALPHA8);
    world_bind(GL_FRAMEBUFFER, ON_TEXTURE);
    attach_texture(ON_TEXTURE, GL_COLOR_ATTACHMENT0, color, GL_RGBA, GL_UNSIGNED_BYTE);
    attach_renderbuffer(ON_TEXTURE, GL_DEPTH_STENCIL_ATTACHMENT, packed, 0);

    int samples = (int)PICK(2, 4, 4);
    world_bind(GL_FRAMEBUFFER, ON_MULTISAMPLED);
    attach_renderbuffer(ON_MULTISAMPLED, GL_COLOR_ATTACHMENT0, color, samples);
    attach_renderbuffer(ON_MULTISAMPLED, GL_DEPTH_STENCIL_ATTACHMENT, packed, samples);

    world_bind(GL_FRAMEBUFFER, ON_MAP);
    attach_texture(ON_MAP, GL_DEPTH_ATTACHMENT,
                   world.float_depth ? GL_DEPTH_COMPONENT32F : GL_DEPTH_COMPONENT24, GL_DEPTH_COMPONENT,
                   GL_UNSIGNED_INT);
    world_bind(GL_FRAMEBUFFER, ON_STENCIL_MAP);
    attach_texture(ON_STENCIL_MAP, GL_DEPTH_STENCIL_ATTACHMENT, packed, GL_DEPTH_STENCIL,
                   GL_UNSIGNED_INT_24_8);
}

static void draw_on(enum frame_target target)
{
    world.target = target;
    world_bind(GL_FRAMEBUFFER, target);
    int margin = is_map(target) && one_in(3); /* as programs leave round a shadow map */
    glViewport(margin, margin, world.sizes[target][0] - 2 * margin, world.sizes[target][1] - 2 * margin);
}

void world_create(void)
{
    world = (struct world){.reversed = one_in(4)};
    world.float_depth = one_in(4);
    int width = random_int(65, 200), height = random_int(65, 140);
    for (enum frame_target target = 0; target < FRAME_TARGETS; target++) {
        /* 449 is the least that spans eight tiles. */
        world.sizes[target][0] = !is_map(target) ? width : one_in(2) ? 512 : random_int(449, 530);
        world.sizes[target][1] = !is_map(target) ? height : one_in(2) ? 512 : random_int(449, 530);
    }
    struct gl_config config = {.double_buffered = true, .depth = true, .stencil = true};
    config.alpha = one_in(2);
    config.samples = one_in(8) ? 4 : 1;
    harness_open(1, 1, &config);
    world.display = display_open(&config, width, height);

    glClipControl(GL_LOWER_LEFT, one_in(6) ? GL_ZERO_TO_ONE : GL_NEGATIVE_ONE_TO_ONE);
    create_framebuffers();
    for (GLuint texture = TEXTURE_RGBA; texture < TEXTURE_TARGET; texture++)
        define_texture(texture, 0);
    struct frame_vertex vertices[BUFFER_VERTICES];
    make_vertices(vertices, BUFFER_VERTICES, 0.4F);
    glBindBuffer(GL_ARRAY_BUFFER, VERTEX_BUFFER);
    glBufferData(GL_ARRAY_BUFFER, sizeof vertices, vertices, GL_DYNAMIC_DRAW);
    glBindBuffer(GL_ARRAY_BUFFER, 0);
    looks_create();
    draw_on(ON_BACK);
}

static void clear(GLbitfield buffers, int variant)
{
    float color[4];
    random_floats(color, 4, 0, 1);
    glClearColor(color[0], color[1], variant == 2 ? 0 : color[2], one_in(2) ? 1 : color[3]);
    glClearDepth(one_in(6) ? 0.6 + 0.1 * variant : !world.reversed);
    glClearStencil(variant == 1);
    glClear(buffers);
}

static void start_pass(enum frame_target target, const struct step *step)
{
    draw_on(target);
    if (!one_in(6))
        clear(GL_DEPTH_BUFFER_BIT | (one_in(6) ? 0 : GL_COLOR_BUFFER_BIT) |
                  (one_in(is_map(target) ? 6 : 2) ? GL_STENCIL_BUFFER_BIT : 0),
              step->variant);
}

void step_window_target(const struct step *step) { start_pass(one_in(7) ? ON_FRONT : ON_BACK, step); }
void step_offscreen_target(const struct step *step) { start_pass(PICK(ON_TEXTURE, ON_MULTISAMPLED), step); }
void step_map_target(const struct step *step) { start_pass(one_in(4) ? ON_STENCIL_MAP : ON_MAP, step); }

void step_clear(const struct step *step)
{
    const int *size = world.sizes[world.target];
    glPushAttrib(GL_SCISSOR_BIT | GL_COLOR_BUFFER_BIT | GL_STENCIL_BUFFER_BIT);
    set_enabled(GL_SCISSOR_TEST, !one_in(3));
    int x = one_in(2) ? 0 : random_int(0, size[0] / 2), y = one_in(2) ? 0 : random_int(0, size[1] / 2);
    glScissor(x + step->shift, y, one_in(2) ? 64 : size[0] / 2, one_in(2) ? 64 : size[1]);
    glColorMask(true, !one_in(4), true, !one_in(4));
    glStencilMask(one_in(3) ? 1 : 0xff);
    clear(PICK(GL_COLOR_BUFFER_BIT, GL_DEPTH_BUFFER_BIT, GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT,
               GL_STENCIL_BUFFER_BIT),
          step->variant);
    glPopAttrib();
}

void step_flush(UNUSED const struct step *step)
{
    switch (random_int(0, 3)) {
    case 0: glFinish(); break;
    case 1: glHaltFIREFLY(); break;
    default: glFlush(); break;
    }
}

void step_end_frame(UNUSED const struct step *step)
{
    if (world.target == ON_FRONT && one_in(2))
        glFlush();
    else
        harness_swap();
}

static void read_rect(enum frame_target target, GLenum format, int x, int y, int width, int height)
{
    static uint32_t words[MAX_TARGET_PIXELS];
    assert_true(width * height <= MAX_TARGET_PIXELS);
    world_bind(GL_READ_FRAMEBUFFER, target);
    glReadPixels(x, y, width, height, format, format == GL_RGBA ? GL_UNSIGNED_BYTE : GL_FLOAT, words);
    world_bind(GL_READ_FRAMEBUFFER, world.target);
    observe(format == GL_RGBA              ? "colours"
            : format == GL_DEPTH_COMPONENT ? "depths"
                                           : "stencil",
            words, sizeof *words * width * height);
}

/* A multisampled framebuffer object can be read only through a blit. */
static void resolve(void)
{
    const int *size = world.sizes[ON_MULTISAMPLED];
    world_bind(GL_READ_FRAMEBUFFER, ON_MULTISAMPLED);
    world_bind(GL_DRAW_FRAMEBUFFER, ON_TEXTURE);
    glBlitFramebuffer(0, 0, size[0], size[1], 0, 0, size[0], size[1],
                      GL_DEPTH_BUFFER_BIT | GL_COLOR_BUFFER_BIT, GL_NEAREST);
    world_bind(GL_FRAMEBUFFER, world.target);
}

void step_read_target(const struct step *step)
{
    enum frame_target target = one_in(2) ? world.target : (enum frame_target)random_int(0, FRAME_TARGETS - 1);
    if (target == ON_MULTISAMPLED) {
        resolve();
        target = ON_TEXTURE;
    }
    const int *size = world.sizes[target];
    int width = one_in(2) ? 2 : MIN(size[0] - 2, 150), height = one_in(2) ? 2 : MIN(size[1], 150);
    int x = random_int(0, size[0] - 2 - width) + step->shift, y = random_int(0, size[1] - height);
    read_rect(target, is_map(target) || one_in(4) ? GL_DEPTH_COMPONENT : GL_RGBA, x, y, width, height);
}

void step_read_display(UNUSED const struct step *step)
{
    glFinish();
    observe("the display", world.display->screen,
            sizeof(uint32_t) * world.sizes[ON_BACK][0] * world.sizes[ON_BACK][1]);
}

static void read_query(GLuint query)
{
    GLuint samples = 0;
    if (glIsQuery(query))
        glGetQueryObjectuiv(query, GL_QUERY_RESULT, &samples);
    observe("a query", &samples, sizeof samples);
}

void step_read_query(UNUSED const struct step *step) { read_query(random_int(1, QUERIES)); }

void world_observe_everything(void)
{
    step_read_display(NULL);
    for (GLuint query = 1; query <= QUERIES; query++)
        read_query(query);
    for (enum frame_target target = 0; target < FRAME_TARGETS; target++) {
        if (target == ON_MULTISAMPLED)
            resolve();
        enum frame_target read = target == ON_MULTISAMPLED ? ON_TEXTURE : target;
        const int *size = world.sizes[read];
        if (!is_map(read))
            read_rect(read, GL_RGBA, 0, 0, size[0], size[1]);
        if (read != ON_FRONT)
            read_rect(read, GL_DEPTH_COMPONENT, 0, 0, size[0], size[1]);
        if (read != ON_FRONT && read != ON_MAP)
            read_rect(read, GL_STENCIL_INDEX, 0, 0, size[0], size[1]);
    }
}
