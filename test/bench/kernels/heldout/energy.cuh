struct Complex {
  float re, im;
};

DEVICE Complex operator+(Complex a, Complex b) {
  return {a.re + b.re, a.im + b.im};
}
DEVICE Complex operator-(Complex a, Complex b) {
  return {a.re - b.re, a.im - b.im};
}
DEVICE Complex operator*(Complex a, Complex b) {
  return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}
DEVICE Complex conjugate(Complex a) { return {a.re, -a.im}; }
DEVICE float norm_sqr(Complex a) { return a.re * a.re + a.im * a.im; }
DEVICE Complex operator/(Complex a, Complex b) {
  float size = norm_sqr(b);
  return {(a.re * b.re + a.im * b.im) / size,
          (a.im * b.re - a.re * b.im) / size};
}

struct Line {
  unsigned from;
  Complex impedance;
};

struct Flow {
  float lowest_voltage;
  Complex supplied;
};

KERNEL power_flow(const Line *R lines, const Complex *R loads, float tolerance,
                  Flow *R flows, int patterns) {
  constexpr int LINES = 32, MOST_SWEEPS = 20;
  int i = GLOBAL(x);
  if (i >= patterns)
    return;
  Complex voltages[LINES + 1];
  for (Complex &voltage : voltages)
    voltage = {1, 0};
  Flow flow = {};
  for (int sweep = 0; sweep < MOST_SWEEPS; sweep++) {
    Complex currents[LINES + 1] = {};
    for (int k = LINES - 1; k >= 0; k--) {
      Complex current = currents[k + 1] +
                        conjugate(loads[k * patterns + i] / voltages[k + 1]);
      currents[k + 1] = current;
      currents[lines[k].from] = currents[lines[k].from] + current;
    }
    float change = 0;
    for (int k = 0; k < LINES; k++) {
      Complex voltage =
          voltages[lines[k].from] - lines[k].impedance * currents[k + 1];
      change = fmaxf(change, norm_sqr(voltage - voltages[k + 1]));
      voltages[k + 1] = voltage;
    }
    if (change < tolerance * tolerance) {
      float lowest = INFINITY;
      for (Complex voltage : voltages)
        lowest = fminf(lowest, norm_sqr(voltage));
      flow = {sqrtf(lowest), conjugate(currents[0])};
      break;
    }
  }
  flows[i] = flow;
}

struct Muon {
  float momentum, rapidity, azimuth;
  int16_t charge;
  uint16_t hits;
};

struct Selection {
  float least_momentum, widest_rapidity;
  unsigned fewest_hits;
  float lightest, bins_per_octave;
};

DEVICE bool accepts(const Selection &selection, const Muon &muon) {
  return muon.momentum > selection.least_momentum &&
         fabsf(muon.rapidity) < selection.widest_rapidity &&
         muon.hits >= selection.fewest_hits;
}

DEVICE float pair_mass(const Muon &a, const Muon &b) {
  float opening = coshf(a.rapidity - b.rapidity) - cosf(a.azimuth - b.azimuth);
  return sqrtf(2 * a.momentum * b.momentum * opening);
}

KERNEL dimuon_spectrum(const Muon *R muons, const unsigned *R offsets,
                       int events, Selection selection, unsigned *R spectrum) {
  constexpr int BINS = 512;
  __shared__ unsigned counts[BINS];
  for (int bin = threadIdx.x; bin < BINS; bin += blockDim.x)
    counts[bin] = 0;
  __syncthreads();
  for (int i = GLOBAL(x); i < events; i += gridDim.x * blockDim.x) {
    int end = offsets[i + 1];
    for (int a = offsets[i]; a < end; a++) {
      const Muon &first = muons[a];
      if (!accepts(selection, first))
        continue;
      for (int b = a + 1; b < end; b++) {
        const Muon &second = muons[b];
        if (second.charge == first.charge || !accepts(selection, second))
          continue;
        float place = log2f(pair_mass(first, second) / selection.lightest) *
                      selection.bins_per_octave;
        if (place >= 0 && place < BINS)
          atomicAdd(&counts[int(place)], 1u);
      }
    }
  }
  __syncthreads();
  for (int bin = threadIdx.x; bin < BINS; bin += blockDim.x)
    atomicAdd(&spectrum[bin], counts[bin]);
}
