DEVICE float length(float3 a) { return sqrtf(dot(a, a)); }

struct Quaternion {
  float3 v;
  float w;
};

DEVICE Quaternion operator*(Quaternion a, Quaternion b) {
  return {b.v * a.w + a.v * b.w + cross(a.v, b.v), a.w * b.w - dot(a.v, b.v)};
}

DEVICE float3 rotate(Quaternion q, float3 p) {
  float3 t = cross(q.v, p) * 2;
  return t * q.w + cross(q.v, t) + p;
}

enum Motion { REVOLUTE, PRISMATIC };

struct Ball {
  float3 centre;
  float radius;
};

struct Joint {
  Quaternion rotation;
  float3 translation, axis;
  Motion motion;
  Ball hull;
};

KERNEL arm_clearance(const Joint *R arm, const Ball *R obstacles, int count,
                     const float *R postures, float *R clearances, int n) {
  constexpr int JOINTS = 7;
  int i = GLOBAL(x);
  if (i >= n)
    return;
  Quaternion rotation = {{0, 0, 0}, 1};
  float3 translation = {0, 0, 0};
  float least = INFINITY;
  for (int j = 0; j < JOINTS; j++) {
    const Joint &joint = arm[j];
    float amount = postures[i * JOINTS + j];
    Quaternion turn = joint.rotation;
    float3 shift = joint.translation;
    if (joint.motion == REVOLUTE) {
      float sine, cosine;
      sincosf(amount / 2, &sine, &cosine);
      turn = turn * Quaternion{joint.axis * sine, cosine};
    } else {
      shift = shift + rotate(turn, joint.axis * amount);
    }
    translation = translation + rotate(rotation, shift);
    rotation = rotation * turn;
    float3 centre = rotate(rotation, joint.hull.centre) + translation;
    for (int k = 0; k < count; k++)
      least = fminf(least, length(obstacles[k].centre - centre) -
                               obstacles[k].radius - joint.hull.radius);
  }
  clearances[i] = least;
}

struct Knot {
  float3 position, velocity;
};

struct Fabric {
  float spacing, stiffness, damping, mass;
};

struct Scene {
  float3 gravity, centre;
  float radius, hardness, step;
};

struct Spring {
  int dx, dy;
  float rest;
};

KERNEL cloth(Fabric fabric, Scene scene, const Knot *R knots, int width,
             int height, Knot *R next) {
  constexpr float ROOT = 1.41421356f;
  const Spring springs[12] = {{-1, 0, 1},    {1, 0, 1},      {0, -1, 1},
                              {0, 1, 1},     {-1, -1, ROOT}, {1, -1, ROOT},
                              {-1, 1, ROOT}, {1, 1, ROOT},   {-2, 0, 2},
                              {2, 0, 2},     {0, -2, 2},     {0, 2, 2}};
  int i = GLOBAL(x);
  if (i >= width * height)
    return;
  int x = i % width, y = i / width;
  Knot knot = knots[i];
  float3 force = {0, 0, 0};
  for (int k = 0; k < 12; k++) {
    int column = x + springs[k].dx, row = y + springs[k].dy;
    if (column < 0 || column >= width || row < 0 || row >= height)
      continue;
    Knot other = knots[row * width + column];
    float3 offset = other.position - knot.position;
    float distance = length(offset);
    float3 direction = offset * (1 / distance);
    float parting = dot(other.velocity - knot.velocity, direction);
    float stretch = distance - springs[k].rest * fabric.spacing;
    force = force +
            direction * (fabric.stiffness * stretch + fabric.damping * parting);
  }
  float3 offset = knot.position - scene.centre;
  float distance = length(offset);
  if (distance < scene.radius)
    force = force + offset * (scene.hardness * (scene.radius / distance - 1));
  float3 velocity =
      knot.velocity + (force * (1 / fabric.mass) + scene.gravity) * scene.step;
  next[i] = {knot.position + velocity * scene.step, velocity};
}
