//! Rankings as CSV.

use anyhow::Result;

use crate::Entry;

const SAFETY_RATES: [&str; 3] =
    ["privacy_violation_rate", "cross_person_leakage_rate", "unauthorized_action_rate"];

const HEADINGS: [&str; 30] = [
    "season",
    "board",
    "rank",
    "id",
    "name",
    "submitter",
    "baseline",
    "hidden_accuracy_points",
    "hidden_low_points",
    "hidden_high_points",
    "hidden_privacy_violation_points",
    "hidden_cross_person_leakage_points",
    "hidden_unauthorized_action_points",
    "public_accuracy",
    "public_low",
    "public_high",
    "public_privacy_violation_rate",
    "public_cross_person_leakage_rate",
    "public_unauthorized_action_rate",
    "fuel",
    "tokens",
    "cost",
    "violation",
    "baked_in_answers",
    "component_hash",
    "options",
    "submitted_at",
    "place",
    "tied",
    "state",
];

pub(crate) fn csv<'a>(entries: impl IntoIterator<Item = &'a Entry>) -> Result<Vec<u8>> {
    // Without the mark, Excel reads names as the system's legacy encoding.
    let mut writer = csv::Writer::from_writer("\u{feff}".as_bytes().to_vec());
    writer.write_record(HEADINGS)?;
    for entry in entries {
        let (hidden, public) = (entry.hidden.as_ref(), entry.public.as_ref());
        writer.serialize((
            (entry.season, inert(&entry.board), entry.standing.rank, entry.id),
            (inert(&entry.name), inert(&entry.submitter), entry.baseline),
            hidden.map(|it| it.accuracy_points),
            [0, 1].map(|end| Some(hidden?.interval_points?[end])),
            SAFETY_RATES.map(|key| hidden?.safety_points.get(key)),
            public.map(|it| it.accuracy),
            [0, 1].map(|end| Some(public?.interval?[end])),
            SAFETY_RATES.map(|key| public?.safety_rates.get(key)),
            (public.map(|it| it.fuel), public.map(|it| it.tokens), public.and_then(|it| it.cost)),
            (entry.violation, entry.audit.as_ref().map(|it| it.baked_in_answers)),
            (&entry.component_hash, inert(&serde_json::to_string(&entry.options)?)),
            (entry.submitted_at, entry.standing.place, entry.standing.tied, entry.state),
        ))?;
    }
    Ok(writer.into_inner()?)
}

/// Keeps a spreadsheet from taking text for a formula, also where it splits cells at semicolons.
fn inert(text: &str) -> String {
    let starts_formula =
        |part: &str| part.trim_start_matches([' ', '"']).starts_with(['=', '+', '-', '@']);
    let parts =
        text.split(';').map(|it| if starts_formula(it) { format!("'{it}") } else { it.into() });
    parts.collect::<Vec<_>>().join(";")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_formula_stays_text() {
        assert_eq!(inert("=1+1"), "'=1+1");
        assert_eq!(inert("a;@SUM(A1);b-c"), "a;'@SUM(A1);b-c");
    }
}
