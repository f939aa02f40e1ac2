struct Torus {
  int sides[4];
};

DEVICE float2 conjugate(float2 a) { return {a.x, -a.y}; }

DEVICE void add_product(float2 &sum, float2 a, float2 b) {
  sum.x += a.x * b.x - a.y * b.y;
  sum.y += a.x * b.y + a.y * b.x;
}

KERNEL dirac(Torus torus, const float2 *R links, const float2 *R quarks,
             float mass, float2 *R results) {
  int site = GLOBAL(x);
  int volume =
      torus.sides[0] * torus.sides[1] * torus.sides[2] * torus.sides[3];
  if (site >= volume)
    return;
  float2 total[3];
  for (int c = 0; c < 3; c++) {
    float2 own = quarks[c * volume + site];
    total[c] = {own.x * mass, own.y * mass};
  }
  int rest = site, stride = 1;
  float phase = 0.5f;
#pragma unroll
  for (int axis = 0; axis < 4; axis++) {
    int side = torus.sides[axis], at = rest % side, span = (side - 1) * stride;
    int ahead = at == side - 1 ? site - span : site + stride;
    int behind = at == 0 ? site + span : site - stride;
    auto link = [&](int row, int column, int from) {
      return links[(axis * 9 + row * 3 + column) * volume + from];
    };
#pragma unroll
    for (int row = 0; row < 3; row++) {
      float2 forward = {}, backward = {};
#pragma unroll
      for (int c = 0; c < 3; c++) {
        add_product(forward, link(row, c, site), quarks[c * volume + ahead]);
        add_product(backward, conjugate(link(c, row, behind)),
                    quarks[c * volume + behind]);
      }
      total[row].x += (forward.x - backward.x) * phase;
      total[row].y += (forward.y - backward.y) * phase;
    }
    if (at & 1)
      phase = -phase;
    rest /= side;
    stride *= side;
  }
  for (int c = 0; c < 3; c++)
    results[c * volume + site] = total[c];
}

struct Axis {
  int points;
  float inverse_length;
};

struct Mesh {
  Axis x, y, z;
};

struct Spline {
  int points[4];
  float shares[4];
};

DEVICE Spline spline(Axis axis, float coordinate) {
  float turns = coordinate * axis.inverse_length;
  float place = (turns - floorf(turns)) * axis.points;
  int first = int(place);
  float t = place - first;
  auto outer = [](float t) { return t * t * t * (1.0f / 6); };
  auto inner = [](float t) { return 2.0f / 3 + t * t * (0.5f * t - 1); };
  Spline result = {{}, {outer(1 - t), inner(t), inner(1 - t), outer(t)}};
  for (int k = 0; k < 4; k++) {
    int point = first + k;
    result.points[k] = point >= axis.points ? point - axis.points : point;
  }
  return result;
}

KERNEL charge_spreading(Mesh mesh, const float4 *R atoms, int n,
                        float *R charges) {
  int i = GLOBAL(x);
  if (i >= n)
    return;
  float4 atom = atoms[i];
  Spline xs = spline(mesh.x, atom.x), ys = spline(mesh.y, atom.y);
  Spline zs = spline(mesh.z, atom.z);
#pragma unroll
  for (int x = 0; x < 4; x++)
#pragma unroll
    for (int y = 0; y < 4; y++) {
      int row = (xs.points[x] * mesh.y.points + ys.points[y]) * mesh.z.points;
      float charge = atom.w * xs.shares[x] * ys.shares[y];
#pragma unroll
      for (int z = 0; z < 4; z++)
        atomicAdd(&charges[row + zs.points[z]], charge * zs.shares[z]);
    }
}

constexpr int REACTIONS = 5;

struct alignas(16) Measurement {
  double energy, sections[REACTIONS];
};

struct alignas(16) Ingredient {
  double density;
  int start, length;
};

struct alignas(16) Neutron {
  double energy;
  int material;
  float weight;
};

