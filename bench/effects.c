/* Times the shipped effects on a 1280x720 frame.
 *
 * Under `firefly run`, a frame goes the way of a swap: it is copied to the front buffer, and the effect's
 * result to a presenter's memory. On any other driver, the passes that the script records are drawn through
 * OpenGL, upside down and with RECT textures always clamped, from a texture that already holds the frame. The
 * first row is a plain copy of the frame, and the last are GLSL twins of effects that are in assembly. */
#include "effects/chain.h"
#include "effects/picture.h"
#include "effects/shader.h"
#include "harness/harness.h"
#include "pipe/rect.h"
#include "raster/screen.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>

enum { WIDTH = DEFAULT_WIDTH, HEIGHT = DEFAULT_HEIGHT, MAX_OBJECTS = 64 };

static uint32_t scene[WIDTH * HEIGHT], shown[WIDTH * HEIGHT];
static struct effect_chain *chain;
static struct pipe_image *back, *front;
static bool on_firefly;

/* The OpenGL objects that stand for the recording's images and programs. */
static struct twin {
    const void *original;
    GLenum target;
    GLuint name;
} twins[MAX_OBJECTS];
static int twin_count;

static bool acquire(UNUSED struct pipe_presenter *presenter, struct pipe_frame *frame)
{
    frame->memory = (struct pipe_memory){shown + WIDTH * (HEIGHT - 1), -4 * WIDTH, PIPE_LAYOUT_BGRA};
    return true;
}

static void show(UNUSED struct pipe_presenter *presenter, UNUSED const struct pipe_frame *frame,
                 UNUSED const struct pipe_rect *damage, UNUSED int damage_count)
{
}

static struct pipe_presenter memory_presenter = {.ref.count = 1, .acquire = acquire, .show = show};

/* Gradients, slanted edges and fine noise. */
static void make_scene(UNUSED const struct row *row)
{
    for (uint32_t y = 0; y < HEIGHT; y++)
        for (uint32_t x = 0; x < WIDTH; x++)
            scene[y * WIDTH + x] =
                (x * 200 / WIDTH | y * 200 / HEIGHT << 8 | (x + y / 3) / 90 % 2 * 200 << 16) +
                ((uint32_t)mrand48() & 0x0f0f0f) + 0xff000000;
}

/* The scene is drawn and not uploaded, so that its tiles are in the form that a program leaves. */
static void draw_scene(struct pipe_image *image)
{
    struct pipe_context *pipe = pipe_context_create(raster_screen());
    pipe_set_framebuffer(
        pipe, &(struct pipe_framebuffer){WIDTH, HEIGHT, .color_count = 1, .color[0].image = image});
    pipe_set_viewport(pipe, &(struct pipe_viewport){.width = WIDTH, .height = HEIGHT, .depth_far = 1});
    pipe_set_fragment(pipe, &(struct pipe_fragment){.alpha_func = PIPE_ALWAYS});
    pipe_set_blend(pipe, &(struct pipe_blend){.color_mask = 15});
    struct pipe_vertex origin = {.position = {0, 0, 0, 1}};
    memcpy(
        pipe_draw_pixels(pipe, &(struct pipe_pixels){PIPE_PIXELS_COLOR, WIDTH, HEIGHT, 1, 1, &origin, NULL}),
        scene, sizeof scene);
    pipe_context_destroy(pipe);
}

static void prepare_effect(const struct row *row)
{
    const struct pipe_image_desc desc = {PIPE_FORMAT_RGBX8, WIDTH, HEIGHT, 1, 1};
    make_scene(row);
    back = back ?: pipe_image_create(raster_screen(), &desc);
    front = front ?: pipe_image_create(raster_screen(), &desc);
    draw_scene(back);
    effect_chain_destroy(chain);
    char twin[64], path[PATH_MAX];
    const char *suffix = strstr(row->name, "-in-glsl");
    snprintf(twin, sizeof twin, "glsl/%.*s.frag", suffix ? (int)(suffix - row->name) : 0, row->name);
    effect_find_data(twin, false, "", path);
    chain = effect_chain_create(raster_screen(), suffix ? path : row->name);
    on_firefly = strstr((const char *)glGetString(GL_RENDERER), "Firefly");
    twin_count = 0;
    glLoadIdentity();
    glMatrixMode(GL_PROJECTION);
    glLoadIdentity();
}

