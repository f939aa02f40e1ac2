// Interest rates and options.

struct Curve {
  const double *tenors, *rates;
  int count;

  __device__ double rate(double time) const {
    int k = 0;
    while (k < count && tenors[k] < time)
      k++;
    if (k == 0)
      return rates[0];
    if (k == count)
      return rates[count - 1];
    double share = (time - tenors[k - 1]) / (tenors[k] - tenors[k - 1]);
    return rates[k - 1] + share * (rates[k] - rates[k - 1]);
  }

  __device__ double discount(double time) const {
    return exp(-rate(time) * time);
  }
};

enum class Pays { Fixed, Floating };

struct Swap {
  double notional, coupon, start, period;
  int payments;
  Pays pays;
};

// The value of each interest rate swap of a book under each scenario's curve.
KERNEL swap_values(const Swap *R swaps, const double *R tenors, int count,
                   const double *R curves, double *R values, int n,
                   int scenarios) {
  int i = GLOBAL(x), scenario = GLOBAL(y);
  if (i >= n || scenario >= scenarios)
    return;
  Swap swap = swaps[i];
  Curve curve = {tenors, curves + scenario * count, count};
  double annuity = 0;
  for (int k = 1; k <= swap.payments; k++)
    annuity += curve.discount(swap.start + k * swap.period);
  double fixed = swap.coupon * swap.period * annuity;
  double floating = curve.discount(swap.start) -
                    curve.discount(swap.start + swap.payments * swap.period);
  values[scenario * n + i] =
      swap.notional *
      (swap.pays == Pays::Fixed ? floating - fixed : fixed - floating);
}

enum class Right { Call, Put };

struct Quote {
  float forward, strike, years, premium;
  Right right;
};

constexpr float ARBITRAGE = -1, NO_CONVERGENCE = -2;
constexpr int MAX_ITERATIONS = 20;

DEVICE float normal_cdf(float x) { return 0.5f + 0.5f * erff(x * 0.70710678f); }
DEVICE float normal_pdf(float x) { return 0.3989423f * expf(-0.5f * x * x); }

DEVICE float volatility(Quote quote, float tolerance) {
  float forward = quote.forward, strike = quote.strike;
  float call = quote.right == Right::Call ? quote.premium
                                          : quote.premium + forward - strike;
  if (call <= fmaxf(forward - strike, 0) || call >= forward)
    return ARBITRAGE;
  float moneyness = logf(forward / strike);
  float deviation = fmaxf(sqrtf(2 * fabsf(moneyness)), 0.05f);
  for (int k = 0; k < MAX_ITERATIONS; k++) {
    float d = moneyness / deviation + 0.5f * deviation;
    float price = forward * normal_cdf(d) - strike * normal_cdf(d - deviation);
    float step = (price - call) / (forward * normal_pdf(d));
    deviation -= step;
    if (fabsf(step) < tolerance)
      return deviation / sqrtf(quote.years);
  }
  return NO_CONVERGENCE;
}

// The volatilities that undiscounted premiums imply in Black's model.
KERNEL implied_volatility(const Quote *R quotes, float tolerance,
                          float *R volatilities, int n) {
  int i = GLOBAL(x);
  if (i < n)
    volatilities[i] = volatility(quotes[i], tolerance);
}
