/* Takes a segment's commands through the geometry stage, with tile reuse and the model looking on. */
#include "raster/count/count.h"
#include "raster/lazy/reuse.h"
#include "raster/pass/pass.h"
#include "raster/scratch.h"

static struct program_memory program_memory(struct scratch *scratch)
{
    return (struct program_memory){&scratch->program, &scratch->batch.sampler, scratch};
}

void segment_run(struct scratch *scratch, struct pipe_segment *segment)
{
    struct geometry *geometry = &scratch->geometry;
    struct pipe_pass *pass = segment->pass;
    struct segment_counts *counts = count_start_segment(segment);
    geometry->binner.signs = !pass->counted && reuse_is_wanted(&pass->framebuffer);
    geometry_begin(geometry, &pass->framebuffer, program_memory(scratch),
                   counts                   ? &count_hooks
                   : geometry->binner.signs ? &reuse_hooks
                                            : NULL);
    for (const struct pipe_command *command = segment->commands; command; command = command->next) {
        if (UNLIKELY(counts))
            count_start_command(geometry, counts);
        geometry_run_command(geometry, command);
    }
    if (counts)
        count_end_segment(geometry, counts);

    struct bins *bins = segment->result = binner_finish(&geometry->binner);
    if (bins)
        pass->result_bytes += bins->arena.bytes;
    if (geometry->faults || geometry->binner.failed)
        *pass->faults |= geometry->faults | (geometry->binner.failed ? PIPE_FAULT_MEMORY : 0);
}

unsigned segment_feed_back(struct scratch *scratch, const struct pipe_command *command,
                           struct pipe_feedback *feedback)
{
    struct geometry *geometry = &scratch->geometry;
    geometry_begin(geometry, NULL, program_memory(scratch), NULL);
    geometry->feedback = feedback;
    geometry_run_command(geometry, command);
    return geometry->faults;
}
