// Graphs, meshes and sparse matrices.

struct Label {
  unsigned distance, parent;
};

KERNEL shortest_paths(const int *__restrict__ offsets,
                      const int *__restrict__ sources,
                      const unsigned *__restrict__ costs,
                      const unsigned *__restrict__ distances,
                      Label *__restrict__ labels, int n) {
  for (int node = blockIdx.x * blockDim.x + threadIdx.x; node < n;
       node += gridDim.x * blockDim.x) {
    Label best = {distances[node], (unsigned)node};
    for (int e = offsets[node], end = offsets[node + 1]; e < end; e++) {
      int parent = sources[e];
      unsigned reached = distances[parent];
      if (reached != UINT_MAX && reached + costs[e] < best.distance)
        best = {reached + costs[e], (unsigned)parent};
    }
    labels[node] = best;
  }
}

struct Rating {
  int user, item;
  float stars;
};

KERNEL rating_errors(const Rating *__restrict__ ratings,
                     const __half *__restrict__ users,
                     const __half *__restrict__ items, int rank, float mean,
                     float *__restrict__ errors, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, lane = threadIdx.x & 31;
  Rating mine = i < n ? ratings[i] : Rating{};
  float predicted = 0;
  for (int turn = 0; turn < 32; turn++) {
    const __half *user = users + __shfl_sync(ALL, mine.user, turn) * rank;
    const __half *item = items + __shfl_sync(ALL, mine.item, turn) * rank;
    float dot = 0;
    for (int k = lane; k < rank; k += 32)
      dot += __half2float(user[k]) * __half2float(item[k]);
    for (int bit = 16; bit > 0; bit >>= 1)
      dot += __shfl_xor_sync(ALL, dot, bit);
    if (lane == turn)
      predicted = mean + dot;
  }
  if (i < n)
    errors[i] = mine.stars - fminf(fmaxf(predicted, 1.0f), 5.0f);
}

__device__ inline float cotangent(float3 apex, float3 a, float3 b) {
  float3 u = a - apex, v = b - apex, normal = cross(u, v);
  return fmaxf(dot(u, v) / fmaxf(sqrtf(dot(normal, normal)), 1e-12f), 0.0f);
}

KERNEL mesh_smoothing(const float3 *__restrict__ positions,
                      const int *__restrict__ offsets,
                      const int *__restrict__ rings, float rate,
                      float3 *__restrict__ smoothed, int n) {
  int vertex = blockIdx.x * blockDim.x + threadIdx.x;
  if (vertex >= n)
    return;
  float3 centre = positions[vertex];
  int begin = offsets[vertex], end = offsets[vertex + 1];
  if (begin == end) {
    smoothed[vertex] = centre;
    return;
  }
  float3 previous = positions[rings[end - 1]], pull = {0, 0, 0};
  float total = 0;
  for (int k = begin; k < end; k++) {
    float3 current = positions[rings[k]];
    float to_previous = cotangent(current, centre, previous);
    float to_current = cotangent(previous, centre, current);
    pull = pull + ((previous - centre) * to_previous +
                   (current - centre) * to_current);
    total += to_previous + to_current;
    previous = current;
  }
  smoothed[vertex] = centre + pull * (rate / fmaxf(total, 1e-12f));
}

enum Role { LOAD, GENERATOR, SLACK };

struct Bus {
  Role role;
  int first, count;
  float setpoint, active, reactive;
};

struct Branch {
  int to;
  float conductance, susceptance;
};

KERNEL power_flow(const Bus *__restrict__ buses,
                  const Branch *__restrict__ branches,
                  const float2 *__restrict__ voltages,
                  const float *__restrict__ loading,
                  float2 *__restrict__ mismatches, int scenarios, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  int index = i / scenarios, scenario = i % scenarios;
  Bus bus = buses[index];
  float2 own = voltages[index * scenarios + scenario], current = {0, 0};
  for (int k = 0; k < bus.count; k++) {
    Branch branch = branches[bus.first + k];
    float2 other = voltages[branch.to * scenarios + scenario];
    float re = own.x - other.x, im = own.y - other.y;
    current.x += branch.conductance * re - branch.susceptance * im;
    current.y += branch.conductance * im + branch.susceptance * re;
  }
  float load = loading[scenario];
  float2 result = {own.x * current.x + own.y * current.y - bus.active * load,
                   own.y * current.x - own.x * current.y - bus.reactive * load};
  if (bus.role == GENERATOR)
    result.y = own.x * own.x + own.y * own.y - bus.setpoint * bus.setpoint;
  else if (bus.role == SLACK)
    result = {own.x - bus.setpoint, own.y};
  mismatches[i] = result;
}
