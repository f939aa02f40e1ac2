//! Electromagnetics and solid mechanics.

use nalgebra::{Matrix3, Vector3};
use ptxforge::Float;
use ptxforge::thread::global_idx;

// The electric half of a time step of Maxwell's equations, on a Yee grid.

#[repr(C)]
pub struct Field<'a> {
    x: &'a [f32],
    y: &'a [f32],
    z: &'a [f32],
}

#[repr(C)]
pub struct Medium {
    retention: f32,
    response: f32,
}

#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn maxwell(
    h: Field,
    kinds: &[u8],
    media: &[Medium],
    side: usize,
    ex: &mut [f32],
    ey: &mut [f32],
    ez: &mut [f32],
) {
    let cell = global_idx();
    if [cell.x, cell.y, cell.z]
        .iter()
        .any(|&k| k == 0 || k >= side)
    {
        return;
    }
    let at = (cell.z * side + cell.y) * side + cell.x;
    let (dx, dy, dz) = (1, side, side * side);
    let slope = |part: &[f32], stride: usize| part[at] - part[at - stride];
    let medium = &media[usize::from(kinds[at])];
    let advance = |e: &mut f32, curl: f32| *e = medium.retention * *e + medium.response * curl;
    advance(&mut ex[at], slope(h.z, dy) - slope(h.y, dz));
    advance(&mut ey[at], slope(h.x, dz) - slope(h.z, dx));
    advance(&mut ez[at], slope(h.y, dx) - slope(h.x, dy));
}

// The forces on the corners of each finite element of a neo-Hookean solid.

#[repr(C)]
pub struct Tetrahedron {
    corners: [u32; 4],
    /// The inverse of the matrix whose columns are the edges from corner 0, at rest.
    rest_inverse: Matrix3<f64>,
    volume: f64,
}

#[repr(C)]
pub struct Solid {
    mu: f64,
    lambda: f64,
}

impl Solid {
    /// The first Piola-Kirchhoff stress, unless the element is flat or inside out.
    fn stress(&self, deformation: &Matrix3<f64>) -> Option<Matrix3<f64>> {
        let swelling = deformation.determinant();
        if swelling <= 0.0 {
            return None;
        }
        let dual = deformation.try_inverse()?.transpose();
        Some((deformation - dual) * self.mu + dual * (self.lambda * swelling.ln()))
    }
}

#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn elasticity(
    solid: Solid,
    elements: &[Tetrahedron],
    positions: &[Vector3<f64>],
    forces: &mut [[Vector3<f64>; 4]],
) {
    let i = global_idx().x;
    let Some(element) = elements.get(i) else {
        return;
    };
    let [a, b, c, d] = element.corners.map(|corner| positions[corner as usize]);
    let deformation = Matrix3::from_columns(&[b - a, c - a, d - a]) * element.rest_inverse;
    let stress = solid.stress(&deformation).unwrap_or_else(Matrix3::zeros);
    let pulls = stress * element.rest_inverse.transpose() * -element.volume;
    let [b, c, d] = [0, 1, 2].map(|k| pulls.column(k).into_owned());
    forces[i] = [-(b + c + d), b, c, d];
}
