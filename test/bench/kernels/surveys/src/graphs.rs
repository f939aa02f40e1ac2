//! Graphs, meshes and sparse matrices.

use glam::Vec3;
use half::f16;
use num_complex::Complex32;
use ptxforge::prelude::*;

// One round of Bellman-Ford, which pulls along the edges into each node.

const UNREACHED: u32 = u32::MAX;

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Label {
    distance: u32,
    parent: u32,
}

#[kernel]
pub fn shortest_paths(
    offsets: &[u32],
    sources: &[u32],
    costs: &[u32],
    distances: &[u32],
    labels: Out<Label>,
) {
    for (node, label) in labels {
        let edges = offsets[node] as usize..offsets[node + 1] as usize;
        let best = sources[edges.clone()]
            .iter()
            .zip(&costs[edges])
            .filter_map(|(&parent, &cost)| match distances[parent as usize] {
                UNREACHED => None,
                reached => Some(Label {
                    distance: reached + cost,
                    parent,
                }),
            })
            .min_by_key(|offer| offer.distance);
        *label = match best {
            Some(offer) if offer.distance < distances[node] => offer,
            _ => Label {
                distance: distances[node],
                parent: node as u32,
            },
        };
    }
}

// Residuals of a factorized rating matrix. A warp takes 32 ratings, one after another.

#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Rating {
    user: u32,
    item: u32,
    stars: f32,
}

fn factors(matrix: &[f16], row: u32, rank: usize) -> &[f16] {
    &matrix[row as usize * rank..][..rank]
}

#[kernel]
pub fn rating_errors(
    ratings: &[Rating],
    users: &[f16],
    items: &[f16],
    rank: usize,
    mean: f32,
    errors: Out<f32>,
) {
    let lane = warp::lane();
    let mine = ratings.get(global_idx().x).copied().unwrap_or_default();
    let mut predicted = 0.0;
    for turn in 0..32 {
        let user = factors(users, warp::shuffle(warp::ALL, mine.user, turn), rank);
        let item = factors(items, warp::shuffle(warp::ALL, mine.item, turn), rank);
        let partial: f32 = (lane..rank)
            .step_by(32)
            .map(|k| user[k].to_f32() * item[k].to_f32())
            .sum();
        let dot = warp::sum(partial);
        if lane == turn as usize {
            predicted = mean + dot;
        }
    }
    if let Some((_, error)) = errors.element() {
        *error = mine.stars - predicted.clamp(1.0, 5.0);
    }
}

// Smoothing of a closed triangle mesh by the cotangent Laplacian. Rings are in order.

fn cotangent(apex: Vec3, a: Vec3, b: Vec3) -> f32 {
    let (u, v) = (a - apex, b - apex);
    (u.dot(v) / u.cross(v).length().max(1e-12)).max(0.0)
}

#[kernel]
pub fn mesh_smoothing(
    positions: &[Vec3],
    offsets: &[u32],
    rings: &[u32],
    rate: f32,
    smoothed: Out<Vec3>,
) {
    let Some((vertex, out)) = smoothed.element() else {
        return;
    };
    let centre = positions[vertex];
    let ring = &rings[offsets[vertex] as usize..offsets[vertex + 1] as usize];
    let Some(&last) = ring.last() else {
        *out = centre;
        return;
    };
    let mut previous = positions[last as usize];
    let (mut pull, mut total) = (Vec3::ZERO, 0.0);
    for &neighbour in ring {
        let current = positions[neighbour as usize];
        let to_previous = cotangent(current, centre, previous);
        let to_current = cotangent(previous, centre, current);
        pull += (previous - centre) * to_previous + (current - centre) * to_current;
        total += to_previous + to_current;
        previous = current;
    }
    *out = centre + pull * (rate / total.max(1e-12));
}

// The mismatch of AC power flow at each bus of a network, in many scenarios.

#[derive(Clone, Copy)]
#[repr(u32)]
pub enum Role {
    Load,
    Generator,
    Slack,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Bus {
    role: Role,
    first: u32,
    count: u32,
    setpoint: f32,
    injection: Complex32,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Branch {
    to: u32,
    admittance: Complex32,
}

#[kernel]
pub fn power_flow(
    buses: &[Bus],
    branches: &[Branch],
    voltages: &[Complex32],
    loading: &[f32],
    mismatches: Out<Complex32>,
) {
    let Some((i, mismatch)) = mismatches.element() else {
        return;
    };
    let scenarios = loading.len();
    let (index, scenario) = (i / scenarios, i % scenarios);
    let voltage = |bus: usize| voltages[bus * scenarios + scenario];
    let (bus, own) = (&buses[index], voltage(index));
    let current: Complex32 = branches[bus.first as usize..][..bus.count as usize]
        .iter()
        .map(|branch| branch.admittance * (own - voltage(branch.to as usize)))
        .sum();
    let excess = own * current.conj() - bus.injection * loading[scenario];
    *mismatch = match bus.role {
        Role::Load => excess,
        Role::Generator => Complex32::new(excess.re, own.norm_sqr() - bus.setpoint * bus.setpoint),
        Role::Slack => own - bus.setpoint,
    };
}
