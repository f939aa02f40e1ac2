//! A program that does what its first argument says.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::fs::{self, File, OpenOptions};
use std::hint::black_box;
use std::io::{self, BufRead, ErrorKind, IsTerminal, Read, Seek, SeekFrom, Write};
use std::process::{self, ExitCode};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::*};
use std::sync::{Arc, Barrier, Condvar, Mutex, OnceLock, RwLock, mpsc};
use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};
use std::{env, thread};

fn environment() {
    println!("{:?}", env::args().skip(2).collect::<Vec<_>>());
    println!("{:?} {:?}", env::var("WHO"), env::var("NOBODY").is_err());
    println!("{}", env::var("LONG").unwrap().len());
    let long = "é".repeat(20_000);
    unsafe {
        env::set_var("NEW", &long);
        env::remove_var("WHO");
    }
    assert!(env::vars().any(|(name, value)| name == "NEW" && value == long));
    assert!(env::var_os("WHO").is_none() && process::id() > 1);
    let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap();
    println!("{}", now.as_secs());
    let keys: HashMap<u32, ()> = (0..64).map(|key| (key, ())).collect();
    println!("{:?}", keys.keys());
}

fn streams() -> io::Result<()> {
    assert!(!io::stdin().is_terminal());
    for line in io::stdin().lock().lines() {
        println!("{}", line?.to_uppercase());
    }
    eprintln!("to the errors");
    print!("no end of line");
    Ok(())
}

/// A thread that waits for input holds up no other.
fn prompt() {
    let reader = thread::spawn(|| io::stdin().lines().next().unwrap().unwrap());
    thread::sleep(Duration::from_millis(50));
    println!("name?");
    println!("hello {}", reader.join().unwrap());
}

fn files() -> io::Result<()> {
    fs::create_dir_all("tree/a/b")?;
    env::set_current_dir("tree")?;
    assert!(env::current_dir()?.ends_with("tree"));
    assert!(fs::canonicalize("a/b/..")? == env::current_dir()?.join("a"));
    // At each alignment, and longer than a port.
    let bytes: Vec<u8> = (0..40_000u32).map(|i| (i * 7 + i / 256) as u8).collect();
    for skew in 0..17 {
        fs::write("data", &bytes[skew..])?;
        let mut back = vec![0; bytes.len()];
        File::open("data")?.read_exact(&mut back[17 - skew..][..39_900])?;
        assert!(back[17 - skew..][..39_900] == bytes[skew..][..39_900]);
    }
    let mut file = OpenOptions::new().read(true).write(true).open("data")?;
    file.set_len(10)?;
    assert!(file.seek(SeekFrom::End(-4))? == 6);
    file.try_clone()?.write_all(b"abcdef")?;
    file.sync_all()?;
    writeln!(OpenOptions::new().append(true).open("data")?, "!")?;
    fs::rename("data", "a/moved")?;
    assert!(fs::copy("a/moved", "a/copié")? == 14);
    assert!(fs::read("a/copié")?.ends_with(b"abcdef!\n"));
    let about = file.metadata()?;
    assert!(about.is_file() && about.modified()?.elapsed().map_or(0, |t| t.as_secs()) < 600);
    let mut permissions = about.permissions();
    permissions.set_readonly(true);
    fs::set_permissions("a/moved", permissions)?;
    assert!(fs::metadata("a/moved")?.permissions().readonly());
    let mut names = Vec::new();
    for entry in fs::read_dir("a")? {
        let entry = entry?;
        names.push((entry.file_name(), entry.file_type()?.is_dir()));
    }
    names.sort();
    println!("{names:?}");
    println!("{}", fs::read("missing").unwrap_err());
    println!("{:?}", File::create_new("a/moved").unwrap_err().kind());
    println!("{}", fs::remove_dir("a").unwrap_err());
    fs::remove_file("a/moved")?;
    env::set_current_dir("..")?;
    fs::remove_dir_all("tree")?;
    println!("{}", fs::exists("tree")?);
    Ok(())
}

