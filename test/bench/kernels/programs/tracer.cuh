struct Ball {
  float3 centre;
  float radius;
  float3 colour;
  enum { MATTE, METAL, GLASS, LAMP } material;
  float amount;
};

DEVICE float3 normalize(float3 v) { return v * (1 / sqrtf(dot(v, v))); }
DEVICE float3 reflect(float3 v, float3 normal) {
  return v - normal * (2 * dot(v, normal));
}

DEVICE float next_float(unsigned &state) {
  state = state * 747796405 + 2891336453u;
  unsigned word = (state >> ((state >> 28) + 4) ^ state) * 277803737;
  return ((word >> 22 ^ word) >> 8) / 16777216.0f;
}

DEVICE float3 next_direction(unsigned &state) {
  float z = 2 * next_float(state) - 1, s, c;
  sincosf(6.28318530717958647692f * next_float(state), &s, &c);
  float radius = sqrtf(1 - z * z);
  return {c * radius, s * radius, z};
}

DEVICE float3 trace(const Ball *R scene, int count, float3 origin,
                    float3 direction, unsigned &state) {
  float3 tint = {1, 1, 1};
  for (int bounce = 0; bounce < 8; bounce++) {
    float nearest = FLT_MAX;
    const Ball *ball = nullptr;
    for (int k = 0; k < count; k++) {
      float3 to = scene[k].centre - origin;
      float along = dot(to, direction),
            inside = scene[k].radius * scene[k].radius -
                     (dot(to, to) - along * along);
      if (inside < 0)
        continue;
      float half = sqrtf(inside),
            t = along - half > 1e-3f ? along - half : along + half;
      if (t > 1e-3f && t < nearest)
        nearest = t, ball = scene + k;
    }
    if (!ball) {
      float up = 0.5f * direction.y + 0.5f;
      return tint * (float3{1, 1, 1} * (1 - up) + float3{0.5f, 0.7f, 1} * up);
    }
    origin = origin + direction * nearest;
    tint = tint * ball->colour;
    float3 out = origin - ball->centre,
           normal = {out.x / ball->radius, out.y / ball->radius,
                     out.z / ball->radius};
    switch (ball->material) {
    case Ball::LAMP:
      return tint;
    case Ball::MATTE:
      direction = normal + next_direction(state);
      break;
    case Ball::METAL:
      direction =
          reflect(direction, normal) + next_direction(state) * ball->amount;
      break;
    case Ball::GLASS: {
      float ratio = ball->amount;
      if (dot(direction, normal) < 0)
        ratio = 1 / ratio;
      else
        normal = normal * -1;
      float cosine = dot(normal, direction),
            k = 1 - ratio * ratio * (1 - cosine * cosine);
      direction =
          k < 0 || next_float(state) < 0.05f
              ? reflect(direction, normal)
              : direction * ratio - normal * (ratio * cosine + sqrtf(k));
    }
    }
    direction = normalize(direction);
  }
  return {0, 0, 0};
}

KERNEL path_tracer(const Ball *R scene, int count, int side, int samples,
                   float3 *R picture) {
  int x = GLOBAL(x), y = GLOBAL(y), pixel = y * side + x;
  unsigned state = pixel * 0x9E3779B9;
  float3 light = {0, 0, 0};
  for (int sample = 0; sample < samples; sample++) {
    float u = (x + next_float(state)) / side - 0.5f,
          v = (y + next_float(state)) / side - 0.5f;
    light =
        light + trace(scene, count, {0, 1.5f, -8}, normalize({u, v, 1}), state);
  }
  picture[pixel] = {powf(light.x / samples, 1 / 2.2f),
                    powf(light.y / samples, 1 / 2.2f),
                    powf(light.z / samples, 1 / 2.2f)};
}
