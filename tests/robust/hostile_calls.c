/* hostile_calls [FIRST_SEED COUNT] */
#include "robust/hostile.h"
#include "support.h"

#include <fenv.h>

static unsigned first_seed, seed_count = SANITIZED ? 100 : 400;

static void calls_are_harmless_and_repeatable(UNUSED void **state)
{
    unsigned pictures = 0;
    uint64_t previous = 0;
    for (unsigned seed = first_seed; seed < first_seed + seed_count; seed++) {
        uint8_t bytes[1500];
        random_seed(seed);
        for (size_t i = 0; i < sizeof bytes; i++)
            bytes[i] = random_bits();
        uint64_t picture = hostile_run(bytes, sizeof bytes);
        feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
        uint64_t again = hostile_run(bytes, sizeof bytes);
        fedisableexcept(FE_ALL_EXCEPT);
        if (again != picture)
            fail_msg("seed %u draws two different pictures", seed);
        pictures += picture != previous;
        previous = picture;
    }
    assert_true(pictures > seed_count / 2);
}

int main(int argc, char **argv)
{
    if (argc == 3) {
        first_seed = strtoul(argv[1], NULL, 10);
        seed_count = strtoul(argv[2], NULL, 10);
    }
    const struct CMUnitTest tests[] = {cmocka_unit_test(calls_are_harmless_and_repeatable)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
