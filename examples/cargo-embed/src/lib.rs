//! Balls that fall and bounce. main.rs runs this on a GPU, and `cargo test` on the CPU.

#![cfg_attr(target_arch = "nvptx64", no_std)]

use core::sync::atomic::{AtomicU32, Ordering};
use ptxforge::prelude::*;

#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ball {
    pub height: f32,
    pub speed: f32,
}

// SAFETY: it is two numbers, which mean the same on a GPU.
#[cfg(not(target_arch = "nvptx64"))]
unsafe impl ptxforge_launch::DeviceRepr for Ball {}

impl Ball {
    pub fn resting_at(height: f32) -> Self {
        Self { height, speed: 0.0 }
    }
}

/// Lets `seconds` pass, and counts the balls that hit the ground.
#[kernel(max_threads = 128)]
pub fn fall(seconds: f32, balls: Out<Ball>, bounces: &AtomicU32) {
    for (_, ball) in balls {
        ball.speed -= 10.0 * seconds;
        ball.height += ball.speed * seconds;
        if ball.height < 0.0 {
            (ball.height, ball.speed) = (-ball.height, -0.5 * ball.speed);
            bounces.fetch_add(1, Ordering::Relaxed);
        }
    }
}

#[test]
fn only_the_low_ball_bounces() {
    let mut balls = [1.0, 100.0].map(Ball::resting_at);
    let bounces = AtomicU32::new(0);
    fall::on_cpu(2, 0.5, &mut balls, &bounces).unwrap();
    assert_eq!(balls.map(|ball| ball.height), [1.5, 97.5]);
    assert_eq!(bounces.into_inner(), 1);
}
