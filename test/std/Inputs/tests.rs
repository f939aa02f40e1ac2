//! A test for each way in which one can end. They run in the order of their names.

#[cfg(test)]
mod tests {
    use std::hint::black_box;
    use std::sync::Mutex;
    use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

    static LOCK: Mutex<()> = Mutex::new(());

    #[test]
    fn a_passes() {
        println!("quiet, from {}", std::thread::current().name().unwrap());
    }

    #[test]
    fn b_fails_with_a_lock_held() {
        let _held = (LOCK.lock(), std::io::stdout().lock());
        println!("said");
        eprintln!("complained");
        assert_eq!(black_box(1), 2);
    }

    #[test]
    fn c_takes_the_lock() -> Result<(), String> {
        println!("has it");
        LOCK.lock().map(drop).map_err(|error| error.to_string())
    }

    #[test]
    fn d_returns_an_error() -> Result<(), &'static str> {
        Err("no good")
    }

    #[test]
    fn e_faults() {
        unsafe { black_box(8 as *mut u32).write_volatile(1) }
    }

    #[test]
    fn f_hangs() {
        static NEVER: AtomicBool = AtomicBool::new(false);
        println!("before the loop");
        while !NEVER.swap(false, Relaxed) {}
    }

    #[test]
    #[should_panic(expected = "out of bounds")]
    fn g_panics() {
        black_box([1][black_box(2)]);
    }

    #[test]
    #[should_panic(expected = "this")]
    fn h_panics_otherwise() {
        panic!("that");
    }

    #[test]
    #[should_panic]
    fn i_does_not_panic() {}

    #[test]
    #[ignore = "slow"]
    fn j_is_ignored() {}

    #[test]
    #[should_panic]
    fn k_aborts() {
        std::process::abort();
    }

    #[test]
    fn l_passes_after_all_that() {}

    fn be_alone() {
        let _held = LOCK.try_lock().unwrap();
        std::thread::sleep(std::time::Duration::from_millis(300));
    }

    #[test]
    #[ignore]
    fn m_one() {
        be_alone();
    }

    #[test]
    #[ignore]
    fn m_two() {
        be_alone();
    }

    static PANICS: AtomicBool = AtomicBool::new(false);

    /// It ends only in the launch in which the next has failed.
    #[test]
    #[ignore]
    fn n_goes_on() {
        while !PANICS.load(Relaxed) {
            std::thread::yield_now();
        }
        std::thread::sleep(std::time::Duration::from_millis(50));
    }

    #[test]
    #[ignore]
    fn n_gives_up() {
        PANICS.store(true, Relaxed);
        panic!();
    }
}
