use std::panic::resume_unwind;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::{iter, thread};

use crate::Semaphore;

/// Maps `items` and keeps their order. After an error no further item starts.
///
/// The calling thread works, and is joined by one more for each permit of `threads` that is free or
/// falls free meanwhile. So calls may be nested, and `work` may block, which a fixed pool such as
/// rayon's does not allow for.
pub fn parallel_map<I: Sync, T: Send, E: Send>(
    items: &[I],
    threads: &Semaphore,
    work: impl Fn(&I) -> Result<T, E> + Sync,
) -> Result<Vec<T>, E> {
    let next = AtomicUsize::new(0);
    let work_on_next = || {
        let index = next.fetch_add(1, SeqCst);
        let result = work(items.get(index)?);
        if result.is_err() {
            next.store(items.len(), SeqCst);
        }
        Some((index, result))
    };
    let mut done = thread::scope(|scope| {
        let (mut done, mut helpers) = (Vec::new(), Vec::new());
        loop {
            while helpers.len().max(next.load(SeqCst)) + 1 < items.len()
                && let Some(permit) = threads.try_acquire()
            {
                let help = || {
                    let _permit = permit;
                    iter::from_fn(&work_on_next).collect::<Vec<_>>()
                };
                // If the system has no thread to give, this one does the work.
                let Ok(helper) = thread::Builder::new().spawn_scoped(scope, help) else { break };
                helpers.push(helper);
            }
            let Some(result) = work_on_next() else { break };
            done.push(result);
        }
        for helper in helpers {
            done.extend(helper.join().unwrap_or_else(|panic| resume_unwind(panic)));
        }
        done
    });
    done.sort_by_key(|(index, _)| *index);
    done.into_iter().map(|(_, result)| result).collect()
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;
    use std::sync::Barrier;

    use super::*;

    #[test]
    fn each_permit_adds_one_thread_and_the_order_is_kept() {
        let (threads, all_three) = (Semaphore::new(2), Barrier::new(3));
        let mapped = parallel_map(&Vec::from_iter(0..30), &threads, |&item| {
            all_three.wait();
            Ok::<_, ()>((item, thread::current().id()))
        });
        let (items, used): (Vec<_>, HashSet<_>) = mapped.unwrap().into_iter().unzip();
        assert_eq!((items, used.len()), (Vec::from_iter(0..30), 3));
        let permits: Vec<_> = iter::from_fn(|| threads.try_acquire()).collect();
        assert_eq!(permits.len(), 2);
    }

    #[test]
    fn nothing_starts_after_an_error() {
        let started = AtomicUsize::new(0);
        let mapped = parallel_map(&[1, 2, 3], &Semaphore::new(0), |&item| {
            started.fetch_add(1, SeqCst);
            if item == 2 { Err(item) } else { Ok(item) }
        });
        assert_eq!((mapped, started.into_inner()), (Err(2), 2));
    }
}
