/// Defines `Benchmark` and `Gold`, each with a variant for each line.
///
/// Stored gold names its benchmark, except that of the first line, as format 1 has it.
macro_rules! benchmarks {
    (
        $first:ident($first_suite:path, $first_gold:ty);
        $($name:ident($suite:path, $gold:ty),)*
    ) => {
        /// The right outcome of a question.
        #[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
        #[serde(tag = "benchmark", rename_all = "lowercase")]
        pub enum Gold {
            $($name($gold),)*
            #[serde(untagged)]
            $first($first_gold),
        }

        list::benchmarks!(@each $first($first_suite, $first_gold), $($name($suite, $gold),)*);
    };
    (@each $($name:ident($suite:path, $gold:ty),)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
        #[serde(rename_all = "lowercase")]
        pub enum Benchmark {
            $($name,)*
        }

        impl Benchmark {
            pub const ALL: &[Self] = &[$(Self::$name,)*];

            pub fn suite(self) -> &'static dyn $crate::Suite {
                match self {
                    $(Self::$name => &$suite,)*
                }
            }
        }

        impl Gold {
            pub(crate) fn key(&self) -> &dyn $crate::AnswerKey {
                match self {
                    $(Self::$name(gold) => gold,)*
                }
            }
        }

        $(
            impl From<$gold> for Gold {
                fn from(gold: $gold) -> Self {
                    Self::$name(gold)
                }
            }

            impl<'a> TryFrom<&'a Gold> for &'a $gold {
                type Error = anyhow::Error;

                fn try_from(gold: &'a Gold) -> anyhow::Result<Self> {
                    let Gold::$name(gold) = gold else {
                        let title = Benchmark::$name.title();
                        anyhow::bail!("a question's gold is not {title}'s; restore the file");
                    };
                    Ok(gold)
                }
            }
        )*
    };
}

pub(super) use benchmarks;
