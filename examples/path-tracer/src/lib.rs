//! A path tracer for spheres under a sky, with a thread for each pixel.

#![no_std]

mod vector;

use ptxforge::prelude::*;
pub use vector::Vector;

const BOUNCES: usize = 8;

#[repr(C)]
#[derive(Clone, Copy)]
pub struct Sphere {
    pub centre: Vector,
    pub radius: f32,
    pub colour: Vector,
    /// From 0, a mirror, to 1, chalk.
    pub roughness: f32,
}

// SAFETY: it is plain numbers.
#[cfg(not(target_arch = "nvptx64"))]
unsafe impl ptxforge_launch::DeviceRepr for Sphere {}

#[derive(Clone, Copy)]
struct Ray {
    origin: Vector,
    /// Of length one.
    direction: Vector,
}

impl Sphere {
    /// How far `ray` goes before it meets the outside.
    fn distance(&self, ray: Ray) -> Option<f32> {
        let to_centre = self.centre - ray.origin;
        let along = to_centre.dot(ray.direction);
        let inside = self.radius * self.radius - to_centre.dot(to_centre) + along * along;
        if inside < 0.0 {
            return None;
        }
        // A ray that has just left a surface must not meet it again.
        Some(along - inside.sqrt()).filter(|&distance| distance > 1e-3)
    }
}

struct Random(u64);

impl Random {
    /// From -1 to 1.
    fn signed(&mut self) -> f32 {
        self.0 = (self.0 ^ self.0 >> 29)
            .wrapping_mul(0x9e37_79b9_7f4a_7c15)
            .wrapping_add(1);
        (self.0 >> 40) as f32 / (1 << 23) as f32 - 1.0
    }

    fn direction(&mut self) -> Vector {
        loop {
            let point = Vector(self.signed(), self.signed(), self.signed());
            if (1e-6..1.0).contains(&point.dot(point)) {
                return point.unit();
            }
        }
    }
}

fn sky(direction: Vector) -> Vector {
    let height = direction.1.max(0.0);
    Vector::ONE * (1.0 - height) + Vector(0.3, 0.5, 1.0) * height
}

/// The light that comes back along `ray`, by one random path.
fn light(mut ray: Ray, spheres: &[Sphere], random: &mut Random) -> Vector {
    let mut tint = Vector::ONE;
    for _ in 0..BOUNCES {
        let hits = spheres
            .iter()
            .filter_map(|sphere| Some((sphere.distance(ray)?, sphere)));
        let Some((distance, sphere)) = hits.min_by(|a, b| a.0.total_cmp(&b.0)) else {
            return tint * sky(ray.direction);
        };
        let origin = ray.origin + ray.direction * distance;
        let normal = (origin - sphere.centre).unit();
        let mirrored = ray.direction - normal * (2.0 * ray.direction.dot(normal));
        let scattered = normal + random.direction() * 0.999;
        let direction = mirrored * (1.0 - sphere.roughness) + scattered * sphere.roughness;
        ray = Ray {
            origin,
            direction: direction.unit(),
        };
        tint = tint * sphere.colour;
    }
    Vector::ZERO
}

/// Draws what is seen from the origin, along the negative z axis.
#[kernel(max_threads = 128)]
pub fn render(spheres: &[Sphere], samples: u32, picture: OutGrid<[u8; 3]>) {
    let (width, height) = (picture.width() as f32, picture.rows() as f32);
    let Some(((x, y), pixel)) = picture.element() else {
        return;
    };
    let mut random = Random(((y as u64) << 32 | x as u64).wrapping_mul(0xd134_2543_de82_ef95));
    let mut sum = Vector::ZERO;
    for _ in 0..samples {
        let right = x as f32 + 0.5 * (1.0 + random.signed() - width);
        let down = y as f32 + 0.5 * (1.0 + random.signed() - height);
        let ray = Ray {
            origin: Vector::ZERO,
            direction: Vector(right, -down, -1.5 * height).unit(),
        };
        sum = sum + light(ray, spheres, &mut random);
    }
    let mean = sum * (1.0 / samples as f32);
    *pixel = [mean.0, mean.1, mean.2].map(|part| (part.sqrt() * 255.0) as u8);
}

#[test]
fn a_red_sphere_hides_the_middle_of_the_sky() {
    let sphere = Sphere {
        centre: Vector(0.0, 0.0, -5.0),
        radius: 1.0,
        colour: Vector(1.0, 0.0, 0.0),
        roughness: 1.0,
    };
    let mut picture = [[0; 3]; 9 * 9];
    render::on_cpu((9, 9), &[sphere], 4, (&mut picture, 9)).unwrap();
    let (middle, corner) = (picture[4 * 9 + 4], picture[0]);
    assert!(middle[0] > 128 && middle[1..] == [0, 0]);
    assert!(corner[0] < corner[2]);
}
