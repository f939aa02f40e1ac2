// Dense, sparse and complex linear algebra.

template <int N> struct Square {
  double m[N][N];
};

template <int N>
DEVICE Square<N> operator*(const Square<N> &a, const Square<N> &b) {
  Square<N> product;
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++) {
      double sum = 0;
      for (int k = 0; k < N; k++)
        sum += a.m[i][k] * b.m[k][j];
      product.m[i][j] = sum;
    }
  return product;
}

constexpr int MAX_SQUARINGS = 30;

// Exponentials of small matrices, by scaling, a Taylor series and squaring.
KERNEL matrix_exponential(const Square<4> *R matrices, int terms,
                          Square<4> *R exponentials, int n) {
  int index = GLOBAL(x);
  if (index >= n)
    return;
  Square<4> a = matrices[index], series;
  double norm = 0, scale = 1;
  for (int i = 0; i < 4; i++) {
    double sum = 0;
    for (int j = 0; j < 4; j++)
      sum += fabs(a.m[i][j]);
    norm = fmax(norm, sum);
  }
  int squarings = 0;
  for (; norm * scale > 0.5 && squarings < MAX_SQUARINGS; squarings++)
    scale *= 0.5;
  for (int i = 0; i < 4; i++)
    for (int j = 0; j < 4; j++) {
      a.m[i][j] *= scale;
      series.m[i][j] = i == j;
    }
  for (int k = terms; k >= 1; k--) {
    series = a * series;
    double factor = 1.0 / k;
    for (int i = 0; i < 4; i++)
      for (int j = 0; j < 4; j++)
        series.m[i][j] = (i == j) + series.m[i][j] * factor;
  }
  for (int k = 0; k < squarings; k++)
    series = series * series;
  exponentials[index] = series;
}

struct Nonzero {
  int j, k;
  float value;
};

// A sparse tensor times the Khatri-Rao product of two factors.
KERNEL khatri_rao(const int *R offsets, const Nonzero *R nonzeros,
                  const float *R second, const float *R third, float *R product,
                  int rank, int rows) {
  int r = GLOBAL(x), i = GLOBAL(y);
  if (r >= rank || i >= rows)
    return;
  float sum = 0;
  for (int e = offsets[i], end = offsets[i + 1]; e < end; e++) {
    Nonzero entry = nonzeros[e];
    sum += entry.value * second[entry.j * rank + r] * third[entry.k * rank + r];
  }
  product[i * rank + r] = sum;
}

// The power in each beam of an antenna array at each time.
KERNEL beam_power(const float2 *R weights, const float2 *R samples,
                  int antennas, float *R powers, int times, int beams) {
  int time = GLOBAL(x), beam = GLOBAL(y);
  if (time >= times || beam >= beams)
    return;
  float re = 0, im = 0;
  for (int a = 0; a < antennas; a++) {
    float2 w = weights[beam * antennas + a], s = samples[a * times + time];
    re += w.x * s.x + w.y * s.y;
    im += w.x * s.y - w.y * s.x;
  }
  powers[beam * times + time] = re * re + im * im;
}
