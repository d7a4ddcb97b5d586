use std::collections::BTreeMap;

use anyhow::Result;
use landlock::{ABI, Access, AccessFs, AccessNet, Ruleset, RulesetAttr, RulesetStatus, Scope};
use longarc_runtime::Confinement;
use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter,
    SeccompRule,
};

use crate::role::Role;

/// Enough to compute, and to talk on a channel that is already open.
const ALWAYS_ALLOWED: &[libc::c_long] = &[
    libc::SYS_brk,
    libc::SYS_clock_getres,
    libc::SYS_clock_gettime,
    libc::SYS_close,
    libc::SYS_exit,
    libc::SYS_exit_group,
    libc::SYS_futex,
    libc::SYS_getpid,
    libc::SYS_getppid,
    libc::SYS_getrandom,
    libc::SYS_gettid,
    libc::SYS_madvise,
    libc::SYS_membarrier,
    libc::SYS_mmap,
    libc::SYS_mprotect,
    libc::SYS_mremap,
    libc::SYS_munmap,
    libc::SYS_read,
    libc::SYS_recvfrom,
    libc::SYS_recvmsg,
    libc::SYS_restart_syscall,
    libc::SYS_rseq,
    libc::SYS_rt_sigaction,
    libc::SYS_rt_sigprocmask,
    libc::SYS_rt_sigreturn,
    libc::SYS_sched_getaffinity,
    libc::SYS_sched_yield,
    libc::SYS_sendto,
    libc::SYS_set_robust_list,
    libc::SYS_set_tid_address,
    libc::SYS_sigaltstack,
    libc::SYS_write,
];

/// Applies what this kernel offers, and says what that was.
pub(super) fn confine(role: Role) -> Result<Confinement> {
    rustix::thread::set_no_new_privs(true)?;
    let landlock = deny_files_and_network().is_ok_and(|s| s != RulesetStatus::NotEnforced);
    let seccomp = filter(role).is_ok_and(|filter| seccompiler::apply_filter(&filter).is_ok());
    Ok(Confinement { landlock, seccomp })
}

fn deny_files_and_network() -> Result<RulesetStatus> {
    let abi = ABI::V6;
    let ruleset = Ruleset::default()
        .handle_access(AccessFs::from_all(abi))?
        .handle_access(AccessNet::from_all(abi))?
        .scope(Scope::from_all(abi))?;
    Ok(ruleset.create()?.restrict_self()?.ruleset)
}

fn filter(role: Role) -> Result<BpfProgram> {
    let argument = |index, comparison, value: libc::c_int| {
        SeccompCondition::new(index, SeccompCmpArgLen::Dword, comparison, value as u64)
    };
    let mut rules: BTreeMap<_, _> = ALWAYS_ALLOWED.iter().map(|&call| (call, vec![])).collect();
    let clone = match role {
        Role::Compiler => {
            let thread = libc::CLONE_THREAD;
            argument(0, SeccompCmpOp::MaskedEq(thread as u64), thread)?
        }
        Role::Worker => {
            let die_with_parent = vec![
                argument(0, SeccompCmpOp::Eq, libc::PR_SET_PDEATHSIG)?,
                argument(1, SeccompCmpOp::Eq, libc::SIGKILL)?,
            ];
            rules.insert(libc::SYS_prctl, vec![SeccompRule::new(die_with_parent)?]);
            #[cfg(target_arch = "x86_64")]
            rules.insert(libc::SYS_fork, vec![]);
            // A plain fork: no shared memory, no thread and no new namespace.
            let bookkeeping = libc::CLONE_CHILD_SETTID | libc::CLONE_CHILD_CLEARTID;
            argument(0, SeccompCmpOp::MaskedEq(u64::from(!bookkeeping as u32)), libc::SIGCHLD)?
        }
    };
    rules.insert(libc::SYS_clone, vec![SeccompRule::new(vec![clone])?]);

    // "No such call" makes libc fall back from clone3, whose flags a filter cannot see, to clone.
    let otherwise = SeccompAction::Errno(libc::ENOSYS as u32);
    let architecture = std::env::consts::ARCH.try_into()?;
    Ok(SeccompFilter::new(rules, otherwise, SeccompAction::Allow, architecture)?.try_into()?)
}
