//! The integration tests, in one binary so that they link once.

#[cfg(feature = "cli")]
mod bayes;
mod bayes_random;
mod cli;
#[cfg(feature = "cli")]
mod docs;
mod generative;
mod generative_random;
mod library;
mod naive;
mod procedures;
mod property;
