//! The integration tests, in one binary so that they link once.

#[cfg(feature = "cli")]
mod access;
#[cfg(feature = "cli")]
mod answers;
#[cfg(feature = "cli")]
mod bayes;
mod bayes_questions;
mod bayes_random;
mod bayes_reach;
#[cfg(feature = "cli")]
mod bayes_ties;
#[cfg(feature = "cli")]
mod bulk;
mod changes;
#[cfg(feature = "cli")]
mod check;
mod cli;
mod codes;
#[cfg(all(feature = "cli", unix))]
mod docs;
#[cfg(feature = "cli")]
mod draw;
mod engines;
mod expressions;
#[cfg(feature = "cli")]
mod files;
mod flaws;
#[cfg(feature = "cli")]
mod fmt;
mod frames;
mod generative;
mod generative_cells;
mod generative_random;
mod groups;
mod growth;
mod history;
mod host;
mod joins;
mod kept;
mod kept_order;
mod learn_chances;
#[cfg(feature = "cli")]
mod learning;
mod libraries;
mod library;
#[cfg(feature = "cli")]
mod limits;
mod live;
mod load_library;
#[cfg(all(feature = "cli", target_os = "linux"))]
mod memory;
#[path = "../modes/mod.rs"]
mod modes;
mod naive;
#[cfg(feature = "cli")]
mod network_files;
mod numbers;
mod panel;
mod passes;
mod procedures;
#[cfg(feature = "cli")]
mod prompt;
mod property;
mod ranges;
#[cfg(feature = "cli")]
mod reload;
mod runaways;
#[cfg(feature = "cli")]
mod saving;
#[cfg(all(feature = "cli", unix))]
mod searches;
#[cfg(feature = "cli")]
mod serve;
mod terminal;
mod tiny_rounds;
#[cfg(all(feature = "json", feature = "parquet", feature = "sqlite", feature = "workbook"))]
mod typed_files;
mod unstratified;
#[cfg(all(feature = "cli", unix))]
mod worlds;
mod worlds_random;
mod writing;
