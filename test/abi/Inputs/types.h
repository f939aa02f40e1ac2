// The types of the ABI tests. types.rs has their twins.
#include <stdint.h>

struct Byte {
  uint8_t a;
};
struct Three {
  uint8_t a, b, c;
};
struct OneFloat {
  float a;
};
struct TwoFloats {
  float a, b;
};
struct Padded {
  uint8_t a;
  uint32_t b;
  uint16_t c;
};
struct Nested {
  uint8_t a;
  Padded b;
  double c;
};
struct __attribute__((packed)) Packed {
  uint8_t a;
  uint32_t b;
  uint64_t c;
};
struct alignas(8) Aligned8 {
  uint32_t a, b, c;
};
struct alignas(16) Aligned16 {
  uint8_t a;
};
struct Wide {
  uint8_t a;
  unsigned __int128 b;
};
struct Slice {
  const uint8_t *a;
  uint64_t b;
};
struct Array {
  uint16_t a[3];
};
struct Large {
  uint64_t a[40];
};
union Union {
  uint64_t a;
  float b;
};

#define EACH_TYPE(X)                                                           \
  X(aligned16, Aligned16);                                                     \
  X(aligned8, Aligned8);                                                       \
  X(array, Array);                                                             \
  X(bool, bool);                                                               \
  X(byte, Byte);                                                               \
  X(f32, float);                                                               \
  X(f64, double);                                                              \
  X(i128, __int128);                                                           \
  X(i16, int16_t);                                                             \
  X(i32, int32_t);                                                             \
  X(i64, int64_t);                                                             \
  X(i8, int8_t);                                                               \
  X(large, Large);                                                             \
  X(nested, Nested);                                                           \
  X(one_float, OneFloat);                                                      \
  X(packed, Packed);                                                           \
  X(padded, Padded);                                                           \
  X(pointer, const uint8_t *);                                                 \
  X(slice, Slice);                                                             \
  X(three, Three);                                                             \
  X(two_floats, TwoFloats);                                                    \
  X(u128, unsigned __int128);                                                  \
  X(u16, uint16_t);                                                            \
  X(u32, uint32_t);                                                            \
  X(u64, uint64_t);                                                            \
  X(u8, uint8_t);                                                              \
  X(union, Union);                                                             \
  X(usize, uintptr_t);                                                         \
  X(wide, Wide)