// The first measurement above an energy.
DEVICE int first_above(const Measurement *R table, int length, double energy) {
  int low = 0, high = length;
  while (low < high) {
    int middle = (low + high) >> 1;
    if (table[middle].energy <= energy)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

KERNEL cross_sections(const Measurement *R tables,
                      const Ingredient *R ingredients, const int *R offsets,
                      const Neutron *R neutrons, double *R rates, int n) {
  int i = GLOBAL(x);
  if (i >= n)
    return;
  Neutron neutron = neutrons[i];
  double totals[REACTIONS] = {};
  int end = offsets[neutron.material + 1];
  for (int k = offsets[neutron.material]; k < end; k++) {
    Ingredient ingredient = ingredients[k];
    const Measurement *table = tables + ingredient.start;
    int above = first_above(table, ingredient.length, neutron.energy);
    above = min(max(above, 1), ingredient.length - 1);
    Measurement low = table[above - 1], high = table[above];
    double share = (neutron.energy - low.energy) / (high.energy - low.energy);
    for (int r = 0; r < REACTIONS; r++)
      totals[r] +=
          ingredient.density *
          (low.sections[r] + share * (high.sections[r] - low.sections[r]));
  }
  for (int r = 0; r < REACTIONS; r++)
    rates[i * REACTIONS + r] = totals[r] * neutron.weight;
}

struct alignas(16) Particle {
  float3 position;
  float density;
  float3 velocity;
  float pressure;
};

struct Fluid {
  int3 cells;
  float reach, strength, viscosity;
  float3 gravity;
};

KERNEL fluid_forces(Fluid fluid, const Particle *R drops, const int *R starts,
                    float3 *R accelerations, int n) {
  int i = GLOBAL(x);
  if (i >= n)
    return;
  Particle own = drops[i];
  int3 cell = {int(own.position.x / fluid.reach),
               int(own.position.y / fluid.reach),
               int(own.position.z / fluid.reach)};
  int3 low = {max(cell.x - 1, 0), max(cell.y - 1, 0), max(cell.z - 1, 0)};
  int3 high = {min(cell.x + 1, fluid.cells.x - 1),
               min(cell.y + 1, fluid.cells.y - 1),
               min(cell.z + 1, fluid.cells.z - 1)};
  float3 force = {};
  for (int z = low.z; z <= high.z; z++)
    for (int y = low.y; y <= high.y; y++) {
      int row = (z * fluid.cells.y + y) * fluid.cells.x;
      int end = starts[row + high.x + 1];
      for (int k = starts[row + low.x]; k < end; k++) {
        const Particle &other = drops[k];
        float3 apart = own.position - other.position;
        float squared = dot(apart, apart);
        if (squared == 0 || squared >= fluid.reach * fluid.reach)
          continue;
        float distance = sqrtf(squared), overlap = fluid.reach - distance;
        float3 push = apart * (0.5f * (own.pressure + other.pressure) *
                               overlap / distance);
        float3 drag = (other.velocity - own.velocity) * fluid.viscosity;
        force = force + (push + drag) * (overlap / other.density);
      }
    }
  accelerations[i] = force * (fluid.strength / own.density) + fluid.gravity;
}

struct alignas(16) Equation {
  float lower, diagonal, upper, right;
};

KERNEL tridiagonal(const float *R lower, const float *R diagonal,
                   const float *R upper, const float *R right,
                   float *R solutions) {
  constexpr int MOST_EQUATIONS = 512;
  __shared__ Equation equations[MOST_EQUATIONS];
  int i = GLOBAL(x), k = threadIdx.x, size = blockDim.x;
  Equation own = {lower[i], diagonal[i], upper[i], right[i]};
  for (int gap = 1; gap < size; gap *= 2) {
    equations[k] = own;
    __syncthreads();
    Equation before = {0, 1, 0, 0}, after = before;
    if (k >= gap)
      before = equations[k - gap];
    if (k + gap < size)
      after = equations[k + gap];
    __syncthreads();
    float a = -own.lower / before.diagonal, b = -own.upper / after.diagonal;
    own = {a * before.lower, own.diagonal + a * before.upper + b * after.lower,
           b * after.upper, own.right + a * before.right + b * after.right};
  }
  solutions[i] = own.right / own.diagonal;
}
