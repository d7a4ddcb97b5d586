//! Dates for batches that must be delivered in the file's order, in which time never goes back.

use longarc_timeline::Instant;

use crate::conversation::UNDATED;

/// As many batches as possible keep their date. Any other takes that of the last such batch before
/// it, or else of the first after it.
pub(super) fn in_file_order(dates: &[Option<Instant>]) -> Vec<Instant> {
    // A longest subsequence that never falls: `ends[n]` ends the best one of length n + 1 so far.
    let (mut ends, mut previous) = (Vec::<usize>::new(), vec![None; dates.len()]);
    for (place, date) in dates.iter().enumerate().filter(|(_, date)| date.is_some()) {
        let length = ends.partition_point(|&end| dates[end] <= *date);
        previous[place] = length.checked_sub(1).map(|shorter| ends[shorter]);
        match ends.get_mut(length) {
            Some(end) => *end = place,
            None => ends.push(place),
        }
    }
    let mut kept = vec![None; dates.len()];
    for place in std::iter::successors(ends.last().copied(), |&place| previous[place]) {
        kept[place] = dates[place];
    }
    let mut current = kept.iter().find_map(|&date| date).unwrap_or(UNDATED);
    let carry = |date: Option<Instant>| {
        current = date.unwrap_or(current);
        current
    };
    kept.into_iter().map(carry).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ordered(days: &[i64]) -> Vec<i64> {
        let dates: Vec<_> =
            days.iter().map(|&it| (it > 0).then(|| Instant::from_millis(it))).collect();
        in_file_order(&dates).into_iter().map(Instant::millis).collect()
    }

    #[test]
    fn one_wrong_date_changes_no_other() {
        assert_eq!(ordered(&[1, 2, 2, 3]), [1, 2, 2, 3]);
        assert_eq!(ordered(&[9, 2, 3, 4]), [2, 2, 3, 4]);
        assert_eq!(ordered(&[2, 9, 3, 4, 1, 5]), [2, 2, 3, 4, 4, 5]);
        assert_eq!(ordered(&[0, 2, 0, 4]), [2, 2, 2, 4]);
        assert_eq!(ordered(&[0]), [UNDATED.millis()]);
    }
}
