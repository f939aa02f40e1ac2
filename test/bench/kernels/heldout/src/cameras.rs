//! From a sensor's readings to pictures and scenes.

use glam::{Mat4, UVec3, Vec2, Vec3, Vec3Swizzles};
use half::f16;
use nalgebra::{IsometryMatrix3, Matrix2, Matrix2x3, Matrix2x6, Point3, Vector2};
use ptxforge::prelude::*;

// A raw picture's missing colours by gradient-corrected interpolation, then its colour
// matrix and tone curve.

const SHADES: usize = 4096;

/// The filter over a pixel.
enum Site {
    Red,
    GreenAmongRed,
    GreenAmongBlue,
    Blue,
}

impl Site {
    fn at(x: usize, y: usize) -> Self {
        match (x % 2, y % 2) {
            (0, 0) => Self::Red,
            (_, 0) => Self::GreenAmongRed,
            (0, _) => Self::GreenAmongBlue,
            _ => Self::Blue,
        }
    }
}

/// Red, green, blue and opacity.
#[derive(Clone, Copy)]
#[repr(C, align(4))]
pub struct Pixel([u8; 4]);

#[repr(C)]
pub struct Profile {
    black: i32,
    /// In 256ths.
    matrix: [[i32; 3]; 3],
    tones: [u8; SHADES],
}

impl Profile {
    /// Takes 16ths of the sensor's units.
    fn develop(&self, colour: [i32; 3]) -> Pixel {
        let colour = colour.map(|value| (value >> 4) - self.black);
        let [red, green, blue] = self.matrix.map(|row| {
            let mixed: i32 = row.iter().zip(colour).map(|(a, b)| a * b).sum();
            self.tones[(mixed >> 8).clamp(0, SHADES as i32 - 1) as usize]
        });
        Pixel([red, green, blue, u8::MAX])
    }
}

fn reflect(at: isize, size: usize) -> usize {
    let at = at.unsigned_abs();
    if at < size { at } else { 2 * size - 2 - at }
}

#[kernel]
pub fn demosaic(raw: &[u16], profile: &Profile, picture: OutGrid<Pixel>) {
    let (width, height) = (picture.width(), picture.rows());
    let Some(((x, y), pixel)) = picture.element() else {
        return;
    };
    let near = |dx: isize, dy: isize| {
        let (column, row) = (
            reflect(x as isize + dx, width),
            reflect(y as isize + dy, height),
        );
        i32::from(raw[row * width + column])
    };
    let centre = near(0, 0);
    let [across, far_across] = [1, 2].map(|d| near(-d, 0) + near(d, 0));
    let [down, far_down] = [1, 2].map(|d| near(0, -d) + near(0, d));
    let corners = near(-1, -1) + near(1, -1) + near(-1, 1) + near(1, 1);

    let own = 16 * centre;
    let green = 8 * centre + 4 * (across + down) - 2 * (far_across + far_down);
    let diagonal = 12 * centre + 4 * corners - 3 * (far_across + far_down);
    let in_row = 10 * centre + 8 * across - 2 * (corners + far_across) + far_down;
    let in_column = 10 * centre + 8 * down - 2 * (corners + far_down) + far_across;
    *pixel = profile.develop(match Site::at(x, y) {
        Site::Red => [own, green, diagonal],
        Site::GreenAmongRed => [in_row, own, in_column],
        Site::GreenAmongBlue => [in_column, own, in_row],
        Site::Blue => [diagonal, green, own],
    });
}

