// Reactors, colliders, refineries and landscapes.

struct GridPoint {
  float energy, barns[3];
};

struct Ingredient {
  int nuclide;
  float density;
};

struct Neutron {
  float energy;
  int material;
};

KERNEL cross_sections(const GridPoint *__restrict__ grids, int points,
                      const int *__restrict__ recipes,
                      const Ingredient *__restrict__ ingredients,
                      const Neutron *__restrict__ neutrons,
                      float *__restrict__ sections, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  Neutron neutron = neutrons[i];
  float total[3] = {};
  for (int j = recipes[neutron.material], end = recipes[neutron.material + 1];
       j < end; j++) {
    Ingredient ingredient = ingredients[j];
    const GridPoint *grid = grids + ingredient.nuclide * points;
    int first = 0, last = points;
    while (first < last) {
      int middle = (first + last) >> 1;
      if (grid[middle].energy <= neutron.energy)
        first = middle + 1;
      else
        last = middle;
    }
    int above = min(max(first, 1), points - 1);
    GridPoint low = grid[above - 1], high = grid[above];
    float t = (neutron.energy - low.energy) / (high.energy - low.energy);
    for (int k = 0; k < 3; k++)
      total[k] += ingredient.density *
                  (low.barns[k] + t * (high.barns[k] - low.barns[k]));
  }
  for (int k = 0; k < 3; k++)
    sections[3 * i + k] = total[k];
}

struct Muon {
  float pt, eta, phi;
  int charge;

  __device__ bool accepted(float least_pt) const {
    return pt > least_pt && fabsf(eta) < 2.4f;
  }
};

KERNEL dimuon_mass(const Muon *__restrict__ muons,
                   const int *__restrict__ offsets, float least_pt,
                   float *__restrict__ gaps, int n) {
  for (int event = blockIdx.x * blockDim.x + threadIdx.x; event < n;
       event += gridDim.x * blockDim.x) {
    float best = INFINITY;
    for (int j = offsets[event], end = offsets[event + 1]; j < end; j++) {
      Muon first = muons[j];
      if (!first.accepted(least_pt))
        continue;
      for (int k = j + 1; k < end; k++) {
        Muon second = muons[k];
        if (second.charge != first.charge && second.accepted(least_pt)) {
          float opening =
              coshf(first.eta - second.eta) - cosf(first.phi - second.phi);
          float mass =
              sqrtf(fmaxf(2.0f * first.pt * second.pt * opening, 0.0f));
          best = fminf(best, fabsf(mass - 91.1876f));
        }
      }
    }
    gaps[event] = best < INFINITY ? best : -1.0f;
  }
}

constexpr int SPECIES = 8;

struct Species {
  double critical_temperature, critical_pressure, acentric;
};

struct Feed {
  double temperature, pressure, fractions[SPECIES];
};

// The residual, and its slope.
__device__ inline double2 rachford_rice(const double *fractions,
                                        const double *ratios, double vapour) {
  double value = 0, slope = 0;
  for (int k = 0; k < SPECIES; k++) {
    double term = (ratios[k] - 1) / (1 + vapour * (ratios[k] - 1));
    value += fractions[k] * term;
    slope -= fractions[k] * term * term;
  }
  return {value, slope};
}

__device__ inline double vapour_fraction(const double *fractions,
                                         const double *ratios) {
  if (rachford_rice(fractions, ratios, 0).x <= 0)
    return 0;
  if (rachford_rice(fractions, ratios, 1).x >= 0)
    return 1;
  double low = 0, high = 1, vapour = 0.5;
  for (int step = 0; step < 40; step++) {
    double2 f = rachford_rice(fractions, ratios, vapour);
    double next = vapour - f.x / f.y;
    if (fabs(next - vapour) < 1e-9)
      return next;
    if (f.x > 0)
      low = vapour;
    else
      high = vapour;
    vapour = low < next && next < high ? next : 0.5 * (low + high);
  }
  return vapour;
}

KERNEL flash_drum(const Species *__restrict__ species,
                  const Feed *__restrict__ feeds, double *__restrict__ vapours,
                  int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  Feed feed = feeds[i];
  double ratios[SPECIES];
  for (int k = 0; k < SPECIES; k++) {
    Species s = species[k];
    double exponent = 5.373 * (1 + s.acentric) *
                      (1 - s.critical_temperature / feed.temperature);
    ratios[k] = s.critical_pressure / feed.pressure * exp(exponent);
  }
  vapours[i] = vapour_fraction(feed.fractions, ratios);
}

struct Fractal {
  float frequency, lacunarity, gain;
  int octaves;
};

__device__ inline float fade(float t) {
  return t * t * t * (t * (t * 6 - 15) + 10);
}
__device__ inline float mix(float a, float b, float t) {
  return a + t * (b - a);
}

__device__ inline float gradient(int hash, float x, float y) {
  float u = hash & 4 ? y : x, v = hash & 4 ? x : y;
  return (hash & 1 ? -u : u) + (hash & 2 ? -2 * v : 2 * v);
}

__device__ inline float perlin(const uint8_t *table, float x, float y) {
  float left = floorf(x), top = floorf(y);
  int column = left, row = top;
  x -= left, y -= top;
  int a = table[column & 255] + row, b = table[(column + 1) & 255] + row;
  float upper = mix(gradient(table[a & 255], x, y),
                    gradient(table[b & 255], x - 1, y), fade(x));
  float lower = mix(gradient(table[(a + 1) & 255], x, y - 1),
                    gradient(table[(b + 1) & 255], x - 1, y - 1), fade(x));
  return mix(upper, lower, fade(y));
}

KERNEL terrain_noise(const uint8_t *__restrict__ permutation, Fractal fractal,
                     float *__restrict__ heights, int width, int height) {
  __shared__ uint8_t table[256];
  for (int k = threadIdx.y * blockDim.x + threadIdx.x; k < 256;
       k += blockDim.x * blockDim.y)
    table[k] = permutation[k];
  __syncthreads();
  int x = blockIdx.x * blockDim.x + threadIdx.x,
      y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height)
    return;
  float sum = 0, frequency = fractal.frequency, amplitude = 1;
  for (int octave = 0; octave < fractal.octaves; octave++) {
    sum += amplitude * perlin(table, x * frequency, y * frequency);
    frequency *= fractal.lacunarity;
    amplitude *= fractal.gain;
  }
  heights[y * width + x] = sum;
}
