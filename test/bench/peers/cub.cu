// CUB's sum and histogram, for ctypes. Both run on the default stream.

#include <cub/device/device_histogram.cuh>
#include <cub/device/device_reduce.cuh>

extern "C" int sum(void *Scratch, size_t Bytes, const float *X, int Count,
                   float *Total) {
  return cub::DeviceReduce::Sum(Scratch, Bytes, X, Total, Count);
}

extern "C" int histogram(void *Scratch, size_t Bytes, const unsigned char *X,
                         int Count, unsigned *Counts) {
  return cub::DeviceHistogram::HistogramEven(Scratch, Bytes, X, Counts, 257, 0,
                                             256, Count);
}
