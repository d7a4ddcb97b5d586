//! The list of benchmarks. docs/extending.md says how to add one.

pub mod beam;
pub mod custom;
pub mod locomo;
pub mod longarc;
pub mod longarc2;
pub mod longmemeval;
pub mod personamem;
pub mod touchstone;

mod list;
#[cfg(test)]
mod tests;

// A line has the name, whose lower case is stored in run folders, then the suite and the type of its
// gold. Where two suites are equally sure of a file, the earlier one gets it.
list::benchmarks! {
    LongArc(longarc::LongArc, longarc::LongArcGold);
    LongArc2(longarc2::LongArc2, longarc2::LongArc2Gold),
    LoCoMo(locomo::LoCoMo, locomo::LoCoMoGold),
    LongMemEval(longmemeval::LongMemEval, longmemeval::LongMemEvalGold),
    Beam(beam::Beam, beam::BeamGold),
    Touchstone(touchstone::Touchstone, touchstone::TouchstoneGold),
    PersonaMem(personamem::PersonaMem, personamem::PersonaMemGold),
    Custom(custom::Custom, custom::CustomGold),
}