/* Returns true if the twin is new. */
static bool find_twin(const void *original, GLenum target, GLuint *name)
{
    int index = 0;
    while (index < twin_count && (twins[index].original != original || twins[index].target != target))
        index++;
    if (index == MAX_OBJECTS)
        errx(EXIT_FAILURE, "the effect has too many images");
    *name = index + 1;
    twins[index] = (struct twin){original, target, *name};
    return index == twin_count && ++twin_count;
}

static GLenum target_of(const struct pipe_filter_step *step, unsigned unit)
{
    enum program_target target = step->program ? split_target(step->program, unit) : PROGRAM_TARGET_2D;
    return target == PROGRAM_TARGET_RECT ? GL_TEXTURE_RECTANGLE_ARB
           : target == PROGRAM_TARGET_3D ? GL_TEXTURE_3D
                                         : GL_TEXTURE_2D;
}

static GLuint bind_image(struct pipe_context *pipe, struct pipe_image *image, GLenum target)
{
    GLuint name;
    bool is_new = find_twin(image, target, &name);
    glBindTexture(target, name);
    if (!is_new)
        return name;
    int width = image->desc.width, height = image->desc.height, depth = image->desc.depth;
    if (pipe_format_is_float(image->desc.format)) {
        glTexImage2D(target, 0, GL_RGBA16F_ARB, width, height, 0, GL_RGBA, GL_UNSIGNED_BYTE, shown);
        return name;
    }
    struct pipe_rect whole = rect_of_image(image);
    for (int layer = 0; layer < depth; layer++)
        pipe_read(pipe, (struct pipe_surface){image, layer}, &whole,
                  &(struct pipe_memory){shown + ((layer + 1) * height - 1) * width, -4L * width,
                                        PIPE_LAYOUT_NATIVE});
    if (target == GL_TEXTURE_3D)
        glTexImage3D(target, 0, GL_RGBA8, width, height, depth, 0, GL_RGBA, GL_UNSIGNED_BYTE, shown);
    else
        glTexImage2D(target, 0, GL_RGBA8, width, height, 0, GL_RGBA, GL_UNSIGNED_BYTE, shown);
    return name;
}

/* OpenGL filters it with eight entries, where Firefly takes four. */
static void bind_table(const struct pipe_table_part *lattice)
{
    GLuint name;
    bool is_new = find_twin(lattice, GL_TEXTURE_3D, &name);
    glBindTexture(GL_TEXTURE_3D, name);
    if (is_new)
        glTexImage3D(GL_TEXTURE_3D, 0, GL_RGBA32F_ARB, lattice->size, lattice->size, lattice->size, 0,
                     GL_RGBA, GL_FLOAT, lattice->entries);
}

/* A surface becomes the kind of texture that its next reader wants. The back buffer is the drawable's. */
static void bind_destination(struct pipe_context *pipe, const struct operation *operation,
                             struct pipe_image *image)
{
    GLenum target = 0;
    for (const struct operation *later = operation->next; later && !target; later = later->next)
        FOR_EACH_BIT (unit, later->kind == OPERATION_FILTER ? pipe_filter_units(&later->step) : 0)
            if (later->step.sources[unit].image == image)
                target = target_of(&later->step, unit);
    GLuint texture = target ? bind_image(pipe, image, target) : 0, framebuffer = 0;
    bool is_new = target && find_twin(image, GL_FRAMEBUFFER_EXT, &framebuffer);
    glBindFramebufferEXT(GL_FRAMEBUFFER_EXT, framebuffer);
    if (is_new)
        glFramebufferTexture2DEXT(GL_FRAMEBUFFER_EXT, GL_COLOR_ATTACHMENT0_EXT, target, texture, 0);
    glViewport(0, 0, image->desc.width, image->desc.height);
}

