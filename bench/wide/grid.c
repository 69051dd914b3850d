#include "grid.h"

struct grid grid;

void grid_make(enum shape shape, float area)
{
    static const struct {
        GLenum mode;
        int count, steps[6];
    } cells[] = {[TRIANGLES] = {GL_TRIANGLES, 6, {0, 1, COLUMNS + 1, COLUMNS + 1, 1, COLUMNS + 2}},
                 [LINES] = {GL_LINES, 4, {0, 1, 0, COLUMNS + 1}},
                 [POINTS] = {GL_POINTS, 1, {0}}};
    float side = sqrtf(2 * area);
    grid.mode = cells[shape].mode;
    grid.index_count = 0;
    for (int y = 0, i = 0; y <= ROWS; y++) {
        for (int x = 0; x <= COLUMNS; x++, i++) {
            float slope_x = 0.6F * cosf(x / 4.0F), slope_y = -0.6F * sinf(y / 3.0F);
            float scale = 1 / sqrtf(slope_x * slope_x + slope_y * slope_y + 1);
            grid.vertices[i] = (struct vertex){{side * (x - 0.5F * COLUMNS), side * (y - 0.5F * ROWS),
                                                4 * sinf(x / 4.0F) + 3 * cosf(y / 3.0F)},
                                               {-slope_x * scale, -slope_y * scale, scale},
                                               {x * side / 200, y * side / 200},
                                               {90 + 2 * x, 110 + 3 * y, 250 - 2 * x, 255}};
            for (int k = 0; k < cells[shape].count && x < COLUMNS && y < ROWS; k++)
                grid.indices[grid.index_count++] = i + cells[shape].steps[k];
        }
    }
}

void grid_fill_buffers(void)
{
    glBindBuffer(GL_ARRAY_BUFFER, 1);
    glBufferData(GL_ARRAY_BUFFER, sizeof grid.vertices, grid.vertices, GL_STATIC_DRAW);
    glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, 2);
    glBufferData(GL_ELEMENT_ARRAY_BUFFER, sizeof grid.indices, grid.indices, GL_STATIC_DRAW);
}

void grid_point_arrays(uintptr_t base)
{
    glVertexPointer(3, GL_FLOAT, sizeof(struct vertex), (void *)base);
    glNormalPointer(GL_FLOAT, sizeof(struct vertex), (void *)(base + offsetof(struct vertex, normal)));
    glTexCoordPointer(2, GL_FLOAT, sizeof(struct vertex),
                      (void *)(base + offsetof(struct vertex, coordinates)));
    glColorPointer(4, GL_UNSIGNED_BYTE, sizeof(struct vertex),
                   (void *)(base + offsetof(struct vertex, color)));
    glEnableClientState(GL_VERTEX_ARRAY);
    glEnableClientState(GL_COLOR_ARRAY);
}

struct placement grid_placement(const struct row *row, int copy, int copies, int frame)
{
    const float *corner = grid.vertices[VERTICES - 1].position;
    float spare_x = MAX(row->width - 2 * corner[0] - 40, 0),
          spare_y = MAX(row->height - 2 * corner[1] - 40, 0);
    /* These two irrational steps spread any number of copies evenly. */
    return (struct placement){0.5F * row->width + spare_x * (fmodf(0.7549F * copy, 1) - 0.5F),
                              0.5F * row->height + spare_y * (fmodf(0.5698F * copy, 1) - 0.5F),
                              900.0F * copy / copies - 900, 5 * swing(frame + copy)};
}
