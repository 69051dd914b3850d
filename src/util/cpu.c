#include "util/cpu.h"

#include "util/macros.h"

#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_AFFINITY_CPUS = 8192 };

/* Reads up to two numbers. "max", like a missing file, leaves them alone. */
static void read_numbers(const char *folder, const char *name, long long *first, long long *second)
{
    char path[PATH_MAX];
    FILE *file = snprintf(path, sizeof path, "%s/%s", folder, name) < PATH_MAX ? fopen(path, "re") : NULL;
    if (!file)
        return;
    long long numbers[2];
    int count = fscanf(file, "%lld %lld", &numbers[0], &numbers[1]);
    fclose(file);
    if (count > 0)
        *first = numbers[0];
    if (count > 1 && second)
        *second = numbers[1];
}

static int folder_quota(const char *folder)
{
    long long quota = 0, period = 0;
    read_numbers(folder, "cpu.max", &quota, &period);
    read_numbers(folder, "cpu.cfs_quota_us", &quota, NULL);
    read_numbers(folder, "cpu.cfs_period_us", &period, NULL);
    return quota > 0 && period > 0 ? MIN((quota - 1) / period + 1, INT_MAX) : INT_MAX;
}

static bool lists_cpu(const char *controllers)
{
    char list[256];
    snprintf(list, sizeof list, ",%s,", controllers);
    return strstr(list, ",cpu,");
}

int cpu_quota(const char *membership, const char *mount)
{
    FILE *file = fopen(membership, "re");
    if (!file)
        return INT_MAX;
    int quota = INT_MAX;
    char line[PATH_MAX], folder[PATH_MAX];
    while (fgets(line, sizeof line, file)) {
        /* "number:controllers:group". Version 2 names no controllers; version 1 has a link for each. */
        char *rest = line;
        strsep(&rest, ":");
        const char *controllers = strsep(&rest, ":"), *group = strsep(&rest, "\n");
        if (!group || (*controllers && !lists_cpu(controllers)) ||
            snprintf(folder, sizeof folder, "%s/%s%s", mount, *controllers ? "cpu" : "", group) >= PATH_MAX)
            continue;
        for (char *end = folder + strlen(folder); end; end = strrchr(folder + strlen(mount), '/')) {
            *end = '\0';
            int here = folder_quota(folder);
            quota = MIN(quota, here);
        }
    }
    fclose(file);
    return quota;
}

int cpu_count(void)
{
    cpu_set_t sets[MAX_AFFINITY_CPUS / CPU_SETSIZE];
    int allowed = sched_getaffinity(0, sizeof sets, sets) ? 1 : CPU_COUNT_S(sizeof sets, sets);
    int quota = cpu_quota("/proc/self/cgroup", "/sys/fs/cgroup");
    return CLAMP(allowed, 1, quota);
}

#ifdef FIREFLY_WIDE_KERNELS
#include <cpuid.h>

/* Clang's __builtin_cpu_supports does not know it. */
static bool has_f16c(void)
{
    unsigned a, b, c, d;
    return __get_cpuid(1, &a, &b, &c, &d) && c & bit_F16C;
}
#endif

enum simd_level cpu_simd_level(void)
{
#ifdef FIREFLY_WIDE_KERNELS
    __builtin_cpu_init();
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2") &&
        __builtin_cpu_supports("popcnt") && has_f16c()) {
        bool wide = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
                    __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
        return wide ? SIMD_LEVEL_AVX512 : SIMD_LEVEL_AVX2;
    }
#endif
    return SIMD_LEVEL_BASELINE;
}

bool cpu_prefers_avx512(void)
{
#if defined(__x86_64__)
    /* AMD's CPUs have this instruction from Zen 5 on. */
    return __builtin_cpu_is("amd") && __builtin_cpu_supports("avx512vp2intersect");
#else
    return false;
#endif
}
