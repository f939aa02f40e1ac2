struct Smoothing {
  int radius;
  float spatial, tonal;
};

DEVICE float3 colour_of(uchar4 pixel) {
  return make_float3(pixel.x, pixel.y, pixel.z);
}

KERNEL bilateral(const uchar4 *R pixels, int width, int height,
                 Smoothing smoothing, uchar4 *R out) {
  int x = GLOBAL(x), y = GLOBAL(y), radius = smoothing.radius;
  if (x >= width || y >= height)
    return;
  uchar4 centre = pixels[y * width + x];
  float3 sums = {0, 0, 0};
  float total = 0;
  for (int dy = -radius; dy <= radius; dy++)
    for (int dx = -radius; dx <= radius; dx++) {
      int column = min(max(x + dx, 0), width - 1),
          row = min(max(y + dy, 0), height - 1);
      float3 colour = colour_of(pixels[row * width + column]);
      float3 change = colour - colour_of(centre);
      float weight = expf(-float(dx * dx + dy * dy) * smoothing.spatial -
                          dot(change, change) * smoothing.tonal);
      sums = sums + colour * weight;
      total += weight;
    }
  out[y * width + x] = make_uchar4(sums.x / total + 0.5f, sums.y / total + 0.5f,
                                   sums.z / total + 0.5f, centre.w);
}

struct Tables {
  float basis[8][8], steps[8][8];
  uint8_t zigzag[8][8];
};

KERNEL jpeg(const uint8_t *R luma, int width, const Tables *R tables,
            int16_t *R tiles) {
  __shared__ float samples[8][32], rows[8][32];
  int x = GLOBAL(x), y = GLOBAL(y);
  int column = threadIdx.x, v = threadIdx.y, u = column % 8;
  samples[v][column] = luma[y * width + x] - 128.f;
  __syncthreads();
  float across = 0, coefficient = 0;
  for (int k = 0; k < 8; k++)
    across += samples[v][column - u + k] * tables->basis[k][u];
  rows[v][column] = across;
  __syncthreads();
  for (int k = 0; k < 8; k++)
    coefficient += rows[k][column] * tables->basis[k][v];
  int tile = y / 8 * (width / 8) + x / 8;
  tiles[tile * 64 + tables->zigzag[v][u]] =
      roundf(coefficient / tables->steps[v][u]);
}

struct Camera {
  float3 eye, corner, right, down;
};

DEVICE float mix(float a, float b, float t) { return a + (b - a) * t; }

DEVICE void clip(float origin, float direction, float last, float &start,
                 float &end) {
  float low = -origin / direction, high = (last - origin) / direction;
  start = fmaxf(start, fminf(low, high));
  end = fminf(end, fmaxf(low, high));
}

DEVICE float density_at(const uint8_t *R voxels, int side, float3 point) {
  int x = min(int(point.x), side - 2), y = min(int(point.y), side - 2),
      z = min(int(point.z), side - 2);
  float3 part = point - make_float3(x, y, z);
  int at = (z * side + y) * side + x, dy = side, dz = side * side;
  auto line = [&](int k) { return mix(voxels[k], voxels[k + 1], part.x); };
  return mix(mix(line(at), line(at + dy), part.y),
             mix(line(at + dz), line(at + dz + dy), part.y), part.z);
}

KERNEL ray_casting(const uint8_t *R voxels, int side, const float4 *R palette,
                   Camera camera, int width, int height, float4 *R image) {
  int x = GLOBAL(x), y = GLOBAL(y);
  if (x >= width || y >= height)
    return;
  float3 direction = camera.corner + camera.right * x + camera.down * y;
  direction = direction * (1 / sqrtf(dot(direction, direction)));
  float distance = 0, end = FLT_MAX;
  clip(camera.eye.x, direction.x, side - 1, distance, end);
  clip(camera.eye.y, direction.y, side - 1, distance, end);
  clip(camera.eye.z, direction.z, side - 1, distance, end);
  float4 colour = {0, 0, 0, 0};
  for (; distance < end && colour.w < 0.98f; distance += 1) {
    float density = density_at(voxels, side, camera.eye + direction * distance);
    float4 glow = palette[min(max(int(density), 0), 255)];
    float clear = 1 - colour.w;
    colour.x += glow.x * clear;
    colour.y += glow.y * clear;
    colour.z += glow.z * clear;
    colour.w += glow.w * clear;
  }
  image[y * width + x] = colour;
}

struct Biquad {
  float b0, b1, b2, a1, a2;
};

KERNEL equalizer(const Biquad *R bands, float2 *R states, int channels,
                 const float *R input, int frames, float *R output) {
  constexpr int BANDS = 6;
  int channel = GLOBAL(x);
  if (channel >= channels)
    return;
  float2 state[BANDS];
  for (int k = 0; k < BANDS; k++)
    state[k] = states[channel * BANDS + k];
  for (int frame = 0; frame < frames; frame++) {
    float x = input[frame * channels + channel];
    for (int k = 0; k < BANDS; k++) {
      Biquad band = bands[k];
      float y = band.b0 * x + state[k].x;
      state[k].x = band.b1 * x - band.a1 * y + state[k].y;
      state[k].y = band.b2 * x - band.a2 * y;
      x = y;
    }
    output[frame * channels + channel] = x;
  }
  for (int k = 0; k < BANDS; k++)
    states[channel * BANDS + k] = state[k];
}
