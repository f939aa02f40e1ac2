constexpr int SHADES = 4096;

struct Profile {
  int black, matrix[3][3];
  uint8_t tones[SHADES];
};

DEVICE int reflect(int at, int size) {
  at = abs(at);
  return at < size ? at : 2 * size - 2 - at;
}

KERNEL demosaic(const uint16_t *R raw, const Profile *R profile,
                uchar4 *R picture, int width, int height) {
  int x = GLOBAL(x), y = GLOBAL(y);
  if (x >= width || y >= height)
    return;
  auto near = [&](int dx, int dy) -> int {
    return raw[reflect(y + dy, height) * width + reflect(x + dx, width)];
  };
  int centre = near(0, 0);
  int across = near(-1, 0) + near(1, 0), far_across = near(-2, 0) + near(2, 0);
  int down = near(0, -1) + near(0, 1), far_down = near(0, -2) + near(0, 2);
  int corners = near(-1, -1) + near(1, -1) + near(-1, 1) + near(1, 1);

  int own = 16 * centre;
  int green = 8 * centre + 4 * (across + down) - 2 * (far_across + far_down);
  int diagonal = 12 * centre + 4 * corners - 3 * (far_across + far_down);
  int in_row = 10 * centre + 8 * across - 2 * (corners + far_across) + far_down;
  int in_column =
      10 * centre + 8 * down - 2 * (corners + far_down) + far_across;
  int3 colour;
  if (y % 2 == 0)
    colour =
        x % 2 == 0 ? int3{own, green, diagonal} : int3{in_row, own, in_column};
  else
    colour =
        x % 2 == 0 ? int3{in_column, own, in_row} : int3{diagonal, green, own};

  int black = profile->black;
  colour = {(colour.x >> 4) - black, (colour.y >> 4) - black,
            (colour.z >> 4) - black};
  uint8_t tones[3];
  for (int c = 0; c < 3; c++) {
    const int *row = profile->matrix[c];
    int mixed = row[0] * colour.x + row[1] * colour.y + row[2] * colour.z;
    tones[c] = profile->tones[min(max(mixed >> 8, 0), SHADES - 1)];
  }
  picture[y * width + x] = {tones[0], tones[1], tones[2], 255};
}

struct Voxel {
  __half distance, weight;
};

struct Volume {
  float3 corner;
  float spacing;
  unsigned side;
  float truncation, heaviest;
};

struct Sensor {
  float focal[2], centre[2];
  unsigned width, height;
};

struct View {
  float4 columns[4];
};

DEVICE float3 xyz(float4 v) { return {v.x, v.y, v.z}; }

KERNEL depth_fusion(Volume volume, Sensor sensor, const View *R views,
                    int count, const uint16_t *R depths, Voxel *R voxels,
                    int n) {
  int i = GLOBAL(x);
  if (i >= n)
    return;
  unsigned side = volume.side;
  float3 cell = {float(i % side), float(i / side % side),
                 float(i / side / side)};
  float3 place = volume.corner + cell * volume.spacing;
  float distance = __half2float(voxels[i].distance);
  float weight = __half2float(voxels[i].weight);
  int pixels = sensor.width * sensor.height;
  for (int k = 0; k < count; k++) {
    const float4 *view = views[k].columns;
    float3 point = xyz(view[0]) * place.x + xyz(view[1]) * place.y +
                   xyz(view[2]) * place.z + xyz(view[3]);
    if (point.z <= 0)
      continue;
    float u = point.x / point.z * sensor.focal[0] + sensor.centre[0];
    float v = point.y / point.z * sensor.focal[1] + sensor.centre[1];
    if (!(u >= 0 && v >= 0 && u < sensor.width && v < sensor.height))
      continue;
    uint16_t depth =
        depths[k * pixels + unsigned(v) * sensor.width + unsigned(u)];
    if (depth == 0)
      continue;
    float clearance = depth * 0.001f - point.z;
    if (clearance > -volume.truncation) {
      float sample = fminf(clearance / volume.truncation, 1.0f);
      distance = (distance * weight + sample) / (weight + 1);
      weight = fminf(weight + 1, volume.heaviest);
    }
  }
  voxels[i] = {__float2half(distance), __float2half(weight)};
}

// Matrices lie column after column.
struct Camera {
  float3 rotation[3], translation;
  float focal, k1, k2;
};

struct Sighting {
  unsigned camera, landmark;
  float pixel[2];
};

struct Residual {
  float error[2], by_pose[6][2], by_landmark[3][2];
};

DEVICE Residual residual(const Camera &camera, float3 landmark,
                         const float pixel[2], float huber) {
  Residual result = {};
  const float3 *rotation = camera.rotation;
  float3 point = rotation[0] * landmark.x + rotation[1] * landmark.y +
                 rotation[2] * landmark.z + camera.translation;
  if (point.z < 0.1f)
    return result;
  float nearness = 1 / point.z, x = point.x * nearness, y = point.y * nearness;
  float r2 = x * x + y * y;
  float scale = camera.focal * (1 + r2 * (camera.k1 + camera.k2 * r2));
  float slope = 2 * camera.focal * (camera.k1 + 2 * camera.k2 * r2);
  float error[2] = {x * scale - pixel[0], y * scale - pixel[1]};
  float length = sqrtf(error[0] * error[0] + error[1] * error[1]);
  float weight = length > huber ? sqrtf(huber / length) : 1;

  float lens[2][2] = {{scale + x * slope * x, x * slope * y},
                      {y * slope * x, scale + y * slope * y}};
  for (int row = 0; row < 2; row++) {
    float a = lens[row][0], b = lens[row][1];
    float3 by_point = float3{a, b, -a * x - b * y} * (nearness * weight);
    result.error[row] = error[row] * weight;
    result.by_pose[0][row] = by_point.x;
    result.by_pose[1][row] = by_point.y;
    result.by_pose[2][row] = by_point.z;
    result.by_pose[3][row] = by_point.z * point.y - by_point.y * point.z;
    result.by_pose[4][row] = by_point.x * point.z - by_point.z * point.x;
    result.by_pose[5][row] = by_point.y * point.x - by_point.x * point.y;
    for (int column = 0; column < 3; column++)
      result.by_landmark[column][row] = dot(by_point, rotation[column]);
  }
  return result;
}

KERNEL reprojection(const Camera *R cameras, const float3 *R landmarks,
                    const Sighting *R sightings, float huber,
                    Residual *R residuals, int n) {
  int i = GLOBAL(x);
  if (i >= n)
    return;
  const Sighting &seen = sightings[i];
  residuals[i] = residual(cameras[seen.camera], landmarks[seen.landmark],
                          seen.pixel, huber);
}
