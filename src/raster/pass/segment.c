/* Takes a segment's commands through the geometry stage, with tile reuse and the model looking on. */
#include "raster/count/count.h"
#include "raster/fragment/batch.h"
#include "raster/lazy/reuse.h"
#include "raster/pass/pass.h"
#include "raster/sched/workers.h"
#include "raster/scratch.h"

static struct program_memory program_memory(struct scratch *scratch)
{
    return (struct program_memory){scratch->program, &scratch->batch->sampler, scratch};
}

void segment_run(struct scratch *scratch, struct pipe_segment *segment)
{
    struct geometry *geometry = scratch->geometry;
    struct pipe_pass *pass = segment->pass;
    struct segment_counts *counts = count_start_segment(segment);
    geometry->binner.hashes = !pass->counted && reuse_is_wanted(&pass->framebuffer);
    geometry_begin(geometry, &pass->framebuffer, program_memory(scratch),
                   counts                    ? &count_hooks
                   : geometry->binner.hashes ? &reuse_hooks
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
    struct geometry *geometry = scratch->geometry;
    geometry_begin(geometry, NULL, program_memory(scratch), NULL);
    geometry->feedback = feedback;
    geometry_run_command(geometry, command);
    return geometry->faults;
}

static struct pipe_segment *next_late(struct pipe_segment *segment)
{
    while (segment && !segment->is_late)
        segment = segment->next;
    return segment;
}

/* Each item takes whichever segment is next, since a list cannot be indexed. */
static void run_next_late(struct scratch *scratch, void *data, UNUSED int index)
{
    struct pipe_segment *_Atomic *cursor = data;
    struct pipe_segment *segment = *cursor;
    while (!atomic_compare_exchange_weak(cursor, &segment, next_late(segment->next))) {
    }
    segment_run(scratch, segment);
}

void segment_run_late(struct scratch *scratch, struct pipe_pass *pass)
{
    enum { SEGMENT_AS_PIXELS = 64 << 10 };
    struct pipe_segment *_Atomic cursor = next_late(pass->segments);
    workers_for(scratch, pass->late_segments, (int64_t)pass->late_segments * SEGMENT_AS_PIXELS, run_next_late,
                (void *)&cursor);
    if (pass->output.kind == PIPE_OUTPUT_FEEDBACK)
        *pass->faults |= segment_feed_back(scratch, pass->output.command, pass->output.feedback);
}
