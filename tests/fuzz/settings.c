/* Gives the input to every setting. What is accepted must be in range, and what is refused must change
 * nothing. */
#include "util/settings.h"
#include "fuzz/fuzz.h"
#include "util/cpu.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = strndup((const char *)data, size);
    for (const struct setting *setting = setting_table; setting->variable; setting++) {
        static const char zeros[sizeof(struct settings)];
        struct settings settings;
        memset(&settings, 0, sizeof settings);
        if (setting_apply(setting, text, &settings)
                ? (unsigned)settings.threads > SETTINGS_MAX_THREADS || settings.simd > cpu_simd_level() ||
                      (unsigned)settings.swap_interval > SETTINGS_MAX_SWAP_INTERVAL
                : memcmp((const char *)&settings, zeros, sizeof zeros) != 0)
            abort();
    }
    free(text);
    return 0;
}
