// Layouts that a twin must reproduce.

struct Base {
  char tag;
};
struct alignas(16) Wide : Base {
  alignas(8) float values[3];
};
struct __attribute__((packed)) Tight {
  char a;
  int type;
};
union Either {
  int whole;
  short half;
};
enum Flags : unsigned char { Low = 1, High = 128 };

extern "C" __global__ void sum(Wide wide, Tight tight, Either either,
                               Flags flags, const void *any, float *out) {
  *out = wide.tag + wide.values[2] + tight.type + either.whole + flags +
         *static_cast<const int *>(any);
}

template <typename T> __global__ void fill(T *to, T value) {
  to[threadIdx.x] = value;
}
template __global__ void fill<short>(short *, short);
