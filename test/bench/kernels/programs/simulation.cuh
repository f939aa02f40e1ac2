DEVICE uint4 philox(uint4 c, uint2 key) {
  for (int round = 0; round < 10; round++) {
    c = make_uint4(__umulhi(c.z, 0xCD9E8D57) ^ c.y ^ key.x, c.z * 0xCD9E8D57,
                   __umulhi(c.x, 0xD2511F53) ^ c.w ^ key.y, c.x * 0xD2511F53);
    key.x += 0x9E3779B9, key.y += 0xBB67AE85;
  }
  return c;
}
DEVICE float uniform(unsigned x) {
  return ((x >> 8) + 0.5f) * (1.0f / 16777216);
}
DEVICE float2 box_muller(unsigned a, unsigned b) {
  float radius = sqrtf(-2 * logf(uniform(a))), s, c;
  sincosf(6.28318530717958647692f * uniform(b), &s, &c);
  return {radius * s, radius * c};
}
struct Market {
  float spot, strike, drift, shock;
  unsigned steps, seed;
};

KERNEL monte_carlo(Market market, float *R payoffs, int n) {
  int i = GLOBAL(x);
  if (i >= n)
    return;
  float price = market.spot, sum = 0;
  for (unsigned draw = 0; draw < market.steps / 4; draw++) {
    uint4 bits = philox(make_uint4(draw, i, 0, 0), make_uint2(market.seed, 1));
    float2 a = box_muller(bits.x, bits.y), b = box_muller(bits.z, bits.w);
    float z[4] = {a.x, a.y, b.x, b.y};
    for (int k = 0; k < 4; k++) {
      price *= expf(market.drift + market.shock * z[k]);
      sum += price;
    }
  }
  payoffs[i] = fmaxf(sum / market.steps - market.strike, 0);
}

struct alignas(16) Particle {
  float3 position;
  float mass;
  float3 velocity;
  float age;
};
struct Force {
  enum { GRAVITY, DRAG, ATTRACTOR } kind;
  float3 vector;
  float strength;
};

KERNEL particles(Particle *R all, int n, const Force *R forces, int count,
                 float dt) {
  int i = GLOBAL(x);
  if (i >= n)
    return;
  Particle p = all[i];
  float3 sum = {0, 0, 0};
  for (int k = 0; k < count; k++) {
    const Force &force = forces[k];
    switch (force.kind) {
    case Force::GRAVITY:
      sum = sum + force.vector * p.mass;
      break;
    case Force::DRAG:
      sum = sum + p.velocity * -force.vector.x;
      break;
    case Force::ATTRACTOR: {
      float3 to = force.vector - p.position;
      float square = dot(to, to) + 0.01f;
      sum = sum + to * (force.strength * p.mass / (square * sqrtf(square)));
    }
    }
  }
  p.velocity = p.velocity + sum * (dt / p.mass);
  p.position = p.position + p.velocity * dt;
  if (p.position.y < 0)
    p.position.y = -p.position.y, p.velocity.y *= -0.8f;
  p.age += dt;
  all[i] = p;
}

DEVICE float3 lorenz_slope(float3 p) {
  return {10 * (p.y - p.x), p.x * (28 - p.z) - p.y, p.x * p.y - 2.5f * p.z};
}

KERNEL lorenz(float3 *R states, int n, float h, int steps) {
  int i = GLOBAL(x);
  if (i >= n)
    return;
  float3 y = states[i];
  for (int step = 0; step < steps; step++) {
    float3 a = lorenz_slope(y), b = lorenz_slope(y + a * (0.5f * h)),
           c = lorenz_slope(y + b * (0.5f * h)), d = lorenz_slope(y + c * h);
    y = y + (a + (b + c) * 2 + d) * (h / 6);
  }
  states[i] = y;
}

struct alignas(16) Atom {
  float3 position;
  int kind;
};

KERNEL molecules(const Atom *R atoms, int n, const int *R neighbours,
                 const int *R counts, const float *R strengths,
                 float3 *R forces) {
  int i = GLOBAL(x);
  if (i >= n)
    return;
  Atom me = atoms[i];
  float3 force = {0, 0, 0};
  for (int k = 0, count = counts[i]; k < count; k++) {
    Atom other = atoms[neighbours[k * n + i]];
    float3 apart = me.position - other.position;
    float square = dot(apart, apart) + 0.05f;
    if (square > 0.8f)
      continue;
    float inverse = 1 / square, sixth = inverse * inverse * inverse;
    force = force + apart * (strengths[me.kind * 4 + other.kind] * sixth *
                             (sixth - 0.5f) * inverse);
  }
  forces[i] = force;
}
