//! A path tracer over spheres, on glam.

use core::f32::consts::TAU;
use glam::{Vec2, Vec3};
use ptxforge::thread::global_idx;

#[derive(Clone, Copy)]
#[repr(C, u32)]
pub enum Material {
    Matte,
    Metal { blur: f32 },
    Glass { index: f32 },
    Lamp,
}

#[repr(C)]
pub struct Ball {
    centre: Vec3,
    radius: f32,
    colour: Vec3,
    material: Material,
}

struct Ray {
    origin: Vec3,
    direction: Vec3,
}

struct Random(u32);

impl Random {
    fn next(&mut self) -> f32 {
        self.0 = self.0.wrapping_mul(747796405).wrapping_add(2891336453);
        let word = ((self.0 >> ((self.0 >> 28) + 4)) ^ self.0).wrapping_mul(277803737);
        ((word >> 22 ^ word) >> 8) as f32 / 16777216.0
    }
    fn direction(&mut self) -> Vec3 {
        let z = 2.0 * self.next() - 1.0;
        (Vec2::from_angle(TAU * self.next()) * ptxforge::Float::sqrt(1.0 - z * z)).extend(z)
    }
}

impl Ball {
    fn distance(&self, ray: &Ray) -> Option<f32> {
        let to = self.centre - ray.origin;
        let along = to.dot(ray.direction);
        let inside = self.radius * self.radius - (to.length_squared() - along * along);
        if inside < 0.0 {
            return None;
        }
        let half = ptxforge::Float::sqrt(inside);
        [along - half, along + half].into_iter().find(|&t| t > 1e-3)
    }

    fn scatter(&self, direction: Vec3, at: Vec3, random: &mut Random) -> Option<Vec3> {
        let normal = (at - self.centre) / self.radius;
        let onward = match self.material {
            Material::Lamp => return None,
            Material::Matte => normal + random.direction(),
            Material::Metal { blur } => direction.reflect(normal) + random.direction() * blur,
            Material::Glass { index } => {
                let (normal, ratio) = if direction.dot(normal) < 0.0 {
                    (normal, 1.0 / index)
                } else {
                    (-normal, index)
                };
                let bent = direction.refract(normal, ratio);
                if bent == Vec3::ZERO || random.next() < 0.05 {
                    direction.reflect(normal)
                } else {
                    bent
                }
            }
        };
        Some(onward.normalize())
    }
}

fn trace(scene: &[Ball], mut ray: Ray, random: &mut Random) -> Vec3 {
    let mut tint = Vec3::ONE;
    for _ in 0..8 {
        let hits = scene
            .iter()
            .filter_map(|ball| Some((ball.distance(&ray)?, ball)));
        let Some((distance, ball)) = hits.min_by(|a, b| a.0.total_cmp(&b.0)) else {
            return tint * Vec3::ONE.lerp(Vec3::new(0.5, 0.7, 1.0), 0.5 * ray.direction.y + 0.5);
        };
        let origin = ray.origin + ray.direction * distance;
        tint *= ball.colour;
        match ball.scatter(ray.direction, origin, random) {
            Some(direction) => ray = Ray { origin, direction },
            None => return tint,
        }
    }
    Vec3::ZERO
}

#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn path_tracer(
    scene: &[Ball],
    side: u32,
    samples: u32,
    picture: &mut [Vec3],
) {
    let (x, y) = (global_idx().x, global_idx().y);
    let pixel = y * side as usize + x;
    let mut random = Random((pixel as u32).wrapping_mul(0x9E3779B9));
    let light: Vec3 = (0..samples)
        .map(|_| {
            let spot =
                Vec2::new(x as f32 + random.next(), y as f32 + random.next()) / side as f32 - 0.5;
            let ray = Ray {
                origin: Vec3::new(0.0, 1.5, -8.0),
                direction: spot.extend(1.0).normalize(),
            };
            trace(scene, ray, &mut random)
        })
        .sum();
    picture[pixel] = (light / samples as f32).powf(1.0 / 2.2);
}