fn unsupported() {
    let errors = [
        std::net::TcpListener::bind("127.0.0.1:0").unwrap_err(),
        std::net::UdpSocket::bind("127.0.0.1:0").unwrap_err(),
        process::Command::new("true").status().unwrap_err(),
    ];
    assert!(
        errors
            .iter()
            .all(|error| error.kind() == ErrorKind::Unsupported)
    );
    println!("{}", errors[0]);
}

/// The array is the caller's, and is passed by its address.
#[inline(never)]
fn sum_in_parts(numbers: [u32; 64]) -> u32 {
    thread::scope(|scope| {
        let parts = numbers.chunks(16);
        let parts: Vec<_> = parts
            .map(|part| scope.spawn(|| part.iter().sum::<u32>()))
            .collect();
        parts.into_iter().map(|part| part.join().unwrap()).sum()
    })
}

#[repr(align(256))]
struct Aligned(u8);

fn scoped() {
    let mut squares = [0; 8];
    let (count, lock, aligned) = (AtomicUsize::new(0), Mutex::new(0), Aligned(5));
    thread::scope(|scope| {
        for (i, square) in squares.iter_mut().enumerate() {
            let (count, lock, aligned) = (&count, &lock, &aligned);
            scope.spawn(move || {
                assert!(black_box(&raw const *aligned).addr() % 256 == 0);
                *square = i * i;
                count.fetch_add(1, Relaxed);
                scope.spawn(|| *lock.lock().unwrap() += aligned.0);
            });
        }
    });
    println!("{squares:?} {count:?} {}", lock.into_inner().unwrap());
    println!(
        "{}",
        sum_in_parts(black_box(std::array::from_fn(|i| i as u32)))
    );
    // More than a GPU's stack can be.
    let mut large = [1u8; 1 << 20];
    black_box(&mut large)[77] = 2;
    println!("{}", large[70..80].iter().sum::<u8>());
}

struct Loud(usize);

impl Drop for Loud {
    fn drop(&mut self) {
        println!("dropped {}", self.0);
    }
}

thread_local! {
    static NUMBER: Cell<usize> = const { Cell::new(100) };
    static LOUD: RefCell<Option<Loud>> = const { RefCell::new(None) };
}

fn threads() {
    // A warp that runs one thread after another starts each afresh.
    NUMBER.set(1);
    for i in 0..2 {
        let named = thread::Builder::new().name(format!("worker {i}"));
        let handle = named.spawn(move || {
            LOUD.set(Some(Loud(i)));
            println!(
                "{} {}",
                thread::current().name().unwrap(),
                NUMBER.replace(i)
            );
        });
        handle.unwrap().join().unwrap();
    }
    static FIRST: OnceLock<usize> = OnceLock::new();
    let shared = Arc::new((
        Barrier::new(16),
        RwLock::new(0),
        Mutex::new(0),
        Condvar::new(),
    ));
    let (sender, receiver) = mpsc::channel();
    let (direct, from_stack) = mpsc::sync_channel(0);
    for i in 0..16 {
        let (shared, sender, direct) = (shared.clone(), sender.clone(), direct.clone());
        thread::spawn(move || {
            let (barrier, total, turn, changed) = &*shared;
            *total.write().unwrap() += i;
            barrier.wait();
            assert!(*total.read().unwrap() == 120 && *FIRST.get_or_init(|| i) < 16);
            direct.send([i; 4]).unwrap();
            let mut now = changed
                .wait_while(turn.lock().unwrap(), |now| *now != i)
                .unwrap();
            sender.send(i).unwrap();
            *now += 1;
            changed.notify_all();
        });
    }
    drop((sender, direct));
    println!("{}", from_stack.iter().take(16).flatten().sum::<usize>());
    println!("{:?} {}", receiver.iter().collect::<Vec<_>>(), NUMBER.get());

    let (start, wait) = (Instant::now(), Duration::from_millis(20));
    let (_sender, silent) = mpsc::channel::<()>();
    assert!(silent.recv_timeout(wait).is_err());
    thread::sleep(wait);
    assert!(start.elapsed() >= 2 * wait && start.elapsed() < 500 * wait);
}

