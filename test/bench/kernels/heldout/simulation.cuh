// Gases, plasmas and solids.

constexpr double GAMMA = 1.4;

// Density, momentum along x and y, and energy.
struct Conserved {
  double v[4];
};

struct Side {
  Conserved flux;
  double slowest, fastest;
};

template <int AXIS> DEVICE Side side_of(const Conserved &gas) {
  double volume = 1 / gas.v[0], speed = gas.v[AXIS] * volume;
  double mx = gas.v[1], my = gas.v[2];
  double pressure =
      (GAMMA - 1) * (gas.v[3] - 0.5 * (mx * mx + my * my) * volume);
  double sound = sqrt(GAMMA * pressure * volume);
  Conserved flux;
  for (int k = 0; k < 4; k++)
    flux.v[k] = gas.v[k] * speed;
  flux.v[AXIS] += pressure;
  flux.v[3] += pressure * speed;
  return {flux, speed - sound, speed + sound};
}

template <int AXIS> DEVICE Conserved hll_flux(Conserved left, Conserved right) {
  Side a = side_of<AXIS>(left), b = side_of<AXIS>(right);
  double low = fmin(a.slowest, b.slowest), high = fmax(a.fastest, b.fastest);
  if (low >= 0)
    return a.flux;
  if (high <= 0)
    return b.flux;
  double scale = 1 / (high - low);
  Conserved flux;
  for (int k = 0; k < 4; k++)
    flux.v[k] = (high * a.flux.v[k] - low * b.flux.v[k] +
                 low * high * (right.v[k] - left.v[k])) *
                scale;
  return flux;
}

// A finite-volume step of Euler's equations, with open boundaries.
KERNEL gas_dynamics(const Conserved *R gas, int width, int height,
                    double courant, Conserved *R next) {
  int i = GLOBAL(x);
  if (i >= width * height)
    return;
  int x = i % width, y = i / width;
  Conserved here = gas[y * width + x];
  Conserved west = hll_flux<1>(gas[y * width + max(x - 1, 0)], here);
  Conserved east = hll_flux<1>(here, gas[y * width + min(x + 1, width - 1)]);
  Conserved south = hll_flux<2>(gas[max(y - 1, 0) * width + x], here);
  Conserved north = hll_flux<2>(here, gas[min(y + 1, height - 1) * width + x]);
  for (int k = 0; k < 4; k++)
    here.v[k] -= courant * (east.v[k] - west.v[k] + north.v[k] - south.v[k]);
  next[y * width + x] = here;
}

// Cloud-in-cell deposition of charges, which are in w, on a periodic mesh.
KERNEL deposit_charge(const float4 *R particles, int side, float *R mesh,
                      int n) {
  int i = GLOBAL(x);
  if (i >= n)
    return;
  float4 p = particles[i];
  int x = p.x, y = p.y, z = p.z;
  float fx = p.x - x, fy = p.y - y, fz = p.z - z;
  int xs[2] = {x, (x + 1) % side}, ys[2] = {y, (y + 1) % side},
      zs[2] = {z, (z + 1) % side};
  float wx[2] = {1 - fx, fx}, wy[2] = {1 - fy, fy}, wz[2] = {1 - fz, fz};
  for (int c = 0; c < 2; c++)
    for (int b = 0; b < 2; b++)
      for (int a = 0; a < 2; a++)
        atomicAdd(&mesh[(zs[c] * side + ys[b]) * side + xs[a]],
                  p.w * wz[c] * wy[b] * wx[a]);
}

struct Ground {
  float stiffness, damping, friction;
};

struct Cube {
  float4 orientation;
  float3 position, velocity, spin;
  float half_side, inverse_mass, inverse_inertia;
};

DEVICE float3 rotate(float4 q, float3 v) {
  float3 axis = {q.x, q.y, q.z};
  return v * (q.w * q.w - dot(axis, axis)) + axis * (2 * dot(v, axis)) +
         cross(axis, v) * (2 * q.w);
}

DEVICE void advance(Cube &cube, Ground ground, float dt) {
  float3 force = {}, torque = {};
  float4 q = cube.orientation;
  float h = cube.half_side;
  for (int corner = 0; corner < 8; corner++) {
    float3 arm = rotate(
        q, {corner & 1 ? h : -h, corner & 2 ? h : -h, corner & 4 ? h : -h});
    float height = cube.position.y + arm.y;
    if (height >= 0)
      continue;
    float3 v = cube.velocity + cross(cube.spin, arm);
    float normal =
        fmaxf(-height * ground.stiffness * (1 - ground.damping * v.y), 0);
    float drag =
        ground.friction * normal / sqrtf(v.x * v.x + v.z * v.z + 0.01f);
    float3 push = {-drag * v.x, normal, -drag * v.z};
    force = force + push;
    torque = torque + cross(arm, push);
  }
  float3 gravity = {0, -9.81f, 0};
  cube.velocity = cube.velocity + (gravity + force * cube.inverse_mass) * dt;
  cube.spin = cube.spin + torque * (cube.inverse_inertia * dt);
  cube.position = cube.position + cube.velocity * dt;
  float3 turn = cube.spin * (0.5f * dt), axis = {q.x, q.y, q.z};
  float w = q.w - dot(turn, axis);
  axis = axis + turn * q.w + cross(turn, axis);
  float scale = 1 / sqrtf(dot(axis, axis) + w * w);
  cube.orientation = {axis.x * scale, axis.y * scale, axis.z * scale,
                      w * scale};
}

// Rigid cubes that tumble on a springy ground, for a few steps.
KERNEL tumbling_cubes(const Cube *R cubes, Ground ground, float dt, int steps,
                      Cube *R moved, int n) {
  int i = GLOBAL(x);
  if (i >= n)
    return;
  Cube cube = cubes[i];
  for (int step = 0; step < steps; step++)
    advance(cube, ground, dt);
  moved[i] = cube;
}
