constexpr float GAS_CONSTANT = 287.04f, HEAT_CAPACITY = 1005.7f;
constexpr float LATENT_HEAT = 2.501e6f, EPSILON = 0.622f;

struct Air {
  float pressure, temperature, vapour;
};

struct Instability {
  float cloud_base, available, inhibition;
};

DEVICE float saturation(float pressure, float temperature) {
  float partial =
      6.112f * expf(17.67f * (temperature - 273.15f) / (temperature - 29.65f));
  return EPSILON * partial / (pressure - partial);
}

DEVICE float virtual_temperature(Air air) {
  return air.temperature * (1 + 0.61f * air.vapour);
}

DEVICE float cloud_base(Air air) {
  float partial = air.pressure * air.vapour / (EPSILON + air.vapour);
  float cooled =
      2840 / (3.5f * logf(air.temperature) - logf(partial) - 4.805f) + 55;
  return fminf(air.pressure * powf(cooled / air.temperature, 3.5f),
               air.pressure);
}

DEVICE void lift_dry(Air &air, float pressure) {
  air.temperature *=
      powf(pressure / air.pressure, GAS_CONSTANT / HEAT_CAPACITY);
  air.pressure = pressure;
}

DEVICE void lift_moist(Air &air, float pressure) {
  float t = air.temperature, heat = LATENT_HEAT * air.vapour;
  float capacity =
      HEAT_CAPACITY + heat * (LATENT_HEAT * EPSILON) / (GAS_CONSTANT * t * t);
  air.temperature +=
      (GAS_CONSTANT * t + heat) / capacity * logf(pressure / air.pressure);
  air.pressure = pressure;
  air.vapour = saturation(pressure, air.temperature);
}

KERNEL parcel_ascent(const Air *R air, int levels, float lid,
                     Instability *R results, int columns) {
  int i = GLOBAL(x);
  if (i >= columns)
    return;
  Air parcel = air[i];
  float base = cloud_base(parcel), available = 0, inhibition = 0;
  for (int level = 1; level < levels; level++) {
    Air around = air[level * columns + i];
    float thickness = logf(parcel.pressure / around.pressure);
    if (parcel.pressure > base)
      lift_dry(parcel, fmaxf(around.pressure, base));
    if (around.pressure < base)
      lift_moist(parcel, around.pressure);
    float excess = virtual_temperature(parcel) - virtual_temperature(around);
    float work = GAS_CONSTANT * excess * thickness;
    if (work > 0)
      available += work;
    else if (around.pressure > lid)
      inhibition -= work;
  }
  results[i] = {base, available, inhibition};
}

struct Observation {
  float time, brightness, weight;
};

DEVICE float block_sum(float value) {
  __shared__ float parts[32];
  unsigned lane = threadIdx.x % 32;
  value = warp_sum(value);
  if (lane == 0)
    parts[threadIdx.x / 32] = value;
  __syncthreads();
  value = lane < blockDim.x / 32 ? parts[lane] : 0;
  __syncthreads();
  return warp_sum(value);
}

KERNEL periodogram(const Observation *R observations, const unsigned *R offsets,
                   float resolution, float *R powers, int frequencies) {
  constexpr float TAU = 6.283185307179586f;
  int star = blockIdx.y, count = offsets[star + 1] - offsets[star];
  const Observation *curve = observations + offsets[star];
  float total = 0, weight = 0;
  for (int k = threadIdx.x; k < count; k += blockDim.x) {
    total += curve[k].weight * curve[k].brightness;
    weight += curve[k].weight;
  }
  total = block_sum(total);
  float mean = total / block_sum(weight);
  for (int k = threadIdx.x; k < frequencies; k += blockDim.x) {
    float speed = TAU * resolution * (k + 1);
    float sin_sin = 0, sin_cos = 0, cos_cos = 0, s = 0, c = 0;
    for (int j = 0; j < count; j++) {
      Observation seen = curve[j];
      float sine, cosine, value = seen.brightness - mean;
      sincosf(speed * seen.time, &sine, &cosine);
      float weighted_sin = seen.weight * sine;
      float weighted_cos = seen.weight * cosine;
      sin_sin += weighted_sin * sine;
      sin_cos += weighted_sin * cosine;
      cos_cos += weighted_cos * cosine;
      s += weighted_sin * value;
      c += weighted_cos * value;
    }
    float determinant = sin_sin * cos_cos - sin_cos * sin_cos;
    float explained = cos_cos * s * s + sin_sin * c * c - 2 * sin_cos * s * c;
    powers[star * frequencies + k] =
        determinant > 0 ? explained / determinant : 0;
  }
}