// Depth maps are merged into a volume of truncated signed distances.

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Voxel {
    distance: f16,
    weight: f16,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Volume {
    corner: Vec3,
    spacing: f32,
    side: u32,
    truncation: f32,
    heaviest: f32,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Sensor {
    focal: Vec2,
    centre: Vec2,
    width: u32,
    height: u32,
}

impl Sensor {
    /// How far the surface is behind `point`. A map holds millimetres, or 0 for none.
    fn clearance(&self, map: &[u16], point: Vec3) -> Option<f32> {
        if point.z <= 0.0 {
            return None;
        }
        let at = point.xy() / point.z * self.focal + self.centre;
        let size = Vec2::new(self.width as f32, self.height as f32);
        if !(at.cmpge(Vec2::ZERO).all() && at.cmplt(size).all()) {
            return None;
        }
        let pixel = at.as_uvec2();
        let depth = map[(pixel.y * self.width + pixel.x) as usize];
        (depth != 0).then(|| f32::from(depth) * 0.001 - point.z)
    }
}

#[kernel]
pub fn depth_fusion(
    volume: Volume,
    sensor: Sensor,
    views: &[Mat4],
    depths: &[u16],
    voxels: Out<Voxel>,
) {
    let Some((i, voxel)) = voxels.element() else {
        return;
    };
    let (i, side) = (i as u32, volume.side);
    let cell = UVec3::new(i % side, i / side % side, i / side / side);
    let place = volume.corner + cell.as_vec3() * volume.spacing;
    let (mut distance, mut weight) = (voxel.distance.to_f32(), voxel.weight.to_f32());
    let pixels = (sensor.width * sensor.height) as usize;
    for (k, view) in views.iter().enumerate() {
        let map = &depths[k * pixels..][..pixels];
        let clearance = sensor.clearance(map, view.transform_point3(place));
        if let Some(clearance) = clearance.filter(|&c| c > -volume.truncation) {
            let sample = (clearance / volume.truncation).min(1.0);
            distance = (distance * weight + sample) / (weight + 1.0);
            weight = (weight + 1.0).min(volume.heaviest);
        }
    }
    *voxel = Voxel {
        distance: f16::from_f32(distance),
        weight: f16::from_f32(weight),
    };
}

// For bundle adjustment, the error of each sighting of a landmark with its derivatives,
// under Huber's loss.

#[repr(C)]
pub struct Camera {
    pose: IsometryMatrix3<f32>,
    focal: f32,
    distortion: [f32; 2],
}

#[repr(C)]
pub struct Sighting {
    camera: u32,
    landmark: u32,
    pixel: Vector2<f32>,
}

#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Residual {
    error: Vector2<f32>,
    /// By a shift, then by a turn.
    by_pose: Matrix2x6<f32>,
    by_landmark: Matrix2x3<f32>,
}

impl Camera {
    fn residual(
        &self,
        landmark: &Point3<f32>,
        pixel: &Vector2<f32>,
        huber: f32,
    ) -> Option<Residual> {
        let point = self.pose * landmark;
        if point.z < 0.1 {
            return None;
        }
        let nearness = point.z.recip();
        let flat = point.coords.xy() * nearness;
        let (r2, [k1, k2]) = (flat.norm_squared(), self.distortion);
        let scale = self.focal * (1.0 + r2 * (k1 + k2 * r2));
        let slope = 2.0 * self.focal * (k1 + 2.0 * k2 * r2);
        let error = flat * scale - pixel;
        let length = error.norm();
        let weight = if length > huber {
            (huber / length).sqrt()
        } else {
            1.0
        };

        let lens = Matrix2::from_diagonal_element(scale) + flat * slope * flat.transpose();
        let projection = Matrix2x3::new(1.0, 0.0, -flat.x, 0.0, 1.0, -flat.y);
        let by_point = lens * projection * (nearness * weight);
        let by_turn = by_point * (-point.coords).cross_matrix();
        let mut by_pose = Matrix2x6::zeros();
        by_pose.fixed_columns_mut::<3>(0).copy_from(&by_point);
        by_pose.fixed_columns_mut::<3>(3).copy_from(&by_turn);
        Some(Residual {
            error: error * weight,
            by_pose,
            by_landmark: by_point * self.pose.rotation.matrix(),
        })
    }
}

#[kernel]
pub fn reprojection(
    cameras: &[Camera],
    landmarks: &[Point3<f32>],
    sightings: &[Sighting],
    huber: f32,
    residuals: Out<Residual>,
) {
    if let Some((i, residual)) = residuals.element() {
        let seen = &sightings[i];
        *residual = cameras[seen.camera as usize]
            .residual(&landmarks[seen.landmark as usize], &seen.pixel, huber)
            .unwrap_or_default();
    }
}
