KERNEL maxwell(const float *R hx, const float *R hy, const float *R hz,
               const uint8_t *R kinds, const float2 *R media, int side,
               float *R ex, float *R ey, float *R ez) {
  int x = GLOBAL(x), y = GLOBAL(y), z = GLOBAL(z);
  if (x == 0 || x >= side || y == 0 || y >= side || z == 0 || z >= side)
    return;
  int at = (z * side + y) * side + x, dy = side, dz = side * side;
  float2 medium = media[kinds[at]];
  ex[at] = medium.x * ex[at] +
           medium.y * ((hz[at] - hz[at - dy]) - (hy[at] - hy[at - dz]));
  ey[at] = medium.x * ey[at] +
           medium.y * ((hx[at] - hx[at - dz]) - (hz[at] - hz[at - 1]));
  ez[at] = medium.x * ez[at] +
           medium.y * ((hy[at] - hy[at - 1]) - (hx[at] - hx[at - dy]));
}

// Matrices are indexed by column, then by row.
struct Tetrahedron {
  int corners[4];
  double rest_inverse[3][3], volume;
};

struct Solid {
  double mu, lambda;
};

KERNEL elasticity(Solid solid, const Tetrahedron *R elements, int n,
                  const double *R positions, double *R forces) {
  int i = GLOBAL(x);
  if (i >= n)
    return;
  Tetrahedron element = elements[i];
  double edges[3][3], f[3][3] = {}, cofactors[3][3], stress[3][3] = {};
  for (int c = 0; c < 3; c++)
    for (int r = 0; r < 3; r++)
      edges[c][r] = positions[3 * element.corners[c + 1] + r] -
                    positions[3 * element.corners[0] + r];
  for (int c = 0; c < 3; c++)
    for (int r = 0; r < 3; r++)
      for (int k = 0; k < 3; k++)
        f[c][r] += edges[k][r] * element.rest_inverse[c][k];
  for (int c = 0; c < 3; c++)
    for (int r = 0; r < 3; r++) {
      int c1 = (c + 1) % 3, c2 = (c + 2) % 3, r1 = (r + 1) % 3,
          r2 = (r + 2) % 3;
      cofactors[c][r] = f[c1][r1] * f[c2][r2] - f[c2][r1] * f[c1][r2];
    }
  double swelling = f[0][0] * cofactors[0][0] + f[1][0] * cofactors[1][0] +
                    f[2][0] * cofactors[2][0];
  if (swelling > 0) {
    double pressure = solid.lambda * log(swelling);
    for (int c = 0; c < 3; c++)
      for (int r = 0; r < 3; r++) {
        double dual = cofactors[c][r] / swelling;
        stress[c][r] = (f[c][r] - dual) * solid.mu + dual * pressure;
      }
  }
  double pulls[4][3] = {};
  for (int c = 0; c < 3; c++)
    for (int r = 0; r < 3; r++) {
      for (int k = 0; k < 3; k++)
        pulls[c + 1][r] += stress[k][r] * element.rest_inverse[k][c];
      pulls[c + 1][r] *= -element.volume;
      pulls[0][r] -= pulls[c + 1][r];
    }
  for (int c = 0; c < 4; c++)
    for (int r = 0; r < 3; r++)
      forces[12 * i + 3 * c + r] = pulls[c][r];
}
