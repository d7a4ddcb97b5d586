use std::num::NonZeroUsize;

use longarc_runs::Shard;

pub fn parse(text: &str) -> Result<Shard, &'static str> {
    if text == "auto" { in_job_array(|name| std::env::var(name).ok()) } else { text.parse() }
}

/// Slurm numbers an array's tasks as the user wrote them: from any start, and by any step.
fn in_job_array(variable: impl Fn(&str) -> Option<String>) -> Result<Shard, &'static str> {
    let number = |name| variable(&format!("SLURM_ARRAY_TASK_{name}"))?.parse::<usize>().ok();
    let [Some(id), Some(first), Some(last), Some(count)] =
        ["ID", "MIN", "MAX", "COUNT"].map(number)
    else {
        return Err("this is not a task of a Slurm job array; use `sbatch --array`, or write I/N");
    };
    let step = number("STEP").unwrap_or(1).max(1);
    let index = (first..=last).step_by(step).position(|task| task == id);
    let is_regular = (first..=last).step_by(step).count() == count;
    match (index, NonZeroUsize::new(count)) {
        (Some(index), Some(count)) if is_regular => Ok(Shard { index, count }),
        _ => Err("the job array has gaps; use a plain range such as --array=0-7, or write I/N"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn task(values: [usize; 5]) -> Result<String, &'static str> {
        let names = ["ID", "MIN", "MAX", "COUNT", "STEP"];
        let lookup = |name: &str| {
            Some(values[names.iter().position(|end| name.ends_with(end))?].to_string())
        };
        in_job_array(lookup).map(|shard| shard.to_string())
    }

    #[test]
    fn a_task_finds_its_index_in_any_regular_array() {
        assert_eq!(task([2, 0, 3, 4, 1]).unwrap(), "2/4");
        assert_eq!(task([1, 1, 4, 4, 1]).unwrap(), "0/4");
        assert_eq!(task([30, 10, 30, 3, 10]).unwrap(), "2/3");
    }

    #[test]
    fn gaps_and_missing_variables_are_refused() {
        assert!(task([5, 1, 7, 3, 1]).unwrap_err().contains("gaps"));
        assert!(in_job_array(|_| None).unwrap_err().contains("sbatch"));
    }
}
