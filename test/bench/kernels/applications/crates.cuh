template <int M, int N> struct Matrix {
  float columns[N][M];
  __device__ float &operator()(int i, int j) { return columns[j][i]; }
  __device__ float operator()(int i, int j) const { return columns[j][i]; }
};
template <int M, int K, int N>
DEVICE Matrix<M, N> operator*(const Matrix<M, K> &a, const Matrix<K, N> &b) {
  Matrix<M, N> c;
  for (int j = 0; j < N; j++)
    for (int i = 0; i < M; i++) {
      c(i, j) = a(i, 0) * b(0, j);
      for (int k = 1; k < K; k++)
        c(i, j) += a(i, k) * b(k, j);
    }
  return c;
}
template <int M, int N>
DEVICE Matrix<M, N> operator+(Matrix<M, N> a, const Matrix<M, N> &b) {
  for (int j = 0; j < N; j++)
    for (int i = 0; i < M; i++)
      a(i, j) += b(i, j);
  return a;
}
template <int M, int N>
DEVICE Matrix<M, N> operator-(Matrix<M, N> a, const Matrix<M, N> &b) {
  for (int j = 0; j < N; j++)
    for (int i = 0; i < M; i++)
      a(i, j) -= b(i, j);
  return a;
}
template <int M, int N> DEVICE Matrix<N, M> transpose(const Matrix<M, N> &a) {
  Matrix<N, M> t;
  for (int j = 0; j < N; j++)
    for (int i = 0; i < M; i++)
      t(j, i) = a(i, j);
  return t;
}

struct Model {
  Matrix<4, 4> transition, noise;
  Matrix<2, 4> observation;
};
struct Detection {
  Matrix<2, 1> position;
  float variance;
};
struct Track {
  Matrix<4, 1> state;
  Matrix<4, 4> covariance;
};

KERNEL kalman(const Model *R model, const Detection *R detections, int frames,
              float gate, Track *R tracks, int n) {
  int i = GLOBAL(x);
  if (i >= n)
    return;
  const Matrix<4, 4> f = model->transition, noise = model->noise;
  const Matrix<2, 4> h = model->observation;
  Matrix<4, 1> x = {};
  Matrix<4, 4> p = {};
  for (int k = 0; k < 4; k++)
    p(k, k) = 1;
  for (int frame = 0; frame < frames; frame++) {
    x = f * x;
    p = f * p * transpose(f) + noise;
    Detection detection = detections[frame * n + i];
    if (detection.variance >= gate)
      continue;
    Matrix<4, 2> cross = p * transpose(h);
    Matrix<2, 2> s = h * cross;
    s(0, 0) += detection.variance, s(1, 1) += detection.variance;
    float det = s(0, 0) * s(1, 1) - s(1, 0) * s(0, 1);
    if (det == 0)
      continue;
    Matrix<2, 2> inverse = {
        {{s(1, 1) / det, -s(1, 0) / det}, {-s(0, 1) / det, s(0, 0) / det}}};
    Matrix<4, 2> gain = cross * inverse;
    x = x + gain * (detection.position - h * x);
    p = p - gain * (h * p);
  }
  tracks[i] = {x, p};
}

enum LightKind { SUN, POINT, SPOT };
struct Light {
  LightKind kind;
  float3 colour, place, axis;
  float cutoff;
};
struct Surface {
  float3 position, normal, albedo;
  float roughness, metallic;
};

DEVICE float3 unit(float3 v) { return v * (1 / sqrtf(dot(v, v))); }

DEVICE float3 reflect(const Surface &s, float3 view, float3 towards) {
  constexpr float PI = 3.14159265f;
  float lit = dot(s.normal, towards);
  if (lit <= 0)
    return {0, 0, 0};
  float3 halfway = unit(view + towards), one = {1, 1, 1};
  float seen = fmaxf(dot(s.normal, view), 1e-4f),
        aligned = fmaxf(dot(s.normal, halfway), 0);
  float alpha = s.roughness * s.roughness;
  float lobe = aligned * aligned * (alpha * alpha - 1) + 1;
  float facets = alpha * alpha / (PI * lobe * lobe);
  float shadow = (lit * (2 - alpha) + alpha) * (seen * (2 - alpha) + alpha);
  float3 base = one * (0.04f * (1 - s.metallic)) + s.albedo * s.metallic;
  float grazing = 1 - dot(halfway, view);
  float3 fresnel =
      base + (one - base) * (grazing * grazing * grazing * grazing * grazing);
  float3 diffuse = (one - fresnel) * s.albedo * ((1 - s.metallic) / PI);
  return (diffuse + fresnel * (facets / shadow)) * lit;
}

KERNEL shading(const Surface *R surfaces, int n, const Light *R lights,
               int count, const float3 *R eye, float3 *R out) {
  int i = GLOBAL(x);
  if (i >= n)
    return;
  Surface surface = surfaces[i];
  float3 view = unit(*eye - surface.position), sum = {0, 0, 0};
  for (int k = 0; k < count; k++) {
    const Light &light = lights[k];
    float3 towards = light.place, radiance = light.colour;
    if (light.kind != SUN) {
      float3 offset = light.place - surface.position;
      float square = dot(offset, offset);
      towards = unit(offset);
      radiance = {radiance.x / square, radiance.y / square,
                  radiance.z / square};
    }
    if (light.kind == SPOT)
      radiance =
          radiance * __saturatef((-dot(towards, light.axis) - light.cutoff) /
                                 (1 - light.cutoff));
    sum = sum + reflect(surface, view, towards) * radiance;
  }
  out[i] = {sum.x / (sum.x + 1), sum.y / (sum.y + 1), sum.z / (sum.z + 1)};
}

DEVICE int insert_zero(int index, int bit) {
  int below = index & ((1 << bit) - 1);
  return (index - below) << 1 | below;
}

KERNEL quantum_gate(float2 *R state, int n, const float2 *R gate, int low,
                    int high) {
  int i = GLOBAL(x);
  if (i >= n / 4)
    return;
  int base = insert_zero(insert_zero(i, low), high);
  int places[] = {base, base | 1 << low, base | 1 << high,
                  base | 1 << low | 1 << high};
  float2 before[4];
  for (int k = 0; k < 4; k++)
    before[k] = state[places[k]];
  for (int row = 0; row < 4; row++) {
    float2 sum = {0, 0};
    for (int k = 0; k < 4; k++) {
      float2 g = gate[4 * row + k], a = before[k];
      sum.x += g.x * a.x - g.y * a.y;
      sum.y += g.x * a.y + g.y * a.x;
    }
    state[places[row]] = sum;
  }
}
