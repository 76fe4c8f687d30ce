//! What Linux tells of a running process.

use std::fs;
use std::thread::sleep;
use std::time::{Duration, Instant};

#[derive(Clone, Copy)]
pub struct Process(pub u32);

impl Process {
    fn of_each_thread(self, file: &str) -> impl Iterator<Item = String> {
        let threads = fs::read_dir(format!("/proc/{}/task", self.0))
            .unwrap()
            .flatten();
        threads.filter_map(move |thread| fs::read_to_string(thread.path().join(file)).ok())
    }

    fn cpu(self) -> Duration {
        let on_cpu =
            |line: String| Duration::from_nanos(line.split(' ').next().unwrap().parse().unwrap());
        self.of_each_thread("schedstat").map(on_cpu).sum()
    }

    /// The share of one core that it uses over a while, in percent.
    pub fn load_over(self, span: Duration) -> f64 {
        let before = self.cpu();
        sleep(span);
        self.cpu().saturating_sub(before).div_duration_f64(span) * 100.0
    }

    /// Waits until it has come to rest, and says how long it was busy.
    pub fn settle(self) -> Duration {
        let (began, look) = (Instant::now(), Duration::from_millis(100));
        while self.load_over(look) > 1.0 {}
        began.elapsed() - look
    }

    pub fn children(self) -> usize {
        self.of_each_thread("children")
            .map(|pids| pids.split_whitespace().count())
            .sum()
    }

    /// Resident memory, in MB.
    pub fn memory(self) -> f64 {
        self.status("VmRSS:")
    }

    pub fn peak_memory(self) -> f64 {
        self.status("VmHWM:")
    }

    fn status(self, key: &str) -> f64 {
        let status = fs::read_to_string(format!("/proc/{}/status", self.0)).unwrap();
        let kilobytes = status
            .lines()
            .find_map(|line| line.strip_prefix(key))
            .unwrap()
            .trim()
            .trim_end_matches(" kB");
        kilobytes.parse::<f64>().unwrap() / 1024.0
    }
}
