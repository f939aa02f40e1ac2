//! Rays, spheres and circles.

use core::ops::{Add, Mul, Sub};
use ptxforge::Float;
use ptxforge::thread::global_idx;

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Vec3 {
    pub x: f32,
    pub y: f32,
    pub z: f32,
}

impl Add for Vec3 {
    type Output = Self;
    fn add(self, o: Self) -> Self {
        Self {
            x: self.x + o.x,
            y: self.y + o.y,
            z: self.z + o.z,
        }
    }
}
impl Sub for Vec3 {
    type Output = Self;
    fn sub(self, o: Self) -> Self {
        Self {
            x: self.x - o.x,
            y: self.y - o.y,
            z: self.z - o.z,
        }
    }
}
impl Mul<f32> for Vec3 {
    type Output = Self;
    fn mul(self, s: f32) -> Self {
        Self {
            x: self.x * s,
            y: self.y * s,
            z: self.z * s,
        }
    }
}
impl Vec3 {
    pub fn dot(self, o: Self) -> f32 {
        self.x * o.x + self.y * o.y + self.z * o.z
    }
    fn zip(self, o: Self, f: impl Fn(f32, f32) -> f32) -> Self {
        Self {
            x: f(self.x, o.x),
            y: f(self.y, o.y),
            z: f(self.z, o.z),
        }
    }
}

// The nearest sphere along each ray, through a bounding volume hierarchy.

#[repr(C, align(16))]
pub struct Node {
    low: Vec3,
    first: u32,
    high: Vec3,
    count: u32,
}
#[repr(C, align(16))]
pub struct Sphere {
    centre: Vec3,
    radius: f32,
}
#[repr(C)]
pub struct Ray {
    origin: Vec3,
    direction: Vec3,
}

enum Content {
    Children(u32, u32),
    Spheres(core::ops::Range<usize>),
}

impl Node {
    fn content(&self) -> Content {
        match self.count {
            0 => Content::Children(self.first, self.first + 1),
            count => Content::Spheres(self.first as usize..(self.first + count) as usize),
        }
    }
    fn is_hit(&self, origin: Vec3, inverse: Vec3, limit: f32) -> bool {
        let a = (self.low - origin).zip(inverse, Mul::mul);
        let b = (self.high - origin).zip(inverse, Mul::mul);
        let (near, far) = (a.zip(b, f32::min), a.zip(b, f32::max));
        near.x.max(near.y).max(near.z).max(0.0) <= far.x.min(far.y).min(far.z).min(limit)
    }
}

impl Sphere {
    fn intersect(&self, ray: &Ray) -> Option<f32> {
        let to = self.centre - ray.origin;
        let along = to.dot(ray.direction);
        let off = to - ray.direction * along;
        let inside = self.radius * self.radius - off.dot(off);
        (inside >= 0.0)
            .then(|| along - inside.sqrt())
            .filter(|&t| t > 0.0)
    }
}

struct Stack<T, const N: usize> {
    items: [T; N],
    len: usize,
}

impl<T: Copy + Default, const N: usize> Stack<T, N> {
    fn new() -> Self {
        Self {
            items: [T::default(); N],
            len: 0,
        }
    }
    fn push(&mut self, item: T) {
        self.items[self.len] = item;
        self.len += 1;
    }
    fn pop(&mut self) -> Option<T> {
        self.len = self.len.checked_sub(1)?;
        Some(self.items[self.len])
    }
}

#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn bvh(
    nodes: &[Node],
    spheres: &[Sphere],
    rays: &[Ray],
    depth: &mut [f32],
) {
    let i = global_idx().x;
    let Some(ray) = rays.get(i) else { return };
    let d = ray.direction;
    let inverse = Vec3 {
        x: 1.0 / d.x,
        y: 1.0 / d.y,
        z: 1.0 / d.z,
    };
    let mut nearest: Option<f32> = None;
    let mut stack = Stack::<u32, 32>::new();
    stack.push(0);
    while let Some(index) = stack.pop() {
        let node = &nodes[index as usize];
        if !node.is_hit(ray.origin, inverse, nearest.unwrap_or(f32::MAX)) {
            continue;
        }
        match node.content() {
            Content::Children(left, right) => {
                stack.push(right);
                stack.push(left);
            }
            Content::Spheres(range) => {
                for t in spheres[range]
                    .iter()
                    .filter_map(|sphere| sphere.intersect(ray))
                {
                    if nearest.is_none_or(|best| t < best) {
                        nearest = Some(t);
                    }
                }
            }
        }
    }
    depth[i] = nearest.unwrap_or(-1.0);
}

// The nearest of the circles that cover a point. Most do not.

#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn circles(circles: &[[f32; 2]], out: &mut [f32]) {
    let i = global_idx().x;
    let x = i as f32 * 1e-6;
    let hit = |&[centre, radius]: &[f32; 2]| {
        let d = radius * radius - (x - centre) * (x - centre);
        if d < 0.0 {
            return None;
        }
        let t = 10.0 - d.sqrt();
        (t > 1e-3).then_some(t)
    };
    out[i] = circles
        .iter()
        .filter_map(hit)
        .fold(100.0, |best, t| if t < best { t } else { best });
}

// Whether each point lies in a polygon, by the edges that a ray crosses.

#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn polygon(corners: &[[f32; 2]], points: &[[f32; 2]], inside: &mut [u32]) {
    let i = global_idx().x;
    let Some(&[x, y]) = points.get(i) else { return };
    let crossings = corners
        .windows(2)
        .filter(|edge| (edge[0][1] > y) != (edge[1][1] > y))
        .filter(|edge| {
            let ([ax, ay], [bx, by]) = (edge[0], edge[1]);
            x < (bx - ax) * (y - ay) / (by - ay) + ax
        })
        .count();
    inside[i] = crossings as u32 % 2;
}
