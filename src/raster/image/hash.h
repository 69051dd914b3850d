/* Names for contents. Equal hashes mean equal contents: each is a serial number, a cleared tile's value,
 * or an XXH3 hash of everything that the contents were made from. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

struct hash {
    uint64_t low, high;
};

static inline bool hash_equal(struct hash a, struct hash b) { return a.low == b.low && a.high == b.high; }
/* Zeros name nothing. */
static inline bool hash_is_known(struct hash hash) { return hash.low || hash.high; }

static inline struct hash hash_of(const void *bytes, size_t size)
{
    XXH128_hash_t hash = XXH3_128bits(bytes, size);
    return (struct hash){hash.low64, hash.high64};
}

/* Collects small pieces, since one long hash is much faster than many short ones. */
struct hasher {
    size_t size;
    _Alignas(16) char bytes[2048];
};

static inline void hasher_start(struct hasher *hasher) { hasher->size = 0; }
static inline struct hash hasher_finish(const struct hasher *hasher)
{
    return hash_of(hasher->bytes, hasher->size);
}

static inline void hasher_add(struct hasher *hasher, const void *bytes, size_t size)
{
    struct hash digest;
    if (size > sizeof hasher->bytes / 2) {
        digest = hash_of(bytes, size);
        bytes = &digest;
        size = sizeof digest;
    }
    if (hasher->size + size > sizeof hasher->bytes) {
        struct hash so_far = hasher_finish(hasher);
        memcpy(hasher->bytes, &so_far, sizeof so_far);
        hasher->size = sizeof so_far;
    }
    memcpy(hasher->bytes + hasher->size, bytes, size);
    hasher->size += size;
}

#define HASHER_ADD(hasher, value) hasher_add(hasher, &(value), sizeof(value))
