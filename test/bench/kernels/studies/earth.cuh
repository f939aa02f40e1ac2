struct Place {
  double latitude, longitude;
};

struct Ellipsoid {
  double radius, flattening;
};

constexpr double DEGREE = 3.14159265358979323846 / 180;

DEVICE void reduced_latitude(double flattening, double latitude, double &sine,
                             double &cosine) {
  double tangent = (1 - flattening) * tan(latitude * DEGREE);
  cosine = 1 / sqrt(1 + tangent * tangent);
  sine = tangent * cosine;
}

DEVICE double vincenty(Ellipsoid earth, Place from, Place to) {
  double f = earth.flattening, sin1, cos1, sin2, cos2;
  reduced_latitude(f, from.latitude, sin1, cos1);
  reduced_latitude(f, to.latitude, sin2, cos2);
  double apart = (to.longitude - from.longitude) * DEGREE, lambda = apart;
  for (int round = 0; round < 100; round++) {
    double sin_lambda, cos_lambda;
    sincos(lambda, &sin_lambda, &cos_lambda);
    double east = cos2 * sin_lambda;
    double north = cos1 * sin2 - sin1 * cos2 * cos_lambda;
    double sine = sqrt(east * east + north * north);
    if (sine == 0)
      return 0;
    double cosine = sin1 * sin2 + cos1 * cos2 * cos_lambda;
    double angle = atan2(sine, cosine);
    double sin_azimuth = cos1 * east / sine;
    double cos2_azimuth = 1 - sin_azimuth * sin_azimuth;
    double m = cos2_azimuth == 0 ? 0 : cosine - 2 * sin1 * sin2 / cos2_azimuth;
    double c = f / 16 * cos2_azimuth * (4 + f * (4 - 3 * cos2_azimuth));
    double series = angle + c * sine * (m + c * cosine * (2 * m * m - 1));
    double next = apart + (1 - c) * f * sin_azimuth * series;
    if (fabs(next - lambda) < 1e-12) {
      double ratio = 1 - f, u = cos2_azimuth * (1 / (ratio * ratio) - 1);
      double a = 1 + u / 16384 * (4096 + u * (-768 + u * (320 - 175 * u)));
      double b = u / 1024 * (256 + u * (-128 + u * (74 - 47 * u)));
      double third = b / 6 * m * (4 * sine * sine - 3) * (4 * m * m - 3);
      double excess =
          b * sine * (m + b / 4 * (cosine * (2 * m * m - 1) - third));
      return earth.radius * ratio * a * (angle - excess);
    }
    lambda = next;
  }
  return NAN;
}

KERNEL geodesics(Ellipsoid earth, const Place *R starts, const Place *R ends,
                 double *R distances, int n) {
  int i = GLOBAL(x);
  if (i < n)
    distances[i] = vincenty(earth, starts[i], ends[i]);
}

struct Echo {
  int x, y, z;
  uint16_t intensity;
  uint8_t numbers, kind;
};

struct Raster {
  int west, south;
  unsigned spacing, columns, rows;
};

struct Plot {
  unsigned echoes, intensity;
  int lowest, highest;
};

KERNEL elevation(const Echo *R echoes, int n, Raster raster, Plot *R plots) {
  constexpr int LOW_NOISE = 7, HIGH_NOISE = 18;
  for (int i = GLOBAL(x); i < n; i += gridDim.x * blockDim.x) {
    const Echo &echo = echoes[i];
    if (echo.kind == LOW_NOISE || echo.kind == HIGH_NOISE ||
        (echo.numbers & 15) != echo.numbers >> 4)
      continue;
    int x = echo.x - raster.west, y = echo.y - raster.south;
    if (x < 0 || y < 0)
      continue;
    unsigned column = x / raster.spacing, row = y / raster.spacing;
    if (column >= raster.columns || row >= raster.rows)
      continue;
    Plot *plot = &plots[row * raster.columns + column];
    atomicAdd(&plot->echoes, 1u);
    atomicAdd(&plot->intensity, unsigned(echo.intensity));
    atomicMin(&plot->lowest, echo.z);
    atomicMax(&plot->highest, echo.z);
  }
}
