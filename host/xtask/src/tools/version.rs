//! Tells whether a program on `PATH` is new enough.

use std::process::Command;

/// Major and minor.
pub type Version = (u32, u32);

/// Whether `command` succeeds and prints a version that is `oldest` or later.
pub fn is_at_least(oldest: Version, command: &mut Command) -> bool {
    let Ok(output) = command.output() else { return false };
    output.status.success()
        && first_in(&String::from_utf8_lossy(&output.stdout)).is_some_and(|found| found >= oldest)
}

fn first_in(text: &str) -> Option<Version> {
    text.split(|letter: char| !letter.is_ascii_digit() && letter != '.').find_map(|word| {
        let mut numbers = word.split('.').map(str::parse);
        Some((numbers.next()?.ok()?, numbers.next()?.ok()?))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_tools_banner_is_read() {
        assert_eq!(first_in("go version go1.26.8 linux/amd64\n"), Some((1, 26)));
        assert_eq!(first_in("go version go1.27rc1 linux/amd64\n"), Some((1, 27)));
        assert_eq!(first_in("v20.20.2\n"), Some((20, 20)));
        assert_eq!(first_in("python3 is not installed."), None);
    }

    #[cfg(unix)]
    #[test]
    fn an_old_failing_or_missing_program_does_not_count() {
        let counts = |script| is_at_least((3, 11), Command::new("sh").args(["-c", script]));
        assert!(counts("echo 3.11.0") && counts("echo 4.0"));
        assert!(!counts("echo 3.9.18"));
        assert!(!counts("echo 3.12.1; exit 1"));
        assert!(!is_at_least((0, 0), &mut Command::new("no-such-program")));
    }
}
