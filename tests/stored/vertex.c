/* A vertex unit program from the first release still computes the same. Argument: flow.vsh. */
#include "gl/harness.h"
#include "util/file.h"

#include <GL/firefly.h>

static const char *path;

static void the_stored_program_gives_its_colour(UNUSED void **state)
{
    struct file_contents text;
    assert_null(file_read(path, 1 << 20, &text));
    glProgramStringARB(GL_VERTEX_PROGRAM_ARB, GL_PROGRAM_FORMAT_VERTEX_UNIT_FIREFLY, (GLsizei)text.size,
                       text.bytes);
    free(text.bytes);
    glEnable(GL_VERTEX_PROGRAM_ARB);
    glRecti(-1, -1, 1, 1);
    assert_rect(0, 0, 4, 4, rgba(51, 102, 153, 255));
}

int main(UNUSED int argc, char **argv)
{
    path = argv[1];
    const struct CMUnitTest tests[] = {GL_TEST(the_stored_program_gives_its_colour)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