static GLuint add_shader(GLenum stage, const char *text)
{
    GLuint shader = glCreateShader(stage);
    glShaderSource(shader, 1, &text, NULL);
    glCompileShader(shader);
    return shader;
}

/* The twins have one sampler, and uniforms of one or two floats. */
static void bind_glsl(const struct operation *operation)
{
    static GLuint programs[MAX_OBJECTS + 1];
    GLuint name;
    if (find_twin(operation->shader, GL_FRAGMENT_SHADER, &name)) {
        programs[name] = glCreateProgram();
        glAttachShader(programs[name], add_shader(GL_FRAGMENT_SHADER, operation->shader->text));
        glAttachShader(programs[name], add_shader(GL_VERTEX_SHADER,
                                                  "varying vec2 place; void main() { gl_Position = gl_Vertex;"
                                                  "place = gl_MultiTexCoord0.xy; }"));
        glLinkProgram(programs[name]);
    }
    glUseProgram(programs[name]);
    const struct glsl_program *glsl = operation->shader->glsl;
    for (const struct glsl_uniform *uniform = glsl->uniforms; uniform < glsl->uniforms + glsl->uniform_count;
         uniform++)
        if (uniform->shape.base == GLSL_FLOAT)
            (uniform->shape.rows == 1 ? glUniform1fv : glUniform2fv)(
                glGetUniformLocation(programs[name], uniform->name), 1,
                (const float *)operation->step.constants + uniform->offsets[PROGRAM_FRAGMENT]);
}

static void bind_program(const struct operation *operation)
{
    if (operation->shader && operation->shader->glsl)
        return bind_glsl(operation);
    glUseProgram(0);
    const struct pipe_filter_step *step = &operation->step;
    const char *text = operation->shader ? operation->shader->text
                                         : "!!ARBfp1.0 TEX result.color, fragment.texcoord, texture, 2D; END";
    GLuint name;
    bool is_new = find_twin(text, GL_FRAGMENT_PROGRAM_ARB, &name);
    glBindProgramARB(GL_FRAGMENT_PROGRAM_ARB, name);
    if (is_new)
        glProgramStringARB(GL_FRAGMENT_PROGRAM_ARB, GL_PROGRAM_FORMAT_ASCII_ARB, (GLsizei)strlen(text), text);
    for (int i = 0; step->program && i < step->program->whole->constant_count; i++)
        glProgramLocalParameter4fvARB(GL_FRAGMENT_PROGRAM_ARB, step->program->whole->bindings[i].index,
                                      step->constants[i]);
}

static void replay_filter(struct pipe_context *pipe, const struct operation *operation)
{
    const struct pipe_filter_step *step = &operation->step;
    bind_destination(pipe, operation, step->destination);
    FOR_EACH_BIT (unit, pipe_filter_units(step)) {
        const struct pipe_filter_source *source = &step->sources[unit];
        GLenum target = target_of(step, unit);
        GLint filter = source->filter == PIPE_FILTER_LINEAR ? GL_LINEAR : GL_NEAREST;
        GLint wrap = source->wrap == PIPE_WRAP_REPEAT && target != GL_TEXTURE_RECTANGLE_ARB
                         ? GL_REPEAT
                         : GL_CLAMP_TO_EDGE;
        glActiveTexture(GL_TEXTURE0 + unit);
        if (source->table)
            bind_table(&source->table->lattice);
        else
            bind_image(pipe, source->image, target);
        glTexParameteri(target, GL_TEXTURE_MIN_FILTER, filter);
        glTexParameteri(target, GL_TEXTURE_MAG_FILTER, filter);
        for (int axis = 0; axis < 3; axis++)
            glTexParameteri(target, (GLenum[]){GL_TEXTURE_WRAP_S, GL_TEXTURE_WRAP_T, GL_TEXTURE_WRAP_R}[axis],
                            wrap);
    }
    bind_program(operation);
    glDisable(GL_BLEND);
    glEnable(GL_FRAGMENT_PROGRAM_ARB);
    glBegin(GL_TRIANGLE_STRIP);
    for (int corner = 0; corner < 4; corner++) {
        float x = (float)(corner & 1), y = (float)(corner >> 1);
        for (int unit = 0; unit < 4; unit++)
            glMultiTexCoord2f(GL_TEXTURE0 + unit, x, y);
        glVertex2f(2 * x - 1, 2 * y - 1);
    }
    glEnd();
}

