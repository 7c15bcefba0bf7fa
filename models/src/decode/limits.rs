//! The limits that the decoder puts on itself before it touches a file.
//!
//! Time is CPU time, so that a busy machine does not make an ordinary file look hostile.

pub use platform::{confine, cpu_seconds_used, stop_at};

#[cfg(unix)]
mod platform {
    use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
    use rustix::time::{ClockId, clock_gettime};

    /// With the models in the parent, this keeps the whole check under 1 GB.
    const MEMORY: u64 = 700 << 20;

    // Setting a limit fails only where the host has a lower one already, or lacks that kind.

    pub fn confine() {
        for (resource, limit) in [
            (Resource::Data, MEMORY),
            (Resource::Core, 0),
            (Resource::Fsize, 0),
        ] {
            let _ = setrlimit(
                resource,
                Rlimit {
                    current: Some(limit),
                    maximum: Some(limit),
                },
            );
        }
    }

    pub fn cpu_seconds_used() -> u64 {
        let used = clock_gettime(ClockId::ProcessCPUTime);
        used.tv_sec.unsigned_abs() + u64::from(used.tv_nsec >= 500_000_000)
    }

    /// Has the kernel end this process once it has used this much CPU time in all.
    pub fn stop_at(cpu_seconds: u64) {
        let _ = setrlimit(
            Resource::Cpu,
            Rlimit {
                current: Some(cpu_seconds),
                ..getrlimit(Resource::Cpu)
            },
        );
    }
}

/// Without resource limits, only the parent's timeout and the limit on pixels apply.
#[cfg(not(unix))]
mod platform {
    pub fn confine() {}

    pub fn cpu_seconds_used() -> u64 {
        0
    }

    pub fn stop_at(_cpu_seconds: u64) {}
}
