//! Takes away the decoder's files and network, so that a file which takes it over finds nothing.
//!
//! Both limits hold for the calling thread and whatever it starts.

use std::thread;

/// Applies as much as the system has.
pub(super) fn enter() {
    platform::enter();
}

/// What a decoder could still reach on this system, if anything, in a sentence for the operator.
pub fn sandbox_gap() -> Option<String> {
    let kept = thread::spawn(platform::enter).join().ok()?;
    (!kept.is_empty()).then(|| {
        format!(
            "This system cannot take away {} from the process that opens uploads. That needs Linux 5.13 or later, with Landlock and seccomp.",
            kept.join(" and ")
        )
    })
}

#[cfg(target_os = "linux")]
mod platform {
    use landlock::{ABI, Access, AccessFs, AccessNet, Ruleset, RulesetAttr, RulesetStatus, Scope};
    use seccompiler::{BpfProgram, SeccompAction, SeccompFilter};

    /// Gives what it could not take away.
    pub fn enter() -> Vec<&'static str> {
        let mut kept = Vec::new();
        if !drop_files().is_ok_and(|status| status != RulesetStatus::NotEnforced) {
            kept.push("access to files");
        }
        if drop_sockets().is_err() {
            kept.push("the network");
        }
        kept
    }

    /// With no rule added, nothing that is handled is allowed. It also stops a look into the parent's memory.
    fn drop_files() -> anyhow::Result<RulesetStatus> {
        let ruleset = Ruleset::default()
            .handle_access(AccessFs::from_all(ABI::V6))?
            .handle_access(AccessNet::from_all(ABI::V6))?
            .scope(Scope::from_all(ABI::V6))?;
        Ok(ruleset.create()?.restrict_self()?.ruleset)
    }

    /// Landlock leaves UDP and Unix sockets open, and before Linux 6.7 TCP too.
    fn drop_sockets() -> anyhow::Result<()> {
        let refused = [
            libc::SYS_socket,
            libc::SYS_socketpair,
            libc::SYS_io_uring_setup,
        ];
        let filter = SeccompFilter::new(
            refused.map(|call| (call, Vec::new())).into(),
            SeccompAction::Allow,
            SeccompAction::Errno(libc::EACCES.cast_unsigned()),
            std::env::consts::ARCH.try_into()?,
        )?;
        Ok(seccompiler::apply_filter(&BpfProgram::try_from(filter)?)?)
    }
}

#[cfg(not(target_os = "linux"))]
mod platform {
    pub fn enter() -> Vec<&'static str> {
        vec!["access to files", "the network"]
    }
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use std::fs;
    use std::net::{TcpListener, TcpStream, UdpSocket};

    use super::*;

    #[test]
    fn it_loses_exactly_what_it_does_not_report_as_kept() {
        let secret = tempfile::NamedTempFile::new().unwrap();
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let reach = || {
            [
                fs::read(&secret).is_ok(),
                TcpStream::connect(listener.local_addr().unwrap()).is_ok(),
                UdpSocket::bind("127.0.0.1:0").is_ok(),
            ]
        };
        let confined = || {
            enter();
            reach()
        };
        let inside = thread::scope(|scope| scope.spawn(confined).join().unwrap());
        let keeps_files = sandbox_gap().is_some_and(|gap| gap.contains("files"));
        assert_eq!(inside, [keeps_files, false, false]);
        assert_eq!(reach(), [true; 3]);
    }
}
