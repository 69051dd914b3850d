/* What this machine lets the process use. */
#pragma once

#include "util/settings.h"

/* The CPUs that affinity and the cgroup quota allow: at least 1. */
int cpu_count(void);

/* The tightest CPU quota, rounded up, on the groups that the file `membership` lists (in the format of
 * /proc/self/cgroup) and on their ancestors below `mount`. INT_MAX if there is none. */
int cpu_quota(const char *membership, const char *mount);

/* The widest instruction set that both the CPU and the kernel support. */
enum simd_level cpu_simd_level(void);

/* Whether this is a kind of CPU on which the AVX-512 kernels were measured to be the faster. */
bool cpu_prefers_avx512(void);
