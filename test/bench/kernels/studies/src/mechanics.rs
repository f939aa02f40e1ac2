//! Robots and cloth.

use glam::Vec3;
use nalgebra::{Isometry3, Point3, Translation3, UnitQuaternion, UnitVector3};
use ptxforge::prelude::*;

// For a motion planner, how near each posture of an arm comes to an obstacle.

const JOINTS: usize = 7;

#[repr(u32)]
pub enum Motion {
    Revolute,
    Prismatic,
}

#[repr(C)]
pub struct Ball {
    centre: Point3<f32>,
    radius: f32,
}

#[repr(C)]
pub struct Joint {
    /// In the frame of the link before.
    origin: Isometry3<f32>,
    axis: UnitVector3<f32>,
    motion: Motion,
    /// Encloses the link that the joint moves.
    hull: Ball,
}

impl Joint {
    fn transform(&self, amount: f32) -> Isometry3<f32> {
        match self.motion {
            Motion::Revolute => self.origin * UnitQuaternion::from_axis_angle(&self.axis, amount),
            Motion::Prismatic => self.origin * Translation3::from(self.axis.scale(amount)),
        }
    }
}

#[kernel]
pub fn arm_clearance(
    arm: &[Joint; JOINTS],
    obstacles: &[Ball],
    postures: &[[f32; JOINTS]],
    clearances: Out<f32>,
) {
    let Some((i, clearance)) = clearances.element() else {
        return;
    };
    let mut frame = Isometry3::identity();
    let mut least = f32::INFINITY;
    for (joint, &amount) in arm.iter().zip(&postures[i]) {
        frame *= joint.transform(amount);
        let centre = frame * joint.hull.centre;
        least = obstacles
            .iter()
            .map(|ball| (ball.centre - centre).norm() - ball.radius - joint.hull.radius)
            .fold(least, f32::min);
    }
    *clearance = least;
}

// A time step of a sheet of masses and springs that falls on a sphere.

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Knot {
    position: Vec3,
    velocity: Vec3,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Fabric {
    spacing: f32,
    stiffness: f32,
    damping: f32,
    mass: f32,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Scene {
    gravity: Vec3,
    centre: Vec3,
    radius: f32,
    hardness: f32,
    step: f32,
}

/// Columns, rows and the length at rest, of springs against stretch, shear and bending.
const SPRINGS: [(isize, isize, f32); 12] = {
    use core::f32::consts::SQRT_2;
    [
        (-1, 0, 1.0),
        (1, 0, 1.0),
        (0, -1, 1.0),
        (0, 1, 1.0),
        (-1, -1, SQRT_2),
        (1, -1, SQRT_2),
        (-1, 1, SQRT_2),
        (1, 1, SQRT_2),
        (-2, 0, 2.0),
        (2, 0, 2.0),
        (0, -2, 2.0),
        (0, 2, 2.0),
    ]
};

impl Fabric {
    fn pull(&self, on: &Knot, from: &Knot, rest: f32) -> Vec3 {
        let offset = from.position - on.position;
        let length = offset.length();
        let direction = offset * length.recip();
        let parting = (from.velocity - on.velocity).dot(direction);
        direction * (self.stiffness * (length - rest * self.spacing) + self.damping * parting)
    }
}

impl Scene {
    fn contact(&self, position: Vec3) -> Option<Vec3> {
        let offset = position - self.centre;
        let distance = offset.length();
        (distance < self.radius).then(|| offset * (self.hardness * (self.radius / distance - 1.0)))
    }
}

#[kernel]
pub fn cloth(
    fabric: Fabric,
    scene: Scene,
    knots: &[Knot],
    width: usize,
    height: usize,
    next: Out<Knot>,
) {
    let Some((i, next)) = next.element() else {
        return;
    };
    let (knot, x, y) = (knots[i], i % width, i / width);
    let springs: Vec3 = SPRINGS
        .iter()
        .filter_map(|&(dx, dy, rest)| {
            let column = x.checked_add_signed(dx).filter(|&column| column < width)?;
            let row = y.checked_add_signed(dy).filter(|&row| row < height)?;
            Some(fabric.pull(&knot, &knots[row * width + column], rest))
        })
        .sum();
    let force = springs + scene.contact(knot.position).unwrap_or_default();
    let velocity = knot.velocity + (force * fabric.mass.recip() + scene.gravity) * scene.step;
    *next = Knot {
        position: knot.position + velocity * scene.step,
        velocity,
    };
}
