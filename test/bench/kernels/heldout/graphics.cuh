constexpr int BATCH = 256;

struct Splat {
  float x, y, xx, xy, yy, opacity;
  float3 colour;
};

KERNEL splatting(const Splat *R splats, const int *R order,
                 const int *R offsets, int width, int height,
                 float4 *R picture) {
  constexpr float OPAQUE = 1e-4f;
  __shared__ Splat staged[BATCH];
  int tile = blockIdx.y * gridDim.x + blockIdx.x;
  int rank = threadIdx.y * blockDim.x + threadIdx.x;
  int column = GLOBAL(x), row = GLOBAL(y);
  float x = column + 0.5f, y = row + 0.5f, transmittance = 1;
  float3 colour = {};
  for (int first = offsets[tile], end = offsets[tile + 1]; first < end;
       first += BATCH) {
    if (__syncthreads_and(transmittance < OPAQUE))
      break;
    int count = min(end - first, BATCH);
    if (rank < count)
      staged[rank] = splats[order[first + rank]];
    __syncthreads();
    for (int k = 0; k < count && transmittance >= OPAQUE; k++) {
      const Splat &splat = staged[k];
      float dx = splat.x - x, dy = splat.y - y;
      float power = -0.5f * (splat.xx * dx * dx + splat.yy * dy * dy) -
                    splat.xy * dx * dy;
      float alpha = fminf(splat.opacity * expf(power), 0.99f);
      if (alpha < 1.0f / 255)
        continue;
      colour = colour + splat.colour * (alpha * transmittance);
      transmittance *= 1 - alpha;
    }
  }
  if (column < width && row < height)
    picture[row * width + column] = {colour.x, colour.y, colour.z,
                                     transmittance};
}

struct Lattice {
  float2 gradients[256];
  uint8_t permutation[256];
};

struct Octave {
  enum Relief : unsigned { HILLS, RIDGES, DUNES, WARP } relief;
  float frequency, amplitude;
};

DEVICE float mix(float from, float to, float share) {
  return from + (to - from) * share;
}

DEVICE float fade(float t) { return t * t * t * (t * (t * 6 - 15) + 10); }

DEVICE float gradient_noise(const Lattice *R lattice, float x, float y) {
  float left = floorf(x), top = floorf(y), u = x - left, v = y - top;
  auto corner = [&](int dx, int dy) {
    int column = lattice->permutation[(int(left) + dx) & 255];
    float2 gradient = lattice->gradients[(column + int(top) + dy) & 255];
    return gradient.x * (u - dx) + gradient.y * (v - dy);
  };
  float upper = mix(corner(0, 0), corner(1, 0), fade(u));
  float lower = mix(corner(0, 1), corner(1, 1), fade(u));
  return mix(upper, lower, fade(v));
}

KERNEL terrain(const Lattice *R lattice, const Octave *R recipe, int count,
               float spacing, float *R heights, int width, int height) {
  int column = GLOBAL(x), row = GLOBAL(y);
  if (column >= width || row >= height)
    return;
  float x = column * spacing, y = row * spacing, total = 0;
  for (int k = 0; k < count; k++) {
    Octave octave = recipe[k];
    float u = x * octave.frequency, v = y * octave.frequency;
    float noise = gradient_noise(lattice, u, v);
    switch (octave.relief) {
    case Octave::HILLS:
      total += octave.amplitude * noise;
      break;
    case Octave::RIDGES: {
      float crest = 1 - fabsf(noise);
      total += octave.amplitude * (crest * crest);
      break;
    }
    case Octave::DUNES:
      total += octave.amplitude * fabsf(noise);
      break;
    case Octave::WARP:
      x += octave.amplitude * noise;
      y += octave.amplitude * gradient_noise(lattice, u + 31.5f, v + 17.5f);
      break;
    }
  }
  heights[row * width + column] = total;
}

KERNEL jump_flood(const short2 *R seeds, int jump, short2 *R nearest, int width,
                  int height) {
  int x = GLOBAL(x), y = GLOBAL(y);
  if (x >= width || y >= height)
    return;
  short2 best = {-1, -1};
  int least = INT32_MAX;
#pragma unroll
  for (int dy = -1; dy <= 1; dy++)
#pragma unroll
    for (int dx = -1; dx <= 1; dx++) {
      int column = x + dx * jump, row = y + dy * jump;
      if (column < 0 || column >= width || row < 0 || row >= height)
        continue;
      short2 seed = seeds[row * width + column];
      if (seed.x < 0)
        continue;
      int across = seed.x - x, down = seed.y - y;
      int distance = across * across + down * down;
      if (distance < least) {
        least = distance;
        best = seed;
      }
    }
  nearest[y * width + x] = best;
}

struct Standard {
  int black, gain, by_blue[3], by_red[3];
};

KERNEL video_colours(Standard standard, const uchar2 *R luma,
                     const uchar2 *R chroma, int width, int height,
                     uint2 *R picture) {
  int x = GLOBAL(x), y = GLOBAL(y);
  if (x >= width || y >= height)
    return;
  uchar2 differences = chroma[y * width + x];
  int blue = differences.x - 128, red = differences.y - 128, tints[3];
  for (int c = 0; c < 3; c++)
    tints[c] =
        standard.by_blue[c] * blue + standard.by_red[c] * red + (1 << 15);
  auto pixel = [&](int sample) {
    int grey = (sample - standard.black) * standard.gain;
    unsigned packed = 0xff000000;
    for (int c = 0; c < 3; c++)
      packed |= min(max((grey + tints[c]) >> 16, 0), 255) << 8 * c;
    return packed;
  };
#pragma unroll
  for (int k = 0; k < 2; k++) {
    int at = (2 * y + k) * width + x;
    uchar2 samples = luma[at];
    picture[at] = {pixel(samples.x), pixel(samples.y)};
  }
}
