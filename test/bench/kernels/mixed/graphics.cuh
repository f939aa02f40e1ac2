struct alignas(16) Meshlet {
  float3 centre;
  float radius;
  float3 axis;
  float spread;
};

struct Instance {
  float3 columns[3], origin;
  float scale;
};

struct alignas(8) Draw {
  int instance, meshlet;
};

struct Plane {
  float3 inward;
  float offset;
};

struct Camera {
  Plane frustum[6];
  float3 eye;
  float pixel_angle;
};

enum class Verdict : uint8_t { Outside, TooSmall, FacesAway, Visible };

DEVICE float3 rotate(const Instance &instance, float3 v) {
  return instance.columns[0] * v.x + instance.columns[1] * v.y +
         instance.columns[2] * v.z;
}

DEVICE Verdict judge(const Camera &camera, const Meshlet &meshlet,
                     const Instance &instance) {
  float3 centre =
      rotate(instance, meshlet.centre) * instance.scale + instance.origin;
  float radius = meshlet.radius * instance.scale;
  for (const Plane &plane : camera.frustum)
    if (dot(plane.inward, centre) + plane.offset < -radius)
      return Verdict::Outside;
  float3 sight = centre - camera.eye;
  float distance = sqrtf(dot(sight, sight));
  if (radius < camera.pixel_angle * distance)
    return Verdict::TooSmall;
  if (dot(sight, rotate(instance, meshlet.axis)) >
      meshlet.spread * distance + radius)
    return Verdict::FacesAway;
  return Verdict::Visible;
}

// Decides which meshlets the camera can see, and counts those of each instance.
KERNEL meshlet_culling(Camera camera, const Meshlet *R meshlets,
                       const Instance *R instances, const Draw *R draws,
                       unsigned *R counts, Verdict *R verdicts, int n) {
  int i = GLOBAL(x);
  if (i >= n)
    return;
  Draw draw = draws[i];
  Verdict verdict =
      judge(camera, meshlets[draw.meshlet], instances[draw.instance]);
  verdicts[i] = verdict;
  if (verdict == Verdict::Visible)
    atomicAdd(&counts[draw.instance], 1);
}

struct Atmosphere {
  float ground, top, air_height, haze_height;
  float air_scattering[3], haze_scattering, haze_asymmetry;
  int view_steps, sun_steps;
};

struct Ray {
  float radius, cosine;
};

DEVICE float radius_at(Ray ray, float t) {
  return sqrtf(ray.radius * ray.radius + t * (2 * ray.radius * ray.cosine + t));
}

DEVICE float discriminant(Ray ray, float sphere) {
  float along = ray.radius * ray.cosine;
  return along * along + (sphere - ray.radius) * (sphere + ray.radius);
}

DEVICE float exit_distance(Ray ray, float sphere) {
  return sqrtf(fmaxf(discriminant(ray, sphere), 0)) - ray.radius * ray.cosine;
}

// Air in x, and haze in y.
DEVICE float2 matter(const Atmosphere &atmosphere, float radius, float step) {
  float depth = atmosphere.ground - radius;
  return {expf(depth / atmosphere.air_height) * step,
          expf(depth / atmosphere.haze_height) * step};
}

DEVICE float2 matter_to_sun(const Atmosphere &atmosphere, Ray ray) {
  float step = exit_distance(ray, atmosphere.top) / atmosphere.sun_steps;
  float2 total = {};
  for (int k = 0; k < atmosphere.sun_steps; k++) {
    float2 part = matter(atmosphere, radius_at(ray, (k + 0.5f) * step), step);
    total.x += part.x;
    total.y += part.y;
  }
  return total;
}

// Makes a panorama of the sky from the sunlight that air and haze scatter once.
KERNEL sky_scattering(Atmosphere atmosphere, float altitude,
                      float sun_elevation, int width, int height,
                      float3 *R sky) {
  constexpr float PI = 3.14159265f;
  int i = GLOBAL(x);
  if (i >= width * height)
    return;
  float azimuth = (i % width + 0.5f) / width * (2 * PI);
  float elevation = (i / width + 0.5f) / height * (PI / 2);
  float up, level, sun_up, sun_level;
  sincosf(elevation, &up, &level);
  sincosf(sun_elevation, &sun_up, &sun_level);
  float towards_sun = level * sun_level * cosf(azimuth) + up * sun_up;
  float g = atmosphere.haze_asymmetry, base = 1 + g * g - 2 * g * towards_sun;
  float air_phase = 3 / (16 * PI) * (1 + towards_sun * towards_sun);
  float haze_phase = (1 - g * g) / (4 * PI * base * sqrtf(base));
  Ray view = {atmosphere.ground + altitude, up};
  float step = exit_distance(view, atmosphere.top) / atmosphere.view_steps;
  float air_so_far = 0, haze_so_far = 0, light[3] = {};
  for (int k = 0; k < atmosphere.view_steps; k++) {
    float t = (k + 0.5f) * step, radius = radius_at(view, t);
    float2 here = matter(atmosphere, radius, step);
    air_so_far += here.x;
    haze_so_far += here.y;
    Ray to_sun = {radius, (view.radius * sun_up + t * towards_sun) / radius};
    if (to_sun.cosine < 0 && discriminant(to_sun, atmosphere.ground) > 0)
      continue;
    float2 more = matter_to_sun(atmosphere, to_sun);
    float haze_depth = atmosphere.haze_scattering * (haze_so_far + more.y);
    float from_haze = atmosphere.haze_scattering * here.y * haze_phase;
#pragma unroll
    for (int c = 0; c < 3; c++) {
      float scattering = atmosphere.air_scattering[c];
      float depth = scattering * (air_so_far + more.x) + haze_depth;
      light[c] += (scattering * here.x * air_phase + from_haze) * expf(-depth);
    }
  }
  sky[i] = {light[0], light[1], light[2]};
}
