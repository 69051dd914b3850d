/* The wide benchmark: one row for each corner of OpenGL. Run it plainly, and then under `firefly run`. */
#include "wide.h"

int main(int argc, char **argv)
{
    static const struct row *const tables[] = {fill_rows,    geometry_rows, call_rows,   pixel_rows,
                                               texture_rows, size_rows,     shader_rows, vertex_shader_rows,
                                               draw_rows,    target_rows,   shadow_rows, NULL};
    return bench_main(argc, argv, tables);
}
