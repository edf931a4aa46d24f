#include <assert.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#ifndef BYTESPEC_SUPPORT_1
#define BYTESPEC_SUPPORT_1

#define BYTESPEC_IS_AT(type, member, offset, size) \
    (offsetof(type, member) == (offset) && sizeof(((type *)0)->member) == (size))

static inline bool bytespec_host_is_big(void) {
    const uint16_t one = 1;
    uint8_t first;
    memcpy(&first, &one, 1);
    return first == 0;
}

/* Copies a number of `size` bytes between the host's byte order and the given one. */
static inline void bytespec_copy(uint8_t *to, const uint8_t *from, size_t size, bool big_endian) {
    const bool is_reversed = big_endian != bytespec_host_is_big();
    for (size_t i = 0; i < size; i++) to[i] = from[is_reversed ? size - 1 - i : i];
}

static inline uint64_t bytespec_get(const uint8_t *bytes, size_t size, bool big_endian) {
    uint64_t number = 0;
    for (size_t i = 0; i < size; i++) number = number << 8 | bytes[big_endian ? i : size - 1 - i];
    return number;
}

static inline void bytespec_put(uint8_t *bytes, size_t size, bool big_endian, uint64_t number) {
    for (size_t i = 0; i < size; i++) {
        bytes[big_endian ? size - 1 - i : i] = (uint8_t)(number >> 8 * i);
    }
}

#endif /* BYTESPEC_SUPPORT_1 */
