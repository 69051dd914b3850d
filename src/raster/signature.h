/* Names for contents. Equal signatures mean equal contents: each is a serial number, a cleared tile's value,
 * or a 128-bit hash of everything that the contents were made from. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

struct signature {
    uint64_t low, high;
};

static inline bool signature_equal(struct signature a, struct signature b)
{
    return a.low == b.low && a.high == b.high;
}
/* Zeros name nothing. */
static inline bool signature_is_known(struct signature signature) { return signature.low || signature.high; }

static inline struct signature signature_of(const void *bytes, size_t size)
{
    XXH128_hash_t hash = XXH3_128bits(bytes, size);
    return (struct signature){hash.low64, hash.high64};
}

/* Collects small pieces, since one long hash is much faster than many short ones. */
struct signer {
    size_t size;
    _Alignas(16) char bytes[2048];
};

static inline void signer_start(struct signer *signer) { signer->size = 0; }
static inline struct signature signer_finish(const struct signer *signer)
{
    return signature_of(signer->bytes, signer->size);
}

static inline void signer_add(struct signer *signer, const void *bytes, size_t size)
{
    struct signature digest;
    if (size > sizeof signer->bytes / 2) {
        digest = signature_of(bytes, size);
        bytes = &digest;
        size = sizeof digest;
    }
    if (signer->size + size > sizeof signer->bytes) {
        struct signature so_far = signer_finish(signer);
        memcpy(signer->bytes, &so_far, sizeof so_far);
        signer->size = sizeof so_far;
    }
    memcpy(signer->bytes + signer->size, bytes, size);
    signer->size += size;
}

#define SIGNER_ADD(signer, value) signer_add(signer, &(value), sizeof(value))
