struct Complex {
  double re, im;
};

DEVICE Complex operator+(Complex a, Complex b) {
  return {a.re + b.re, a.im + b.im};
}
DEVICE Complex operator+(Complex a, double s) { return {a.re + s, a.im}; }
DEVICE Complex operator-(Complex a, Complex b) {
  return {a.re - b.re, a.im - b.im};
}
DEVICE Complex operator-(double s, Complex a) { return {s - a.re, -a.im}; }
DEVICE Complex operator*(Complex a, Complex b) {
  return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}
DEVICE Complex operator*(Complex a, double s) { return {a.re * s, a.im * s}; }
DEVICE Complex operator/(Complex a, double s) { return {a.re / s, a.im / s}; }
DEVICE Complex operator/(Complex a, Complex b) {
  return Complex{a.re * b.re + a.im * b.im, a.im * b.re - a.re * b.im} /
         (b.re * b.re + b.im * b.im);
}

DEVICE Complex polar(double radius, double angle) {
  double sine, cosine;
  sincos(angle, &sine, &cosine);
  return {radius * cosine, radius * sine};
}
DEVICE Complex complex_exp(Complex a) { return polar(exp(a.re), a.im); }
DEVICE Complex complex_log(Complex a) {
  return {log(hypot(a.re, a.im)), atan2(a.im, a.re)};
}
DEVICE Complex complex_sqrt(Complex a) {
  return polar(sqrt(hypot(a.re, a.im)), atan2(a.im, a.re) / 2);
}

struct Heston {
  double variance, long_run, reversion, volatility, correlation;
};

struct Contract {
  double forward, strike, years, discount;
  int model;
  enum { CALL, PUT } payoff;
};

struct alignas(16) Abscissa {
  double place, weight;
};

DEVICE Complex heston_exponent(const Heston &model, double u, double years) {
  double skew = model.volatility * model.correlation;
  double squared = model.volatility * model.volatility;
  Complex drift = {model.reversion - 0.5 * skew, -skew * u};
  Complex root = complex_sqrt(drift * drift + squared * (u * u + 0.25));
  Complex gap = drift - root, ratio = gap / (drift + root);
  Complex decay = complex_exp(root * -years), rest = 1 - ratio * decay;
  Complex from_mean = gap * years - complex_log(rest / (1 - ratio)) * 2;
  Complex from_start = gap * (1 - decay) / rest;
  return (from_mean * (model.reversion * model.long_run) +
          from_start * model.variance) /
         squared;
}

// Prices a European option in each warp, under Heston's model.
KERNEL heston_prices(const Heston *R models, const Abscissa *R quadrature,
                     int points, const Contract *R contracts, double *R prices,
                     int n) {
  constexpr double PI = 3.141592653589793;
  int i = GLOBAL(y), lane = threadIdx.x;
  if (i >= n)
    return;
  Contract contract = contracts[i];
  Heston model = models[contract.model];
  double moneyness = log(contract.forward / contract.strike), integral = 0;
  for (int k = lane; k < points; k += 32) {
    Abscissa point = quadrature[k];
    double u = point.place;
    Complex exponent = heston_exponent(model, u, contract.years);
    exponent.im += u * moneyness;
    integral += point.weight * complex_exp(exponent).re / (u * u + 0.25);
  }
  for (int bits = 16; bits > 0; bits >>= 1)
    integral += __shfl_xor_sync(ALL, integral, bits);
  if (lane == 0) {
    double ceiling =
        contract.payoff == Contract::CALL ? contract.forward : contract.strike;
    double covered = sqrt(contract.forward * contract.strike) / PI * integral;
    prices[i] = contract.discount * (ceiling - covered);
  }
}
