/* The name table, against a plain array. */
#include "support.h"

#include "gl/names.h"

enum { CANDIDATES = 200 };

static int live_objects;

static void destroy(void *object)
{
    live_objects--;
    gl_object_free(object);
}

/* Small names, names around where the table changes its storage, and the largest. */
static GLuint candidate(int index)
{
    GLuint bases[] = {1, 250, (1 << 20) - 25, UINT32_MAX - 49};
    return bases[index / 50] + index % 50;
}

static void random_changes_match_a_model(UNUSED void **state)
{
    struct gl_names names;
    void *model[CANDIDATES] = {0};
    gl_names_init(&names);
    random_seed(1);
    for (int step = 0; step < 3000; step++) {
        int first = random_int(0, CANDIDATES - 1), action = random_int(0, 99);
        if (action < 70) {
            model[first] = gl_object_create(sizeof(struct gl_object), candidate(first), destroy);
            live_objects++;
            assert_true(gl_names_insert(&names, model[first]));
        } else if (action < 99) {
            gl_names_remove(&names, candidate(first));
            model[first] = NULL;
        } else {
            int last = random_int(first, CANDIDATES - 1);
            gl_names_remove_range(&names, candidate(first), candidate(last) - candidate(first) + 1);
            for (int i = first; i <= last; i++)
                model[i] = NULL;
        }
        for (int i = 0; i < CANDIDATES; i++)
            assert_ptr_equal(gl_names_find(&names, candidate(i)), model[i]);
    }
    gl_names_finish(&names);
    assert_int_equal(live_objects, 0);
}

static void reserved_names_avoid_those_in_use(UNUSED void **state)
{
    struct gl_names names;
    gl_names_init(&names);
    assert_true(gl_names_insert(&names, gl_object_create(sizeof(struct gl_object), 3, gl_object_free)));
    assert_int_equal(gl_names_reserve(&names, 3), 4);
    assert_true(gl_names_used(&names, 6));
    assert_null(gl_names_find(&names, 6));
    assert_int_equal(gl_names_reserve(&names, 1), 7);
    assert_int_equal(gl_names_reserve(&names, INT32_MAX), 0);
    gl_names_finish(&names);
}

static void deleted_names_come_back_late(UNUSED void **state)
{
    struct gl_names names;
    gl_names_init(&names);
    assert_int_equal(gl_names_reserve(&names, 10), 1);
    for (GLuint i = 0; i < 10000; i++) {
        GLuint name = gl_names_reserve(&names, 1);
        assert_int_equal(name, 11 + i % (4096 - 11));
        gl_names_remove(&names, name);
    }
    for (int i = 0; i < 10000; i++)
        assert_in_range(gl_names_reserve(&names, 1), 11, 16384);
    gl_names_finish(&names);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(random_changes_match_a_model),
                                       cmocka_unit_test(reserved_names_avoid_those_in_use),
                                       cmocka_unit_test(deleted_names_come_back_late)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
