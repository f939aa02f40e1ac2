// Water is its depth and its two momenta, in x, y and z.
DEVICE float3 water_flux(float3 w, bool along_x, float &speed) {
  constexpr float GRAVITY = 9.81f;
  float pressure = 0.5f * GRAVITY * w.x * w.x, u = (along_x ? w.y : w.z) / w.x;
  speed = fabsf(u) + sqrtf(GRAVITY * w.x);
  return along_x ? float3{w.y, w.y * u + pressure, w.z * u}
                 : float3{w.z, w.y * u, w.z * u + pressure};
}

DEVICE float3 rusanov(float3 before, float3 after, bool along_x) {
  float a, b;
  float3 f = water_flux(before, along_x, a), g = water_flux(after, along_x, b);
  return (f + g - (after - before) * fmaxf(a, b)) * 0.5f;
}

KERNEL shallow_water(const float3 *R old, float3 *R next, int width, int height,
                     float ratio) {
  int x = GLOBAL(x), y = GLOBAL(y);
  if (x >= width || y >= height)
    return;
  int i = y * width + x;
  float3 here = old[i];
  float3 west = {here.x, -here.y, here.z}, east = west;
  float3 south = {here.x, here.y, -here.z}, north = south;
  if (x > 0)
    west = old[i - 1];
  if (x + 1 < width)
    east = old[i + 1];
  if (y > 0)
    south = old[i - width];
  if (y + 1 < height)
    north = old[i + width];
  float3 across = rusanov(here, east, true) - rusanov(west, here, true);
  float3 along = rusanov(here, north, false) - rusanov(south, here, false);
  next[i] = here - (across + along) * ratio;
}

struct Orbit {
  double axis, eccentricity, inclination, node, periapsis, anomaly;
};

DEVICE double2 rotate(double x, double y, double angle) {
  double s, c;
  sincos(angle, &s, &c);
  return {x * c - y * s, x * s + y * c};
}

KERNEL kepler(const Orbit *R orbits, int n, double days, double3 *R positions) {
  constexpr double GAUSS = 0.01720209895;
  int i = GLOBAL(x);
  if (i >= n)
    return;
  Orbit orbit = orbits[i];
  double mean = orbit.anomaly + days * GAUSS / (orbit.axis * sqrt(orbit.axis));
  double e = orbit.eccentricity, guess = mean, s, c;
  for (int k = 0; k < 20; k++) {
    sincos(guess, &s, &c);
    double step = (guess - e * s - mean) / (1 - e * c);
    guess -= step;
    if (fabs(step) < 1e-12)
      break;
  }
  sincos(guess, &s, &c);
  double2 p = rotate(orbit.axis * (c - e), orbit.axis * sqrt(1 - e * e) * s,
                     orbit.periapsis);
  sincos(orbit.inclination, &s, &c);
  double2 flat = rotate(p.x, p.y * c, orbit.node);
  positions[i] = {flat.x, flat.y, p.y * s};
}

enum Right { CALL, PUT };
struct Contract {
  Right right;
  float spot, strike, years, volatility;
};

DEVICE float payoff(const Contract &c, float price) {
  return fmaxf(c.right == CALL ? price - c.strike : c.strike - price, 0);
}

KERNEL binomial(const Contract *R contracts, float rate, float *R prices) {
  constexpr int STEPS = 255;
  __shared__ float values[2][STEPS + 1];
  Contract contract = contracts[blockIdx.x];
  int node = threadIdx.x, later = 0;
  float dt = contract.years / STEPS, jump = contract.volatility * sqrtf(dt);
  float up = expf(jump), down = expf(-jump), growth = expf(rate * dt);
  float chance = (growth - down) / (up - down);
  float rise = chance / growth, fall = (1 - chance) / growth;
  float price = contract.spot * expf(jump * (2 * node - STEPS));
  values[later][node] = payoff(contract, price);
  for (int step = STEPS - 1; step >= 0; step--) {
    __syncthreads();
    if (node <= step) {
      price *= up;
      float held = rise * values[later][node + 1] + fall * values[later][node];
      values[later ^ 1][node] = fmaxf(held, payoff(contract, price));
    }
    later ^= 1;
  }
  if (node == 0)
    prices[blockIdx.x] = values[later][0];
}
