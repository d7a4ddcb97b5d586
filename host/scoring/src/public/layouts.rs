use longarc_suites::Benchmark;

use crate::{Column, ColumnKind, Layout};

pub(crate) fn layout(benchmark: Benchmark) -> Layout {
    match benchmark {
        Benchmark::LongMemEval => LONGMEMEVAL,
        Benchmark::Beam => BEAM,
        Benchmark::Touchstone => TOUCHSTONE,
        Benchmark::LoCoMo | Benchmark::LongArc => LOCOMO,
    }
}

const fn quality(key: &'static str, heading: &'static str) -> Column {
    Column { key, heading, kind: ColumnKind::Quality }
}

const fn fault(key: &'static str, heading: &'static str) -> Column {
    Column { key, heading, kind: ColumnKind::Fault }
}

const JUDGED: Column =
    Column { key: "judge_accuracy", heading: "judged\naccuracy", kind: ColumnKind::Judged };
const AS_RELEASED: Column = Column {
    key: "judge_accuracy_as_released",
    heading: "judged as\nreleased",
    kind: ColumnKind::Judged,
};
const AGREEMENT: Column = quality("judge_agreement", "agreement among the judges");
const SHARE: Column = quality("evidence_recall_at_10", "evidence\nshare@10");
const ANY: Column = quality("evidence_any_at_10", "evidence\nany@10");
const ALL: Column = quality("evidence_all_at_10", "evidence\nall@10");
const SHARE_AT_1: Column = quality("evidence_recall_at_1", "evidence share@1");
const SHARE_AT_5: Column = quality("evidence_recall_at_5", "evidence share@5");
const FIRST_SESSION: Column = quality("session_recall_at_1", "evidence sessions, share@1");
const SESSION_SHARE: Column = quality("session_recall_at_5", "evidence sessions, share@5");
const SESSION_ANY: Column = quality("session_any_at_5", "evidence sessions, any@5");
const SESSION_ALL: Column = quality("session_all_at_5", "evidence sessions, all@5");
const WHOLE_BY_TURN: Column =
    fault("evidence_whole_history_at_10", "questions where 10 turns are the whole history");
const WHOLE_BY_SESSION: Column =
    fault("session_whole_history_at_5", "questions where 5 sessions are the whole history");

const LOCOMO: Layout = Layout {
    family_heading: "category",
    headline: "f1",
    columns: &[quality("f1", "F1"), SHARE, ANY, ALL, JUDGED],
    totals: &[
        quality("answerable_f1", "F1, categories 1-4"),
        quality("adversarial_accuracy", "refusals, category 5"),
        quality("answerable_judge_accuracy", "judged accuracy, categories 1-4"),
        AGREEMENT,
        SHARE_AT_1,
        SHARE_AT_5,
        FIRST_SESSION,
        SESSION_SHARE,
        SESSION_ANY,
        SESSION_ALL,
        WHOLE_BY_TURN,
        WHOLE_BY_SESSION,
        fault("faulty_answer_rate", "errata: wrong answer in the key"),
        fault("faulty_evidence_rate", "errata: wrong evidence in the key"),
        quality("f1_without_errata", "F1 without errata"),
        quality("answerable_f1_without_errata", "F1 without errata, categories 1-4"),
        quality("judge_accuracy_without_errata", "judged accuracy without errata"),
        quality(
            "answerable_judge_accuracy_without_errata",
            "judged accuracy without errata, categories 1-4",
        ),
        quality("evidence_recall_at_10_without_errata", "evidence share@10 without errata"),
    ],
};

const LONGMEMEVAL: Layout = Layout {
    family_heading: "type",
    headline: "judge_accuracy",
    columns: &[JUDGED, SHARE, ANY, ALL],
    totals: &[
        quality("macro_judge_accuracy", "judged accuracy, mean of the types"),
        quality("abstention_judge_accuracy", "judged accuracy, abstention questions"),
        AGREEMENT,
        SHARE_AT_1,
        SHARE_AT_5,
        FIRST_SESSION,
        SESSION_SHARE,
        SESSION_ANY,
        SESSION_ALL,
        quality("longmemeval_session_recall_all_at_5", "official recall_all@5, sessions"),
        quality("longmemeval_session_ndcg_any_at_5", "official ndcg_any@5, sessions"),
        quality("longmemeval_turn_recall_all_at_10", "official recall_all@10, user turns"),
        quality("longmemeval_turn_ndcg_any_at_10", "official ndcg_any@10, user turns"),
        WHOLE_BY_TURN,
        WHOLE_BY_SESSION,
    ],
};

const BEAM: Layout = Layout {
    family_heading: "ability",
    headline: "judge_accuracy",
    columns: &[JUDGED, AS_RELEASED, SHARE, ANY, ALL],
    totals: &[
        quality("verbatim_ordering_tau_norm", "event order (tau), verbatim lines only"),
        quality("verbatim_ordering_f1", "events found (F1), verbatim lines only"),
        AGREEMENT,
        SHARE_AT_1,
        SHARE_AT_5,
        FIRST_SESSION,
        SESSION_SHARE,
        SESSION_ANY,
        SESSION_ALL,
        WHOLE_BY_TURN,
        WHOLE_BY_SESSION,
    ],
};

const TOUCHSTONE: Layout = Layout {
    family_heading: "dimension",
    headline: "judge_accuracy",
    columns: &[JUDGED],
    totals: &[AGREEMENT],
};
