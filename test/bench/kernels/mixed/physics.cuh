DEVICE unsigned philox(uint2 counter, unsigned key) {
  constexpr unsigned MULTIPLIER = 0xd256d193;
#pragma unroll
  for (int round = 0; round < 10; round++) {
    counter = {__umulhi(counter.x, MULTIPLIER) ^ key ^ counter.y,
               counter.x * MULTIPLIER};
    key += 0x9e3779b9;
  }
  return counter.x;
}

struct Sweep {
  int side, colour;
  unsigned number, seed;
};

// Offers a Metropolis flip to one colour of the spins of Ising lattices.
KERNEL ising_sweep(Sweep sweep, const int8_t *R others,
                   const unsigned *R thresholds, unsigned *R flips,
                   int8_t *R spins, int width, int height) {
  int x = GLOBAL(x), y = GLOBAL(y), side = sweep.side, replica = y / side;
  bool flipped = false;
  if (x < width && y < height) {
    const int8_t *lattice = others + replica * side * width;
    auto previous = [](int at, int size) {
      return at == 0 ? size - 1 : at - 1;
    };
    auto next = [](int at, int size) { return at + 1 == size ? 0 : at + 1; };
    int row = y % side, site = y * width + x;
    int beside = row % 2 == sweep.colour ? previous(x, width) : next(x, width);
    int field = lattice[previous(row, side) * width + x] +
                lattice[row * width + x] + lattice[row * width + beside] +
                lattice[next(row, side) * width + x];
    int spin = spins[site], agreement = field * spin;
    flipped =
        agreement <= 0 || philox(make_uint2(site, sweep.number), sweep.seed) <
                              thresholds[2 * replica + agreement / 2 - 1];
    if (flipped)
      spins[site] = -spin;
  }
  int count = __syncthreads_count(flipped);
  if (threadIdx.x == 0 && threadIdx.y == 0)
    atomicAdd(&flips[replica], count);
}

struct Level {
  float pressure, density, thickness;
};

struct Parcel {
  float temperature, vapour, cloud, rain;
};

DEVICE float fall(Parcel &p, Level level, float from_above, float seconds) {
  float mass = level.density * level.thickness;
  float speed = 14.2f * powf(level.density * p.rain, 0.1364f) *
                sqrtf(1.2f / level.density);
  float leaving = p.rain * fminf(speed * seconds / level.thickness, 1);
  p.rain = fmaxf(p.rain - leaving + from_above / mass, 0);
  return leaving * mass;
}

DEVICE void coalesce(Parcel &p, float seconds) {
  float converted = 1e-3f * fmaxf(p.cloud - 1e-3f, 0);
  float collected = 2.2f * p.cloud * powf(p.rain, 0.875f);
  float amount = fminf((converted + collected) * seconds, p.cloud);
  p.cloud -= amount;
  p.rain += amount;
}

DEVICE void change_phase(Parcel &p, Level level, float seconds) {
  constexpr float LATENT_HEATING = 2490;
  float shifted = p.temperature - 35.86f;
  float saturated =
      380 / level.pressure * expf(17.27f * (p.temperature - 273.15f) / shifted);
  float damping = 1 + 4098 * LATENT_HEATING * saturated / (shifted * shifted);
  float excess = (p.vapour - saturated) / damping;
  float condensed = fmaxf(excess, -p.cloud), evaporated = 0;
  if (excess < condensed && p.rain > 0) {
    float dryness = 1 - p.vapour / saturated;
    float rate = 5e-4f * dryness * powf(level.density * p.rain, 0.65f);
    evaporated = fminf(fminf(rate * seconds, p.rain), condensed - excess);
  }
  p.temperature += LATENT_HEATING * (condensed - evaporated);
  p.vapour += evaporated - condensed;
  p.cloud += condensed;
  p.rain -= evaporated;
}

// Steps the clouds and the rain in each column of a weather model.
KERNEL warm_rain(const Level *R levels, int count, float seconds,
                 float *R temperature, float *R vapour, float *R cloud,
                 float *R rain, float *R rainfall, int columns) {
  int column = GLOBAL(x);
  if (column >= columns)
    return;
  float falling = 0;
  for (int k = count - 1; k >= 0; k--) {
    int at = k * columns + column;
    Level level = levels[k];
    Parcel parcel = {temperature[at], vapour[at], cloud[at], rain[at]};
    falling = fall(parcel, level, falling, seconds);
    coalesce(parcel, seconds);
    change_phase(parcel, level, seconds);
    temperature[at] = parcel.temperature;
    vapour[at] = parcel.vapour;
    cloud[at] = parcel.cloud;
    rain[at] = parcel.rain;
  }
  rainfall[column] += falling;
}
