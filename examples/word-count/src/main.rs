//! An ordinary program: it prints the commonest words of a file. On a GPU:
//!
//!     cargo ptx run -- Cargo.toml
//!     cargo ptx test

use std::cmp::Reverse;
use std::collections::HashMap;
use std::sync::Mutex;
use std::{env, fs, io, thread};

const THREADS: usize = 8;

/// Each thread counts some of the lines.
fn count(text: &str) -> HashMap<&str, usize> {
    let counts = Mutex::new(HashMap::new());
    thread::scope(|scope| {
        for first in 0..THREADS {
            let counts = &counts;
            scope.spawn(move || {
                for line in text.lines().skip(first).step_by(THREADS) {
                    for word in line.split_ascii_whitespace() {
                        *counts.lock().unwrap().entry(word).or_default() += 1;
                    }
                }
            });
        }
    });
    counts.into_inner().unwrap()
}

fn main() -> io::Result<()> {
    let path = env::args().nth(1);
    let text = fs::read_to_string(path.ok_or(io::Error::other("name a file"))?)?;
    let mut counts = count(&text);
    println!("{} different words; the commonest:", counts.len());
    for _ in 0..3 {
        let commonest = counts.iter().max_by_key(|&(word, n)| (n, Reverse(word)));
        if let Some((&word, n)) = commonest {
            println!("{n:6} {word}");
            counts.remove(word);
        }
    }
    Ok(())
}

#[test]
fn counts_across_lines() {
    let counts = count("to be\nor not\nto be");
    assert_eq!((counts.len(), counts["be"], counts["or"]), (4, 2, 1));
}