fn crowd() {
    static GO: AtomicBool = AtomicBool::new(false);
    let spawn = || {
        thread::Builder::new().spawn(|| {
            while !GO.load(Relaxed) {
                thread::sleep(Duration::from_millis(1));
            }
        })
    };
    let most = thread::available_parallelism().unwrap().get();
    let all: Vec<_> = (0..most).map(|_| spawn().unwrap()).collect();
    println!("{most}: {}", spawn().unwrap_err());
    GO.store(true, Relaxed);
    all.into_iter().for_each(|thread| thread.join().unwrap());
    spawn().unwrap().join().unwrap();
}

/// Threads allocate, check and free blocks of all sizes, and each other's. If the
/// heap joins what is freed, nearly all of it can then be had in one piece.
fn churn(bytes: usize) {
    let shared = Mutex::new(vec![Vec::<u8>::new(); 61]);
    thread::scope(|scope| {
        for seed in 1..5u32 {
            let shared = &shared;
            scope.spawn(move || {
                let mut random = seed;
                for _ in 0..2000 {
                    random = random.wrapping_mul(1664525).wrapping_add(1013904223);
                    let length = (random >> 20) as usize >> (random >> 8) % 8;
                    let mut block = vec![length as u8; length];
                    let place = (random >> 11) as usize % 61;
                    std::mem::swap(&mut shared.lock().unwrap()[place], &mut block);
                    assert!(block.iter().all(|&byte| byte == block.len() as u8));
                }
            });
        }
    });
    drop(shared);
    let pieces: Vec<_> = (0..64)
        .map(|_| black_box(Vec::<u8>::with_capacity(bytes / 64)))
        .collect();
    drop(pieces);
    black_box(Vec::<u8>::with_capacity(bytes));
}

/// Overlapping moves and fills, at each pair of alignments.
fn copies() {
    for (from, to, length) in (0..17 * 17 * 3).map(|i| (i % 17, i / 17 % 17, [0, 7, 150][i / 289]))
    {
        let mut bytes: Vec<u8> = (0..170).collect();
        let (from, to, length) = black_box((from, to, length));
        let inside = |i| (to..to + length).contains(&i);
        bytes.copy_within(from..from + length, to);
        assert!((0..170).all(|i| bytes[i] as usize == if inside(i) { i - to + from } else { i }));
        bytes[to..to + length].fill(255);
        assert!((0..170).all(|i| bytes[i] as usize == if inside(i) { 255 } else { i }));
    }
}

#[inline(never)]
fn descend(depth: u64) -> u64 {
    if depth == 0 {
        return 0;
    }
    descend(depth - 1).rotate_left(1) ^ depth
}

fn spin() {
    static NEVER: AtomicBool = AtomicBool::new(false);
    println!("spinning");
    while !NEVER.swap(false, Relaxed) {}
}

fn main() -> io::Result<ExitCode> {
    let number = || env::args().nth(2).unwrap().parse::<u64>().unwrap();
    match env::args().nth(1).unwrap().as_str() {
        "environment" => environment(),
        "streams" => streams()?,
        "prompt" => prompt(),
        "files" => files()?,
        "unsupported" => unsupported(),
        "scoped" => scoped(),
        "threads" => threads(),
        "crowd" => crowd(),
        "churn" => churn(number() as usize),
        "copies" => copies(),
        "return" => return Ok(ExitCode::from(number() as u8)),
        "error" => return Err(io::Error::other("it went wrong")),
        "exit" => thread::spawn(move || process::exit(number() as i32))
            .join()
            .unwrap(),
        "abort" => process::abort(),
        "panic" => println!("{}", [1, 2][number() as usize]),
        "leave" => drop(thread::spawn(spin)),
        "spin" => spin(),
        "recurse" => println!("{}", descend(number()) & 1),
        "allocate" => println!(
            "{}",
            black_box(Vec::<u8>::with_capacity(number() as usize)).len()
        ),
        _ => {
            std::panic::set_hook(Box::new(|info| {
                println!("hook: {:?} {}", info.payload_as_str(), thread::panicking())
            }));
            panic!("unknown {}", "task");
        }
    }
    Ok(ExitCode::SUCCESS)
}