/* The shipped effects draw only on the back buffer. */
static void replay_drawing(const struct drawing *drawing)
{
    glDisable(GL_FRAGMENT_PROGRAM_ARB);
    glEnable(GL_BLEND);
    glEnable(GL_POINT_SMOOTH);
    glEnable(GL_LINE_SMOOTH);
    glBlendFunc(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA);
    glPointSize(drawing->size);
    glLineWidth(drawing->size);
    glColor4fv(drawing->color);
    glBegin((GLenum[]){GL_POINTS, GL_LINES, GL_TRIANGLES}[drawing->vertex_count - 1]);
    for (int i = 0; i < drawing->vertex_count; i++)
        glVertex2f(drawing->vertices[i][0] * 2 / WIDTH - 1, drawing->vertices[i][1] * 2 / HEIGHT - 1);
    glEnd();
}

static void draw_effect(const struct row *row, int frame)
{
    struct effect_time time = {frame / 60.0, 36000 + frame};
    if (on_firefly) {
        pipe_fence_wait(raster_screen(), effect_chain_present(chain, back, front, &memory_presenter, time));
    } else {
        struct recording *recording = effect_chain_record(chain, back, NULL, time);
        for (const struct operation *operation = recording->first; operation; operation = operation->next)
            if (operation->kind == OPERATION_FILTER)
                replay_filter(recording->pipe, operation);
            else
                replay_drawing(&operation->drawing);
    }
    if (effect_chain_failed(chain))
        errx(EXIT_FAILURE, "%s failed", row->name);
}

static void reveal_shown(const struct row *row)
{
    if (!on_firefly && row->draw == draw_effect)
        return;
    glWindowPos2i(0, 0);
    glDrawPixels(WIDTH, HEIGHT, GL_BGRA, GL_UNSIGNED_BYTE, shown);
}

static void copy_frame(UNUSED const struct row *row, UNUSED int frame) { memcpy(shown, scene, sizeof shown); }

int main(int argc, char **argv)
{
    /* The scene never changes. */
    setenv("FIREFLY_DEBUG", "no-tile-reuse", 1);
    static struct row rows[MAX_OBJECTS] = {
        {"pixels-memcpy", .prepare = make_scene, .draw = copy_frame, .reveal = reveal_shown}};
    static char **names;
    names = effect_list_names();
    struct row *row = rows + 1;
    for (int i = 0; names && names[i] && i < MAX_OBJECTS - 4; i++)
        *row++ =
            (struct row){names[i], .prepare = prepare_effect, .draw = draw_effect, .reveal = reveal_shown};
    *row++ = (struct row){"sharpen-in-glsl", .prepare = prepare_effect, .draw = draw_effect,
                          .reveal = reveal_shown};
    *row = (struct row){"vibrance-in-glsl", .prepare = prepare_effect, .draw = draw_effect,
                        .reveal = reveal_shown};
    return bench_main(argc, argv, (const struct row *const[]){rows, NULL});
}
