/* The readable form of the stream, for FIREFLY_DEBUG=commands. */
#include "stream/assemble.h"
#include "stream/encoder.h"
#include "util/log.h"

static void dump_transfer(const struct pipe_transfer *transfer)
{
    const struct pipe_blit *blit = &transfer->blit;
    const struct pipe_box *box = &transfer->box;
    if (transfer->kind == PIPE_TRANSFER_FILTER)
        log_line("  FILTER in %d steps", transfer->step_count);
    else if (transfer->kind == PIPE_TRANSFER_UPLOAD)
        log_line("  UPLOAD %dx%dx%d at %d,%d,%d of image %p", box->width, box->height, box->depth, box->x,
                 box->y, box->z, (void *)blit->destination.image);
    else
        log_line("  BLIT %d,%d..%d,%d of image %p to %d,%d..%d,%d of image %p", blit->from.x0, blit->from.y0,
                 blit->from.x1, blit->from.y1, (void *)blit->source.image, blit->to.x0, blit->to.y0,
                 blit->to.x1, blit->to.y1, (void *)blit->destination.image);
}

static void dump_draw(const char *what, unsigned count, const struct pipe_command *command)
{
    const struct pipe_pixel_state *state = command->pixel_state;
    int textures = 0;
    for (int unit = 0; unit < PIPE_MAX_TEXTURES; unit++)
        textures += state->textures[unit] != NULL;
    log_line("  DRAW %u %s, %d textures%s%s%s%s%s%s", count, what, textures,
             command->vertex_state->lighting->enabled ? ", lit" : "",
             command->vertex_state->program ? ", vertex program" : "",
             state->program ? ", fragment program" : "", state->depth_stencil->depth_test ? ", depth" : "",
             state->depth_stencil->stencil_test ? ", stencil" : "", state->blend->enabled ? ", blended" : "");
}

static void dump_object_end(const struct pipe_object_report *report)
{
    static const char *const motions[] = {[PIPE_STILL] = "still",
                                          [PIPE_TRANSLATING] = "translating",
                                          [PIPE_SLOW] = "slow",
                                          [PIPE_MOVING] = "moving"};
    static const char *const outcomes[] = {[PIPE_DRAWN] = "drawn",
                                           [PIPE_BUFFERED] = "buffered",
                                           [PIPE_REUSED] = "reused",
                                           [PIPE_SHIFTED] = "shifted"};
    log_line("  END_OBJ %s, %s, level %d%s%s", motions[report->motion], outcomes[report->outcome],
             report->detail.level, report->obstacle ? ": " : "", report->obstacle ? report->obstacle : "");
}

static void dump_command(const struct pipe_command *command)
{
    static const char *const modes[] = {
        [PIPE_POINTS] = "points",
        [PIPE_LINES] = "lines",
        [PIPE_LINE_LOOP] = "lines in loops",
        [PIPE_LINE_STRIP] = "lines in strips",
        [PIPE_TRIANGLES] = "triangles",
        [PIPE_TRIANGLE_STRIP] = "triangles in strips",
        [PIPE_TRIANGLE_FAN] = "triangles in fans",
        [PIPE_QUADS] = "quads",
        [PIPE_QUAD_STRIP] = "quads in strips",
        [PIPE_POLYGON] = "triangles in polygons",
    };
    switch (command->kind) {
    case PIPE_COMMAND_DRAW:
        dump_draw(modes[command->slice.ranges->mode], command->slice.count, command);
        break;
    case PIPE_COMMAND_MESH: {
        unsigned count = 0;
        for (uint32_t i = 0; i < command->cluster_count; i++)
            count += command->clusters[i].primitive_count;
        dump_draw("primitives of a mesh", count, command);
        break;
    }
    case PIPE_COMMAND_PIXELS:
        log_line("  PIXELS %dx%d", command->pixels->pixels.width, command->pixels->pixels.height);
        break;
    case PIPE_COMMAND_CLEAR: {
        const struct pipe_clear *clear = &command->clear->clear;
        log_line("  CLEAR%s%s%s", clear->color_mask ? " colour" : "", clear->clear_depth ? " depth" : "",
                 clear->stencil_mask ? " stencil" : "");
        break;
    }
    case PIPE_COMMAND_COMPOSE: {
        const struct pipe_compose_command *compose = command->compose;
        log_line("  COMPOSE %d,%d..%d,%d, shifted by %d,%d", compose->rect.x0, compose->rect.y0,
                 compose->rect.x1, compose->rect.y1, compose->shift_x, compose->shift_y);
        break;
    }
    case PIPE_COMMAND_BEGIN_OBJECT:
        log_line("  BEGIN_OBJ %s %u \"%s\"", command->begin->is_static ? "STATIC_OBJ" : "DYNAMIC_OBJ",
                 command->begin->name, command->begin->text);
        break;
    case PIPE_COMMAND_END_OBJECT: dump_object_end(command->end); break;
    case PIPE_COMMAND_HALT: log_line("  HALT"); break;
    }
}

void dump_pass(const struct pipe_pass *pass)
{
    log_line("PASS %dx%d", pass->framebuffer.width, pass->framebuffer.height);
    for (const struct pipe_transfer *transfer = pass->transfers; transfer; transfer = transfer->next)
        dump_transfer(transfer);
    for (const struct pipe_segment *segment = pass->segments; segment; segment = segment->next)
        for (const struct pipe_command *command = segment->commands; command; command = command->next)
            dump_command(command);
    const struct pipe_rect *rect = &pass->output.rect;
    if (pass->output.kind == PIPE_OUTPUT_FEEDBACK)
        log_line("  FEEDBACK");
    else if (pass->output.kind != PIPE_OUTPUT_NONE)
        log_line("  %s %d,%d..%d,%d of image %p",
                 pass->output.kind == PIPE_OUTPUT_PRESENT ? "PRESENT" : "READ", rect->x0, rect->y0, rect->x1,
                 rect->y1, (void *)pass->output.source.image);
}
