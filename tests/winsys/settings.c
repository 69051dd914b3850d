#include "util/settings.h"
#include "support.h"
#include "util/cpu.h"

#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static struct settings settings;

static bool apply(const char *variable, const char *text)
{
    const struct setting *setting = setting_table;
    while (strcmp(setting->variable, variable) != 0)
        setting++;
    return setting_apply(setting, text, &settings);
}

static void blanks_and_letter_case_do_not_matter(UNUSED void **state)
{
    assert_true(apply("FIREFLY_THREADS", " 7\r\n") && settings.threads == 7);
    assert_true(apply("FIREFLY_THREADS", "  ") && settings.threads == 7);
    assert_true(apply("FIREFLY_SIMD", "Baseline\r") && settings.simd == SIMD_LEVEL_BASELINE);
    assert_true(apply("FIREFLY_GL_VERSION", "1.3") && settings.gl_version == 13);
    assert_true(apply("FIREFLY_DEBUG", ",ERRORS, no-shm,") &&
                settings.debug == (DEBUG_ERRORS | DEBUG_NO_SHM));
}

static void bad_values_change_nothing(UNUSED void **state)
{
    static const char *const cases[][2] = {
        {"FIREFLY_THREADS", "-1"},
        {"FIREFLY_THREADS", "4x"},
        {"FIREFLY_THREADS", "99999999999999999999"},
        {"FIREFLY_SIMD", "avx"},
        {"FIREFLY_GL_VERSION", "3.3"},
        {"FIREFLY_SWAP_INTERVAL", "1.5"},
        {"FIREFLY_DEBUG", "fps,error"},
    };
    struct settings before;
    memcpy(&before, &settings, sizeof before);
    for (size_t i = 0; i < ARRAY_COUNT(cases); i++)
        assert_false(apply(cases[i][0], cases[i][1]));
    assert_memory_equal(&before, &settings, sizeof before);
}

static void write_file(const char *path, const char *text)
{
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs(text, file);
    fclose(file);
}

static int remove_entry(const char *path, UNUSED const struct stat *status, UNUSED int type,
                        UNUSED struct FTW *walk)
{
    return remove(path);
}

static void tightest_cgroup_quota_counts(UNUSED void **state)
{
    char folder[] = "/tmp/firefly-cgroups-XXXXXX";
    assert_true(mkdtemp(folder) && !chdir(folder));
    assert_false(mkdir("outer", 0700) || mkdir("outer/inner", 0700) || mkdir("cpu,cpuacct", 0700) ||
                 symlink("cpu,cpuacct", "cpu"));

    write_file("membership", "0::/outer/inner\n");
    write_file("outer/inner/cpu.max", "max 100000\n");
    assert_int_equal(cpu_quota("membership", "."), INT_MAX);
    write_file("outer/cpu.max", "250000 100000\n");
    assert_int_equal(cpu_quota("membership", "."), 3);

    /* A container sees its own group as the root, whatever the path says. */
    write_file("membership", "4:memory:/outer\n2:cpu,cpuacct:/docker/abc\n");
    write_file("cpu,cpuacct/cpu.cfs_period_us", "100000\n");
    write_file("cpu,cpuacct/cpu.cfs_quota_us", "-1\n");
    assert_int_equal(cpu_quota("membership", "."), INT_MAX);
    write_file("cpu,cpuacct/cpu.cfs_quota_us", "50000\n");
    assert_int_equal(cpu_quota("membership", "."), 1);

    /* Old kernels list the controllers in another order than the folder's name does. */
    write_file("membership", "2:cpuacct,cpu:/\n");
    assert_int_equal(cpu_quota("membership", "."), 1);
    write_file("membership", "3:cpuset:/\n2:cpuacct:/\n");
    assert_int_equal(cpu_quota("membership", "."), INT_MAX);
    nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(blanks_and_letter_case_do_not_matter),
        cmocka_unit_test(bad_values_change_nothing),
        cmocka_unit_test(tightest_cgroup_quota_counts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
